"""Settings for walks along a route and over terrain."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting

STEPPING = {"gait": "Feet land by the gait's clock", "reactive": "A leg steps when its foot is left behind"}


# fmt: off
@dataclass(frozen=True)
class TerrainSettings:
    stepping: str = setting("gait", "choice", "Stepping", "What makes a leg step", "route", choices=STEPPING)
# fmt: on
