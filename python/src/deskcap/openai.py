"""Answers the calls of OpenAI's computer tool."""

from collections.abc import Mapping
from typing import Any

from openai import BaseModel
from openai.types.responses import ComputerToolParam, ResponseInputItemParam

from .answers import Json
from .episode import Episode
from .translating import data_url, fields, notches, refusal_text, translated_step, unsupported


def tool() -> ComputerToolParam:
    """The entry for a request's `tools`."""
    return {"type": "computer"}


def respond(episode: Episode, computer_call: BaseModel | Mapping[str, Any]) -> list[ResponseInputItemParam]:
    """Does a `computer_call` as one step, and gives the items for the next request's `input`.

    The first is the `computer_call_output`. That has no place for an error, so a refusal follows it as a message.
    """
    call = fields(computer_call)

    def translate() -> list[Json]:
        return [action for given in call.get("actions") or [call["action"]] for action in _translate(fields(given))]

    step = translated_step(episode, translate)
    items: list[ResponseInputItemParam] = [
        {
            "type": "computer_call_output",
            "call_id": call["call_id"],
            "output": {"type": "computer_screenshot", "image_url": data_url(step["observation"]["screenshot"])},
        }
    ]
    if refusal := refusal_text(step):
        items.append({"role": "user", "content": refusal})
    return items


def _translate(given: Json) -> list[Json]:
    held = {"modifiers": given["keys"]} if given.get("keys") else {}
    match given["type"]:
        case "click":
            button = given.get("button", "left")
            return [{"action": "click", **_point(given), "button": "middle" if button == "wheel" else button, **held}]
        case "double_click":
            return [{"action": "click", **_point(given), "count": 2, **held}]
        case "drag":
            return [{"action": "drag", "path": [[point["x"], point["y"]] for point in given["path"]], **held}]
        case "move" if held:
            keys = {"keys": given["keys"]}
            return [{"action": "key_down", **keys}, {"action": "move", **_point(given)}, {"action": "key_up", **keys}]
        case "move":
            return [{"action": "move", **_point(given)}]
        case "scroll":
            axes = [(given.get("scroll_y", 0), "up", "down"), (given.get("scroll_x", 0), "left", "right")]
            wheels = [{"direction": on if by > 0 else back, "amount": notches(by)} for by, back, on in axes if by]
            return [{"action": "scroll", **_point(given), **wheel, **held} for wheel in wheels]
        case "keypress":
            return [{"action": "key", "keys": given["keys"]}]
        case "type":
            return [{"action": "type", "text": given["text"]}]
        case "wait" | "screenshot":
            return [{"action": given["type"]}]
    raise unsupported(given["type"])


def _point(given: Json) -> Json:
    return {"x": given["x"], "y": given["y"]}
