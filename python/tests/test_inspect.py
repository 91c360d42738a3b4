import inspect_ai
import pytest
from inspect_ai.agent import react
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.tool._tools._computer._computer import is_computer_tool_info

import deskcap
from deskcap.inspect_ai import computer, task

MOCK = "mockllm/model"


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    for folder in "XDG_DATA_HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(folder, str(tmp_path))

    def run(evaluated, outputs, before_answer=lambda: None):
        def answer(messages, tools, tool_choice, config):
            assert any(map(is_computer_tool_info, tools)), "providers would not use their native tool"
            before_answer()
            output = outputs.pop(0)
            # Otherwise the mock downloads a tokeniser to count with.
            output.usage = ModelUsage()
            return output

        model = get_model(MOCK, custom_outputs=answer, memoize=False)
        (log,) = inspect_ai.eval(evaluated, model=model, log_dir=str(tmp_path), display="none")
        return log

    return run


def calls(line):
    arguments = [
        {"action": "left_click", "coordinate": [9000, 1]},
        {"actions": [{"action": "key", "text": "ctrl+End"}, {"action": "type", "text": line}]},
        {"action": "key", "text": "ctrl+s"},
    ]
    return [ModelOutput.for_tool_call(MOCK, "computer", each) for each in arguments]


def test_an_episode(pool, attempt, evaluate):
    line, earned = attempt
    log = evaluate(task(pool, ["add-milk"]), [*calls(line), ModelOutput.from_content(MOCK, "Done.")])
    assert log.status == "success", log.error
    assert log.results.scores[0].metrics["mean"].value == earned
    refused, *done = [message for message in log.samples[0].messages if message.role == "tool"]
    assert "9000" in refused.error.message and [message.content[0].type for message in done] == ["image", "image"]
    assert pool.status()["episodes"] == 0


def test_an_agent_with_its_own_tools(pool, evaluate):
    agent = react(tools=[computer()], submit=False)
    log = evaluate(
        task(pool, ["add-eggs"], solver=agent), [*calls("buy eggs"), ModelOutput.from_content(MOCK, "Done.")]
    )
    assert log.status == "success", log.error
    assert log.samples[0].scores["deskcap"].value == 1


def test_a_fault_is_an_error_and_no_score(suite, evaluate):
    with deskcap.Pool.start(suite, spares=0) as pool:
        log = evaluate(task(pool, ["add-milk"]), calls("buy milk"), before_answer=pool.close)
    assert log.status == "error" and "pool_unreachable" in log.error.traceback
    assert not log.samples[0].scores
