import pickle
import subprocess
import sys

import pytest
from support import adding, descendants, is_running, wait_until

import deskcap


def test_a_second_client_reaches_the_pool_and_cannot_end_it(pool):
    for other in deskcap.Pool.connect(pool.link.url, pool.link.token), pickle.loads(pickle.dumps(pool)):
        with other:
            assert other.tasks["add-eggs"]["screen"] == [1024, 768]
        assert "spares" in pool.status()


def test_a_wrong_token_or_address_is_refused(pool):
    with deskcap.Pool.connect(pool.link.url, "wrong") as other, pytest.raises(deskcap.Refused, match="permission"):
        other.status()
    with pytest.raises(deskcap.Refused, match="not a pool's address"):
        deskcap.Pool.connect("localhost", "token")


def test_a_grade_leaves_the_episode_open(episode):
    assert episode.grade()["reward"] == 0
    episode.step(adding("buy milk"))
    assert episode.finish()["reward"] == 1 and episode.finish() is episode.final_grade


def test_an_expired_episode_is_a_fault_and_a_reset_opens_another(suite):
    with deskcap.Pool.start(suite, expire_seconds=1, spares=0) as pool, pool.open("add-eggs") as episode:
        wait_until(lambda: pool.status()["episodes"] == 0)
        with pytest.raises(deskcap.Fault, match="unknown_computer"):
            episode.finish()
        assert episode.reset()["width"] == 1024


def test_the_desktops_end_with_a_killed_trainer(suite):
    code = "import deskcap, sys; pool = deskcap.Pool.start(sys.argv[1]); pool.open(); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code, suite], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as trainer:
        trainer.stdout.readline()
        started = descendants(trainer.pid)
        trainer.kill()
    assert "mousepad" in started.values()
    wait_until(lambda: not any(map(is_running, started)))


def test_an_undecided_grade_is_a_fault(pool):
    class Undecided:
        def call(self, method, path, body=None):
            answer = pool.link.call(method, path, body)
            if grade := answer.get("grade"):
                grade.update(result="undecided", reward=None, score=None)
                grade["checks"][0].update(result="undecided", found="the disk is full")
            return answer

    with deskcap.Pool(Undecided()).open() as other, pytest.raises(deskcap.Fault, match="the disk is full"):
        other.step([{"action": "finish"}])
