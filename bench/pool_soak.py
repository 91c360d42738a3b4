"""Many right and wrong episodes over a suite, 8 at a time. Fails on a wrong reward, a fault, or a pool that grows."""

import argparse
import http.client
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from _measure import CHECKOUT, DESKCAP, report

Json = dict[str, Any]
AT_ONCE = 8
# The allocator keeps some of what it has freed, and how much depends on how the threads met.
MEMORY_ALLOWANCE_MIB = 32


class Failed(Exception):
    """The pool answered with an error."""


class Connection:
    def __init__(self, facts: Json) -> None:
        self.connection = http.client.HTTPConnection(facts["url"].removeprefix("http://"), timeout=600)
        self.headers = {"Authorization": f"Bearer {facts['token']}", "Content-Type": "application/json"}

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        self.connection.request(method, path, None if body is None else json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status >= 300:
            raise Failed(f"{method} {path}: {text.decode()}")
        return json.loads(text or b"null")


@contextmanager
def serving(path: Path) -> Iterator[tuple[Json, int]]:
    """What a pool printed, and its process."""
    command: list[str | Path] = [DESKCAP, "serve", path, "--pool", "--until-stdin-closes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        facts = json.loads(server.stdout.readline())
        if "error" in facts:
            sys.exit(2)
        yield facts, server.pid


def solution(bundle: Path, task: str) -> list[Json]:
    """The actions of a task's demonstration, or none if it has none."""
    folder = json.loads((bundle / "deskcap.json").read_text()).get("demonstrations", {}).get(task)
    steps = json.loads((bundle / folder / "trajectory.json").read_text())["steps"] if folder else []
    calls = [call for step in steps for call in step.get("tool_calls", [])]
    return [{"action": call["function_name"].removeprefix("computer_"), **call["arguments"]} for call in calls]


def mistyped(actions: list[Json]) -> list[Json]:
    """With other words in place of the last that were typed. If none were, it does nothing."""
    last = max((at for at, action in enumerate(actions) if action["action"] == "type"), default=None)
    return [] if last is None else [*actions[:last], {"action": "type", "text": "zq 7"}, *actions[last + 1 :]]


class Agent:
    """Runs one episode after another. Mostly it resets, and now and then it closes and opens anew."""

    def __init__(self, facts: Json, solutions: dict[str, list[Json]], seed: int) -> None:
        self.pool, self.solutions, self.random = Connection(facts), solutions, random.Random(seed)
        self.path: str | None = None
        self.next = self.random.choice(list(solutions))
        self.wrong_rewards: list[str] = []
        self.faults: list[str] = []

    def begin(self, task: str, following: str) -> None:
        body = {"task": task, "next": following, "observe": {}}
        if self.path:
            self.pool.call("POST", f"{self.path}/reset", body)
        else:
            self.path = self.pool.call("POST", "/episodes", body)["path"]

    def run(self, episodes: int) -> None:
        for _ in range(episodes):
            try:
                self.episode()
            except Failed as fault:
                self.faults.append(str(fault))

    def episode(self) -> None:
        if self.path and self.random.random() < 0.1:
            path, self.path = self.path, None
            self.pool.call("DELETE", path)
        task, self.next = self.next, self.random.choice(list(self.solutions))
        way = self.random.choice(["right", "right", "mistyped", "idle"])
        actions = {"right": self.solutions[task], "mistyped": mistyped(self.solutions[task]), "idle": []}[way]
        self.begin(task, self.next)
        for action in actions:
            self.pool.call("POST", f"{self.path}/step", {"actions": [action], "observe": {}})
        grade = self.pool.call("POST", f"{self.path}/step", {"actions": [{"action": "finish"}]})["grade"]
        if grade["reward"] != (way == "right"):
            problems = self.faults if grade["reward"] is None else self.wrong_rewards
            problems.append(f"{task}, {way}: {json.dumps(grade)}")


@dataclass
class Usage:
    mebibytes: int
    descriptors: int
    processes: int


def descendants(process: int) -> int:
    count = 0
    with suppress(OSError):
        for listing in Path(f"/proc/{process}/task").glob("*/children"):
            with suppress(OSError):
                count += sum(1 + descendants(int(child)) for child in listing.read_text().split())
    return count


def usage(server: int) -> Usage:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{server}/status").read_text().splitlines())
    descriptors = len(list(Path(f"/proc/{server}/fd").iterdir()))
    return Usage(int(status["RssAnon"].split()[0]) // 1024, descriptors, descendants(server))


def at_rest(agents: list[Agent], server: int) -> Usage:
    """With every desktop and spare on the same task, once nothing has started or ended for a while."""
    first = next(iter(agents[0].solutions))
    for agent in agents:
        agent.begin(first, first)
    seen = [usage(server)]
    while len(seen) < 20 or len({(each.descriptors, each.processes) for each in seen[-20:]}) > 1:
        if len(seen) > 1200:
            sys.exit("error: the idle pool has not come to rest in two minutes.")
        time.sleep(0.1)
        seen.append(usage(server))
    return seen[-1]


def soak(suite: Path, episodes: int) -> bool:
    with serving(suite) as (facts, server), ThreadPoolExecutor(AT_ONCE) as threads:
        tasks = Connection(facts).call("GET", "/tasks")["tasks"]
        solutions = {task["name"]: known for task in tasks if (known := solution(Path(task["bundle"]), task["name"]))}
        if not solutions:
            sys.exit(f"error: no task in {suite} has a demonstration to replay. Export one from the studio.")
        agents = [Agent(facts, solutions, seed) for seed in range(AT_ONCE)]

        def run(count: int) -> Usage:
            list(threads.map(Agent.run, agents, [len(range(at, count, AT_ONCE)) for at in range(AT_ONCE)]))
            return at_rest(agents, server)

        began, warming = time.monotonic(), min(episodes // 2, 500)
        early, late = run(warming), run(episodes - warming)
        seconds = time.monotonic() - began
    wrong = [line for agent in agents for line in agent.wrong_rewards]
    faults = [line for agent in agents for line in agent.faults]
    for line in wrong[:10] + faults[:10]:
        print(line, file=sys.stderr)
    print(f"  {episodes} episodes of {len(solutions)} tasks in {seconds:.0f} s; early is after {warming}")
    verdicts = [report(f"{len(wrong)} wrong rewards", not wrong), report(f"{len(faults)} faults", not faults)]
    for name, allowance in ("mebibytes", MEMORY_ALLOWANCE_MIB), ("descriptors", 0), ("processes", 0):
        before, after = getattr(early, name), getattr(late, name)
        verdicts.append(report(f"{name}: {before} early, {after} late", after <= before + allowance))
    return all(verdicts)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", type=Path, help="a folder of bundles; by default, two Mousepad tasks")
    parser.add_argument("--episodes", type=int, default=5000)
    arguments = parser.parse_args()
    if arguments.episodes < 2 * AT_ONCE:
        parser.error(f"--episodes must be at least {2 * AT_ONCE}")
    if arguments.suite:
        return soak(arguments.suite, arguments.episodes)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-B", CHECKOUT / "python/tests/make_tasks.py", DESKCAP, folder], check=True)
        return soak(Path(folder), arguments.episodes)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
