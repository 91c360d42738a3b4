"""Many desktops of one pool, stepped together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array
from numpy.typing import NDArray

from .answers import Json, PathLike
from .env import Action, DesktopEnv, Transition
from .errors import Refused
from .pool import Pool, given_or_started
from .server import PoolOptions

_T = TypeVar("_T")


class VectorDesktopEnv(VectorEnv[Any, Sequence[Action], NDArray[Any]]):
    """A desktop whose episode has ended is reset by the next step, which ignores its action."""

    metadata = {**DesktopEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        bundle: PathLike | None = None,
        *,
        pool: Pool | None = None,
        tasks: list[str] | None = None,
        tree: bool = False,
        max_steps: int | None = None,
        render_mode: str | None = None,
        **options: Unpack[PoolOptions],
    ) -> None:
        if num_envs < 1:
            raise Refused("invalid_argument", f"num_envs is {num_envs}.", "Ask for one desktop or more.")
        self.pool = given_or_started(bundle, pool, options)
        self._owns_pool = pool is None
        self.num_envs, self.render_mode = num_envs, render_mode
        self.envs = [
            DesktopEnv(pool=self.pool, tasks=tasks, tree=tree, max_steps=max_steps, render_mode=render_mode)
            for _ in range(num_envs)
        ]
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._threads = ThreadPoolExecutor(num_envs, thread_name_prefix="deskcap")
        self._needs_reset = True

    def reset(self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None) -> tuple[Any, Json]:
        """The seed and each option is one value for all desktops, or a list with one for each."""
        seeds = self._spread("seed", range(seed, seed + self.num_envs) if isinstance(seed, int) else seed)
        spread = {name: self._spread(name, value) for name, value in (options or {}).items()}

        def begin(at: int) -> tuple[Json, Json]:
            return self.envs[at].reset(seed=seeds[at], options={name: values[at] for name, values in spread.items()})

        return self._batch(*zip(*self._on_each(begin), strict=True))

    def step(self, actions: Sequence[Action]) -> tuple[Any, NDArray[Any], NDArray[Any], NDArray[Any], Json]:
        if self._needs_reset:
            raise Refused("out_of_order", "The desktops have not been reset, or one has failed.", "Call reset.")
        each = self._spread("actions", actions)

        def advance(at: int) -> Transition:
            if self.envs[at].episode.final_grade is None:
                return self.envs[at].step(each[at])
            observation, info = self.envs[at].reset()
            return observation, 0.0, False, False, info

        observations, rewards, terminated, truncated, infos = zip(*self._on_each(advance), strict=True)
        observation, info = self._batch(observations, infos)
        return observation, np.array(rewards), np.array(terminated), np.array(truncated), info

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **kwargs: Any) -> None:
        self._on_each(lambda at: self.envs[at].close())
        self._threads.shutdown()
        if self._owns_pool:
            self.pool.close()

    def _spread(self, name: str, given: Any) -> list[Any]:
        values = list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given] * self.num_envs
        if len(values) != self.num_envs:
            message = f"{name} has {len(values)} items for {self.num_envs} desktops."
            raise Refused("invalid_argument", message, "Give one for each.")
        return values

    def _on_each(self, work: Callable[[int], _T]) -> list[_T]:
        # After a failure the others have moved on unseen, so only a reset can bring the caller back in step.
        self._needs_reset = True
        futures = [self._threads.submit(work, at) for at in range(self.num_envs)]
        wait(futures)
        results = [future.result() for future in futures]
        self._needs_reset = False
        return results

    def _batch(self, observations: Sequence[Json], infos: Sequence[Json]) -> tuple[Any, Json]:
        batched: Json = {}
        for at, info in enumerate(infos):
            batched = self._add_info(batched, info, at)
        space = self.single_observation_space
        empty: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, observations, empty), batched
