"""What a hand goes to, read from the scene: a place, a rail, a box, or something that the creature carries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.controls.model import rigid
from ...core.math import Array
from ...core.math.curves import arc_lengths, at, index_of
from ...core.rig.character import Character
from ...core.settings.keys import Hold
from ...core.work import Work
from ..keys.played import played_curves
from ..ownership.given_motion import GivenMotion
from ..ownership.movers import may_move, targets_of
from ..rig.scale import placement_of
from ..state import world_matrix
from .curves import clip_frames, is_curve, moving_range, read_line
from .director import until_still

_CARRYING = ("CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE")
_RAIL_SPACING = 0.02  # Leg lengths between the points of a rail. Tuned.
_MOST_RAIL_POINTS = 5000  # A longer rail gets coarser points, so that finding the nearest stays quick.


def read_hold(
    obj: Object, bone: str, side: int, in_both: bool, given: GivenMotion, character: Character, first: int, fps: float
) -> Work[Hold]:
    """Return what a hand holds, from the scene frame `first` on: an object, or one of its bones.

    A mesh that is held `in_both` hands is taken by its sides.
    """
    armature, last = given.armature, float(first)
    if bone or given.deck or may_move(obj, armature):
        ends = [end for _, curve in played_curves(obj) for end in curve.range()[:]] if bone else []
        last = max(first, moving_range(obj, given)[1], *ends, bpy.context.scene.frame_end if given.deck else first)
    frames = clip_frames(first, last, fps).tolist()
    matrices, box, rail = (yield from given.on_deck(obj, frames, (bone,)))[:, 0], None, None
    places = matrices[..., 3]
    if in_both and obj.type == "MESH":
        corners = np.array(obj.bound_box)
        places, box = matrices @ np.append(corners.mean(0), 1), matrices[:, :3, :3] * np.ptp(corners, axis=0) / 2
    elif is_curve(obj) and not bone:
        rail = _rail(obj, fps, character.leg_length) - world_matrix(obj)[:3, 3]
    name, shares = max(_carriers(obj, armature, frames), key=lambda each: each[1].max(), default=("", np.zeros(1)))
    if not shares.any():
        turns = until_still(rigid(matrices)[:, :3, :3])
        follows = len(turns) > 1 and rail is None and not bone  # A hand slides on a rail, and a partner's is no handle.
        return Hold(side, until_still(places), box=box, rail=rail, turns=turns if follows else None)

    # It is where the last bake has put it, so that bake's part in its place is taken out again.
    name = name if name in character.skeleton.index else (character.anatomy.body, *character.anatomy.spine)[-1]
    rest = placement_of(armature) @ np.array(armature.data.bones[name].matrix_local)
    moves, most = (yield from given.on_deck(armature, frames, (name,)))[:, 0] @ np.linalg.inv(rest), shares.argmax()
    back = np.linalg.inv(moves[most])
    carried = back @ places[most]
    width = 0.0 if box is None else float(np.abs(character.axes[:, 1] @ back[:3, :3] @ box[most]).sum())
    free = (places - moves @ carried * shares[:, None]) * (shares < 1)[:, None]
    return Hold(side, until_still(free), character.skeleton.index[name], carried[:3], box, width)


def _rail(curve: Object, fps: float, size: float) -> Array:
    points = read_line(curve, fps).points
    distances = arc_lengths(points)
    count = min(int(distances[-1] / (_RAIL_SPACING * size)) + 2, _MOST_RAIL_POINTS)
    return at(points, index_of(distances, np.linspace(0, distances[-1], count)))


def _carriers(
    obj: Any, armature: Object, frames: Sequence[float], seen: tuple[Object, ...] = ()
) -> Iterator[tuple[str, Array]]:
    """Yield each of the rig's bones that carries an object, and its share in that on each frame."""
    if obj is None or obj == armature or obj in seen:
        return
    if obj.parent == armature and obj.parent_type == "BONE":
        yield obj.parent_bone, np.ones(len(frames))
    yield from _carriers(obj.parent, armature, frames, (*seen, obj))
    curves = {curve.data_path: curve for _, curve in played_curves(obj)}
    for constraint in (each for each in obj.constraints if each.type in _CARRYING):
        curve = curves.get(constraint.path_from_id("influence"))
        shares = np.clip([curve.evaluate(frame) if curve else constraint.influence for frame in frames], 0, 1)
        for aim in getattr(constraint, "targets", [constraint]) if targets_of(constraint) else ():
            if aim.target == armature and aim.subtarget:
                yield aim.subtarget, shares
            for name, own in _carriers(aim.target, armature, frames, (*seen, obj)):
                yield name, own * shares
