"""The gravity that a jump falls at."""

from __future__ import annotations

import math

import bpy

from ...core.rig.character import Character
from ...core.rig.standing import EARTH_GRAVITY, units_per_metre


def scene_gravity(character: Character) -> float:
    """Return the scene's downward gravity. If that is off or was never set, return the Earth's in the rig's units."""
    scene = bpy.context.scene
    pull = -scene.gravity.z
    if scene.use_gravity and pull > 0 and not math.isclose(pull, EARTH_GRAVITY, rel_tol=1e-6):
        return float(pull)
    return EARTH_GRAVITY * units_per_metre(character.pendulum)
