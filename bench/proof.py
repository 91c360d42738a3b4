"""A whole proof of a middling case of the corpus, beside that of the first release. PEER names another binary."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from _measure import DESKCAP, report

CHECKOUT = Path(__file__).resolve().parents[1]
RELEASE = "bdcd9a8"
CASE = "calc-cell"


def built_release() -> Path:
    source = CHECKOUT / "target" / RELEASE
    source.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    subprocess.run(["cargo", "build", "--release", "--target-dir", "target", "-p", "deskcap"], cwd=source, check=True)
    return source / "target/release/deskcap"


def seconds(deskcap: str | Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-B", CHECKOUT / "scripts/proof/corpus.py", deskcap, folder, CASE], check=True)
        return float(json.loads(Path(folder, CASE, "bundle/proof.json").read_text())["tasks"][0]["seconds"])


def main() -> bool:
    peer, own = seconds(os.environ.get("PEER") or built_release()), seconds(DESKCAP)
    return report(f"{CASE}: {own} s; the peer {peer} s; {own / peer:.2f} of its time, target 0.5", own <= peer / 2)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
