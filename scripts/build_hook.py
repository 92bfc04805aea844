"""Puts the built UI into a wheel. A checkout builds its own, when `up` first needs it."""

import asyncio
import sys

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class UiHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from gateway.events import ignore
        from gateway.settings import load_settings
        from gateway.ui.building import SOURCE, build

        asyncio.run(build(load_settings(), ignore))
        build_data["force_include"][str(SOURCE / "dist")] = "gateway/ui/built"
