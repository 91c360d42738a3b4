"""5,000 checkpoints over 20 minutes: descriptors stay flat, and memory grows by no more than the record does."""

import contextlib
import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from _capture import Capture, desktop, make_home
from _measure import report

CHECKPOINTS = 5000
SECONDS = float(os.environ.get("SOAK_SECONDS", "1200"))
READINGS = 10


def churn(home: Path, files: list[Path], turn: int, chance: random.Random) -> None:
    """Edits, a save by rename, a file that comes and goes, and a folder that is made, moved and removed."""
    for file in chance.sample(files, 3):
        file.write_text(f"turn {turn} in {file.parent.name}\n")
    temporary = home / f".saving-{turn}"
    temporary.write_text(f"turn {turn}\n")
    temporary.rename(home / "saved.txt")
    (home / f"lock-{turn}").touch()
    (home / f"lock-{turn}").unlink()
    if turn % 3 == 0:
        (home / f"job-{turn}" / "inner").mkdir(parents=True)
    elif turn % 3 == 1:
        (home / f"job-{turn - 1}").rename(home / "done")
    else:
        shutil.rmtree(home / "done")


def held(capture: Capture) -> tuple[int, int]:
    """Descriptors and inotify watches. A sample has a few files open for an instant, so the least count is taken."""
    folder = Path(f"/proc/{capture.process.pid}/fdinfo")
    counts: list[tuple[int, int]] = []
    while len(counts) < 5:
        time.sleep(0.02)
        with contextlib.suppress(FileNotFoundError):
            listings = [listing.read_text() for listing in folder.iterdir()]
            counts.append((len(listings), sum(listing.count("inotify wd:") for listing in listings)))
    return min(counts)


def main(scratch: Path, environment: dict[str, str]) -> bool:
    home, chance = scratch / "home", random.Random(9)
    files = make_home(home, 240_000)
    capture = Capture(environment, home, scratch / "capture")
    began, rows = time.monotonic(), []
    print("  checkpoints  resident MB  journal MB  descriptors  watches")
    for turn in range(CHECKPOINTS):
        time.sleep(max(0, began + SECONDS * turn / CHECKPOINTS - time.monotonic()))
        churn(home, files, turn, chance)
        capture.checkpoint(f"turn-{turn}", "watched")
        if (turn + 1) % (CHECKPOINTS // READINGS) == 0:
            row = capture.megabytes("VmRSS"), (capture.output / "journal.jsonl").stat().st_size / 1e6, *held(capture)
            print(f"  {turn + 1:11}  {row[0]:11.1f}  {row[1]:10.1f}  {row[2]:11}  {row[3]:7}", flush=True)
            rows.append(row)
    minutes = (time.monotonic() - began) / 60
    capture.stop()
    memory, record, descriptors, watched = (last - first for first, last in zip(rows[0], rows[-1], strict=True))
    growth = f"memory grew by {memory:.1f} MB in {minutes:.0f} minutes, and the record by {record:.1f} MB"
    # Two watches come and go with the churn's folder.
    is_flat = descriptors <= 0 and watched <= 2
    return report(growth, memory <= record) & report(f"descriptors {descriptors:+}, watches {watched:+}", is_flat)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, desktop(Path(folder)) as variables:
        sys.exit(0 if main(Path(folder), variables) else 1)
