"""Makes a small proven suite for the tests and the soak: make_tasks.py DESKCAP FOLDER"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts/proof"))
from demonstrate import Builder

# Two sizes of screen, as a suite may have.
TASKS = [("add-milk", "buy milk", 1280, 800), ("add-eggs", "buy eggs", 1024, 768)]
FILE = "Documents/todo.txt"


def make(deskcap: str, folder: Path, name: str, line: str, width: int, height: int) -> None:
    files = [{"path": FILE, "text": "water the plants\ncall the bank\n"}]
    source = {"kind": "request", "desktop_entry": "org.xfce.mousepad", "arguments": [FILE], "files": files}
    with closing(Builder(deskcap)) as builder, tempfile.TemporaryDirectory() as scratch:
        started = builder.call("start_build_computer", source=source, width=width, height=height)
        builder.computer = {"computer_id": started["computer_id"]}
        builder.call("start_build_capture", directory=f"{scratch}/capture")
        builder.act("wait_stable", quiet_ms=500)
        builder.call("mark_build_checkpoint", name="seed")
        for action, arguments in (
            ("key", {"keys": ["ctrl+End"]}),
            ("type", {"text": line}),
            ("key", {"keys": ["ctrl+s"]}),
        ):
            builder.act(action, **arguments)
            builder.act("wait_stable")
        builder.call("mark_build_checkpoint", name="end")
        builder.call(
            "stop_build_capture", name=name, prompt=f'In Mousepad, add "{line}" at the end of {FILE} and save.'
        )
        builder.call("export_build_environment", directory=str(folder / name))
    # The proof measures how soon Mousepad saves. Without it, every grade waits for seconds.
    proof = subprocess.run([deskcap, "prove", folder / name], capture_output=True, text=True, check=False)
    if proof.returncode:
        sys.exit(f"error: {name} was not proven: {proof.stdout}{proof.stderr}")


if __name__ == "__main__":
    suite = Path(sys.argv[2]).resolve()
    suite.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda task: make(sys.argv[1], suite, *task), TASKS))
