"""Settings for the action that a bake writes."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting


# fmt: off
@dataclass(frozen=True)
class OutputSettings:
    name: str = setting("Walk", "text", "Name", "Name of the clip", "output")
# fmt: on
