"""A pool's tasks as an OpenEnv environment."""

import uuid
from typing import Any

import numpy as np
from fastapi import FastAPI
from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, Observation, State
from pydantic import ConfigDict

from .answers import Json
from .env import step_info
from .episode import Episode
from .pool import Pool
from .task_order import TaskOrder


class DesktopAction(Action):
    """An action's name, with its arguments as further fields."""

    model_config = ConfigDict(extra="allow")
    action: str


class DesktopObservation(Observation):
    screenshot: str
    """A PNG in base64."""
    width: int
    height: int
    prompt: str
    tree: Json | None = None
    info: Json
    """As in the Gymnasium environment."""


class DesktopEnvironment(Environment[DesktopAction, DesktopObservation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(
        self, pool: Pool, *, tasks: list[str] | None = None, tree: bool = False, max_steps: int | None = None
    ) -> None:
        super().__init__()
        self._episode = Episode(pool.link, tree=tree, max_steps=max_steps)
        self._order, self._random = TaskOrder(pool.select(tasks)), np.random.default_rng()
        self._state = State()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, task: str | None = None, **kwargs: Any
    ) -> DesktopObservation:
        if seed is not None:
            self._random = np.random.default_rng(seed)
            self._order.forget()
        task, upcoming = (task, None) if task else self._order.draw(self._random)
        self._episode.reset(task, next=upcoming)
        self._state = State(episode_id=episode_id or str(uuid.uuid4()))
        return self._observation({"task": task})

    def step(self, action: DesktopAction, timeout_s: float | None = None, **kwargs: Any) -> DesktopObservation:
        step = self._episode.step([action.model_dump(exclude={"metadata"})])
        self._state.step_count += 1
        return self._observation({**step_info(self._episode, step), "truncated": step["truncated"]})

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        self._episode.close()

    def _observation(self, info: Json) -> DesktopObservation:
        seen, grade = self._episode.observation, self._episode.final_grade
        return DesktopObservation(
            screenshot=seen["screenshot"],
            width=seen["width"],
            height=seen["height"],
            tree=seen.get("tree"),
            prompt=self._episode.prompt,
            info=info,
            done=grade is not None,
            reward=float(grade["reward"]) if grade else 0.0,
        )


def create_app(pool: Pool, *, max_sessions: int = 8, **arguments: Any) -> FastAPI:
    """OpenEnv's server, with one desktop for each client. The `arguments` go to `DesktopEnvironment`."""
    return create_fastapi_app(
        lambda: DesktopEnvironment(pool, **arguments),
        DesktopAction,
        DesktopObservation,
        max_concurrent_envs=max_sessions,
        env_name="deskcap",
    )
