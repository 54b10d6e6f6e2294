"""Read ground that moves or deforms during a clip, on every frame of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.math import Array, length, unit
from ..core.math.moving_ground import GroundOfParts, MovingGround, RigidGround, moved
from ..core.settings.limits import check_deforming_terrain
from .deforming_ground import DeformingGround
from .ground import Source, members_of, placed_points, placed_triangles, read_ground
from .keys.motion import is_moved_from_outside
from .ownership.given_motion import GivenMotion, spread_frames
from .ownership.movers import is_animated, may_move
from .sampling import sample_parts
from .state import preserved_frame, revealed, world_matrix

# In leg lengths.
_NOTICEABLE, _STILL = 0.015, 0.001
_NEAR, _ON_SURFACE = 0.8, 0.1
_LOOKS, _UPRIGHT_LOOKS = 16, 300
_UPRIGHT = 0.01  # radians
_BY_THE_CLOCK = {
    *("WAVE", "OCEAN", "NODES", "CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "BUILD", "EXPLODE"),
    *("MESH_CACHE", "MESH_SEQUENCE_CACHE"),
}


@dataclass(eq=False)
class Movers:
    """A terrain's objects that do not stay as they are now."""

    rigid: dict[Object, Array] = field(default_factory=dict)  # each one's moves (frames, 4, 4) from where it is
    deforming: list[Object] = field(default_factory=list)
    remade: list[Object] = field(default_factory=list)  # their vertices come and go, so none can be followed
    watched: bool = False  # any object is animated, and so may move on other frames

    def __bool__(self) -> bool:
        return bool(self.rigid or self.deforming)

    def warnings(self) -> list[str]:
        return [
            f"The terrain '{obj.name}' gains or loses vertices during the clip, so the feet cannot follow it, and it "
            "counts as it is on the current frame. Use a copy with the same vertices throughout as the Terrain."
            for obj in self.remade
        ]


def moves_of(objects: Sequence[Object], frames: Sequence[float]) -> Array:
    """Return each object's move (objects, frames, 4, 4) from where it is now."""
    now = np.array([world_matrix(obj) for obj in objects])
    return (sample_parts([(obj, "") for obj in objects], frames) @ np.linalg.pinv(now)).swapaxes(0, 1)


def find_movers(members: set[Object], frames: Sequence[float], leg_length: float, near: Array | None) -> Movers:
    """Sort out the objects that move. Up to 16 frames are looked at to see which of them change their shape.

    If none comes into any of the boxes `near` (n, 2, 2), seen from above, all count as still.
    """
    suspects = {obj for obj in members if may_move(obj) or _may_deform(obj)}
    movers = Movers(watched=bool(suspects))
    if not suspects:
        return movers
    with revealed(suspects):
        shapes = placed_points(suspects)
        objects = sorted(shapes, key=lambda obj: obj.name)
        carried = [obj for obj in objects if may_move(obj)]
        moves = dict(zip(carried, moves_of(carried, frames), strict=True)) if carried else {}
        changes = _shape_changes({obj: shapes[obj] for obj in objects if _may_deform(obj)}, frames)
    comes_near = False
    for obj in objects:
        own = moves.get(obj, np.eye(4)[None])
        box = np.array([shapes[obj].min(0), shapes[obj].max(0)])
        corners = np.stack(np.meshgrid(*box.T), -1).reshape(-1, 3)
        stretch = np.abs(np.linalg.svd(own[:, :3, :3], compute_uv=False) - 1).max() * length(box[1] - box[0])
        swept, change = moved(own[:, None], corners), changes.get(obj, 0.0)
        low, high = (
            swept.min((0, 1))[:2] - np.nan_to_num(change, posinf=0),
            swept.max((0, 1))[:2] + np.nan_to_num(change, posinf=0),
        )
        is_near = near is None or bool(((near[:, 0] <= high) & (near[:, 1] >= low)).all(1).any())
        if np.isinf(change):
            movers.remade += [obj] * is_near
            continue
        if max(change, stretch) > _STILL * leg_length:
            movers.deforming.append(obj)
        elif length(swept - corners).max() > _STILL * leg_length:
            movers.rigid[obj] = own
        else:
            continue
        comes_near |= is_near
    return movers if comes_near else Movers(remade=movers.remade, watched=True)


def read_moving_ground(
    source: Source,
    leave_out: set[Object],
    movers: Movers,
    frames: Sequence[float],
    fps: float,
    leg_length: float,
    near: Array,
) -> MovingGround | None:
    """Return the faces of a terrain on each of these frames of the scene. None if there are none."""
    members = members_of(source) - leave_out
    groups: list[tuple[set[Object], Array]] = [(members - {*movers.rigid, *movers.deforming}, np.eye(4)[None])]
    for obj, moves in movers.rigid.items():  # the parts of one ship share a tree
        same = [group for group, own in groups[1:] if np.allclose(own, moves, atol=_STILL * leg_length / 100)]
        if same:
            same[0].add(obj)
        else:
            groups.append(({obj}, moves))
    stills = [(read_ground(source, members_of(source) - group, near), moves) for group, moves in groups]
    parts: list[MovingGround] = [RigidGround(still, moves, fps) for still, moves in stills if still]
    if movers.deforming:
        parts.append(_deforming(source.name, set(movers.deforming), frames, fps, leg_length))
    return GroundOfParts(parts, _ON_SURFACE * leg_length) if parts else None


def carries_all(deck: Array, movers: Movers, members: set[Object], leg_length: float) -> bool:
    """Return whether a deck that makes these moves (frames, 4, 4) carries all of the ground, unchanged."""
    still = {obj for obj in members - movers.rigid.keys() if obj.type == "MESH"} if movers.rigid else set()
    alike = all(np.allclose(moves, deck, atol=_STILL * leg_length) for moves in movers.rigid.values())
    return alike and not (still or movers.deforming)


@contextmanager
def stood_upright(armature: Object) -> Iterator[None]:
    """Within the block, a rig that a rolling deck tilts is on the frame of the scene where it is tilted least."""
    scene = bpy.context.scene
    with ExitStack() as undo:
        if (
            isinstance(armature, Object)
            and is_moved_from_outside(armature)
            and _tilts(world_matrix(armature)) > _UPRIGHT
        ):
            frames = spread_frames(scene.frame_start, scene.frame_end, _UPRIGHT_LOOKS)
            tilts = _tilts(sample_parts([(armature, "")], frames)[:, 0])
            if tilts.min() < _tilts(world_matrix(armature)) - _UPRIGHT:
                undo.enter_context(preserved_frame())
                scene.frame_set(frames[tilts.argmin()])
        yield


def _tilts(matrices: Array) -> Array:
    """Return the angle from the vertical to the nearest axis of each matrix (..., 4, 4)."""
    axes = unit(matrices[..., :3, :3].swapaxes(-1, -2))
    return np.asarray(np.arcsin(length(axes[..., :2]).min(-1)))


def has_moved(obj: Object, given: GivenMotion, frames: Sequence[float], leg_length: float) -> bool:
    """Whether an object leaves its present place during these frames, other than with the rig's deck."""
    if not (given.deck or may_move(obj)):
        return False
    now = world_matrix(obj)
    return bool(np.abs(given.on_deck(obj, spread_frames(frames[0], frames[-1])) - now).max() > _NOTICEABLE * leg_length)


def _shape_changes(shapes: dict[Object, Array], frames: Sequence[float]) -> dict[Object, float]:
    """Return how far any vertex of each object gets from where the object carries it; infinite if they come and go."""
    changes, now = dict.fromkeys(shapes, 0.0), {obj: np.linalg.pinv(np.array(obj.matrix_world)) for obj in shapes}
    with preserved_frame():
        for frame in spread_frames(frames[0], frames[-1], _LOOKS) if shapes else ():
            bpy.context.scene.frame_set(frame)
            shown = placed_points(set(shapes))
            for obj, points in shapes.items():
                carried, own = moved(np.array(obj.matrix_world) @ now[obj], points), shown.get(obj, points[:0])
                changes[obj] = max(changes[obj], length(own - carried).max() if own.shape == points.shape else np.inf)
    return changes


def _deforming(
    name: str, objects: set[Object], frames: Sequence[float], fps: float, leg_length: float
) -> DeformingGround:
    with revealed(objects), preserved_frame():
        now, triangles = placed_triangles(objects)
        check_deforming_terrain(name, len(now), len(frames))
        points = np.empty((len(frames), *now.shape), np.float32)
        for row, frame in enumerate(frames):
            bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
            shown = np.vstack([now[:0], *placed_points(objects).values()])
            points[row] = now = shown if shown.shape == now.shape else now
    return DeformingGround(points, triangles, fps, _NEAR * leg_length)


def _may_deform(obj: Any) -> bool:
    if is_animated(obj.data) or is_animated(getattr(obj.data, "shape_keys", None)):
        return True
    if obj.instance_collection and any(may_move(each) for each in obj.instance_collection.all_objects):
        return True
    for modifier in obj.modifiers:
        pointers = [item.identifier for item in modifier.bl_rna.properties if item.type == "POINTER"]
        blocks = [getattr(modifier, name) for name in pointers]
        if modifier.type in _BY_THE_CLOCK or any(map(is_animated, blocks)):
            return True
        # Such an object may itself be deformed, as a lattice or a shrinkwrap's target is.
        if any(isinstance(each, Object) and (may_move(each) or each.modifiers or each.data) for each in blocks):
            return True
    return False
