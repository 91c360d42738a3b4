import pytest
from google.genai import types
from support import png_size

from deskcap.google import respond, tool

CENTRE = {"x": 500, "y": 500}


def desktop_form(line):
    return [("hotkey", {"keys": ["Control", "End"]}), ("type", {"text": line}), ("hotkey", {"keys": ["Control", "s"]})]


def browser_form(line):
    text = f"water the plants\ncall the bank\n{line}"
    return [
        ("type_text_at", {**CENTRE, "text": text, "press_enter": False}),
        ("key_combination", {"keys": "Control+S"}),
    ]


def answer(episode, name, given):
    response = respond(episode, types.FunctionCall(id="call_1", name=name, args={**given, "intent": "To test."}))
    assert (response.id, response.name) == ("call_1", name)
    assert png_size(response.parts[0].inline_data.data) == (1280, 800)
    return response.response


@pytest.mark.parametrize("form", [desktop_form, browser_form])
def test_an_episode(episode, attempt, form):
    line, earned = attempt
    assert types.GenerateContentConfig(tools=[tool()]).tools[0].computer_use
    for name, given in form(line):
        assert "error" not in answer(episode, name, given)
    assert episode.finish()["reward"] == earned


def test_the_other_actions_and_the_grid(episode):
    calls = {
        **dict.fromkeys(["click", "click_at", "double_click", "mouse_down", "mouse_up", "hover_at"], CENTRE),
        **dict.fromkeys(["scroll", "scroll_at"], CENTRE | {"direction": "down"}),
        **dict.fromkeys(["key_down", "key_up", "press_key"], {"key": "Shift"}),  # noqa: RUF024
        "scroll_document": {"direction": "up"},
        "drag_and_drop": {"start_x": 450, "start_y": 500, "end_x": 500, "end_y": 500},
        "wait": {"seconds": 0},
        "take_screenshot": {},
        "move": {"x": 250.0, "y": 500.0},
    }
    for name, given in calls.items():
        assert "error" not in answer(episode, name, given), name
    pointer = episode.step([{"action": "cursor_position"}])["results"][0]
    assert (pointer["x"], pointer["y"]) == pytest.approx((320, 400), abs=1)
    assert "no action 'navigate'" in answer(episode, "navigate", {"url": "about:blank"})["error"]
    assert "lacks 'y'" in answer(episode, "click", {"x": 1})["error"]
