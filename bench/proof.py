"""A whole proof of a middling case of the corpus, beside that of the first release. PEER names another binary."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from _measure import CHECKOUT, DESKCAP, first_release, report

CASE = "calc-cell"


def seconds(deskcap: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-B", CHECKOUT / "scripts/proof/corpus.py", deskcap, folder, CASE], check=True)
        return float(json.loads(Path(folder, CASE, "bundle/proof.json").read_text())["tasks"][0]["seconds"])


def main() -> bool:
    peer, own = seconds(first_release()), seconds(DESKCAP)
    return report(f"{CASE}: {own} s; the peer {peer} s; {own / peer:.2f} of its time, target 0.5", own <= peer / 2)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
