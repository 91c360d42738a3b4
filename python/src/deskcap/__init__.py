"""Graded Linux desktop tasks for computer-use agents. Importing this registers `deskcap/Desktop-v0` with Gymnasium."""

import gymnasium

from .answers import Grade, Observation, Refusal, Step, Task
from .asynchronous import AsyncDesktopEnv
from .binary import find_binary
from .commands import check, draft, view
from .env import DesktopEnv
from .episode import Episode
from .errors import Error, Fault, Refused
from .pool import Pool
from .vector import VectorDesktopEnv

__all__ = [
    "AsyncDesktopEnv",
    "DesktopEnv",
    "Episode",
    "Error",
    "Fault",
    "Grade",
    "Observation",
    "Pool",
    "Refusal",
    "Refused",
    "Step",
    "Task",
    "VectorDesktopEnv",
    "check",
    "draft",
    "find_binary",
    "view",
]

gymnasium.register(
    "deskcap/Desktop-v0",
    entry_point="deskcap.env:DesktopEnv",
    vector_entry_point="deskcap.vector:VectorDesktopEnv",
    # A real application does not paint the same pixels twice: it has clocks and carets.
    nondeterministic=True,
)
