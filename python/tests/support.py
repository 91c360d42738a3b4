import io
import os
import time
from contextlib import suppress
from pathlib import Path

from PIL import Image

LINES = {"add-milk": "buy milk", "add-eggs": "buy eggs"}
FINISH = {"action": "finish"}


def adding(line):
    return [
        {"action": "key", "keys": "ctrl+End"},
        {"action": "type", "text": line},
        {"action": "key", "keys": "ctrl+s"},
    ]


def png_size(png):
    with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
        return image.size


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.02)


def descendants(process=None):
    """The name of each living process below one, by default this one, by its id."""
    found = {}
    for children in Path(f"/proc/{process or os.getpid()}/task").glob("*/children"):
        with suppress(OSError):
            for child in map(int, children.read_text().split()):
                with suppress(OSError):
                    found |= {child: Path(f"/proc/{child}/comm").read_text().strip()} | descendants(child)
    return found


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def servers_of(folder, below=None):
    """The pools below a process that serve this folder."""

    def serves(process):
        with suppress(OSError):
            words = Path(f"/proc/{process}/cmdline").read_text().split("\0")
            return "--pool" in words and str(folder) in words

    return [process for process in descendants(below) if serves(process)]
