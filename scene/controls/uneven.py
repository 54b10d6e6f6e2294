"""A clip for an armature that is scaled unevenly. Its bones can only turn in its own, stretched space."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from bpy.types import Object

from ...core.analysis.contacts import sole_points
from ...core.clip import Clip
from ...core.gait.footsteps import locate
from ...core.math import Array, nearest_rotation, rotate, rotation_between
from ...core.math.filters import Timeline
from ...core.pose.feet.lock import lock_feet
from ...core.rig.animation import Animation
from ..rig.data import armature_data


def without_shear(armature: Object, clip: Clip, to_local: Array, turns: Array, heads: Array) -> tuple[Array, Array]:
    """Return true rotations and heads in armature space, from the sheared `turns` and the `heads` of a clip there.

    Each bone still points at its next joint. Where a leg's bones cannot reach theirs, the whole leg moves instead.
    """
    skeleton, bones = clip.character.skeleton, armature_data(armature).bones
    ends = skeleton.lifted(np.eye(3), skeleton.heads, -1), skeleton.tails
    rests, aims = (points @ to_local[:3, :3].T + to_local[:3, 3] for points in ends)
    for leg in clip.character.legs:
        aims[leg.bones] = np.vstack([rests[leg.bones[1:]], aims[leg.bones[-1]]])
    aims -= rests
    nearest = nearest_rotation(turns)
    rotations = rotation_between(rotate(nearest, aims), rotate(turns, aims)) @ nearest
    rotations = np.where(aims.any(1)[:, None, None], rotations, nearest)

    reached = heads.copy()
    # A gap shows at a knee or an ankle, but not inside the hip.
    links = (pair for leg in clip.character.legs for pair in pairwise(leg.bones))
    held = {bone for above, bone in links if skeleton.parents[bone] == above}
    held |= {bone for bone, name in enumerate(skeleton.names) if bones[name].use_connect}
    for bone, parent in enumerate(skeleton.parents.tolist()):
        if parent >= 0 and not clip.turned[bone]:  # It gets no keys, so it turns just as its parent does.
            rotations[:, bone] = rotations[:, parent]
        if parent >= 0 and bone in held:
            reached[:, bone] = reached[:, parent] + rotations[:, parent] @ (rests[bone] - rests[parent])
    gaps = _sole_gaps(clip, np.linalg.inv(to_local), rotations, reached) @ to_local[:3, :3].T
    for leg, gap in zip(clip.character.legs, gaps.swapaxes(0, 1), strict=True):
        joined = [leg.bones[min(leg.sole.toe, len(leg.bones) - 1)]]
        top = leg.bones[0] if leg.girdle is None else leg.girdle
        while joined[-1] in held and joined[-1] != top:
            joined.append(int(skeleton.parents[joined[-1]]))
        if joined[-1] >= 0 and joined[-1] not in held:
            reached[:, skeleton.family(joined[-1])] += gap[:, None]
    return rotations, reached


def _sole_gaps(clip: Clip, placement: Array, rotations: Array, heads: Array) -> Array:
    """Return the moves (frames, legs, 3) in the world that plant the soles, which these poses stretch out of shape."""
    character, plan, stretch = clip.character, clip.plan, placement[:3, :3]
    turns = stretch @ rotations @ np.linalg.inv(stretch)
    shown = Animation(clip.fps, turns, character.skeleton.lifted(turns, heads @ stretch.T + placement[:3, 3]))
    wanted = sole_points(character, clip)
    misses = sole_points(character, shown) - wanted
    gaps = -misses.mean(-1)
    misses += gaps[..., None]
    misses[:, :, 2] += wanted[:, :, 2] - wanted[:, :, 2].min(-1, keepdims=True)
    time = Timeline(len(heads), clip.fps, plan.cycle.seconds, clip.loop)
    contacts = locate(plan.steps, plan.times[plan.kept.start] + time.times, len(character.legs))
    return gaps + lock_feet(time, contacts, misses)
