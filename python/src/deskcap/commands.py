"""`deskcap view`, `draft` and `check`, as functions that return the commands' JSON."""

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any, cast

from .answers import Grade, Json, PathLike, require_decided
from .binary import find_binary
from .errors import Error, Fault, Refused

_REFUSED_STATUS = 2


def view(file: PathLike, *, full: bool = False, reader: str | None = None) -> Json:
    """What deskcap sees in a file."""
    return _run(command_line(["view"], [file], {"full": full, "reader": reader}))


def draft(capture: PathLike | None = None, **options: Any) -> Json:
    """Drafts a task. Each option is a flag of the command, such as `task_out=`, and a list repeats its flag."""
    return _run(command_line(["draft"], [] if capture is None else [capture], options))


def check(task: PathLike | Mapping[str, Any], home: PathLike) -> Grade:
    """Grades a home folder with a task, which is its file or its JSON."""
    if isinstance(task, Mapping):
        grade = _run(command_line(["check"], ["-"], {"home": home}), json.dumps(dict(task)))
    else:
        grade = _run(command_line(["check"], [task], {"home": home}))
    require_decided(grade)
    return cast(Grade, grade)


def command_line(command: list[str], paths: list[PathLike], options: Mapping[str, Any]) -> list[str]:
    words = [find_binary(), "--format=json", *command]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return [*words, "--", *(os.fspath(path) for path in paths)]


def read_answer(output: str, status: int | None) -> Json:
    """Raises the error that a command printed, if it did."""
    try:
        answer: Json = json.loads(output)
    except ValueError:
        hint = "Check that the binary is of this package's version, and run `deskcap doctor`."
        raise Fault("no_answer", f"deskcap ended with status {status} and gave no answer.", hint) from None
    if "error" in answer:
        raise (Refused if status == _REFUSED_STATUS else Fault).from_json(answer["error"])
    return answer


def _run(words: list[str], given: str = "") -> Json:
    done = subprocess.run(words, input=given, capture_output=True, encoding="utf-8", check=False)
    try:
        return read_answer(done.stdout, done.returncode)
    except Error as error:
        if error.code == "no_answer":
            error.add_note(done.stderr)
        raise
