import pytest

from deskcap import Refused
from deskcap.osworld import script
from deskcap.osworld.gui import Gui


def actions(code):
    gui = Gui((1280, 800), lambda: (100, 200))
    script.read(code, gui)
    return gui.finished()


def click(button="left", count=1, **at):
    return {"action": "click", **at, "button": button, "count": count}


def key(*keys, **more):
    return {"action": "key", "keys": list(keys), **more}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import pyautogui; pyautogui.FAILSAFE = False; pyautogui.click(10.7, y=20)", [click(x=10, y=20)]),
        ("'''Thought: go.'''\n# A comment\npyautogui.rightClick()", [click("right")]),
        ("tag_1=(5, 6)\npyautogui.doubleClick(tag_1, button='secondary')", [click("right", 2, x=5, y=6)]),
        ("import pyautogui as p\nw, h = p.size()\np.click(w / 2, h - 1)", [click(x=640, y=799)]),
        ("pyautogui.click(5000, -3)", [click(x=1279, y=0)]),
        ("pyautogui.moveTo(1, 2, 0.5, pyautogui.easeInQuad)", [{"action": "move", "x": 1, "y": 2}]),
        ("pyautogui.moveRel(5, -5)", [{"action": "move", "x": 105, "y": 195}]),
        ("pyautogui.dragTo(3, 4, duration=1)", [{"action": "drag", "path": [(100, 200), (3, 4)], "button": "left"}]),
        (
            "pyautogui.drag(1, 1, button='right')",
            [{"action": "drag", "path": [(100, 200), (101, 201)], "button": "right"}],
        ),
        ("pyautogui.scroll(-5, x=1, y=2)", [{"action": "scroll", "x": 1, "y": 2, "direction": "down", "amount": 5}]),
        ("pyautogui.hscroll(2); pyautogui.scroll(0)", [{"action": "scroll", "direction": "right", "amount": 2}]),
        ('pyautogui.typewrite("""a<b\n""", interval=0.01)', [{"action": "type", "text": "a<b\n"}]),
        ("pyautogui.write(['a', 'left'])", [key("a"), key("left")]),
        ("pyautogui.press('down', presses=3)", [key("down", repeat=3)]),
        ("for _ in range(2):\n    pyautogui.hotkey(*['ctrl', 'z'])", [key("ctrl", "z")] * 2),
        ("pyperclip.copy('é')\npyautogui.hotkey('ctrl', 'v')", [{"action": "type", "text": "é"}]),
        ("pyautogui.hotkey('ctrl', 'v')", [key("ctrl", "v")]),
        ("from time import sleep\nsleep(0.25)", [{"action": "wait", "ms": 250}]),
    ],
)
def test_code_becomes_actions(code, expected):
    assert actions(code) == expected


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import os\nos.getcwd()", "os.getcwd"),
        ("pyautogui.locateOnScreen('ok.png')", "locateOnScreen"),
        ("while True: pass", "while"),
        ("pyautogui.click(", "cannot be read"),
        ("pyperclip.copy('x')", "clipboard"),
        ("pyautogui.press(['a'], presses=999999999999)", "over 1000 actions"),
        ("for a in range(9999):\n for b in range(9999): pass", "loops too often"),
        ("a = [1]\nfor _ in range(99): a = [a, a]", "loops too often"),
    ],
)
def test_other_code_is_refused(code, cause):
    with pytest.raises(Refused, match=cause):
        actions(code)
