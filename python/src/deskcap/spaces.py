"""The Gymnasium spaces of a desktop."""

import string
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .answers import Json, Task

_POINT = {"x", "y"}
_GRID = {"space", "norm_scale"}
# For each action, the arguments that it needs and those that it may have.
_ARGUMENTS: dict[str, tuple[set[str], set[str]]] = {
    "click": (set(), _POINT | _GRID | {"button", "count", "modifiers"}),
    "move": (_POINT, _GRID),
    "drag": ({"path"}, _GRID | {"button", "duration_ms", "modifiers"}),
    "scroll": ({"direction"}, _POINT | _GRID | {"amount", "modifiers"}),
    "button_down": (set(), _POINT | _GRID | {"button"}),
    "button_up": (set(), _POINT | _GRID | {"button"}),
    "type": ({"text"}, set()),
    "key": ({"keys"}, {"repeat"}),
    "key_down": ({"keys"}, set()),
    "key_up": ({"keys"}, set()),
    "hold_key": ({"keys", "duration_ms"}, set()),
    "cursor_position": (set(), set()),
    "zoom": ({"region"}, _GRID),
    "wait": (set(), {"ms"}),
    "wait_stable": (set(), {"quiet_ms", "timeout_ms"}),
    "windows": (set(), set()),
    "accessibility_tree": (set(), {"max_nodes"}),
    "screenshot": (set(), set()),
    "finish": (set(), {"status", "answer"}),
}
_LISTS = (list, tuple, np.ndarray)
# Every other argument is a number.
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(["action", "answer", "button", "direction", "space", "status", "text"], (str,)),
    **dict.fromkeys(["keys", "modifiers"], (str, *_LISTS)),
    **dict.fromkeys(["path", "region"], _LISTS),
}


class _Unflattenable(spaces.Space[Any]):
    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(other) == repr(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def _word(self) -> str:
        return "".join(self.np_random.choice(list(string.ascii_lowercase), self.np_random.integers(1, 9)))


class Actions(_Unflattenable):
    """Dicts that have an action's name and arguments. Whether their values are in range is for the desktop to say."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self.width, self.height = width, height

    def __repr__(self) -> str:
        return f"Actions({self.width}, {self.height})"

    def contains(self, x: Any) -> bool:
        if not isinstance(x, Mapping) or not isinstance(x.get("action"), str) or x["action"] not in _ARGUMENTS:
            return False
        needed, optional = _ARGUMENTS[x["action"]]
        has_its_arguments = needed <= x.keys() - {"action"} <= needed | optional
        return has_its_arguments and all(isinstance(value, _TYPES.get(name, Real)) for name, value in x.items())

    def sample(self, mask: Any = None, probability: Any = None) -> Json:
        """A click, move, drag, scroll, word, key or finish."""
        if mask is not None or probability is not None:
            raise ValueError("Desktop actions cannot be masked or weighted. Call sample() with no arguments.")
        draws: dict[str, Callable[[], Json]] = {
            "click": self._point,
            "move": self._point,
            "drag": lambda: {"path": [list(self._point().values()) for _ in range(2)]},
            "scroll": lambda: {"direction": self._one_of("up", "down", "left", "right"), **self._point()},
            "type": lambda: {"text": self._word()},
            "key": lambda: {"keys": [self._one_of("Enter", "Tab", "Escape", "Backspace", "ArrowUp", "ArrowDown")]},
            "finish": dict,
        }
        name = self._one_of(*draws)
        return {"action": name, **draws[name]()}

    def _one_of(self, *names: str) -> str:
        return names[self.np_random.integers(len(names))]

    def _point(self) -> Json:
        return {"x": int(self.np_random.integers(self.width)), "y": int(self.np_random.integers(self.height))}


class Screens(_Unflattenable):
    """RGB pictures of several sizes, which one Box cannot hold."""

    def __init__(self, shapes: list[tuple[int, int, int]]) -> None:
        super().__init__(dtype=np.uint8)
        self.shapes = shapes

    def __repr__(self) -> str:
        return f"Screens({self.shapes})"

    def contains(self, x: Any) -> bool:
        return isinstance(x, np.ndarray) and x.dtype == np.uint8 and x.shape in self.shapes

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[np.uint8]:
        shape = self.shapes[self.np_random.integers(len(self.shapes))]
        return self.np_random.integers(256, size=shape, dtype=np.uint8)


class Prompts(_Unflattenable):
    """Any text. Gymnasium's own Text has a fixed alphabet."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return self._word()


class Trees(_Unflattenable):
    """Accessibility trees, as dicts with `available`, `truncated` and `nodes`."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, dict) and isinstance(x.get("nodes"), list)

    def sample(self, mask: Any = None, probability: Any = None) -> Json:
        node = {"depth": 0, "role": "frame", "name": self._word(), "states": []}
        return {"available": True, "truncated": False, "nodes": [node]}


def observation_space(tasks: list[Task], tree: bool) -> spaces.Dict:
    shapes = sorted({(task["screen"][1], task["screen"][0], 3) for task in tasks})
    screenshot = spaces.Box(0, 255, shapes[0], np.uint8) if len(shapes) == 1 else Screens(shapes)
    fields: dict[str, spaces.Space[Any]] = {"screenshot": screenshot, "prompt": Prompts()}
    return spaces.Dict(fields | ({"tree": Trees()} if tree else {}))


def action_space(tasks: list[Task]) -> Actions:
    """Its samples lie on the screen of every task."""
    return Actions(min(task["screen"][0] for task in tasks), min(task["screen"][1] for task in tasks))
