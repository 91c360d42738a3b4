"""One desktop of a pool, with screenshots as the PNGs that models take."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Self, cast

from .answers import Grade, Json, Observation, Step, require_decided
from .errors import Fault, Refused
from .link import Link


class Episode:
    """It has a desktop from its first `reset` until `close`."""

    task: str
    prompt: str
    screen: tuple[int, int]
    observation: Observation
    """The latest screen."""
    agent_token: str
    """Opens `mcp_url`, and nothing else."""

    def __init__(self, link: Link, *, tree: bool = False, max_steps: int | None = None) -> None:
        self._link, self._observe, self._max_steps = link, {"tree": tree}, max_steps
        self._path: str | None = None
        self.task = ""
        self.final_grade: Grade | None = None
        """Set once the agent has finished or has run out of steps."""

    @property
    def mcp_url(self) -> str:
        return self._link.url + self._route("mcp")

    def reset(self, task: str | None = None, *, next: str | None = None) -> Observation:
        """Begins again from the seed of `task`, by default the same one. It also recovers from a fault."""
        wanted = {"task": task or self.task or None, "next": next, "max_steps": self._max_steps}
        body = {name: value for name, value in wanted.items() if value is not None}
        answer = self._begin({**body, "observe": self._observe})
        self.final_grade = None
        if not answer["ready"]:
            message = f"The application of {answer['task']} did not start: {answer['detail']}"
            raise Fault("launch_failed", message, "Reset again, or run `deskcap doctor`.")
        self.task, self.prompt, self.screen = answer["task"], answer["prompt"], tuple(answer["screen"])
        self.observation = cast(Observation, answer["observation"])
        return self.observation

    def step(self, actions: Sequence[Mapping[str, Any]]) -> Step:
        """Does the actions as one step, up to the first that is refused, and looks at the screen."""
        try:
            return self._step(actions)
        except Refused as refusal:
            if refusal.code != "invalid_argument":
                raise
            return self.refuse(refusal)

    def refuse(self, refusal: Refused) -> Step:
        """Spends a step on an action that could not even be sent, since that is the agent's mistake too."""
        step = self._step([])
        step["results"] = []
        step["refusal"] = {"code": refusal.code, "message": refusal.message, "hint": refusal.hint}
        return step

    def finish(self, status: Literal["done", "infeasible"] = "done", answer: str | None = None) -> Grade:
        """Ends the episode, unless it has ended, and gives its grade."""
        if self.final_grade is None:
            action = {"action": "finish", "status": status} | ({} if answer is None else {"answer": answer})
            ended = self._link.call("POST", self._route("step"), {"actions": [action]})
            if ended["grade"] is None:
                raise Refused.from_json(ended["refusal"])
            require_decided(ended["grade"])
            self.final_grade = cast(Grade, ended["grade"])
        return self.final_grade

    def grade(self) -> Grade:
        """Grades what is saved now. The episode goes on."""
        grade = self._link.call("POST", self._route("grade"), {})
        require_decided(grade)
        return cast(Grade, grade)

    def close(self) -> None:
        path, self._path = self._path, None
        if path:
            # It has expired or its pool has gone, so nothing is left to close.
            with suppress(Fault):
                self._link.call("DELETE", path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _route(self, name: str) -> str:
        if self._path is None:
            raise Refused("out_of_order", "No episode is open.", "Call reset first.")
        return f"{self._path}/{name}"

    def _begin(self, body: Json) -> Json:
        if self._path:
            try:
                return self._link.call("POST", self._route("reset"), body)
            except Fault as fault:
                if fault.code != "unknown_computer":
                    raise
        answer = self._link.call("POST", "/episodes", body)
        self._path, self.agent_token = answer["path"], answer["agent_token"]
        return answer

    def _step(self, actions: Sequence[Mapping[str, Any]]) -> Step:
        body = {"actions": list(actions) or [{"action": "screenshot"}], "observe": self._observe}
        step = self._link.call("POST", self._route("step"), body)
        if step["grade"] is not None:
            require_decided(step["grade"])
        self.observation, self.final_grade = step["observation"], step["grade"]
        return cast(Step, step)
