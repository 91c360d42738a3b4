"""The shapes of the pool's answers."""

import os
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from .errors import Fault

Json: TypeAlias = dict[str, Any]
PathLike: TypeAlias = str | os.PathLike[str]


class Task(TypedDict):
    name: str
    prompt: str
    applications: list[str]
    screen: list[int]
    bundle: str


class Observation(TypedDict):
    screenshot: str
    """A PNG in base64."""
    width: int
    height: int
    tree: NotRequired[Json]


class Refusal(TypedDict):
    code: str
    message: str
    hint: str | None


class Grade(TypedDict):
    task: str
    result: Literal["passed", "failed"]
    reward: int
    score: float
    parts: list[Json]
    checks: list[Json]


class Step(TypedDict):
    results: list[Json]
    refusal: Refusal | None
    terminated: bool
    truncated: bool
    grade: Grade | None
    observation: Observation


def require_decided(grade: Json) -> None:
    if grade["result"] == "undecided":
        causes = [f"{check['id']}: {check['found']}" for check in grade["checks"] if check["result"] == "undecided"]
        message = f"The grader could not judge {grade['task']} ({'; '.join(causes)})."
        raise Fault("undecided", message, "Leave this episode out, and run `deskcap doctor` if it happens again.")
