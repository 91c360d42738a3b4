"""Runs a verifier's wait against scripted reads, on a clock that only the script moves: settling.py VERIFY_PY"""

import asyncio
import runpy
import selectors
import sys

from agentenv_protocol import client
from agentenv_protocol.types import DataPart, FilePart, FileWithBytes, GetDataResponse

settle = runpy.run_path(sys.argv[1])["settle"]


class Clock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


def outcome(content, duration=lambda _start: 0):
    """When the wait ends, and how. A read takes `duration(start)` and gives `content(end)`."""
    clock = Clock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now

    async def get_data(_url, timeout):
        await asyncio.sleep(duration(clock.now))
        file = FilePart(file=FileWithBytes(bytes=str(content(clock.now))))
        return GetDataResponse(parts=[file, DataPart(data={"not a file": clock.now})])

    client.get_data = get_data
    result = loop.run_until_complete(settle("unused"))
    loop.close()
    return clock.now, result["settled"], result["read_cut"]


cases = {
    "saved at once": (outcome(lambda _: 0), (3, True, False)),
    "saved on a timer": (outcome(lambda now: now >= 2.5), (5.5, True, False)),
    "a log that never rests": (outcome(lambda now: now), (15, False, False)),
    "a slow read brings a change": (outcome(lambda now: now > 1, lambda start: 4 * (start == 1)), (8, True, False)),
    "a read outlasts the bound": (outcome(lambda _: 0, lambda start: 60 * (start > 0)), (15, False, True)),
    "the first read is never cut": (outcome(lambda _: 0, lambda _: 20), (20, False, False)),
}
for name, (found, expected) in cases.items():
    assert found == expected, f"{name}: {found}"
print(len(cases))
