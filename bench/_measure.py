"""What the benchmarks share: the binary, the measuring, and the verdict."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DESKCAP = os.environ["DESKCAP"]
CHECKOUT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "bdcd9a8"

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def first_release() -> str:
    """Its binary, which is built unless PEER names another."""
    if peer := os.environ.get("PEER"):
        return peer
    source = CHECKOUT / "target" / FIRST_RELEASE
    source.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    subprocess.run(["cargo", "build", "--release", "--target-dir", "target", "-p", "deskcap"], cwd=source, check=True)
    return str(source / "target/release/deskcap")


def measure(command: Command) -> Cost:
    """CPU time, user and system, and peak resident memory. A child starts with this process's peak: keep it low."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def peak_mebibytes(command: Command) -> float:
    """Peak resident memory, even below this process's own: GNU time is small, and the command starts from it."""
    with tempfile.NamedTemporaryFile() as figure:
        subprocess.run(["time", "-f", "%M", "-o", figure.name, *command], stdout=subprocess.DEVNULL, check=True)
        return int(figure.read()) / 1024


def side_by_side(*commands: Command, rounds: int = 7) -> list[Cost]:
    """The fastest run of each command. They take turns, so a busy spell falls on all alike."""
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs, strict=True)]


def report(line: str, holds: bool) -> bool:
    print(f"  {'ok    ' if holds else 'MISSED'} {line}", flush=True)
    return holds
