"""The desktops that the computer's benchmark compares, and plain clients of them."""

import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from _measure import DESKCAP

LINE = "- Order 2 bike tubes"
VENV = Path(__file__).parent.parent / "target/venv"


@contextmanager
def running(*command: str | Path, env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def lines(process: subprocess.Popen[str]) -> IO[str]:
    assert process.stdout
    return process.stdout


class Client:
    """One HTTP connection that is kept alive, to deskcap or to agentenv's driver."""

    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"))
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def post(self, path: str, body: object) -> Any:
        self.connection.request("POST", path, json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        text = response.read()
        assert response.status < 300, text
        if session := response.getheader("mcp-session-id"):
            self.headers["mcp-session-id"] = session
        return json.loads(text[text.index(b"{") :]) if text else None

    def begin(self) -> "Client":
        self.post("/mcp", {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO})
        self.post("/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"})
        return self

    def tool(self, name: str, **arguments: object) -> Any:
        params = {"name": f"computer_{name}", "arguments": arguments}
        result = self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})["result"]
        assert not result.get("isError"), result
        return result


HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def export_mousepad(bundle: Path) -> None:
    """A bundle whose task is to add LINE to a list, made as an agent would make it."""
    files = [{"path": "todo.txt", "text": "- Buy milk\n"}]
    source = {"kind": "request", "desktop_entry": "org.xfce.mousepad", "arguments": ["todo.txt"], "files": files}
    calls: list[tuple[str, dict[str, object]]] = [
        ("start_build_capture", {}),
        ("mark_build_checkpoint", {"name": "seed"}),
        ("act_on_build_computer", {"action": "key", "keys": ["ctrl+End"]}),
        ("act_on_build_computer", {"action": "type", "text": LINE}),
        ("act_on_build_computer", {"action": "key", "keys": ["ctrl+s"]}),
        ("mark_build_checkpoint", {"name": "end"}),
        ("stop_build_capture", {"prompt": f'Add the line "{LINE}" at the end of todo.txt and save.'}),
        ("export_build_environment", {"directory": str(bundle)}),
    ]
    with running(DESKCAP, "mcp") as server:

        def ask(method: str, params: object) -> Any:
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            result = json.loads(lines(server).readline())["result"]
            assert not result.get("isError"), result
            return result.get("structuredContent")

        ask("initialize", HELLO)
        started = ask("tools/call", {"name": "start_build_computer", "arguments": {"source": source}})
        for name, arguments in calls:
            ask("tools/call", {"name": name, "arguments": {"computer_id": started["computer_id"], **arguments}})


@contextmanager
def computer(bundle: Path) -> Iterator[tuple[Client, int]]:
    with running(DESKCAP, "serve", bundle, "--no-token") as server:
        facts = json.loads(lines(server).readline())
        assert facts["ready"], facts
        yield Client(facts["url"]), server.pid


class Bare(ExitStack):
    """Xvfb, a session bus and Openbox, started as quickly as a script can. Like a computer's, the display has no GLX."""

    def start(self, home: Path) -> "Bare":
        home.mkdir()
        (home / "todo.txt").write_text("- Buy milk\n")
        screen = ["-screen", "0", "1280x800x24", "-extension", "GLX"]
        display = lines(self.enter_context(running("Xvfb", "-displayfd", "1", "-noreset", *screen))).readline()
        self.home = home
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "LANG": "C.UTF-8",
            "GIO_USE_VFS": "local",
            "DISPLAY": f":{display.strip()}",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/bus",
        }
        address = f"--address=unix:path={home}/bus"
        bus = self.enter_context(running("dbus-daemon", "--session", "--print-address", address, env=self.env))
        self.root = lines(self.enter_context(running("stdbuf", "-oL", "xprop", "-root", "-spy", env=self.env)))
        self.enter_context(running("openbox", env=self.env))
        lines(bus).readline()
        next(line for line in self.root if line.startswith("_NET_SUPPORTING_WM_CHECK"))
        return self

    @contextmanager
    def mousepad(self) -> Iterator[None]:
        with running("mousepad", self.home / "todo.txt", env=self.env):
            next(line for line in self.root if line.startswith("_NET_CLIENT_LIST(") and "0x" in line)
            yield
        next(line for line in self.root if line.startswith("_NET_CLIENT_LIST(") and "0x" not in line)

    def reference_driver(self) -> Client:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        script = next(VENV.glob("lib/*/site-packages/agent_env/drivers/envs/reference/driver.py"))
        env = {**self.env, "MCP_HOST": "127.0.0.1", "MCP_PORT": str(port), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        quiet = 'exec "$0" "$1" >/dev/null'
        driver = self.enter_context(running("sh", "-c", quiet, VENV / "bin/python", script, env=env))
        while driver.poll() is None:
            try:
                return Client(f"http://127.0.0.1:{port}").begin()
            except ConnectionRefusedError:
                time.sleep(0.1)
        raise RuntimeError("agentenv's reference driver did not start")
