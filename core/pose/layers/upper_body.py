"""The user's own poses above the legs: how they jump, start, stop and turn, a keyed posture, and a clip at a mark."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import Array, from_quaternion, inverse, nearest_rotation, rotate, slerp, smoothstep, unit, unrotate
from ...math.curves import at
from ...plan.acts.programme import BLEND
from ...styles.example.tracks import posed
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..acts.manner import manners_of
from ..pose import Pose
from .layer import Layer

# All tuned.
_POSTURE_CHANGE = 0.4  # seconds on each side of a key, over which a posture is taken up
_KEPT_SWING = 0.5  # share of the walk's own motion that goes on in a keyed posture
_UNSEEN = 1e-4  # radians; a bone that would turn less on its parent is left alone


def upper_body_layers(style: Style) -> list[Layer]:
    character = style.character
    return [Layer([character.skeleton.index[character.anatomy.body]], not style.is_take, partial(_overlay, style))]


def _overlay(style: Style, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    plan, time, frames = pose.plan, rhythm.time, np.arange(rhythm.time.frames)
    for manner in manners_of(style, plan, rhythm):
        rows = np.clip(frames - manner.first, 0, manner.act.last)
        weight = manner.weight[rows] * (rows == frames - manner.first)
        _mix_in(pose, manner.act.bones[rows], weight, upright=False)
    for moves, on in plan.keys.postures:
        weight = time.smooth(at(on, frames), time.cycles_in(_POSTURE_CHANGE))
        _mix_in(pose, moves[None], weight, upright=True, kept=_KEPT_SWING)
    for played in plan.acts:
        if played.upper_body:
            first, last, fade = played.first, played.frames.stop - 1, BLEND * plan.fps
            weight = smoothstep(frames, first - fade, first) * smoothstep(frames, last + fade, last)
            _mix_in(pose, played.act.bones[np.clip(frames - first, 0, last - first)], weight, upright=True)


def _mix_in(pose: Pose, moves: Array, weight: Array, upright: bool, kept: float = 0.0) -> None:
    """Move the bones that bear no leg toward these moves, keeping a share of their own motion about its mean.

    An `upright` torso takes the turn that the clip's pelvis has, since the pelvis itself stays the walk's.
    """
    character, skeleton = pose.character, pose.character.skeleton
    if weight.max() < _UNSEEN:
        return
    legs = [bone for leg in character.legs for bone in leg.bones]
    bearing = {*skeleton.family(*legs), *skeleton.above(legs)}
    wanted, body = from_quaternion(unit(moves[..., :4])), skeleton.index[character.anatomy.body]
    whole = posed(character.parents, character.posture.heads, moves)[0]
    bones = [bone for bone in skeleton.family(body) if bone not in bearing]
    bones.sort(key=lambda bone: len(skeleton.ancestors(bone)))
    before = {}
    for bone in bones:
        above = pose.whole_rotation(pose.parents[bone])
        before[bone] = inverse(above) @ pose.whole_rotation(bone), unrotate(above, pose.head(bone) - pose.socket(bone))
    for bone in bones:
        (own, shift), parent, target = before[bone], pose.parents[bone], wanted[:, bone]
        above = pose.whole_rotation(parent)
        if upright and character.is_biped and bone in character.backbone.torso[:1]:
            target = whole[:, bone]
        if kept:
            usual = nearest_rotation(np.tensordot(weight, own, 1))
            target = target @ slerp(np.eye(3), inverse(usual) @ own, kept)
        turn, posed_shift = slerp(own, target, weight), 0 if pose.base is None else _base_shift(pose, bone)
        further = (moves[:, bone, 4:] * character.leg_length - posed_shift - shift) * weight[:, None]
        slides = np.abs(further).max() > _UNSEEN * character.leg_length
        if slides or bone in pose.driven or np.abs(turn - own).max() > _UNSEEN:
            pose.borrowed.update({bone} - pose.driven.keys())
            pose.place(bone, above @ turn, pose.socket(bone) + rotate(above, shift + further))
            pose.shifted.update([bone] * bool(slides))


def _base_shift(pose: Pose, bone: int) -> Array:
    """Return how far the base pose has a bone out of its socket, in its parent's axes."""
    assert pose.base
    parent, heads = pose.parents[bone], pose.base.heads
    return unrotate(pose.base.turns[:, parent], heads[:, bone] - heads[:, parent]) - (
        pose.standing[bone] - pose.standing[parent]
    )
