"""Finds the program that does the work."""

import os
import shutil
from importlib import metadata

from .errors import Fault


def find_binary() -> str:
    """The path of `deskcap`: the one that DESKCAP names, else the wheel's, else the one on the PATH."""
    if named := os.environ.get("DESKCAP"):
        if found := shutil.which(named):
            return found
        raise Fault("no_binary", f"DESKCAP names {named}, which is not a program.", "Correct it, or unset it.")
    if found := _carried() or shutil.which("deskcap"):
        return found
    hint = "Install the wheel that scripts/build-wheel makes, or set DESKCAP to the binary's path."
    raise Fault("no_binary", "There is no deskcap binary in this package or on the PATH.", hint)


def _carried() -> str | None:
    # The wheel's record finds it even in a virtual environment that was not activated.
    try:
        files = metadata.files("deskcap") or []
    except metadata.PackageNotFoundError:
        return None
    return next((shutil.which(os.path.normpath(file.locate())) for file in files if file.name == "deskcap"), None)
