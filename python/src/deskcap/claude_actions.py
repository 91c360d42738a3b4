"""The actions of Anthropic's computer tool. Inspect's tool has the same ones."""

from .answers import Json, Step
from .translating import CLICKS, milliseconds, unsupported


def translate(name: str, given: Json) -> list[Json]:
    held = {"modifiers": given["text"]} if given.get("text") else {}
    at = _point(given["coordinate"]) if "coordinate" in given else {}
    if name in CLICKS:
        return [{"action": "click", **CLICKS[name], **at, **held}]
    match name:
        case "key":
            return [{"action": "key", "keys": given["text"], "repeat": given.get("repeat", 1)}]
        case "hold_key":
            return [{"action": "hold_key", "keys": given["text"], "duration_ms": milliseconds(given["duration"])}]
        case "type":
            return [{"action": "type", "text": given["text"]}]
        case "mouse_move":
            return [{"action": "move", **_point(given["coordinate"])}]
        case "left_mouse_down":
            return [{"action": "button_down", **at}]
        case "left_mouse_up":
            return [{"action": "button_up", **at}]
        case "left_click_drag" if "start_coordinate" in given:
            return [{"action": "drag", "path": [given["start_coordinate"], given["coordinate"]], **held}]
        case "left_click_drag":
            # The tool's first version drags from wherever the pointer is.
            return [
                {"action": "button_down"},
                {"action": "move", **_point(given["coordinate"])},
                {"action": "button_up"},
            ]
        case "scroll":
            wheel = {"direction": given["scroll_direction"], "amount": given["scroll_amount"]}
            return [{"action": "scroll", **wheel, **at, **held}]
        case "wait":
            return [{"action": "wait", "ms": milliseconds(given["duration"])}]
        case "zoom":
            return [{"action": "zoom", "region": given["region"]}]
        case "screenshot" | "cursor_position":
            return [{"action": name}]
    raise unsupported(name)


def picture(step: Step) -> str:
    """The enlarged region after a zoom, and otherwise the screen."""
    last = step["results"][-1] if step["results"] else {}
    return str(last.get("image") or step["observation"]["screenshot"])


def pointer_text(step: Step) -> str:
    return "X={x},Y={y}".format_map(step["results"][-1])


def _point(coordinate: list[int]) -> Json:
    x, y = coordinate
    return {"x": x, "y": y}
