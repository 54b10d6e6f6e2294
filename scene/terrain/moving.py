"""Read ground that moves or deforms during a clip, on every frame of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Object

from ...core.math import Array, length, unit
from ...core.math.moving_ground import GroundOfParts, MovingGround, RigidGround, moved_box
from ...core.rig.character import Character
from ...core.settings.limits import check_deforming_terrain
from ...core.work import Work, finish
from ..keys.motion import is_moved_from_outside
from ..ownership.given_motion import GivenMotion, spread_frames
from ..ownership.movers import may_move
from ..sampling import sampling
from ..state import world_matrix
from .deforming import DeformingGround, RemadeGround
from .ground import Source, members_of, read_grounds
from .recording import STILL, Recording, record

_NOTICEABLE_MOVE = 0.015  # Leg lengths that a path has to move to be worth a warning. Tuned.
_TREE_MARGIN = 0.8  # Leg lengths round a query that a tree of deforming ground holds, for the next ones. Tuned.
_ON_SURFACE = 0.1  # Leg lengths within which a point lies on a part of the ground, and is carried by it. Tuned.
_ALIKE = 1e-5  # Leg lengths. Parts whose moves differ by no more than this rounding share a tree.
_UPRIGHT_LOOKS = 300  # Frames on which a rig's tilt is measured, enough to find a rolling deck level. Tuned.
_UPRIGHT = 0.01  # Radians. A smaller tilt does not change how a rig is read. Tuned.


@dataclass(eq=False)
class Movers:
    """A terrain's objects that do not stay as they are now."""

    rigid: dict[Object, Array] = field(default_factory=dict)  # each one's moves (frames, 4, 4) from where it is
    deforming: dict[Object, Recording] = field(default_factory=dict)
    frames: int | None = None  # how many were read, if any object may move on others

    def __bool__(self) -> bool:
        return bool(self.rigid or self.deforming)


def moves_of(objects: Sequence[Object], frames: Sequence[float]) -> Work[Array]:
    """Return each object's move (objects, frames, 4, 4) from where it is now."""
    now = np.array([world_matrix(obj) for obj in objects])
    sampled = yield from sampling([(obj, "") for obj in objects], frames)
    return (sampled @ np.linalg.pinv(now)).swapaxes(0, 1)


def find_movers(
    members: set[Object], frames: Sequence[float], needed: int, leg_length: float, near: Array | None
) -> Work[Movers]:
    """Sort out the objects that move on these frames, or on the first `needed` if all would pass the limit.

    If none comes into any of the boxes `near` (n, 2, 2), seen from above, all count as still.
    """
    recordings, count = yield from record(members, frames, needed, leg_length)
    movers, comes_near = Movers(frames=count), near is None
    for obj, each in recordings.items():
        if each.deforms:
            movers.deforming[obj] = each
        elif each.travel > STILL * leg_length:
            movers.rigid[obj] = each.moves
        else:
            continue
        if near is not None and not comes_near:
            low, high = each.boxes[:, 0, :2].min(0), each.boxes[:, 1, :2].max(0)
            comes_near = bool(((near[:, 0] <= high) & (near[:, 1] >= low)).all(1).any())
    return movers if comes_near else Movers(frames=count)


def moves_under(members: set[Object], place: Array, frames: Sequence[float], character: Character) -> Work[bool]:
    """Return whether any ground above or below a creature at this place moves during these frames."""
    if len(frames) < 2:
        return False
    size, reach = character.leg_length, np.abs(character.homes[:, :2]).max()
    for each in (yield from record(members, frames, 0, size))[0].values():
        is_under = ((each.boxes[:, 0, :2] <= place[:2] + reach) & (each.boxes[:, 1, :2] >= place[:2] - reach)).all(1)
        if is_under.any() and each.changes(STILL * size):
            return True
    return False


def read_moving_ground(
    source: Source, leave_out: set[Object], movers: Movers, fps: float, leg_length: float, near: Array
) -> Work[MovingGround | None]:
    """Return the faces of a terrain on each frame that was read. None if there are none."""
    check_deforming_terrain(source.name, sum(each.vertices for each in movers.deforming.values()), movers.frames or 0)
    groups = [(members_of(source) - leave_out - {*movers.rigid, *movers.deforming}, np.eye(4)[None])]
    groups += _moving_together(movers.rigid, _ALIKE * leg_length)
    parts: list[MovingGround] = []
    boxes = []
    grounds = yield from read_grounds(source.name, [each for each, _ in groups], near)
    for still, (_, moves) in zip(grounds, groups, strict=True):
        if still:
            parts.append(RigidGround(still, moves, fps))
            boxes.append(moved_box(moves, still.box))
    for each in movers.deforming.values():
        shapes, margin = each.shapes(), _TREE_MARGIN * leg_length
        parts.append(
            RemadeGround(shapes, each.moves, fps, margin) if each.remade else DeformingGround(shapes, fps, margin)
        )
        boxes.append(each.boxes)
        yield
    return GroundOfParts(parts, boxes, fps, _ON_SURFACE * leg_length) if parts else None


def _moving_together(rigid: dict[Object, Array], allowed: float) -> list[tuple[set[Object], Array]]:
    """Return groups of objects with their moves. The parts of one ship share a tree."""
    groups: list[tuple[set[Object], Array]] = []
    weights = np.sqrt(np.arange(max((each.size for each in rigid.values()), default=0)))
    # Sorted by a weighted sum of their moves, those that move alike are neighbours.
    for obj in sorted(rigid, key=lambda obj: float(rigid[obj].ravel() @ weights)):
        if groups and np.allclose(groups[-1][1], rigid[obj], atol=allowed):
            groups[-1][0].add(obj)
        else:
            groups.append(({obj}, rigid[obj]))
    return groups


def carries_all(deck: Array, movers: Movers, members: set[Object], leg_length: float) -> bool:
    """Return whether a deck that makes these moves (frames, 4, 4) carries all of the ground, unchanged."""
    still = {obj for obj in members - movers.rigid.keys() if obj.type == "MESH"} if movers.rigid else set()
    held = (moves.take(range(len(deck)), 0, mode="clip") for moves in movers.rigid.values())
    alike = all(np.allclose(moves, deck, atol=STILL * leg_length) for moves in held)
    return alike and not (still or movers.deforming)


def upright_frame(armature: Object) -> Work[int | None]:
    """Return the frame on which a rolling deck tilts a rig least, or None if the current frame will do."""
    if not (isinstance(armature, Object) and is_moved_from_outside(armature)):
        return None
    scene, now = bpy.context.scene, _tilts(world_matrix(armature))
    if now <= _UPRIGHT:
        return None
    frames = spread_frames(scene.frame_start, scene.frame_end, _UPRIGHT_LOOKS)
    tilts = _tilts((yield from sampling([(armature, "")], frames))[:, 0])
    return frames[tilts.argmin()] if tilts.min() < now - _UPRIGHT else None


def _tilts(matrices: Array) -> Array:
    """Return the angle from the vertical to the nearest axis of each matrix (..., 4, 4)."""
    axes = unit(matrices[..., :3, :3].swapaxes(-1, -2))
    return np.asarray(np.arcsin(length(axes[..., :2]).min(-1)))


def has_moved(obj: Object, given: GivenMotion, frames: Sequence[float], leg_length: float) -> bool:
    """Return whether an object leaves its present place during these frames, other than with the rig's deck."""
    if not (given.deck or may_move(obj)):
        return False
    now = world_matrix(obj)
    places = finish(given.on_deck(obj, spread_frames(frames[0], frames[-1])))
    return bool(np.abs(places - now).max() > _NOTICEABLE_MOVE * leg_length)
