"""Puts the binary into the wheel, if scripts/build-wheel has laid one beside this file."""

import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CarryBinary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        binary = Path(self.root, "deskcap")
        if binary.is_file():
            build_data["shared_scripts"] = {str(binary): "deskcap"}
            build_data["pure_python"] = False
            build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
