"""Prints the licence of every crate that the deskcap binary is built from. Equal texts are printed once."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice|unlicense", re.IGNORECASE)


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    tree = output("cargo", "tree", "--locked", "--package=deskcap", "--edges=normal,no-proc-macro", "--prefix=none")
    used = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    host = output("rustc", "--print=host-tuple").strip()
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    users: defaultdict[str, list[str]] = defaultdict(list)
    for package in metadata["packages"]:
        crate = f"{package['name']} v{package['version']}"
        if crate in used and package["source"]:
            print(f"{crate}: {package['license']}")
            for file in sorted(Path(package["manifest_path"]).parent.iterdir()):
                if file.is_file() and NOTICE.match(file.name):
                    users[file.read_text(errors="replace").strip()].append(crate)
    for text, crates in users.items():
        print(f"\n{'=' * 79}\n{', '.join(crates)}\n\n{text}")


if __name__ == "__main__":
    main()
