"""Footfall: walks for any legged rig.

Nothing is imported at the top, so that `footfall.core` loads without Blender.
"""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

_INTERFACE = ("properties", "operators", "panels")


def __getattr__(name: str) -> ModuleType:
    if name == "api":
        return import_module(".api", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def register() -> None:
    for name in _INTERFACE:
        import_module(f".{name}", __name__).register()


def unregister() -> None:
    for name in reversed(_INTERFACE):
        import_module(f".{name}", __name__).unregister()
