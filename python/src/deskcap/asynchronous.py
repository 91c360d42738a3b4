"""The environment for asyncio."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from .answers import Json, PathLike
from .env import Action, DesktopEnv, Transition


class AsyncDesktopEnv:
    """Takes the arguments of `DesktopEnv`. Its calls do not block the event loop."""

    def __init__(self, bundle: PathLike | None = None, **arguments: Any) -> None:
        self.env = DesktopEnv(bundle, **arguments)
        self.observation_space, self.action_space = self.env.observation_space, self.env.action_space
        # The loop's own executor has too few threads for many desktops. The second lets a reset overtake a step.
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="deskcap")
        self._is_closed = False

    async def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Json, Json]:
        return await asyncio.wrap_future(self._threads.submit(self.env.reset, seed=seed, options=options))

    async def step(self, action: Action) -> Transition:
        return await asyncio.wrap_future(self._threads.submit(self.env.step, action))

    async def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            closing = self._threads.submit(self.env.close)
            self._threads.shutdown(wait=False)
            await asyncio.wrap_future(closing)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
