"""The ground of a route: the terrain and the no-step objects, still or moving."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import cast

import numpy as np
from bpy.types import Object

from ..core.errors import FootfallError
from ..core.math.ground import Ground, RestrictedGround
from ..core.math.moving_ground import MovingGround, RigidGround
from ..core.plan.corridor import corridor
from ..core.plan.guides import GroundMotion, Route
from ..core.rig.character import Character
from ..core.settings import Settings
from ..scene.curves import is_curve
from ..scene.footprints import footprints_of
from ..scene.frame_rate import scene_rate
from ..scene.ground import Source, members_of, read_ground
from ..scene.moving_ground import carries_all, find_movers, moves_of, read_moving_ground
from ..scene.ownership.given_motion import GivenMotion
from ..scene.ownership.movers import may_move
from ..scene.rig import skinned_meshes

_DECAL_DEPTH = 0.02  # leg lengths
_LEVEL = 1e-3  # radians


def on_terrain(
    route: Route,
    given: GivenMotion,
    character: Character,
    settings: Settings,
    fps: float,
    count: int,
    path: Object | None,
    terrain: Source | None,
    no_step: Source | None,
) -> Route:
    """Return the route with the scene's ground in place of its level floor. What moves is read for `count` frames."""
    size, near = character.leg_length, corridor(route.guide, character, settings)
    frames = (route.first_frame + np.arange(count) * scene_rate() / fps).tolist()
    own = _own_objects(given.armature, path)
    others = own | (members_of(no_step) if no_step else set())
    members = members_of(terrain) - others if terrain else set()
    movers, deck = (
        find_movers(members, frames, size, None if given.deck else near),
        moves_of([given.deck], frames)[0] if given.deck else None,
    )
    moves = bool(movers)
    if deck is not None:  # a walk just rides on one that does not tilt, or if it clings and so knows no gravity
        tilts = np.abs(deck[:, :2, 2]).max() > _LEVEL and not settings.climb
        moves = tilts or not carries_all(deck, movers, members, size)

    def read(source: Source, leave_out: set[Object]) -> Ground | None:
        if not moves:
            return read_ground(source, leave_out, near)
        found = movers if source is terrain else find_movers(members_of(source) - leave_out, frames, size, None)
        return read_moving_ground(source, leave_out, found, frames, fps, size, near)

    floor = RigidGround(route.ground, deck, fps) if moves and deck is not None else route.ground
    ground, banned = floor if terrain is None else read(terrain, others), no_step and read(no_step, own)
    if ground is None:
        raise FootfallError(
            f"The terrain '{getattr(terrain, 'name', '')}' has no faces to stand on. Choose a mesh, or a collection of "
            "meshes, other than the creature's own and the no-step objects."
        )
    motion = None
    if moves:
        carrier = given.deck or (path if path and is_curve(path) and may_move(path) else None)
        start = moves_of([carrier], frames[:1])[0, 0] if carrier else np.eye(4)
        motion = GroundMotion(cast(MovingGround, ground), fps, start, deck)
    ground = RestrictedGround(ground, banned, _DECAL_DEPTH * size) if banned else ground
    known = count if given.deck or movers.watched else math.inf
    return replace(route, ground=ground, motion=motion, notes=tuple(movers.warnings()), frames=known)


def _own_objects(armature: Object, path: Object | None) -> set[Object]:
    return {
        armature,
        *armature.children_recursive,
        *skinned_meshes(armature),
        *footprints_of(armature),
        path or armature,
    }
