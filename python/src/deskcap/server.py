"""Starts `deskcap serve --pool` as a child that ends with this process."""

import os
import subprocess
import weakref
from typing import Literal, TypedDict

from .answers import PathLike
from .commands import command_line, read_answer
from .link import HttpLink

_ENDING_SECONDS = 60


class PoolOptions(TypedDict, total=False):
    """The flags of `deskcap serve --pool`."""

    spares: int
    max_episodes: int
    expire_seconds: int
    trajectories: PathLike
    memory_mb: int
    processes: int
    disk_mb: int
    backend: Literal["local", "docker", "auto"]
    listen: str
    allow_host: list[str]
    allow_exec: bool


def start_server(paths: list[PathLike], options: PoolOptions) -> HttpLink:
    words = command_line(["serve", "--pool", "--until-stdin-closes"], paths, options)
    # In a session of its own, so that Ctrl+C in a notebook or a debugger leaves the desktops running.
    process = subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
    )
    owner = os.getpid()
    try:
        assert process.stdout
        line = process.stdout.readline()
        has_failed = not line or line.startswith('{"error"')
        facts = read_answer(line, process.wait() if has_failed else None)
    except BaseException:
        _stop(process, owner)
        raise
    link = HttpLink(facts["url"], facts["token"], on_close=lambda: _stop(process, owner))
    weakref.finalize(link, _stop, process, owner)
    return link


def _stop(process: subprocess.Popen[str], owner: int) -> None:
    if os.getpid() != owner:
        return
    # Closing its input is not enough while a forked child holds a copy of the pipe.
    process.terminate()
    try:
        process.wait(_ENDING_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        pipe.close()
