import base64
from typing import get_args

import pytest
from anthropic import types
from anthropic.types.beta import BetaToolComputerUse20251124, BetaToolUseBlock
from pydantic import TypeAdapter
from support import png_size

from deskcap.anthropic import respond, tool

MEMBER = TypeAdapter(types.ComputerToolUseBlock)
RESULT = TypeAdapter(types.ToolResultBlockParam)


def member(name, **given):
    block = {"type": "tool_use", "id": "toolu_1", "toolset_name": "computer", "caller": {"type": "direct"}}
    return MEMBER.validate_python({**block, "name": name, "input": given})


def single(name, **given):
    return BetaToolUseBlock(type="tool_use", id="toolu_1", name="computer", input={"action": name, **given})


def answer(episode, block):
    result = respond(episode, block)
    checked = RESULT.validate_python(result)
    assert {**checked, "content": list(checked["content"])} == result and result["tool_use_id"] == "toolu_1"
    assert result.get("toolset_name") == getattr(block, "toolset_name", None)
    return result


def size(result):
    return png_size(base64.b64decode(result["content"][0]["source"]["data"]))


@pytest.mark.parametrize("call", [member, single])
def test_an_episode(episode, attempt, call):
    line, earned = attempt
    for block in call("key", text="ctrl+End"), call("type", text=line), call("key", text="ctrl+s"):
        assert size(answer(episode, block)) == (1280, 800)
    assert episode.finish()["reward"] == earned


def test_every_member_of_the_toolset(episode):
    at = {"coordinate": [640, 400]}
    inputs = {
        "screenshot": {},
        "left_click": {**at, "text": "shift"},
        "double_click": {},
        "triple_click": at,
        "middle_click": at,
        "type": {"text": "x"},
        "hold_key": {"text": "shift", "duration": 1},
        "left_click_drag": {"start_coordinate": [600, 400], **at},
        "scroll": {"scroll_direction": "down", "scroll_amount": 2},
        "left_mouse_down": {},
        "left_mouse_up": {},
        "right_click": at,
        "key": {"text": "Escape", "repeat": 2},
        "wait": {"duration": 0},
        "mouse_move": {"coordinate": [11, 22]},
        "cursor_position": {},
        "zoom": {"region": [0, 0, 200, 200]},
    }
    assert set(inputs) == set(get_args(types.ComputerMemberName))
    results = {name: answer(episode, member(name, **given)) for name, given in inputs.items()}
    assert [result for result in results.values() if result.get("is_error")] == []
    assert results["cursor_position"]["content"][0]["text"] == "X=11,Y=22"
    assert len(set(size(results["zoom"]))) == 1
    assert BetaToolComputerUse20251124.model_validate(tool(episode)).display_width_px == 1280


def test_mistakes_are_error_results(episode):
    for block, cause in [
        (single("type"), "lacks 'text'"),
        (single("left_click", coordinate=[1]), "malformed"),
        (single("left_click", coordinate=[9000, 1]), "9000"),
        (single("fly"), "no action 'fly'"),
    ]:
        result = answer(episode, block)
        assert result["is_error"] and cause in result["content"][0]["text"]
