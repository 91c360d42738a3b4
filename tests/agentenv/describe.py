"""Prints what the real agentenv, and the stand-in, make of a bundle: describe.py BUNDLE"""

import json
import sys
import tomllib
from pathlib import Path

import stand_in
import yaml
from agent_env.bundle.parse import parse_bundle
from agent_env.task_step.registry import get_task_step_registry

# The installable agentenv has no computers, and so cannot film one.
UNKNOWN_STEPS = {"start_computer_recording", "end_computer_recording"}

bundle = Path(sys.argv[1])
parsed = parse_bundle(bundle)
registry = get_task_step_registry()
tasks = {file.stem: json.loads(file.read_text()) for file in bundle.glob("tasks/*.json")}
for steps in tasks.values():
    for at, step in enumerate(steps):
        assert set(step.get("depends_on", [])) <= {earlier["id"] for earlier in steps[:at]}, step
        if step["type"] not in UNKNOWN_STEPS:
            registry[step["type"]].from_dict(step)

(folder,) = bundle.glob("envs/*")
application = stand_in.load(folder)
description = {
    "entries": sorted(f"{entry.kind.value}/{entry.name}" for entry in parsed.entries),
    "tasks": tasks,
    "env": tomllib.loads((folder / "env.toml").read_text()),
    "skill": yaml.safe_load((folder / "SKILL.md").read_text().split("---\n")[1]),
    "supports": application.supports,
    **application.declared.model_dump(exclude={"skill"}),
}
json.dump(description, sys.stdout)
