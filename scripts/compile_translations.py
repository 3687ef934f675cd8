"""Hatch build hook: compile the translations and put the shared resources inside the wheel."""

from pathlib import Path
from typing import Any

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RESOURCES = ("templates", "static", "locale")


class ResourcesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel":
            return
        root = Path(self.root)
        for source in root.glob("locale/*/LC_MESSAGES/*.po"):
            polib.pofile(str(source)).save_as_mofile(str(source.with_suffix(".mo")))
        # An editable install reads the resources in place.
        if version != "editable":
            build_data["force_include"].update({str(root / name): f"pingjiao/{name}" for name in RESOURCES})
