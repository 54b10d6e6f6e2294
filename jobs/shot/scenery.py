"""The ground round some creatures, for finding a way or a place to stand before there is a route."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math import Z
from ...core.math.ground import Ground, LevelGround, RestrictedGround
from ...core.rig.character import Character
from ...core.work import Work
from ...scene.terrain.drawn import still_scenery
from ...scene.terrain.ground import Source, members_of, read_ground, read_grounds
from .terrain import DECAL_DEPTH, objects_of

_FIRST_LOOK = 8.0  # Leg lengths round the creature for which ray trees are built at once. Only the time depends on it.


def ground_round(
    rigs: Collection[Object], character: Character, terrain: Source | None, no_step: Source | None
) -> Work[Ground]:
    """Return the terrain as it is on this frame. With none, it is what the creature is seen to stand on, or level."""
    if terrain is None and (scenery := still_scenery()):
        ground, stands = yield from ground_of(scenery, rigs, character, no_step)
        if stands:
            return ground
    return (yield from chosen_ground(rigs, character, terrain, no_step))


def chosen_ground(
    rigs: Collection[Object], character: Character, terrain: Source | None, no_step: Source | None
) -> Work[Ground]:
    """Return the terrain as it is on this frame, or with none a level floor."""
    own, near = objects_of(rigs), _near(character)
    ground: Ground | None = LevelGround(float(character.origin[2]))
    if terrain:
        ground = yield from read_ground(terrain, own | (members_of(no_step) if no_step else set()), near)
    if ground is None:
        raise FootfallError(f"The terrain '{getattr(terrain, 'name', '')}' has no faces to stand on. Choose a mesh.")
    return (yield from _restricted(ground, own, character, no_step))


def ground_of(
    scenery: set[Object], rigs: Collection[Object], character: Character, no_step: Source | None
) -> Work[tuple[Ground, bool]]:
    """Return these objects as ground, and whether the creature stands on them. If not, they stand on a level floor."""
    size, floor = character.leg_length, LevelGround(float(character.origin[2]))
    members = scenery - (members_of(no_step) if no_step else set())
    (solid,) = yield from read_grounds("the visible ground", [members], _near(character))
    stands = bool(solid and solid.cast((character.origin + Z * character.ray_height)[None], -Z, 2 * size).found[0])
    ground: Ground = floor if solid is None else solid if stands else RestrictedGround(floor, solid, 0.0)
    return (yield from _restricted(ground, objects_of(rigs), character, no_step)), stands


def _restricted(ground: Ground, own: set[Object], character: Character, no_step: Source | None) -> Work[Ground]:
    banned = no_step and (yield from read_ground(no_step, own, _near(character)))
    return RestrictedGround(ground, banned, DECAL_DEPTH * character.leg_length) if banned else ground


def _near(character: Character) -> np.ndarray:
    return (character.origin[:2] + np.array([[-1], [1]]) * _FIRST_LOOK * character.leg_length)[None]
