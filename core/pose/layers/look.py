"""Look at a target: the chest, the neck, the head and the eyes share the turn, each within its limit."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, Y, Z, axis_angle, inverse, length, smoothstep, unrotate
from ...math.curves import soft_limit
from ...rig.anatomy.names import is_eye
from ...rig.character import Character
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned, after people's ranges of motion. Each pair is the most yaw and the most pitch.
_CHEST = np.radians((35, 12))
_HEAD = np.radians((55, 40))
EYES = np.radians((30, 25))
_NECK_BONE = np.radians((25, 20))  # for each of its bones
_NECK = np.radians((70, 50))  # for all of them
_LOST = (15 * DEGREE, 55 * DEGREE)  # beyond the limit, over which the creature gives up and looks ahead
_BEHIND = 175 * DEGREE  # by when it has, whatever its limit
_INSIDE = (0.05, 0.2)  # leg lengths from the head, within which a target has no direction
_LIVELINESS = 2.5 * DEGREE  # of the head's own nod and sway, that the gaze keeps
_FOLLOWING = 0.15  # seconds over which the gaze follows a sudden move
_SWITCH = 25 * DEGREE  # in a frame, from which the gaze has gone to another target
_SWITCHING = 0.35  # seconds on each side of that, over which the head follows
_GIVING_UP = 0.35  # seconds over which it turns back from a target that it loses
_SWAYING = 0.5  # seconds; the head's own motion that is quicker than this is kept
_PASSES = 4  # a turn moves the head, and so the target's direction


def look_layers(style: Style) -> list[Layer]:
    character = style.character
    if character.neck is None:
        return []
    torso = [bone for bone in character.backbone.torso if character.neck.bones[0] in character.skeleton.family(bone)]
    *neck, head = character.neck.bones
    limits = [_CHEST / len(torso) for _ in torso] + [np.minimum(_NECK_BONE, _NECK / len(neck)) for _ in neck]
    limits.append(_HEAD if neck else _HEAD + _NECK_BONE)
    bones = [*torso, *neck, head]
    return [Layer(bones, style.settings.look_strength, partial(_look, bones, np.array(limits)))]


def _look(bones: list[int], limits: Array, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    """`limits` is (bones, 2)."""
    if (target := rhythm.look_at) is None:
        return
    head, most, plain = bones[-1], limits.sum(0), dict(pose.driven)
    shares, own = np.cumsum(limits, 0) / most, _angles(pose, pose.whole_rotation(head)[..., 0])
    lively = soft_limit(own - _smooth(rhythm, own, _SWAYING), _LIVELINESS)
    offset = target - pose.head(head)
    lost = min(most[0] + _LOST[1], _BEHIND)
    attention = smoothstep(np.abs(_angles(pose, offset)[:, 0]), lost, min(most[0] + _LOST[0], lost - _LOST[0]))
    attention = attention * smoothstep(length(offset) / pose.character.leg_length, *_INSIDE)

    def turn_by(turn: Array) -> None:
        pose.driven.clear()
        pose.driven.update(plain)
        before = np.eye(3)
        for bone, share in zip(bones, shares, strict=True):
            whole = _turning(pose, own, turn * share)
            pose.swing(bone, whole @ inverse(before))
            before = whole

    for _ in range(_PASSES):
        wanted = _angles(pose, target - pose.head(head))
        turn = np.clip(wanted - own + lively, -most, most)
        turn_by(turn)
    # The head does not snap after a sudden move, and turns back slowly from a target that it loses.
    weight = -rhythm.time.envelope(-attention, rhythm.time.cycles_in(_GIVING_UP)) * rhythm.settings.look_strength
    aim = turn + own - lively
    switches = np.abs(np.diff(aim, axis=0, prepend=aim[:1])).max(1) > _SWITCH
    slow = rhythm.time.envelope(switches * 1.0, rhythm.time.cycles_in(_SWITCHING))[:, None]
    aim = _smooth(rhythm, aim, _FOLLOWING) * (1 - slow) + _smooth(rhythm, aim, _SWITCHING) * slow
    turn_by((aim + lively - own) * weight[:, None])

    gaze = _angles(pose, pose.whole_rotation(head)[..., 0])
    left = np.clip(_angles(pose, target - pose.head(head)) - gaze, -EYES, EYES)
    for eye in eyes_of(pose.character, head):
        pose.swing(eye, _turning(pose, gaze, left * weight[:, None]))


def eyes_of(character: Character, head: int) -> list[int]:
    """Return the topmost bones under the head that are named as eyes."""
    skeleton = character.skeleton
    eyes = [bone for bone in skeleton.family(head) if bone != head and is_eye(skeleton.names[bone])]
    return [eye for eye in eyes if skeleton.deforms[eye] and set(eyes).isdisjoint(skeleton.ancestors(eye))]


def _angles(pose: Pose, directions: Array) -> Array:
    """Return the yaw and the downward pitch (frames, 2) of world directions, against the trajectory."""
    x, y, z = unrotate(pose.trajectory[0], directions).T
    return np.column_stack([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))])


def _turning(pose: Pose, start: Array, turn: Array) -> Array:
    """Return the world rotations that add a yaw and a pitch to a gaze, without rolling it."""
    body = pose.trajectory[0]
    local = axis_angle(Z, start[:, 0] + turn[:, 0]) @ axis_angle(Y, turn[:, 1]) @ axis_angle(Z, -start[:, 0])
    return body @ local @ inverse(body)


def _smooth(rhythm: Rhythm, values: Array, seconds: float) -> Array:
    return rhythm.time.smooth(values, rhythm.time.cycles_in(seconds))
