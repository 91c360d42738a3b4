"""A local computer beside a bare desktop and agentenv's reference driver, all with Mousepad. Medians of wall time."""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from _desktops import LINE, Bare, Client, computer, export_mousepad
from _measure import report

ROUNDS = 15
CALLS = 40
COMPUTERS = 16

samples: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    samples[name].append((time.perf_counter() - started) * 1000)


def ms(name: str) -> float:
    return median(samples[name])


def megabytes(pid: int) -> float:
    """The PSS of a process and its descendants, without Mousepad."""
    process = Path(f"/proc/{pid}")
    if (process / "comm").read_text() == "mousepad\n":
        return 0
    own = next(int(line.split()[1]) for line in (process / "smaps_rollup").open() if line.startswith("Pss:"))
    children = [int(child) for file in process.glob("task/*/children") for child in file.read_text().split()]
    return own * 1024 / 1e6 + sum(map(megabytes, children))


def starts(bundle: Path, scratch: Path) -> list[bool]:
    for number in range(ROUNDS):
        with Bare() as bare:
            with ExitStack() as stack, timed("bare start"):
                stack.enter_context(bare.start(scratch / f"home-{number}").mousepad())
            with ExitStack() as stack, timed("launch"):
                stack.enter_context(bare.mousepad())
        with ExitStack() as stack:
            with timed("start"):
                client, _ = stack.enter_context(computer(bundle))
            client.tool("wait_stable")
            with timed("reset"):
                client.post("/reset", {})
    ratio, extra = ms("start") / ms("bare start"), ms("reset") - ms("launch")
    return [
        report(
            f"start: {ms('start'):.0f} ms, {ratio:.2f} times bare ({ms('bare start'):.0f} ms); at most 1.2",
            ratio <= 1.2,
        ),
        report(
            f"reset: {ms('reset'):.0f} ms, {extra:.0f} ms over a launch ({ms('launch'):.0f} ms); at most 150",
            extra <= 150,
        ),
    ]


def calls(bundle: Path, scratch: Path) -> list[bool]:
    with Bare() as bare, bare.start(scratch / "home").mousepad(), computer(bundle) as (ours, _):
        clients = {"deskcap": ours.begin(), "reference": bare.reference_driver()}
        for number in range(CALLS):
            for name, client in clients.items():
                # A screen that had not changed would cost deskcap no encoding.
                client.tool("type", text=f"line {number} of a list that grows\n")
                time.sleep(0.05)
                with timed(f"{name} screenshot"):
                    client.tool("screenshot")
                with timed(f"{name} click"):
                    client.tool("click", x=900 - number % 2 * 50, y=620)
                time.sleep(0.02)
    results = []
    for call, target in [("screenshot", 3), ("click", 2)]:
        own, peer = ms(f"deskcap {call}"), ms(f"reference {call}")
        line = (
            f"{call}: {own:.1f} ms, {peer / own:.1f} times as fast as the reference ({peer:.1f} ms); at least {target}"
        )
        results.append(report(line, peer / own >= target))
    return results


def attempt(client: Client, is_right: bool) -> bool:
    """Whether it was graded as it should be."""
    client.tool("key", keys=["Control", "End"])
    client.tool("type", text=LINE if is_right else LINE.replace("2", "3"))
    client.tool("key", keys=["Control", "s"])
    client.tool("wait_stable", screenshot=True)
    return bool(client.post("/grade", {})["reward"] == is_right)


def memory(bundle: Path) -> list[bool]:
    with computer(bundle) as (client, pid):
        assert attempt(client, True)
        alone = megabytes(pid)
    with ExitStack() as stack, ThreadPoolExecutor(COMPUTERS) as pool:
        with timed("all"):
            started = list(pool.map(lambda _: stack.enter_context(computer(bundle)), range(COMPUTERS)))
        right = sum(pool.map(lambda at: attempt(started[at][0], at % 2 == 0), range(COMPUTERS)))
        each = sum(megabytes(pid) for _, pid in started) / COMPUTERS
    many = f"{COMPUTERS} at once: started in {ms('all') / 1000:.1f} s, {each:.0f} MB each, {right} graded right"
    return [
        report(f"memory: {alone:.0f} MB beyond Mousepad, after an episode; under 70", alone < 70),
        report(many, right == COMPUTERS),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        export_mousepad(bundle := scratch / "bundle")
        return int(not all([*starts(bundle, scratch), *calls(bundle, scratch), *memory(bundle)]))


if __name__ == "__main__":
    sys.exit(main())
