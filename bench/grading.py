"""Drafting and grading each corpus case as a whole process, beside the start of a checker written in Python."""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from _measure import DESKCAP, Command, report, side_by_side

CORPUS = Path(os.environ.get("CORPUS", Path(__file__).parent.parent / "fixtures" / "corpus"))
PEER = [sys.executable, "-c", "import json, sqlite3, xml.etree.ElementTree, zipfile"]


def commands(deskcap: str, folder: Path, task: Path) -> tuple[Command, Command]:
    """The draft and the check."""
    case = json.loads((folder / "case.json").read_text())
    names = [word for name in (case["package"], case["desktop_entry"]) for word in ("--app", name)]
    states: Command = ["--seed", folder / "seed", "--end", folder / "end"]
    draft = [deskcap, "draft", *states, *names, "--prompt", case["prompt"], "--task-out", task]
    return draft, [deskcap, "check", task, "--home", folder / "end"]


def milliseconds(folder: Path, task: Path) -> list[float]:
    """The draft, the check and the peer."""
    return [1000 * cost.seconds for cost in side_by_side(*commands(DESKCAP, folder, task), PEER, rounds=5)]


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [milliseconds(case.parent, Path(scratch, "task.json")) for case in sorted(CORPUS.glob("*/case.json"))]
    drafts, checks, peers = zip(*rows, strict=True)
    peer = statistics.median(peers)

    def holds(what: str, times: tuple[float, ...], target: int) -> bool:
        middle, worst = statistics.median(times), max(times)
        figures = f"median {middle:.1f} ms, slowest {worst:.1f} ms ({worst / peer:.2f} times Python's {peer:.0f} ms start)"
        return report(f"{what}, {len(times)} cases: {figures}; target {target} ms", worst <= target)

    return holds("check", checks, 20) & holds("draft", drafts, 200)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
