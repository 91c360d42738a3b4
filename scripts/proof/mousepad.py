"""The demonstration of scripts/demo: mousepad.py DESKCAP FOLDER"""

import sys
from pathlib import Path

from demonstrate import Refused, demonstrate

REQUEST = {
    "desktop_entry": "org.xfce.mousepad",
    "arguments": ["Documents/todo.txt"],
    "files": [{"path": "Documents/todo.txt", "text": "water the plants\ncall the bank\n"}],
}
STEPS = """
key ctrl+End
type "buy milk"
key ctrl+s
"""
TASK = {"name": "add-milk", "prompt": 'In Mousepad, add "buy milk" at the end of Documents/todo.txt and save.'}

try:
    draft = demonstrate(sys.argv[1], REQUEST, STEPS, TASK, Path(sys.argv[2]), first_quiet_ms=500)["draft"]
except Refused as refusal:
    sys.exit(f"error: {refusal}")
for check in draft["task"]["checks"]:
    print(f"{check['kind']}: {check['id']}")
for note in draft["notes"]:
    print(note["message"])
