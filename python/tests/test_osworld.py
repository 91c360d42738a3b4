"""OSWorld's own agents and parsers, on the stand-in. Its environment needs a virtual machine, so only its source is read."""

import ast
import inspect
from pathlib import Path
from xml.etree import ElementTree

import desktop_env
import pytest
from desktop_env.actions import ACTION_SPACE
from mm_agents import uitars15_v1
from mm_agents.accessibility_tree_wrap.heuristic_retrieve import filter_nodes
from mm_agents.openai_cua_agent import OpenAICUAAgent
from support import png_size

import deskcap
from deskcap.osworld import DesktopEnv

MILK = {"id": "add-milk"}


@pytest.fixture
def make(pool):
    made = []

    def make(**arguments):
        made.append(DesktopEnv(pool=pool, **{"require_a11y_tree": False, **arguments}))
        return made[-1]

    yield make
    for env in made:
        env.close()


def test_the_methods_take_osworlds_arguments():
    source = ast.parse(Path(desktop_env.__file__).with_name("desktop_env.py").read_text())
    (original,) = [node for node in source.body if isinstance(node, ast.ClassDef)]
    methods = {node.name: node for node in original.body if isinstance(node, ast.FunctionDef)}
    for name in [name for name in methods if not name.startswith("_")] + ["__init__", "_get_obs"]:
        own = getattr(DesktopEnv, name)
        if not methods[name].decorator_list:
            assert inspect.getfullargspec(own).args == [argument.arg for argument in methods[name].args.args]


def test_the_openai_agent_of_osworld(make, attempt):
    line, earned = attempt
    env = make(provider_name="docker", headless=True)
    agent = OpenAICUAAgent(env, observation_type="screenshot")
    observation = env.reset(task_config=MILK)
    assert png_size(observation["screenshot"]) == (1280, 800) and "buy milk" in observation["instruction"]
    for kind, given in [
        ("click", {"x": 640, "y": 400, "button": "left"}),
        ("keypress", {"keys": ["CTRL", "END"]}),
        ("type", {"text": line}),
        ("keypress", {"keys": ["CTRL", "S"]}),
    ]:
        code = agent._convert_cua_action_to_pyautogui_action(kind, given)
        assert agent.step({"action": code, "call_id": "1", "pending_checks": []})[1:4] == (0, False, {})
    assert env.step("DONE")[1:] == (0, True, {"done": True})
    assert env.evaluate() == earned


def test_the_code_of_ui_tars_which_types_by_pasting(make):
    env = make()
    env.reset(MILK)
    for action in "hotkey(key='ctrl end')", "type(content='buy milk')", "hotkey(key='ctrl s')", "finished()":
        parsed = uitars15_v1.parse_action_to_structure_output(f"Thought: Go on.\nAction: {action}", 1000, 800, 1280, "")
        _, _, done, info = env.step(uitars15_v1.parsing_response_to_pyautogui_code(parsed, 800, 1280))
        assert "refusal" not in info
    assert done and env.evaluate() == 1


def test_actions_as_dicts(make, attempt):
    line, earned = attempt
    env = make(action_space="computer_13")
    env.reset(MILK)
    for action in [
        {"action_type": "HOTKEY", "keys": ["ctrl", "end"]},
        {"action_type": "TYPING", "parameters": {"text": line}},
        {"action_type": "KEY_DOWN", "key": "ctrl"},
        {"action_type": "PRESS", "key": "s"},
        {"action_type": "KEY_UP", "key": "ctrl"},
        "WAIT",
    ]:
        assert env.step(action, pause=0)[1:] == (0, False, {})
    assert env.evaluate() == earned
    assert env.step({"action_type": "FAIL"})[1:] == (0, True, {"fail": True}) and env.evaluate() == 0


def test_every_kind_of_dict_is_taken(make):
    env = make(action_space="computer_13")
    env.reset(MILK)
    values = {"x": 640.0, "y": 400.0, "button": "left", "num_clicks": 1, "dx": 1, "dy": -1, "text": "x", "key": "esc"}
    values["keys"] = ["shift", "left"]
    for kind in ACTION_SPACE[:-2]:
        parameters = {name: values[name] for name in kind.get("parameters", {})}
        assert env.step({"action_type": kind["action_type"], "parameters": parameters}, pause=0)[3] == {}, kind


def test_osworld_finds_the_controls_in_the_tree(make):
    env = make(require_a11y_tree=True)
    env.reset(env.task_configs[0])
    nodes = filter_nodes(ElementTree.fromstring(env.controller.get_accessibility_tree()))
    assert ("menu", "File") in [(node.tag, node.get("name")) for node in nodes]
    assert any("call the bank" in (node.text or "") for node in nodes)


def test_code_is_never_run(make, tmp_path):
    env = make()
    env.reset(MILK)
    _, _, done, info = env.step(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not done and "is not an action" in info["refusal"]["message"] and not (tmp_path / "made").exists()


def test_another_screen_size_is_refused(make):
    with pytest.raises(deskcap.Refused, match=r"\(1280, 800\)"):
        make(screen_size=(1920, 1080)).reset(MILK)
