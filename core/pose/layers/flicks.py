"""A waiting animal flicks its ears and swishes its tail."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, X, Y, axis_angle, cross, length, rotate, unit
from ...rig.anatomy.names import hints
from ...rig.character import Character
from ...rig.tails import Tail
from ...styles.rhythm import Rhythm
from ...styles.shapes import tail_spread
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer
from .springs import spring_of

# All tuned.
_EAR_FLICK = 38 * DEGREE
_EAR_AXIS = (-0.6, -0.7, 0.4)  # for a left ear, which goes out and back
_SWISH = 60 * DEGREE  # at the tip of a light tail
_LIGHT_TAIL = 0.9  # leg lengths; a longer tail swings as far at its tip, not more
_SWISH_LAG = 0.22  # seconds by which the tip follows the base
_STIFF_TAIL = 0.3  # of that swish, for a bird's tail or an insect's abdomen


def flick_layers(style: Style) -> list[Layer]:
    character, settings = style.character, style.settings
    layers = [Layer(tail.bones, settings.fidget * settings.tail, partial(_swish, tail)) for tail in character.tails]
    for ear in _ears(character):
        weight = settings.fidget * settings.follow_through * spring_of(style, [ear]).strength
        layers.append(Layer([ear], weight, partial(_flick, ear)))
    return layers


def _ears(character: Character) -> list[int]:
    """Return the first bone of each ear or feeler. A person's ears do not move."""
    skeleton = character.skeleton
    if character.neck is None or character.plantigrade:
        return []
    ears = [bone for bone in skeleton.family(character.neck.bones[-1]) if hints(skeleton.names[bone], "ear")]
    return [ear for ear in ears if skeleton.deforms[ear] and character.parents[ear] not in ears]


def _flick(ear: int, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if rhythm.fidgets:
        side = 1 if pose.character.posture.points_of([ear])[:, 1].mean() > pose.character.hips[:, 1].mean() else -1
        axis = rotate(pose.whole_rotation(pose.parents[ear]), unit(np.multiply(_EAR_AXIS, (side, 1, side))))
        pose.swing(ear, axis_angle(axis, _EAR_FLICK * np.clip(side * rhythm.fidgets.ears, 0, 1)))


def _swish(tail: Tail, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if not rhythm.fidgets or any(tail.reversed):
        return
    character = pose.character
    size = min(_LIGHT_TAIL * character.leg_length / float(length(tail.reach)), 1)
    size *= _STIFF_TAIL if character.is_bird or character.is_insect else 1
    late = np.column_stack(
        [
            np.interp(rhythm.time.times - _SWISH_LAG * each, rhythm.time.times, rhythm.fidgets.tail)
            for each in tail.along
        ]
    )
    turns = _SWISH * size * late * tail_spread(tail) * np.minimum(rhythm.settings.tail, 1)[:, None]
    for bone, turn in zip(tail.bones, np.diff(turns, prepend=0).T, strict=True):
        sideways = rotate(pose.whole_rotation(bone), cross(Y, unit(tail.reach * (1, 0, 1), -X)))
        pose.swing(bone, axis_angle(sideways, turn))
