import asyncio
import os
import signal
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import FINISH, LINES, adding, descendants, is_running, servers_of, wait_until

import deskcap

ID = "deskcap/Desktop-v0"


@pytest.fixture
def env(pool):
    with gymnasium.make(ID, pool=pool) as made:
        yield made


def test_the_reward_comes_with_finish(env, attempt):
    line, earned = attempt
    observation, info = env.reset(options={"task": "add-milk"})
    assert observation["screenshot"].shape == (800, 1280, 3)
    assert "buy milk" in observation["prompt"] and info == {"task": "add-milk"}
    for action in adding(line):
        assert env.step(action)[1:4] == (0, False, False)
    last, reward, terminated, truncated, info = env.step(FINISH)
    assert (reward, terminated, truncated, info["score"]) == (earned, True, False, earned)
    assert all(check["result"] == "passed" for check in info["checks"]) == bool(earned)
    assert not np.array_equal(last["screenshot"], observation["screenshot"])
    with pytest.raises(deskcap.Refused, match="out_of_order"):
        env.step(FINISH)


@pytest.mark.parametrize("arguments", [{"tasks": ["add-milk"]}, {"tree": True}], ids=["one screen", "two screens"])
def test_gymnasium_finds_no_fault(pool, arguments):
    with gymnasium.make(ID, pool=pool, **arguments) as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_a_seed_fixes_the_order_of_tasks(env):
    def order():
        return [env.reset(seed=seed)[1]["task"] for seed in (1, None, None, None)]

    first = order()
    assert order() == first and set(first) == set(LINES)


def test_the_announced_task_comes_next(pool):
    bodies = []

    class Listening:
        def call(self, method, path, body=None):
            bodies.extend([body] if body else [])
            return pool.link.call(method, path, body)

    with deskcap.DesktopEnv(pool=deskcap.Pool(Listening())) as env:
        tasks = [env.reset(seed=seed)[1]["task"] for seed in (1, None, None, None)]
    assert [body["next"] for body in bodies[:-1]] == tasks[1:]


def test_refused_actions_are_told_and_the_episode_goes_on(env):
    env.reset(options={"task": "add-milk"})
    mistakes = [
        {"action": "click", "x": 5000, "y": 5},
        {"action": "key", "keys": "no-such-key"},
        {"action": "type"},
        {"action": "dance"},
        {"action": "move", "x": float("nan"), "y": 1},
        {"action": "type", "text": "\ud800"},
        "click",
    ]
    for mistake in mistakes:
        _, reward, terminated, _, info = env.step(mistake)
        assert (reward, terminated) == (0, False) and info["refusal"]["message"], mistake
    assert "refusal" not in env.step({"action": "move", "x": np.int64(5), "y": np.int64(5)})[4]
    assert env.step([*adding("buy milk"), FINISH])[1] == 1


def test_samples_are_in_the_space_and_are_taken(env):
    env.action_space.seed(0)
    samples = {sample["action"]: sample for sample in (env.action_space.sample() for _ in range(100))}
    assert all(action in env.action_space for action in [*samples.values(), *adding("x")])
    for outsider in "click", {}, {"action": "type"}, {"action": "type", "text": 1}, {"action": "wait", "x": 1}:
        assert outsider not in env.action_space
    env.reset(options={"task": "add-eggs"})
    for sample in sorted(samples.values(), key=lambda sample: sample == FINISH):
        assert "refusal" not in env.step(sample)[4], sample


def test_running_out_of_steps_is_graded(pool):
    with gymnasium.make(ID, pool=pool, max_steps=3) as env:
        env.reset(options={"task": "add-eggs"})
        assert [env.step(action)[1:4] for action in adding("buy eggs")][1:] == [(0, False, False), (1, False, True)]


def test_a_killed_application_is_a_fault_and_a_reset_recovers(suite):
    with gymnasium.make(ID, bundle=suite / "add-milk", spares=0) as env:
        env.reset()
        (server,) = servers_of(suite / "add-milk")
        (application,) = [process for process, name in descendants(server).items() if name == "mousepad"]
        os.kill(application, signal.SIGKILL)
        wait_until(lambda: not is_running(application))
        with pytest.raises(deskcap.Fault):
            env.step(FINISH)
        env.reset()
        assert env.step([*adding("buy milk"), FINISH])[1] == 1
        desktop = descendants(server)
    wait_until(lambda: not any(map(is_running, [server, *desktop])))


def test_wrong_arguments_are_named(pool, suite, env):
    for arguments, cause in [
        ({}, "either a bundle or a pool"),
        ({"pool": pool, "spares": 1}, "either a bundle or a pool"),
        ({"pool": pool, "tasks": ["nope"]}, "no task 'nope'"),
        ({"bundle": suite / "missing"}, "missing"),
    ]:
        with pytest.raises(deskcap.Refused, match=cause):
            deskcap.DesktopEnv(**arguments)
    with pytest.raises(deskcap.Refused, match="Call reset"):
        env.unwrapped.step(FINISH)
    for options in {"task": "nope"}, {"nope": 1}:
        with pytest.raises(deskcap.Refused, match="nope"):
            env.unwrapped.reset(options=options)


def test_async_environments_share_a_pool(pool):
    async def rollout(line):
        async with deskcap.AsyncDesktopEnv(pool=pool) as env:
            await env.reset(options={"task": "add-milk"})
            for action in adding(line):
                await env.step(action)
            return (await env.step(FINISH))[1]

    async def both():
        return await asyncio.gather(rollout("buy milk"), rollout("buy silk"))

    assert asyncio.run(both()) == [1, 0]


def test_a_vector_steps_its_desktops_and_resets_those_that_ended(pool):
    envs = gymnasium.make_vec(ID, num_envs=2, pool=pool)
    observations, infos = envs.reset(seed=0, options={"task": ["add-milk", "add-eggs"]})
    assert observations in envs.observation_space and list(infos["task"]) == ["add-milk", "add-eggs"]
    for action in adding("buy milk"):
        envs.step([action, action])
    _, rewards, terminated, _, infos = envs.step([FINISH, {"action": "dance"}])
    assert (list(rewards), list(terminated), list(infos["_refusal"])) == ([1, 0], [True, False], [False, True])
    _, rewards, terminated, _, infos = envs.step([FINISH, FINISH])
    assert (list(rewards), list(terminated), list(infos["_score"])) == ([0, 0], [False, True], [False, True])
    with pytest.raises(deskcap.Refused, match="1 items for 2"):
        envs.step([FINISH])
    envs.close()
    assert pool.status()["episodes"] == 0


def test_a_vector_of_one_size_stacks_its_screens_and_raises_a_fault(suite):
    envs = gymnasium.make_vec(ID, num_envs=2, bundle=suite / "add-eggs", spares=0)
    assert envs.reset()[0]["screenshot"].shape == (2, 768, 1024, 3)
    envs.pool.close()
    with pytest.raises(deskcap.Fault, match="pool_unreachable"):
        envs.step([FINISH, FINISH])
    with pytest.raises(deskcap.Refused, match="Call reset"):
        envs.step([FINISH, FINISH])
    envs.close()
