"""Draws tasks one ahead, so that the pool can have the next one warm."""

import numpy as np

from .answers import Task


class TaskOrder:
    def __init__(self, tasks: list[Task]) -> None:
        self._names = [task["name"] for task in tasks]
        self._upcoming: str | None = None

    def draw(self, random: np.random.Generator) -> tuple[str, str]:
        """This episode's task, and the one after it."""
        task = self._any(random) if self._upcoming is None else self._upcoming
        self._upcoming = self._any(random)
        return task, self._upcoming

    def forget(self) -> None:
        """After a new seed, what the old one drew must not count."""
        self._upcoming = None

    def _any(self, random: np.random.Generator) -> str:
        return self._names[random.integers(len(self._names))]
