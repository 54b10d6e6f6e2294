"""Ground that moves or deforms during a clip. A walk is planned on the ground as it is on the current frame."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.math import Array, length
from .ground import placed_points
from .ownership.given_motion import GivenMotion, spread_frames
from .ownership.movers import is_animated, may_move
from .state import preserved_frame, revealed, world_matrix

_NOTICEABLE = 0.015  # leg lengths
_NEAR = 1.0
_LOOKS = 16
_BY_THE_CLOCK = {
    *("WAVE", "OCEAN", "NODES", "CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "BUILD", "EXPLODE"),
    *("MESH_CACHE", "MESH_SEQUENCE_CACHE"),
}


def moving_ground_warnings(
    members: Iterable[Object], frames: Sequence[float], footholds: Array, leg_length: float, deck: Object | None
) -> list[str]:
    """A warning for the first object near the `footholds` (steps, 3) that is not where the walk was planned on it.

    Motion that it shares with the `deck`, on which the rig rides, does not count.
    """
    suspects = {obj for obj in members if may_move(obj) or _may_deform(obj) or deck}
    if not suspects:
        return []
    with revealed([*suspects, *filter(None, [deck])]), preserved_frame():
        planned, placing = placed_points(suspects), np.array(deck.matrix_world) if deck else np.eye(4)
        for frame in spread_frames(frames[0], frames[-1], _LOOKS):
            bpy.context.scene.frame_set(frame)
            back = placing @ np.linalg.inv(np.array(deck.matrix_world)) if deck else placing
            for obj, points in sorted(placed_points(suspects).items(), key=lambda item: item[0].name):
                now, then = points @ back[:3, :3].T + back[:3, 3], planned.get(obj, points[:0])
                gap = length(now - then).max() if now.shape == then.shape else np.inf
                if gap > _NOTICEABLE * leg_length and _is_near(np.vstack([now, then]), footholds, leg_length):
                    return [
                        f"The terrain '{obj.name}' has moved or changed shape at frame {frame}, and the feet do not "
                        "follow it. If it moves as a whole, parent the rig and the path to it. Otherwise choose "
                        "ground that stays still as the Terrain."
                    ]
    return []


def has_moved(obj: Object, given: GivenMotion, frames: Sequence[float], leg_length: float) -> bool:
    """Whether an object leaves its present place during these frames, other than with the rig's deck."""
    if not (given.deck or may_move(obj)):
        return False
    now = world_matrix(obj)
    return bool(np.abs(given.on_deck(obj, spread_frames(frames[0], frames[-1])) - now).max() > _NOTICEABLE * leg_length)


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


def _is_near(points: Array, footholds: Array, leg_length: float) -> bool:
    margin = _NEAR * leg_length
    return bool(((footholds >= points.min(0) - margin) & (footholds <= points.max(0) + margin)).all(1).any())
