"""What the capture benchmarks share: a display, a large home, and a capture that is driven through its pipes."""

import fcntl
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from _measure import DESKCAP, Command

FOLDERS_PER_FOLDER = 8
FILES_PER_FOLDER = 9


@dataclass
class Span:
    """Seconds on the clock, and on the processors."""

    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{1000 * self.wall:.1f} ms ({1000 * self.cpu:.1f} ms of CPU)"


def best(spans: list[Span]) -> Span:
    return Span(min(span.wall for span in spans), min(span.cpu for span in spans))


def timed(command: Command, folder: Path) -> Span:
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Span(time.perf_counter() - began, usage.ru_utime + usage.ru_stime)


def make_home(home: Path, entries: int) -> list[Path]:
    """A tree in which one entry in ten is a folder. Returns one file of each folder."""
    folders = [home]
    for number in range(1, entries // (FILES_PER_FOLDER + 1)):
        folders.append(folders[(number - 1) // FOLDERS_PER_FOLDER] / f"folder-{number}")
    for folder in folders:
        folder.mkdir()
        for number in range(FILES_PER_FOLDER):
            os.mknod(f"{folder}/document-{number}.txt", 0o644)
    return [folder / "document-0.txt" for folder in folders]


@contextmanager
def running(command: Command, environment: dict[str, str], sign: Path) -> Iterator[str]:
    """Runs a server until it has written a line to `sign`, its output file, and gives that line."""
    with sign.open("w") as output:
        server = subprocess.Popen(command, env=environment, cwd=sign.parent, stdout=output, stderr=subprocess.DEVNULL)
    try:
        while not sign.read_text().endswith("\n"):
            if server.poll() is not None:
                raise subprocess.CalledProcessError(server.returncode, command)
            time.sleep(0.01)
        yield sign.read_text().strip()
    finally:
        server.terminate()
        server.wait()


@contextmanager
def desktop(scratch: Path) -> Iterator[dict[str, str]]:
    """Xvfb and Openbox. Gives the environment of a program on them."""
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(scratch), "NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "memory"}
    environment["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
    with running(["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"], environment, scratch / "display") as number:
        environment["DISPLAY"] = f":{number}"
        with running(["openbox", "--startup", "sh -c 'echo > ready'"], environment, scratch / "ready"):
            yield environment


class Capture:
    """A capture of Mousepad. Its result goes into a full pipe, so that the process is still there to be measured."""

    def __init__(self, environment: dict[str, str], home: Path, output: Path, *flags: str) -> None:
        self.output = output
        self.result, full = os.pipe()
        os.write(full, bytes(fcntl.fcntl(full, fcntl.F_GETPIPE_SZ)))
        command: Command = [DESKCAP, "capture", "--executable", "mousepad", "--output", output, *flags]
        environment = environment | {"HOME": str(home)}
        self.process = subprocess.Popen(
            command, cwd=home, env=environment, stdin=subprocess.PIPE, stdout=full, stderr=subprocess.PIPE, text=True
        )
        os.close(full)
        self.line("window opened")

    def line(self, start: str) -> str:
        assert self.process.stderr
        heard = []
        for line in self.process.stderr:
            if line.startswith(start):
                return str(line)
            heard.append(line)
        raise RuntimeError(f"the capture ended without {start!r}: {heard}")

    def checkpoint(self, name: str, *expected: str) -> Span:
        """From the request to its acknowledgement, which must hold each of the `expected` words."""
        cpu, began = self.cpu_seconds(), time.perf_counter()
        print(name, file=self.process.stdin, flush=True)
        line = self.line(f"checkpoint {name}: ")
        span = Span(time.perf_counter() - began, self.cpu_seconds() - cpu)
        if not all(words in line for words in expected):
            raise RuntimeError(f"expected {expected} in: {line}")
        return span

    def cpu_seconds(self) -> float:
        # The id that clock_getcpuclockid(3) gives a process's clock.
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def megabytes(self, field: str) -> float:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) * 1024 / 1e6

    def stop(self) -> float:
        """The peak of resident memory over the whole capture, in MB."""
        self.checkpoint("stop", "walked")
        while not (self.output / "capture.json").exists() and self.process.poll() is None:
            time.sleep(0.01)
        peak = self.megabytes("VmHWM")
        with open(self.result, "rb") as result:
            result.read()
        self.process.communicate()
        if self.process.returncode:
            raise subprocess.CalledProcessError(self.process.returncode, self.process.args)
        return peak
