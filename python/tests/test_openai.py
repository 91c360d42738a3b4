import base64

from openai.types.responses import ComputerTool, ResponseComputerToolCall
from openai.types.responses.response_input_item import ComputerCallOutput, EasyInputMessage
from support import png_size

from deskcap.openai import respond, tool


def call(**given):
    fixed = {"type": "computer_call", "id": "cu_1", "call_id": "call_1", "status": "completed"}
    return ResponseComputerToolCall.model_validate({**fixed, "pending_safety_checks": [], **given})


def test_an_episode(episode, attempt):
    line, earned = attempt
    ComputerTool.model_validate(tool())
    batch = [{"type": "keypress", "keys": ["CTRL", "END"]}, {"type": "type", "text": line}]
    for each in call(actions=batch), call(action={"type": "keypress", "keys": ["CTRL", "S"]}):
        (item,) = respond(episode, each)
        output = ComputerCallOutput.model_validate(item)
        assert output.call_id == "call_1"
        assert png_size(base64.b64decode(output.output.image_url.removeprefix("data:image/png;base64,"))) == (1280, 800)
    assert episode.finish()["reward"] == earned


def test_every_action(episode):
    at = {"x": 640, "y": 400}
    actions = [
        {"type": "screenshot"},
        {"type": "click", "button": "wheel", **at},
        {"type": "double_click", "keys": ["SHIFT"], **at},
        {"type": "drag", "path": [at, {"x": 600, "y": 400}]},
        {"type": "scroll", "scroll_x": -30, "scroll_y": 400, **at},
        {"type": "wait"},
        {"type": "move", "keys": ["SHIFT"], **at},
        {"type": "move", "x": 11, "y": 22},
    ]
    assert respond(episode, call(actions=actions))[1:] == []
    pointer = episode.step([{"action": "cursor_position"}])["results"][0]
    assert (pointer["x"], pointer["y"]) == (11, 22)


def test_a_refusal_follows_the_screen_as_a_message(episode):
    output, message = respond(episode, call(action={"type": "click", "button": "left", "x": 9000, "y": 1}))
    ComputerCallOutput.model_validate(output)
    assert "9000" in EasyInputMessage.model_validate(message).content
