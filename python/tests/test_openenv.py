import base64
import socket
import threading

import pytest
import uvicorn
from openenv.core.generic_client import GenericEnvClient
from support import FINISH, adding, png_size, wait_until

from deskcap.openenv import create_app


@pytest.fixture(scope="module")
def url(pool):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(pool), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_an_episode(url, pool, attempt):
    line, earned = attempt
    with GenericEnvClient(base_url=url).sync() as client:
        first = client.reset(task="add-milk").observation
        assert "buy milk" in first["prompt"] and png_size(base64.b64decode(first["screenshot"])) == (1280, 800)
        assert client.step({"action": "dance"}).observation["info"]["refusal"]["message"]
        assert not any(client.step(action).done for action in adding(line))
        last = client.step(FINISH)
        assert (last.reward, last.done, client.state()["step_count"]) == (earned, True, 5)
    wait_until(lambda: pool.status()["episodes"] == 0)


def test_an_error_is_raised_in_the_client(url):
    with GenericEnvClient(base_url=url).sync() as client, pytest.raises(RuntimeError, match="nope"):
        client.reset(task="nope")
