"""Resets, steps, grades and whole episodes of a pool, beside those of the first release. PEER names another binary."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Protocol

from _desktops import Client, lines, running
from _measure import CHECKOUT, DESKCAP, first_release, report
from pool_soak import Connection, Json, serving, solution

sys.path.append(str(CHECKOUT / "scripts/proof"))
from demonstrate import demonstrate

ROUNDS = 5
EPISODES = 10
TARGETS = {"a reset from a spare": 10, "a settled step": 2, "a grade after the last key": 8, "a whole episode": 4}
BUDGET = "Documents/kitchen-budget.ods"
SETTINGS = "registrymodifications.xcu"
MOUSEPAD: Json = {
    "desktop_entry": "org.xfce.mousepad",
    "arguments": ["Documents/todo.txt"],
    "files": [{"path": "Documents/todo.txt", "text": "water the plants\ncall the bank\n"}],
}
CALC: Json = {
    "desktop_entry": "libreoffice-calc",
    "window_class": "libreoffice-calc",
    "arguments": [BUDGET],
    "files": [
        {"path": BUDGET, "from": str(CHECKOUT / "fixtures/corpus/calc-cell/seed" / BUDGET)},
        {"path": f".config/libreoffice/4/user/{SETTINGS}", "from": str(CHECKOUT / "scripts/proof" / SETTINGS)},
    ],
}
CASES = {
    "Mousepad": (
        MOUSEPAD,
        'key ctrl+End\ntype "buy milk"\nkey ctrl+s',
        'Add "buy milk" at the end of Documents/todo.txt and save.',
    ),
    "Calc": (
        CALC,
        "key ctrl+shift+F5\ntype C6\nkey Return\ntype 1275\nkey Return\nkey ctrl+s",
        f"On the Costs sheet of {BUDGET}, change the cost of Flooring to 1275 and save.",
    ),
}


class Side(Protocol):
    def rest(self) -> None:
        """Waits for what goes on in the background, as a model's thinking would."""

    def reset(self) -> None: ...

    def act(self, action: Json) -> None: ...

    def step(self, action: Json | None) -> None:
        """Acts, if there is an action, and takes a settled screenshot."""

    def grade(self) -> Json: ...


class Own:
    def __init__(self, facts: Json) -> None:
        self.pool = Connection(facts)
        self.path = self.pool.call("POST", "/episodes", {})["path"]

    def rest(self) -> None:
        while not self.pool.call("GET", "/pool")["spares"]:
            time.sleep(0.02)

    def reset(self) -> None:
        self.pool.call("POST", f"{self.path}/reset", {})

    def act(self, action: Json) -> None:
        self.pool.call("POST", f"{self.path}/step", {"actions": [action]})

    def step(self, action: Json | None) -> None:
        self.pool.call("POST", f"{self.path}/step", {"actions": [action or {"action": "screenshot"}], "observe": {}})

    def grade(self) -> Json:
        return dict(self.pool.call("POST", f"{self.path}/grade", {}))


class Peer:
    def __init__(self, url: str) -> None:
        self.client = Client(url).begin()

    def rest(self) -> None:
        """It does nothing in the background."""

    def reset(self) -> None:
        self.client.post("/reset", {})

    def act(self, action: Json) -> None:
        arguments = dict(action)
        self.client.tool(arguments.pop("action"), **arguments)

    def step(self, action: Json | None) -> None:
        if action:
            self.act(action)
        self.client.tool("wait_stable", screenshot=True)

    def grade(self) -> Json:
        return dict(self.client.post("/grade", {}))


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def require_pass(side: Side) -> None:
    if (grade := side.grade())["result"] != "passed":
        sys.exit(f"error: a right episode did not pass on the side {type(side).__name__}: {grade}")


def parts(side: Side, actions: list[Json]) -> tuple[float, float, float]:
    """The seconds of a reset, a mean step and a grade."""
    side.rest()
    reset = timed(side.reset)
    side.step(None)
    side.rest()
    step = mean(timed(partial(side.step, action)) for action in actions[:-1])
    side.act(actions[-1])
    return reset, step, timed(partial(require_pass, side))


def whole(side: Side, actions: list[Json]) -> None:
    side.reset()
    for action in [None, *actions]:
        side.step(action)
    require_pass(side)


def measure(side: Side, actions: list[Json]) -> list[float]:
    """In the order of TARGETS. Whole episodes follow each other with no rest, so they pay for their spares."""
    medians = [median(seconds) for seconds in zip(*(parts(side, actions) for _ in range(ROUNDS)), strict=True)]
    return [*medians, mean(timed(partial(whole, side, actions)) for _ in range(EPISODES))]


def export(deskcap: str, application: str, folder: Path) -> Path:
    request, steps, prompt = CASES[application]
    folder.mkdir()
    demonstrate(deskcap, request, steps, {"name": "task", "prompt": prompt}, folder, first_quiet_ms=3000)
    return folder / "bundle"


def compare(application: str, peer: str, folder: Path) -> bool:
    old, new = export(peer, application, folder / "peer"), export(DESKCAP, application, folder / "own")
    # The proof stores how long the application takes to save.
    proof = subprocess.run([DESKCAP, "prove", new], capture_output=True, text=True, check=False)
    if proof.returncode:
        sys.exit(f"error: the task in {application} was not proven: {proof.stdout}")
    actions = [action for action in solution(new, "task") if not action["action"].startswith("wait")]
    with running(peer, "serve", old, "--no-token") as server:
        theirs = measure(Peer(json.loads(lines(server).readline())["url"]), actions)
    with serving(new) as (facts, _):
        ours = measure(Own(facts), actions)
    verdicts = []
    for (name, target), own, other in zip(TARGETS.items(), ours, theirs, strict=True):
        figures = f"{own * 1000:.0f} ms; the peer {other * 1000:.0f} ms; {other / own:.1f} times as fast"
        verdicts.append(report(f"{application}, {name}: {figures}, target {target}", other / own >= target))
    return all(verdicts)


def main() -> bool:
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"error: there is no case {unknown.pop()}. Name {' or '.join(CASES)}, or nothing for both.")
    peer, verdicts = first_release(), []
    for application in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(compare(application, peer, Path(folder)))
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
