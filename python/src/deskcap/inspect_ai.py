"""A pool's tasks as a task of Inspect AI."""

from collections.abc import Callable
from typing import Any, TypeVar

import inspect_ai.tool
from anyio import CancelScope, CapacityLimiter, to_thread
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ContentImage
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolResult
from inspect_ai.util import store

from . import claude_actions
from .answers import Json
from .episode import Episode
from .errors import Refused
from .pool import Pool
from .translating import data_url, fields, refusal_text, translated_step

_T = TypeVar("_T")
_KEY = "deskcap:episode"
# A sample's store goes into the log, so it holds only the key of its episode.
_episodes: dict[str, Episode] = {}


def task(pool: Pool, tasks: list[str] | None = None, **options: Any) -> Task:
    """One sample for each task. The `options`, such as `solver` or `message_limit`, go to Inspect's `Task`."""
    samples = [Sample(input=each["prompt"], id=each["name"]) for each in pool.select(tasks)]

    @solver(name="deskcap_desktop")
    def desktop() -> Solver:
        async def begin(state: TaskState, generate: Generate) -> TaskState:
            episode = _episodes[state.uuid] = Episode(pool.link)
            state.store.set(_KEY, state.uuid)
            await _in_thread(episode.reset, str(state.sample_id))
            state.tools.append(computer())
            return state

        return begin

    return Task(samples, setup=desktop(), scorer=_graded(), cleanup=_close, **{"name": "deskcap", **options})


def computer(max_screenshots: int | None = 1) -> Tool:
    """Inspect's computer tool, on the sample's desktop. Give it to an agent that brings its own tools."""

    async def execute(**kwargs: Any) -> ToolResult:
        def translate() -> list[Json]:
            return [action for given in kwargs.get("actions") or [kwargs] for action in _translate(fields(given))]

        step = await _in_thread(translated_step, _episode(), translate)
        if refusal := refusal_text(step):
            raise ToolError(refusal)
        if kwargs.get("action") == "cursor_position":
            return claude_actions.pointer_text(step)
        return [ContentImage(image=data_url(claude_actions.picture(step)))]

    # Inspect gives a model its native computer tool only in place of one with this name and these parameters.
    own = ToolDef(inspect_ai.tool.computer(max_screenshots))
    return ToolDef(
        execute, own.name, own.description, own.parameters, parallel=False, model_input=own.model_input
    ).as_tool()


def _translate(given: Json) -> list[Json]:
    if given["action"] != "type":
        return claude_actions.translate(given["action"], given)
    steps = []
    if "coordinate" in given:
        click = "triple_click" if given.get("clear_before_typing") else "left_click"
        steps += claude_actions.translate(click, {"coordinate": given["coordinate"]})
    if given["text"]:
        steps.append({"action": "type", "text": given["text"]})
    elif given.get("clear_before_typing"):
        steps.append({"action": "key", "keys": ["Backspace"]})
    return steps + ([{"action": "key", "keys": ["Enter"]}] if given.get("press_enter") else [])


@scorer(metrics=[mean(), stderr()], name="deskcap")
def _graded() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        grade = await _in_thread(_episode().finish)
        failed = ", ".join(check["id"] for check in grade["checks"] if check["result"] != "passed")
        explanation = f"These checks failed: {failed}." if failed else "Every check passed."
        return Score(value=grade["reward"], explanation=explanation, metadata=dict(grade))

    return score


def _episode() -> Episode:
    if episode := _episodes.get(store().get(_KEY, "")):
        return episode
    raise Refused("out_of_order", "This sample has no desktop.", "Run it in a task from deskcap.inspect_ai.task.")


async def _close(state: TaskState) -> None:
    if episode := _episodes.pop(state.uuid, None):
        with CancelScope(shield=True):
            await _in_thread(episode.close)


async def _in_thread(work: Callable[..., _T], *arguments: Any) -> _T:
    # With a limiter of its own, as the shared one would cap the number of desktops that act at once.
    return await to_thread.run_sync(work, *arguments, limiter=CapacityLimiter(1))
