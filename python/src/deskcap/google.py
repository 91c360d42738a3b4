"""Answers the calls of Gemini's computer-use tool, in its desktop form and in its older browser form."""

import base64

from google.genai import types

from .answers import Json
from .episode import Episode
from .translating import CLICKS, milliseconds, notches, refusal_text, translated_step, unsupported

_SCALE = 1000
_GRID = {"space": "norm", "norm_scale": _SCALE}
_CLICKS = {**CLICKS, "click": {}, "click_at": {}}
_POINTER = {"move": "move", "hover_at": "move", "mouse_down": "button_down", "mouse_up": "button_up"}
_ENTER = {"action": "key", "keys": ["Enter"]}


def tool() -> types.Tool:
    """The entry for a request's `tools`."""
    return types.Tool(computer_use=types.ComputerUse(environment=types.Environment.ENVIRONMENT_DESKTOP))


def respond(episode: Episode, call: types.FunctionCall) -> types.FunctionResponse:
    """Does a function call as one step, and gives its response with the screen."""
    step = translated_step(episode, lambda: _translate(call.name or "", call.args or {}, episode.screen))
    screen = types.FunctionResponseBlob(mime_type="image/png", data=base64.b64decode(step["observation"]["screenshot"]))
    refusal = refusal_text(step)
    # The browser form's responses carry the page's address, and a desktop has none.
    response = {"url": "about:blank"} | ({"error": refusal} if refusal else {})
    parts = [types.FunctionResponsePart(inline_data=screen)]
    return types.FunctionResponse(id=call.id, name=call.name, response=response, parts=parts)


def _translate(name: str, given: Json, screen: tuple[int, int]) -> list[Json]:
    if name in _CLICKS:
        return [{"action": "click", **_CLICKS[name], **_point(given)}]
    if name in _POINTER:
        return [{"action": _POINTER[name], **_point(given)}]
    match name:
        case "type":
            return [{"action": "type", "text": given["text"]}, *([_ENTER] if given.get("press_enter") else [])]
        case "type_text_at":
            clearing = [{"action": "key", "keys": ["Control", "a"]}, {"action": "key", "keys": ["Backspace"]}]
            return [
                {"action": "click", **_point(given)},
                *(clearing if given.get("clear_before_typing", True) else []),
                {"action": "type", "text": given["text"]},
                *([_ENTER] if given.get("press_enter", True) else []),
            ]
        case "press_key":
            return [{"action": "key", "keys": [given["key"]]}]
        case "key_down" | "key_up":
            return [{"action": name, "keys": [given["key"]]}]
        case "hotkey" | "key_combination":
            return [{"action": "key", "keys": given["keys"]}]
        case "drag_and_drop":
            ends = ("start_", "end_") if "start_x" in given else ("", "destination_")
            return [{"action": "drag", "path": [[given[f"{end}x"], given[f"{end}y"]] for end in ends], **_GRID}]
        case "scroll":
            return [_scroll(given, given.get("magnitude_in_pixels", 300))]
        case "scroll_at" | "scroll_document":
            length = screen[1] if given["direction"] in ("up", "down") else screen[0]
            centre = {"x": _SCALE // 2, "y": _SCALE // 2}
            return [_scroll(centre | given, float(given.get("magnitude", 800)) * length / _SCALE)]
        case "wait":
            return [{"action": "wait", "ms": milliseconds(given.get("seconds", 1))}]
        case "wait_5_seconds":
            return [{"action": "wait", "ms": 5000}]
        # The application is open already.
        case "take_screenshot" | "open_web_browser":
            return [{"action": "screenshot"}]
    raise unsupported(name)


def _point(given: Json) -> Json:
    return {"x": given["x"], "y": given["y"], **_GRID}


def _scroll(given: Json, pixels: float) -> Json:
    return {"action": "scroll", **_point(given), "direction": given["direction"], "amount": notches(pixels)}
