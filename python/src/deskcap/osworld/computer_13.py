"""Reads OSWorld's actions in the form of dicts."""

from ..answers import Json
from ..translating import fields, unsupported
from .gui import Gui


def read(action: Json, gui: Gui) -> None:
    given = fields(action.get("parameters", action))
    x, y, button = given.get("x"), given.get("y"), given.get("button", "left")
    match action["action_type"]:
        case "MOVE_TO":
            gui.move_to(x, y)
        case "CLICK":
            gui.click(x, y, given.get("num_clicks", 1), button=button)
        case "RIGHT_CLICK":
            gui.click(x, y, button="right")
        case "DOUBLE_CLICK":
            gui.click(x, y, 2)
        case "MOUSE_DOWN":
            gui.mouse_down(button=button)
        case "MOUSE_UP":
            gui.mouse_up(button=button)
        case "DRAG_TO":
            gui.drag_to(given["x"], given["y"])
        case "SCROLL":
            gui.scroll_sideways(given.get("dx", 0))
            gui.scroll(given.get("dy", 0))
        case "TYPING":
            gui.write(given["text"])
        case "PRESS":
            gui.press(given["key"])
        case "KEY_DOWN":
            gui.key_down(given["key"])
        case "KEY_UP":
            gui.key_up(given["key"])
        case "HOTKEY":
            gui.hotkey(given["keys"])
        case name:
            raise unsupported(name)
