"""What pyautogui's functions do, as actions. The methods keep the order and the names of its parameters."""

from collections.abc import Callable
from typing import Any

from ..answers import Json
from ..errors import Refused
from ..translating import milliseconds

Point = tuple[int, int]
_BUTTONS = {"primary": "left", "secondary": "right", 1: "left", 2: "middle", 3: "right"}
_MOST_ACTIONS = 1000


class Gui:
    """Collects actions, and does none. Parameters for the pace and the curve of a movement are ignored."""

    def __init__(self, screen: Point, find_pointer: Callable[[], Point]) -> None:
        self._screen, self._find_pointer = screen, find_pointer
        self._pointer: Point | None = None
        self._actions: list[Json] = []
        self._copied: str | None = None
        self._has_pasted = False

    def finished(self) -> list[Json]:
        if self._copied is not None and not self._has_pasted:
            hint = "Paste it with hotkey('ctrl', 'v') in the same action, or use write."
            raise Refused("unsupported", "Text from pyperclip.copy cannot stay on the clipboard.", hint)
        return self._actions

    def functions(self) -> dict[str, Callable[..., Any]]:
        """Everything that a script may call."""
        by_names: dict[str, Callable[..., Any]] = {
            "click": self.click,
            "leftClick": self._clicker("left", 1),
            "rightClick": self._clicker("right", 1),
            "middleClick": self._clicker("middle", 1),
            "doubleClick": self._clicker("left", 2),
            "tripleClick": self._clicker("left", 3),
            "moveTo": self.move_to,
            "move moveRel": self.move_by,
            "dragTo": self.drag_to,
            "drag dragRel": self.drag_by,
            "mouseDown": self.mouse_down,
            "mouseUp": self.mouse_up,
            "scroll vscroll": self.scroll,
            "hscroll": self.scroll_sideways,
            "write typewrite": self.write,
            "press": self.press,
            "hotkey shortcut": self.hotkey,
            "keyDown": self.key_down,
            "keyUp": self.key_up,
            "sleep": self.sleep,
            "position": self.position,
            "size": lambda: self._screen,
            # Every step ends with a screenshot.
            "screenshot": lambda *_, **__: None,
        }
        own = {f"pyautogui.{name}": function for names, function in by_names.items() for name in names.split()}
        return own | {"time.sleep": self.sleep, "pyperclip.copy": self.copy}

    def position(self) -> Point:
        self._pointer = self._pointer or self._find_pointer()
        return self._pointer

    def click(
        self, x: Any = None, y: Any = None, clicks: int = 1, interval: Any = 0, button: Any = "left", *_: Any, **__: Any
    ) -> None:
        self._add("click", **self._at(x, y), button=_button(button), count=clicks)

    def move_to(self, x: Any = None, y: Any = None, *_: Any, **__: Any) -> None:
        if at := self._at(x, y):
            self._add("move", **at)

    def move_by(self, xOffset: Any = None, yOffset: Any = None, *_: Any, **__: Any) -> None:
        self.move_to(self._offset(xOffset, yOffset))

    def drag_to(
        self, x: Any = None, y: Any = None, duration: Any = 0, tween: Any = None, button: Any = "left", **options: Any
    ) -> None:
        if not options.get("mouseDownUp", True):
            return self.move_to(x, y)
        start = self.position()
        self._at(x, y)
        self._add("drag", path=[start, self.position()], button=_button(button))

    def drag_by(self, xOffset: Any = 0, yOffset: Any = 0, *rest: Any, **options: Any) -> None:
        self.drag_to(*self._offset(xOffset, yOffset), *rest, **options)

    def mouse_down(self, x: Any = None, y: Any = None, button: Any = "left", *_: Any, **__: Any) -> None:
        self._add("button_down", **self._at(x, y), button=_button(button))

    def mouse_up(self, x: Any = None, y: Any = None, button: Any = "left", *_: Any, **__: Any) -> None:
        self._add("button_up", **self._at(x, y), button=_button(button))

    def scroll(self, clicks: int, x: Any = None, y: Any = None, *_: Any, **__: Any) -> None:
        self._wheel("up" if clicks > 0 else "down", clicks, x, y)

    def scroll_sideways(self, clicks: int, x: Any = None, y: Any = None, *_: Any, **__: Any) -> None:
        self._wheel("right" if clicks > 0 else "left", clicks, x, y)

    def write(self, message: str | list[str], *_: Any, **__: Any) -> None:
        if not isinstance(message, str):
            self.press(message)
        elif message:
            self._add("type", text=message)

    def press(self, keys: str | list[str], presses: int = 1, *_: Any, **__: Any) -> None:
        if isinstance(keys, str):
            self._add("key", keys=[keys], repeat=presses)
        elif keys:
            for _round in range(presses):
                for key in keys:
                    self._add("key", keys=[key])

    def hotkey(self, *keys: Any, **_: Any) -> None:
        chord = list(keys[0] if len(keys) == 1 and not isinstance(keys[0], str) else keys)
        if self._copied is not None and [str(key).lower() for key in chord] == ["ctrl", "v"]:
            self._has_pasted = True
            self.write(self._copied)
        else:
            self._add("key", keys=chord)

    def key_down(self, key: str, *_: Any, **__: Any) -> None:
        self._add("key_down", keys=[key])

    def key_up(self, key: str, *_: Any, **__: Any) -> None:
        self._add("key_up", keys=[key])

    def sleep(self, seconds: float) -> None:
        self._add("wait", ms=milliseconds(seconds))

    def copy(self, text: str) -> None:
        """Agents type by copying and pasting, so the paste types the text."""
        self._copied, self._has_pasted = str(text), False

    def _clicker(self, usual: str, count: int) -> Callable[..., None]:
        def click(x: Any = None, y: Any = None, interval: Any = 0, *rest: Any, **options: Any) -> None:
            # Only the double and the triple click take a button.
            button = options.get("button", rest[0] if rest and count > 1 else usual)
            self.click(x, y, count, button=button)

        return click

    def _wheel(self, direction: str, clicks: int, x: Any, y: Any) -> None:
        if int(clicks):
            self._add("scroll", **self._at(x, y), direction=direction, amount=abs(int(clicks)))

    def _offset(self, x: Any, y: Any) -> Point:
        x, y = x if isinstance(x, list | tuple) else (x, y)
        return self.position()[0] + (x or 0), self.position()[1] + (y or 0)

    def _at(self, x: Any, y: Any) -> Json:
        x, y = x if isinstance(x, list | tuple) else (x, y)
        if x is None and y is None:
            return {}
        x, y = self.position()[0] if x is None else x, self.position()[1] if y is None else y
        # pyautogui's pointer stops at the edge of the screen.
        self._pointer = min(max(int(x), 0), self._screen[0] - 1), min(max(int(y), 0), self._screen[1] - 1)
        return {"x": self._pointer[0], "y": self._pointer[1]}

    def _add(self, action: str, **arguments: Any) -> None:
        if len(self._actions) == _MOST_ACTIONS:
            raise Refused("invalid_argument", f"This makes over {_MOST_ACTIONS} actions.", "Do less in one step.")
        self._actions.append({"action": action, **arguments})


def _button(name: Any) -> Any:
    return _BUTTONS.get(name, str(name).lower())
