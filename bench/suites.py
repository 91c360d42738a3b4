"""What a variant costs beside a bare replay, and how `list`, `serve` and `export` grow with a suite."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from _measure import CHECKOUT, DESKCAP, report
from pool_soak import serving

sys.path.append(str(CHECKOUT / "scripts/proof"))
from demonstrate import Builder

VARIANTS = 10
# For what takes a twentieth of a second, and so varies much.
TURNS = 5
SIZES = (1_000, 10_000)
# Ten times the tasks, and a fifth more for the noise of a disk.
MOST_GROWTH = 12


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def deskcap(*arguments: str | Path) -> None:
    subprocess.run([DESKCAP, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def replay(bundle: Path) -> None:
    """A start, the steps and an end, with no grade."""
    builder = Builder(DESKCAP)
    started = builder.call("start_build_computer", source={"kind": "bundle", "path": str(bundle)})
    builder.computer = {"computer_id": started["computer_id"]}
    builder.act("replay")
    builder.close()


def cost(bundle: Path, out: Path) -> bool:
    """Each run of `vary` also replays the original, so a run that adds no variant is taken off."""
    vary = partial(deskcap, "vary", bundle, out, "--jobs", "1", "--count")
    vary("1")
    own = (timed(partial(vary, str(1 + VARIANTS))) - timed(partial(vary, "1"))) / VARIANTS
    bare = sum(timed(partial(replay, bundle)) for _ in range(VARIANTS)) / VARIANTS
    figures = f"{own:.2f} s; a bare replay {bare:.2f} s; {own / bare:.2f} times"
    return report(f"A variant: {figures}, target 1.5", own <= 1.5 * bare)


def multiply(variant: Path, suite: Path, count: int) -> None:
    """Copies that differ in their names, and share their files as variants do."""
    for number in range(count):
        copy = suite / f"task-{number}"
        shutil.copytree(variant, copy, copy_function=os.link)
        for file in (copy / "deskcap.json", copy / "proof.json"):
            text = file.read_text().replace(variant.name, copy.name)
            file.unlink()
            file.write_text(text)


def start(suite: Path) -> None:
    with serving(suite):
        pass


def growth(variant: Path, folder: Path) -> bool:
    seconds: dict[str, list[float]] = {"list": [], "serve": [], "export": []}
    for count in SIZES:
        suite = folder / f"suite-{count}"
        multiply(variant, suite, count)
        listed = subprocess.run([DESKCAP, "list", suite], capture_output=True, check=True)
        assert len(json.loads(listed.stdout)["tasks"]) == count
        seconds["list"].append(min(timed(partial(deskcap, "list", suite)) for _ in range(TURNS)))
        seconds["serve"].append(min(timed(partial(start, suite)) for _ in range(TURNS)))
        seconds["export"].append(timed(partial(deskcap, "export", suite, folder / f"dataset-{count}")))
    verdicts = []
    for name, (few, many) in seconds.items():
        figures = f"{few:.2f} s for {SIZES[0]} tasks, {many:.2f} s for {SIZES[1]}; {many / few:.1f} times"
        verdicts.append(report(f"{name}: {figures}, target {MOST_GROWTH}", many <= MOST_GROWTH * few))
    return all(verdicts)


def main() -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        deskcap("build", CHECKOUT / "suite/mousepad-add-line", "--into", folder / "built")
        is_cheap = cost(folder / "built/mousepad-add-line", folder / "variants")
        return growth(next((folder / "variants").glob("mousepad-*")), folder) and is_cheap


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
