"""OSWorld's interface over an episode."""

import base64
import warnings
from typing import Any, Unpack

from ..answers import Json, PathLike
from ..episode import Episode
from ..errors import Refused
from ..pool import Pool, given_or_started
from ..server import PoolOptions
from ..translating import fields, milliseconds, translated_step
from . import computer_13, script, tree
from .gui import Gui

_ACTION_SPACES = ("pyautogui", "computer_13", "claude_computer_use")
_ENDINGS = {"DONE": "done", "FAIL": "infeasible"}


class DesktopEnv:
    """Takes OSWorld's arguments, and a `bundle` or a `pool`. Those that describe a virtual machine have no effect."""

    vm_platform = "Linux"

    def __init__(
        self,
        provider_name: str = "vmware",
        region: str | None = None,
        path_to_vm: str | None = None,
        snapshot_name: str = "init_state",
        action_space: str = "pyautogui",
        cache_dir: str = "cache",
        screen_size: tuple[int, int] | None = None,
        headless: bool = False,
        require_a11y_tree: bool = True,
        require_terminal: bool = False,
        os_type: str = "Ubuntu",
        enable_proxy: bool = False,
        client_password: str = "",
        *,
        bundle: PathLike | None = None,
        pool: Pool | None = None,
        **options: Unpack[PoolOptions],
    ) -> None:
        if action_space not in _ACTION_SPACES:
            hint = f"Use one of {', '.join(_ACTION_SPACES)}."
            raise Refused("invalid_argument", f"There is no action space {action_space!r}.", hint)
        self.pool = given_or_started(bundle, pool, options)
        self._owns_pool = pool is None
        self.episode = Episode(self.pool.link, tree=require_a11y_tree)
        self.controller = Controller(self)
        self.action_space, self.client_password, self.os_type = action_space, client_password, os_type
        self.action_history: list[Any] = []
        self.instruction: str | None = None
        self._expected_screen = screen_size
        self.screen_width, self.screen_height = screen_size or self.pool.select(None)[0]["screen"]

    @property
    def task_configs(self) -> list[Json]:
        """What to give to `reset`, in place of OSWorld's example files."""
        return [{"id": task["name"], "instruction": task["prompt"]} for task in self.pool.select(None)]

    @property
    def vm_screen_size(self) -> dict[str, int]:
        return {"width": self.screen_width, "height": self.screen_height}

    def reset(self, task_config: Json | None = None, seed: int | None = None, options: Json | None = None) -> Json:
        self.episode.reset(task_config["id"] if task_config else None)
        if self._expected_screen and tuple(self._expected_screen) != self.episode.screen:
            # An agent that scales its points to another size would miss everything, and look merely weak.
            message = f"screen_size is {self._expected_screen}, but the task's screen is {self.episode.screen}."
            raise Refused("invalid_argument", message, "Give the task's size to the agent and to this environment.")
        self.task_id, self.instruction = self.episode.task, self.episode.prompt
        self.screen_width, self.screen_height = self.episode.screen
        self.action_history.clear()
        return self._latest()

    def step(self, action: Any, pause: float = 2) -> tuple[Json, int, bool, Json]:
        """Only WAIT takes the `pause`. After any other action, the screenshot waits for a still screen."""
        self.action_history.append(action)
        word = _special_word(action)
        step = translated_step(self.episode, lambda: self._translate(action, word, pause))
        info: Json = {word.lower(): True} if word in _ENDINGS else {}
        if step["refusal"]:
            info["refusal"] = step["refusal"]
        return self._latest(), 0, step["terminated"], info

    def evaluate(self) -> float:
        """The reward. As in OSWorld, it is 0 after FAIL."""
        grade = self.episode.final_grade or self.episode.grade()
        return float(grade["reward"])

    def render(self, mode: str = "rgb_array") -> bytes:
        """The screen as a PNG, which is what OSWorld returns for this mode."""
        if mode != "rgb_array":
            raise ValueError(f"There is no render mode {mode!r}. Use 'rgb_array'.")
        return self.controller.get_screenshot()

    def close(self) -> None:
        self.episode.close()
        if self._owns_pool:
            self.pool.close()

    def _get_obs(self) -> Json:
        # OSWorld's runners and agents call this, despite its name.
        if self.episode.final_grade is None:
            self.episode.step([])
        return self._latest()

    def _latest(self) -> Json:
        seen = self.episode.observation
        return {
            "screenshot": base64.b64decode(seen["screenshot"]),
            "accessibility_tree": tree.to_xml(seen["tree"]) if "tree" in seen else None,
            "terminal": None,
            "instruction": self.instruction,
        }

    def _translate(self, action: Any, word: str, pause: float) -> list[Json]:
        if word == "WAIT":
            return [{"action": "wait", "ms": milliseconds(pause)}]
        if word:
            return [{"action": "finish", "status": _ENDINGS[word]}]
        gui = Gui((self.screen_width, self.screen_height), self._pointer)
        if self.action_space == "computer_13":
            computer_13.read(fields(action), gui)
        else:
            script.read(action if isinstance(action, str) else action["command"], gui)
        return gui.finished()

    def _pointer(self) -> tuple[int, int]:
        found = self.episode.step([{"action": "cursor_position"}])["results"][0]
        return found["x"], found["y"]


class Controller:
    """The part of OSWorld's controller that its runners use."""

    def __init__(self, env: DesktopEnv) -> None:
        self._env = env

    def get_screenshot(self) -> bytes:
        return bytes(self._env._get_obs()["screenshot"])

    def get_accessibility_tree(self) -> str | None:
        xml: str | None = self._env._get_obs()["accessibility_tree"]
        return xml

    def start_recording(self) -> None:
        warnings.warn("deskcap records no video. Give the pool `trajectories=` to keep every screen.", stacklevel=2)

    def end_recording(self, dest: str) -> None:
        """Writes nothing, as `start_recording` warns."""


def _special_word(action: Any) -> str:
    given = [action.get("action_type"), action.get("command")] if isinstance(action, dict) else [action]
    words = (word.strip() for word in given if isinstance(word, str))
    return next((word for word in words if word == "WAIT" or word in _ENDINGS), "")
