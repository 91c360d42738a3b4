"""A capture on a home of 240,000 entries: checkpoints beside `git status`, walks beside `fd`, memory and idling."""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from _capture import Capture, Span, best, desktop, make_home, timed
from _measure import report

ENTRIES = 240_000
ROUNDS = 9
IDLE_SECONDS = 20
FD = ["fdfind", "-u", "--changed-within", "1s"]


def git(home: Path, *words: str) -> Span:
    """Debian's git with its default settings. The repository is outside the home, so both tools see one tree."""
    settings = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
    return timed(["/usr/bin/git", *settings, f"--git-dir={home}.git", f"--work-tree={home}", *words], home)


def against(what: str, ours: Span, peer: str, theirs: Span, most: float, target: str) -> bool:
    ratio = ours.wall / theirs.wall
    figures = f"{ours}, {peer} {theirs}: {ratio:.3f} of its time ({ours.cpu / theirs.cpu:.3f} of its CPU)"
    return report(f"{what}: {figures}; target {target}", ratio <= most)


def ten_changes(capture: Capture, home: Path, files: list[Path]) -> bool:
    ours, theirs, chance = [], [], random.Random(9)
    for turn in range(ROUNDS):
        changed = chance.sample(files, 10)
        for file in changed:
            file.write_bytes(chance.randbytes(4096))
        ours.append(capture.checkpoint(f"turn-{turn}", "10 modified", "watched"))
        theirs.append(git(home, "status", "--short"))
    return against("10 changed files", best(ours), "git status", best(theirs), 1 / 20, "0.05, or 20 times as fast")


def idling(capture: Capture) -> bool:
    before = capture.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    percent = 100 * (capture.cpu_seconds() - before) / IDLE_SECONDS
    return report(f"idle for {IDLE_SECONDS} s: {percent:.2f}% of a core; target 0.5%", percent < 0.5)


def walks(environment: dict[str, str], small: Path, large: Path) -> list[Span]:
    """A walk of each home, and fd on the large one. They take turns, so a busy spell falls on all alike."""
    # An application that already has a window is refused, so the second capture needs a display of its own.
    with tempfile.TemporaryDirectory() as scratch, desktop(Path(scratch)) as other:
        places = [(other, small), (environment, large)]
        captures = [Capture(where, home, Path(scratch, home.name), "--watch", "off") for where, home in places]
        turns = [
            [*(capture.checkpoint(f"turn-{turn}", "walked") for capture in captures), timed(FD, large)]
            for turn in range(ROUNDS)
        ]
        for capture in captures:
            capture.stop()
    return [best(list(spans)) for spans in zip(*turns, strict=True)]


def main(scratch: Path, environment: dict[str, str]) -> bool:
    small, large = scratch / "small", scratch / "large"
    make_home(small, ENTRIES // 10)
    files = make_home(large, ENTRIES)
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "all"], ["status"]):
        git(large, *words)
    os.sync()

    watching = Capture(environment, large, scratch / "large-capture")
    # Mousepad and apt are still busy at first, so the idling is measured last.
    verdicts = [ten_changes(watching, large, files), idling(watching)]
    peak, small_peak = watching.stop(), Capture(environment, small, scratch / "small-capture").stop()
    verdicts.append(report(f"peak memory: {peak:.1f} MB; target 80 MB", peak < 80))

    small_walk, walk, fd = walks(environment, small, large)
    verdicts.append(against("full walk", walk, "fd", fd, 0.9, "0.9"))
    slower, busier, larger = walk.wall / small_walk.wall, walk.cpu / small_walk.cpu, peak / small_peak
    figures = f"{slower:.1f} ({busier:.1f}) times the walk's {small_walk}, {larger:.1f} times {small_peak:.1f} MB"
    verdicts.append(report(f"ten times the entries: {figures}; target 11", max(slower, larger) <= 11))
    return all(verdicts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, desktop(Path(folder)) as variables:
        sys.exit(0 if main(Path(folder), variables) else 1)
