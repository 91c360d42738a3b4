"""A server of many tasks and many episodes."""

from functools import cached_property
from typing import Self, Unpack

from .answers import Json, PathLike, Task
from .episode import Episode
from .errors import Refused
from .link import HttpLink, Link
from .server import PoolOptions, start_server


class Pool:
    """Threads may share a pool. A pickled copy reaches the same server, and does not end it when closed."""

    def __init__(self, link: Link) -> None:
        self.link = link

    @classmethod
    def start(cls, *paths: PathLike, **options: Unpack[PoolOptions]) -> Self:
        """Serves bundles, or folders of bundles, until `close` or the end of this process."""
        return cls(start_server(list(paths), options))

    @classmethod
    def connect(cls, url: str, token: str) -> Self:
        """Uses a `deskcap serve --pool` that is running already."""
        return cls(HttpLink(url, token))

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task["name"]: task for task in self.link.call("GET", "/tasks")["tasks"]}

    def select(self, names: list[str] | None) -> list[Task]:
        """The named tasks, or all for None."""
        if names is None:
            return list(self.tasks.values())
        unknown = [name for name in names if name not in self.tasks]
        if unknown or not names:
            message = f"The pool has no task {unknown[0]!r}." if unknown else "The list of tasks is empty."
            raise Refused("invalid_argument", message, f"Name some of its tasks, such as {next(iter(self.tasks))!r}.")
        return [self.tasks[name] for name in names]

    def status(self) -> Json:
        """How many `episodes` are open, and how many `spares` are ready."""
        return self.link.call("GET", "/pool")

    def open(
        self, task: str | None = None, *, next: str | None = None, tree: bool = False, max_steps: int | None = None
    ) -> Episode:
        """Begins an episode of `task`, by default the first. `next` is the task to keep a spare for."""
        episode = Episode(self.link, tree=tree, max_steps=max_steps)
        try:
            episode.reset(task, next=next)
        except BaseException:
            episode.close()
            raise
        return episode

    def close(self) -> None:
        self.link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def given_or_started(bundle: PathLike | None, pool: Pool | None, options: PoolOptions) -> Pool:
    """The pool of an environment, which takes either a `bundle` with options or a `pool`."""
    if pool is None and bundle is not None:
        return Pool.start(bundle, **options)
    if pool is not None and bundle is None and not options:
        return pool
    hint = "Give `bundle` with the options of a pool of its own, or give `pool` alone."
    raise Refused("invalid_argument", "An environment needs either a bundle or a pool.", hint)
