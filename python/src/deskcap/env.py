"""The Gymnasium environment."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import spaces
from .answers import Json, PathLike, Step
from .episode import Episode
from .errors import Refused
from .pool import Pool, given_or_started
from .server import PoolOptions
from .task_order import TaskOrder

Action: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Transition: TypeAlias = tuple[Json, float, bool, bool, Json]


class DesktopEnv(gymnasium.Env[Json, Action]):
    """A desktop with a task. The reward is 0 until the last step, which has the grade's."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        bundle: PathLike | None = None,
        *,
        pool: Pool | None = None,
        tasks: list[str] | None = None,
        tree: bool = False,
        max_steps: int | None = None,
        render_mode: str | None = None,
        **options: Unpack[PoolOptions],
    ) -> None:
        self.pool = given_or_started(bundle, pool, options)
        self._owns_pool = pool is None
        self.episode = Episode(self.pool.link, tree=tree, max_steps=max_steps)
        try:
            self.tasks = self.pool.select(tasks)
        except BaseException:
            self.close()
            raise
        self._order = TaskOrder(self.tasks)
        self.observation_space = spaces.observation_space(self.tasks, tree)
        self.action_space = spaces.action_space(self.tasks)
        self.render_mode = render_mode

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Json, Json]:
        """`options` may name the `task`, and the `next` one to keep warm. Otherwise both are drawn."""
        super().reset(seed=seed)
        if seed is not None:
            self._order.forget()
        options = options or {}
        if unknown := options.keys() - {"task", "next"}:
            raise Refused("invalid_argument", f"reset has no option {unknown.pop()!r}.", "Give `task` or `next`.")
        task, upcoming = options.get("task"), None
        if task is None:
            task, upcoming = self._order.draw(self.np_random)
        self.episode.reset(task, next=options.get("next", upcoming))
        return self._observation(), {"task": self.episode.task}

    def step(self, action: Action) -> Transition:
        """Does an action, or a list of them as one step."""
        step = self.episode.step(action if isinstance(action, list | tuple) else [action])  # type: ignore[list-item]
        reward = float(step["grade"]["reward"]) if step["grade"] else 0.0
        return self._observation(), reward, step["terminated"], step["truncated"], step_info(self.episode, step)

    def render(self) -> Any:
        return _pixels(self.episode.observation["screenshot"]) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self.episode.close()
        if self._owns_pool:
            self.pool.close()

    def _observation(self) -> Json:
        seen = self.episode.observation
        tree = {"tree": seen["tree"]} if "tree" in seen else {}
        return {"screenshot": _pixels(seen["screenshot"]), "prompt": self.episode.prompt, **tree}


def step_info(episode: Episode, step: Step) -> Json:
    """What does not apply is left out, as Gymnasium's batching of infos cannot mix None with values."""
    info: Json = {"task": episode.task, "results": step["results"]}
    if step["refusal"]:
        info["refusal"] = {**step["refusal"], "hint": step["refusal"].get("hint") or ""}
    if grade := step["grade"]:
        info |= {"score": float(grade["score"]), "parts": grade["parts"], "checks": grade["checks"]}
    return info


def _pixels(png: str) -> NDArray[np.uint8]:
    with Image.open(io.BytesIO(base64.b64decode(png))) as image:
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))
