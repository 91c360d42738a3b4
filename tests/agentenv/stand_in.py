"""The names of agentenv's computer applications, which the installable agentenv lacks.

The server, the card, the data methods and the extensions are agentenv's own. Only the declarations and the file
helpers are imitated, from their documented behaviour. Nothing is installed and nothing is launched.
"""

import asyncio
import base64
import importlib.util
import json
import os
import shutil
import sys
import tomllib
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Annotated, Literal

import agentenv_protocol
from agentenv_protocol import AgentEnvEnvironment
from agentenv_protocol.types import FilePart, FileWithBytes
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

DATA_OBJECTS = "urn:agentenv:data-objects/v1"
INITIAL = Path(".agentenv/initial")


def relative(path):
    assert "\\" not in path and not {"", ".", ".."} & set(path.split("/")), f"{path!r} is not a plain relative path"
    return path


def shipped(path):
    assert Path(path).is_file(), f"{path!r} is not in the environment's folder"
    return path


Relative = Annotated[str, AfterValidator(relative)]
Shipped = Annotated[Relative, AfterValidator(shipped)]
Url = Annotated[str, Field(pattern=r"^https?://")]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Packages(Model):
    apt: list[Annotated[str, Field(pattern=r"^[^-\s]\S*$")]]


class AptSource(Model):
    apt: Url
    suite: Annotated[str, Field(min_length=1)]
    components: list[str] = []
    key: Shipped


class Download(Model):
    url: Url
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    to: Relative
    arch: Literal["amd64", "arm64"] | None = None


class RunScript(Model):
    script: Shipped


class Ready(Model):
    window: Literal[True]


class Launch(Model):
    command: list[str]
    window: dict[Literal["class", "instance", "title"], str]
    ready: Ready


class Linux(Model):
    packages: Packages | None = None
    sources: list[AptSource] = []
    downloads: list[Download] = []
    run: list[RunScript] = []
    launch: Launch
    paths: list[Relative] = []
    skill: Shipped

    @model_validator(mode="after")
    def is_consistent(self):
        assert self.packages or not self.sources
        assert len(set(self.paths)) == len(self.paths)
        assert not any(str(above) in self.paths for path in self.paths for above in PurePosixPath(path).parents)
        return self


def marking(name, value):
    def mark(target):
        setattr(target, name, value)
        return target

    return mark


def linux(**fields):
    return marking("declared", Linux(**fields))


def computer_app(*, supports):
    return marking("supports", supports)


def ready_check(method):
    return method


class ComputerAppEnvironment(AgentEnvEnvironment):
    def __init__(self):
        super().__init__()
        if hasattr(self, "Settings"):
            given = json.loads(os.environ["AGENTENV_APP_SETTINGS"])
            self.settings = self.Settings(**given[os.environ["ENVIRONMENT_NAME"]])


def copy(paths, source, target):
    for path in paths:
        if (source / path).is_dir():
            shutil.copytree(source / path, target / path, symlinks=True)
        elif (source / path).exists():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, target / path)


def keep_initial(paths):
    if not INITIAL.exists():
        INITIAL.mkdir(parents=True)
        copy(paths, Path.home(), INITIAL)


async def get(paths, _write_namespace):
    places = [Path.home() / path for path in paths]
    return [
        FilePart(
            file=FileWithBytes(bytes=base64.b64encode(file.read_bytes()).decode(), name=file.name),
            metadata={DATA_OBJECTS: {"path": str(file.relative_to(Path.home()))}},
        )
        for place in places
        for file in [place, *sorted(place.rglob("*"))]
        if file.is_file()
    ]


async def add(parts, paths):
    files = {relative(part.metadata[DATA_OBJECTS]["path"]): part.file.bytes for part in parts}
    assert all(any(Path(file).is_relative_to(path) for path in paths) for file in files), "outside the paths"
    for file, content in files.items():
        (Path.home() / file).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / file).write_bytes(base64.b64decode(content))


async def reset(paths):
    for place in (Path.home() / path for path in paths):
        if place.is_dir():
            shutil.rmtree(place)
        else:
            place.unlink(missing_ok=True)
    copy(paths, INITIAL, Path.home())


def load(folder):
    """The class that the folder's env.toml names, imported as agentenv would, from inside the folder."""
    computer = agentenv_protocol.computer = ModuleType("agentenv_protocol.computer")
    sys.modules[computer.__name__] = computer
    app_data = ModuleType(f"{computer.__name__}.app_data")
    vars(app_data).update(
        INITIAL=INITIAL, keep_initial=keep_initial, get=get, add=add, reset=reset, in_thread=asyncio.to_thread
    )
    names = [ComputerAppEnvironment, Packages, AptSource, Download, RunScript, Ready, Launch]
    vars(computer).update({one.__name__: one for one in [*names, linux, computer_app, ready_check]}, app_data=app_data)

    os.chdir(folder)
    os.environ["ENVIRONMENT_NAME"] = Path.cwd().name
    file, name = tomllib.loads(Path("env.toml").read_text())["module"].split(":")
    spec = importlib.util.spec_from_file_location(Path(file).stem, Path(file).resolve())
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name)
