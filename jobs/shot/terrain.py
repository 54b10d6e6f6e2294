"""The ground of a route: the terrain and the no-step objects, still or moving."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math.ground import Ground, RestrictedGround
from ...core.math.moving_ground import MovingGround, RigidGround
from ...core.plan.corridor import corridor
from ...core.plan.guides import GroundMotion, Route
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.limits import most_frames
from ...core.work import Work
from ...scene.ownership.given_motion import GivenMotion
from ...scene.ownership.movers import may_move
from ...scene.rig.skin import skinned_meshes
from ...scene.shot.curves import is_curve
from ...scene.shot.footprints import footprints_of
from ...scene.state import scene_rate
from ...scene.terrain.ground import Source, members_of, read_ground
from ...scene.terrain.moving import Movers, carries_all, find_movers, moves_of, read_moving_ground
from ...scene.terrain.recording import READ_AHEAD

DECAL_DEPTH = 0.02  # Leg lengths that a no-step object may lie under the ground and still count. Tuned.
_LEVEL = 1e-3  # Radians. A deck that tilts less does not change the walk. Tuned.


class Company(NamedTuple):
    """The other creatures on a route."""

    objects: frozenset[Object] = frozenset()  # which are no part of the ground
    breadth: float = 0.0  # how far beside the path they will look at it


ALONE = Company()


def on_terrain(
    route: Route,
    given: GivenMotion,
    character: Character,
    settings: Settings,
    fps: float,
    needed: int | None,
    path: Object | None,
    terrain: Source | None,
    no_step: Source | None,
    company: Company,
) -> Work[Route]:
    """Return the route with the scene's ground in place of its level floor.

    What moves is read to the end of the scene, and for at least `needed` frames of the clip.
    """
    size, near = (
        character.leg_length,
        corridor(route.guide, character, settings) + np.array([[-1], [1]]) * company.breadth,
    )
    frames, in_scene = _frames_to_read(route.first_frame, character, fps, needed or 0)
    own = _own_objects(given.armature, path) | company.objects
    others = own | (members_of(no_step) if no_step else set())
    members = members_of(terrain) - others if terrain else set()
    movers = yield from find_movers(members, frames, needed or 0, size, None if given.deck else near)
    frames = frames[: movers.frames]
    deck = (yield from moves_of([given.deck], frames))[0] if given.deck else None
    moves = bool(movers)
    if deck is not None:  # A walk just rides on one that does not tilt, or if it clings and so knows no gravity.
        tilts = np.abs(deck[:, :2, 2]).max() > _LEVEL and not settings.climb
        moves = tilts or not carries_all(deck, movers, members, size)

    hazards = Movers()
    if no_step:
        hazards = yield from find_movers(members_of(no_step) - own, frames, len(frames), size, None if moves else near)
        moves |= bool(hazards) and (deck is None or not carries_all(deck, hazards, members_of(no_step) - own, size))

    def read(source: Source, leave_out: set[Object], found: Movers) -> Work[Ground | None]:
        if not moves:
            return (yield from read_ground(source, leave_out, near))
        return (yield from read_moving_ground(source, leave_out, found, fps, size, near))

    floor = RigidGround(route.ground, np.eye(4)[None] if deck is None else deck, fps) if moves else route.ground
    ground = floor if terrain is None else (yield from read(terrain, others, movers))
    banned = no_step and (yield from read(no_step, own, hazards))
    if ground is None:
        raise FootfallError(
            f"The terrain '{getattr(terrain, 'name', '')}' has no faces to stand on. Choose a mesh, or a collection of "
            "meshes, other than the creature's own and the no-step objects."
        )
    motion = None
    if moves:
        carrier = given.deck or (path if path and is_curve(path) and may_move(path) else None)
        start = (yield from moves_of([carrier], frames[:1]))[0, 0] if carrier else np.eye(4)
        motion = GroundMotion(cast(MovingGround, ground), fps, start, deck, in_scene)
    ground = RestrictedGround(ground, banned, DECAL_DEPTH * size) if banned else ground
    known = len(frames) if given.deck or movers.frames or hazards.frames else math.inf
    return replace(route, ground=ground, motion=motion, frames=known)


def _frames_to_read(first: int, character: Character, fps: float, needed: int) -> tuple[list[float], int]:
    """Return the scene frames on which to read moving ground, and how many of the clip's frames the scene lasts."""
    in_scene = math.ceil(max(bpy.context.scene.frame_end - first, 1) / scene_rate() * fps - 1e-6) + 1
    count = max(min(in_scene, most_frames(len(character.skeleton.names))), round(READ_AHEAD * needed))
    return (first + np.arange(count) * scene_rate() / fps).tolist(), in_scene


def objects_of(rigs: Collection[Object]) -> set[Object]:
    """Return these rigs with all that they deform or that hangs from them."""
    rigs, found = set(rigs), set()
    for obj in bpy.context.scene.objects:
        above: Object | None = obj
        while above is not None and above not in rigs:
            above = above.find_armature() or above.parent
        if above is not None:
            found.add(obj)
    return found


def _own_objects(armature: Object, path: Object | None) -> set[Object]:
    return {
        armature,
        *armature.children_recursive,
        *skinned_meshes(armature),
        *footprints_of(armature),
        path or armature,
    }
