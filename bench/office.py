"""Grading each office case of the corpus, beside the first release with its own draft. PEER names another binary."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from _measure import DESKCAP, Cost, first_release, report, side_by_side
from grading import CORPUS, commands


def costs(case: Path, peer: str, scratch: Path) -> list[Cost]:
    pairs = [commands(DESKCAP, case, scratch / "own.json"), commands(peer, case, scratch / "peer.json")]
    for draft, _ in pairs:
        subprocess.run(draft, stdout=subprocess.DEVNULL, check=True)
    return side_by_side(*(check for _, check in pairs), rounds=15)


def main() -> bool:
    cases = [own.parent for own in sorted(CORPUS.glob("*/case.json"))]
    cases = [own for own in cases if json.loads((own / "case.json").read_text())["command"][0] == "libreoffice"]
    peer, ratios = first_release(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            try:
                own, other = costs(case, peer, Path(scratch))
            except subprocess.CalledProcessError as failure:
                if failure.cmd[0] != peer:
                    raise
                print(f"  {case.name}: the peer has no grader for it")
                continue
            print(f"  {case.name}: {own.seconds * 1000:.1f} ms; the peer {other.seconds * 1000:.1f} ms")
            ratios[case.name] = own.seconds / other.seconds
    worst = max(ratios, key=ratios.__getitem__)
    figures = f"{median(ratios.values()):.2f} times the peer's time in the median, {ratios[worst]:.2f} in {worst}"
    return report(f"check, {len(ratios)} cases: {figures}; target 2", ratios[worst] <= 2)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
