"""Generated creatures."""

from __future__ import annotations

from typing import Any

import bpy

from ..core.creature import CreatureSettings, design
from ..core.settings.declare import build
from ..scene.creature import build_creature


def add_creature(legs: int = 4, *, name: str = "Creature", **options: Any) -> bpy.types.Object:
    """Add a rigged, skinned robot at the origin, facing -Y, and return its armature, selected and active.

    The options are those of `CreatureSettings`: bones, build, knee_height, leg_spread, arms, tail and size.
    """
    chosen = build(CreatureSettings, {"legs": legs, **options})
    return build_creature(design(chosen), name, chosen.size)
