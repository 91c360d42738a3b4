"""What can go wrong, by whose doing."""

from collections.abc import Mapping
from typing import Any, Self


class Error(Exception):
    """`code` names the cause for programs, `message` says it, and `hint` is the next step."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.hint}".rstrip()

    @classmethod
    def from_json(cls, error: Mapping[str, Any]) -> Self:
        return cls(error["code"], error["message"], error.get("hint") or error.get("next_step") or "")


class Fault(Error):
    """The harness or the machine failed. The episode has no reward, and says nothing about the agent."""


class Refused(Error):
    """The calling program asked for something wrong, such as a task that does not exist."""
