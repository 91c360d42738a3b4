"""Demonstrates a task through `deskcap mcp`, from steps written as xdotool lines, and exports its bundle."""

import json
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any

Json = dict[str, Any]
VERBS = {"key", "keydown", "keyup", "type", "sleep", "mousemove", "click", "mousedown", "mouseup"}
BUTTONS = {"1": "left", "2": "middle", "3": "right"}
WHEEL = {"4": "up", "5": "down"}


class Refused(Exception):
    """A tool answered with an error."""


class Builder:
    """A `deskcap mcp` with one computer."""

    def __init__(self, deskcap: str) -> None:
        self.server = subprocess.Popen([deskcap, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.requests = 0
        self.computer: Json = {}
        client = {"name": "demonstrate", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def close(self) -> None:
        self.server.communicate()

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method: str, params: Json) -> Json:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        for line in self.server.stdout or []:
            answer = json.loads(line)
            if answer.get("id") == self.requests:
                return dict(answer["result"])
        raise Refused("deskcap mcp ended")

    def call(self, tool: str, **arguments: Any) -> Json:
        result = self.request("tools/call", {"name": tool, "arguments": {**self.computer, **arguments}})
        facts: Json = result["structuredContent"]
        if result.get("isError"):
            raise Refused(f"{tool}: {facts['message']}")
        return facts

    def act(self, action: str, **arguments: Any) -> None:
        self.call("act_on_build_computer", action=action, **arguments)


def commands(steps: str) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    """Each xdotool command with its options and words. One line may chain several."""
    for line in steps.splitlines():
        words = shlex.split(line)
        while words:
            verb, options = words.pop(0), {}
            while words and words[0].startswith("--") and (option := words.pop(0)) != "--":
                options[option] = words.pop(0)
            length = next((at for at, word in enumerate(words) if word in VERBS and verb != "type"), len(words))
            yield verb, options, words[:length]
            del words[:length]


def actions(steps: str) -> Iterator[Json]:
    """The steps as arguments of `act_on_build_computer`."""
    point: list[int] = [0, 0]
    path: list[list[int]] = []
    for (verb, options, words), (following, _, _) in pairwise([*commands(steps), ("sleep", {}, [])]):
        repeat = int(options.get("--repeat", 1))
        match verb:
            case "key":
                yield from ({"action": "key", "keys": [chord], "repeat": repeat} for chord in words)
            case "keydown" | "keyup":
                yield {"action": verb.replace("key", "key_"), "keys": words}
            case "type":
                yield {"action": "type", "text": "".join(words)}
            case "sleep":
                yield {"action": "wait", "ms": int(float(words[0]) * 1000)}
            case "mousemove":
                point = [int(word) for word in words]
                if path:
                    path.append(point)
                elif following == "sleep":
                    yield {"action": "move", "x": point[0], "y": point[1]}
            case "click" if words[0] in WHEEL:
                yield {"action": "scroll", "x": point[0], "y": point[1], "direction": WHEEL[words[0]], "amount": repeat}
            case "click":
                yield {"action": "click", "x": point[0], "y": point[1], "button": BUTTONS[words[0]], "count": repeat}
            case "mousedown":
                path = [point]
            case "mouseup":
                yield {"action": "drag", "path": path, "button": BUTTONS[words[0]], "duration_ms": 2000}
                path = []
            case _:
                raise ValueError(f"{verb} is not a step that can be demonstrated")


def demonstrate(deskcap: str, request: Json, steps: str, task: Json, output: Path, first_quiet_ms: int) -> Json:
    """Leaves `capture` and `bundle` in `output`, and gives the answer of `stop_build_capture`.

    `request` is the computer's source, and `task` has the name and the prompt. The application counts as started once
    its screen has been still for `first_quiet_ms`.
    """
    with closing(Builder(deskcap)) as builder:
        started = builder.call("start_build_computer", source={"kind": "request", **request})
        builder.computer = {"computer_id": started["computer_id"]}
        builder.call("start_build_capture", directory=str(output / "capture"))
        builder.act("wait_stable", quiet_ms=first_quiet_ms, timeout_ms=60_000)
        builder.call("mark_build_checkpoint", name="seed")
        for action in actions(steps):
            builder.act(**action)
            # As a person would, look before going on.
            builder.act("wait_stable")
        builder.call("mark_build_checkpoint", name="end")
        stopped = builder.call("stop_build_capture", **task)
        (output / "draft.json").write_text(json.dumps(stopped["draft"], indent=2) + "\n")
        builder.call("export_build_environment", directory=str(output / "bundle"))
        return stopped
