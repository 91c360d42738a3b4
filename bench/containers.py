"""Mousepad in a container, beside the local computer and a container that does nothing. Reading PSS needs root."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from _measure import DESKCAP, report

ROUNDS = 5
MOUSEPAD = ["--desktop-entry", "org.xfce.mousepad", "--install", '{"kind": "archive", "package": "mousepad"}']


def docker(*arguments: str) -> str:
    return subprocess.run(["docker", *arguments], check=True, capture_output=True, text=True).stdout


def mebibytes(pid: int) -> float:
    """The PSS of a process and its descendants. One that has just ended has none."""
    process = Path(f"/proc/{pid}")
    try:
        own = sum(int(line.split()[1]) for line in (process / "smaps_rollup").open() if line.startswith("Pss:"))
        children = [int(child) for file in process.glob("task/*/children") for child in file.read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return own / 1024 + sum(map(mebibytes, children))


def inside(owner: int) -> float:
    """The memory in the containers of this deskcap."""
    listed = docker("ps", "--format", '{{.ID}} {{.Label "deskcap.owner"}}').splitlines()
    own = [line.split()[0] for line in listed if f"/{owner}/" in line]
    return sum(mebibytes(int(docker("inspect", "--format", "{{.State.Pid}}", name))) for name in own)


def computer(backend: str) -> tuple[float, float, float, str]:
    """Seconds to a ready window, memory on the host's side and in the container, and the image."""
    started = time.perf_counter()
    command = [DESKCAP, "serve", "--backend", backend, *MOUSEPAD]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            line = json.loads(server.stdout.readline())
            seconds = time.perf_counter() - started
            if not line.get("ready"):
                sys.exit(f"the {backend} computer did not start: {line}")
            image = line["container"]["image"] if line["container"] else ""
            return seconds, mebibytes(server.pid), inside(server.pid), image
        finally:
            server.terminate()


def idle_container(image: str) -> float:
    """Seconds until its first output."""
    started = time.perf_counter()
    with subprocess.Popen(["docker", "run", "--rm", "--network", "none", image, "echo"], stdout=subprocess.PIPE) as run:
        assert run.stdout
        run.stdout.readline()
        return time.perf_counter() - started


def main() -> bool:
    if os.geteuid() or subprocess.run("docker info", shell=True, capture_output=True, check=False).returncode:
        print("  NOT RUN: it needs root and a Docker engine")
        return True
    image = computer("docker")[3]
    rounds = [(*computer("docker")[:3], *computer("local")[:2], idle_container(image)) for _ in range(ROUNDS)]
    start, outside, within, local, local_memory, idle = map(statistics.median, zip(*rounds, strict=True))
    ratio, memory_ratio = start / (local + idle), within / local_memory
    times = f"{start:.2f} s; local {local:.2f} s, an idle container {idle:.2f} s"
    memory = f"{within:.0f} MiB, and {outside:.0f} MiB for deskcap and the client outside; local {local_memory:.0f} MiB"
    return report(f"start to window: {times}; {ratio:.2f} times their sum, target 2", ratio <= 2) & report(
        f"in the container: {memory}; {memory_ratio:.2f} times that, target 1.5", memory_ratio <= 1.5
    )


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
