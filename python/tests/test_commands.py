import json

import pytest

import deskcap


def test_view_draft_and_check(tmp_path):
    for home, text in ("seed", "call the bank\n"), ("end", "call the bank\nbuy milk\n"):
        (tmp_path / home / "Documents").mkdir(parents=True)
        (tmp_path / home / "Documents/todo.txt").write_text(text)
    seed, end, task = tmp_path / "seed", tmp_path / "end", tmp_path / "task.json"
    assert "buy milk" in deskcap.view(end / "Documents/todo.txt", full=True)["view"]["lines"]
    drafted = deskcap.draft(seed=seed, end=[end, end], app="mousepad", prompt='- Add "buy milk".', task_out=task)
    assert drafted["task"]["prompt"] == '- Add "buy milk".'
    assert deskcap.check(task, end)["reward"] == 1
    assert deskcap.check(json.loads(task.read_text()), seed)["reward"] == 0


def test_a_command_says_why_it_refuses(tmp_path):
    with pytest.raises(deskcap.Refused, match="absent.txt") as refusal:
        deskcap.view(tmp_path / "absent.txt")
    assert refusal.value.hint
    with pytest.raises(deskcap.Refused, match="--no-such-flag"):
        deskcap.draft(tmp_path, no_such_flag=True)


def test_the_binary_is_found_by_the_variable_or_on_the_path(tmp_path, monkeypatch):
    real = deskcap.find_binary()
    monkeypatch.setenv("DESKCAP", str(tmp_path / "absent"))
    with pytest.raises(deskcap.Fault, match="DESKCAP names"):
        deskcap.find_binary()
    monkeypatch.delenv("DESKCAP")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(deskcap.Fault, match="build-wheel"):
        deskcap.find_binary()
    (tmp_path / "deskcap").symlink_to(real)
    assert deskcap.find_binary() == str(tmp_path / "deskcap")
