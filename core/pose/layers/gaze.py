"""Where the creature looks of its own accord: into a turn, at the steps ahead, and round about while it waits."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, axis_angle, length, smoothstep
from ...math.curves import soft_limit
from ...rig.neck import Neck
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer
from .look import EYES, eyes_of

# A captured person's head leads a turn by 0.2 s and 25 degrees. An animator gives it more, and all these are tuned.
_LEAD_SECONDS = (0.3, 0.6)  # the head faces where the body will this much later, under way and on the spot
_FORESIGHT = (0.25, 0.4)  # cycles by which it sees a turn coming, likewise
_ON_THE_SPOT = (0.5, 0.1)  # leg lengths in a cycle, over which a turn comes to be on the spot
_MOST_LEAD = 62 * DEGREE  # of the head on the body
_LEAD_SMOOTHING = 0.3  # cycles
_SLOPES = (0.08, 0.42)  # the sines over which a slope comes to need watching
_WATCHING_UP = 14 * DEGREE  # that the gaze drops before a climb
_WATCHING_DOWN = 30 * DEGREE  # and before a descent
_STEPS_AHEAD = 0.7  # cycles by which it sees either coming
_SLOPE_SMOOTHING = 0.4  # cycles
_GLANCE = np.radians((42, 12))  # aside and down
_MOST_GLANCE = 1.7  # times that, at any strength
_SHORT_NECK = 0.6  # of all that, for an insect's head or a very big one
_EYES_FIRST = 0.15  # seconds by which the eyes are ahead of the head
_EYES_MORE = 0.25  # of the head's turn, by which they go farther


def gaze_layers(style: Style) -> list[Layer]:
    neck = style.character.neck
    return [Layer(neck.bones, style.settings.head, partial(_gaze, style, neck))] if neck and not style.is_take else []


def _gaze(style: Style, neck: Neck, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    character, time, angles = pose.character, rhythm.time, np.zeros((rhythm.time.frames, 2))
    if style.follows_through:
        angles[:, 0] = _lead(rhythm, character.leg_length)
        drop = smoothstep(np.abs(rhythm.climb), *_SLOPES) * np.where(rhythm.climb > 0, _WATCHING_UP, _WATCHING_DOWN)
        # A head on a level neck goes with the slope already.
        drop = np.maximum(drop, rhythm.foreseen(drop, _STEPS_AHEAD)) * (1 if character.is_biped else _SHORT_NECK)
        angles[:, 1] = time.smooth(drop, _SLOPE_SMOOTHING) * (1 - character.sprawl)
        angles *= rhythm.unsettled[:, None]
    if fidgets := rhythm.fidgets:
        angles += soft_limit(np.column_stack([fidgets.glance, fidgets.nod]), _MOST_GLANCE) * _GLANCE
    angles *= 1 + (_SHORT_NECK - 1) * max(character.is_insect, character.stubby / 2)
    directed = rhythm.settings.look_strength * (rhythm.look_at is not None)
    angles *= np.minimum(rhythm.settings.head, 1)[:, None]
    if np.abs(angles).max() < 1e-6:
        return
    for bone in neck.bones:
        _turn(pose, bone, angles / len(neck.bones))
    ahead = np.column_stack([np.interp(time.times + _EYES_FIRST, time.times, each) for each in angles.T])
    eyes = np.clip((ahead - angles) * (not time.loop) + _EYES_MORE * angles, -EYES, EYES) * (1 - directed)[:, None]
    for eye in eyes_of(character, neck.bones[-1]):
        _turn(pose, eye, eyes)


def _lead(rhythm: Rhythm, leg_length: float) -> Array:
    """Return how far the head is ahead of the body in a turn (frames,). On the spot it finds the new way first."""
    moving, still = (
        seconds * rhythm.foreseen(rhythm.turning, span) for seconds, span in zip(_LEAD_SECONDS, _FORESIGHT, strict=True)
    )
    on_the_spot = smoothstep(length(rhythm.velocity) * rhythm.time.period / leg_length, *_ON_THE_SPOT)
    lead = moving + (still - moving) * on_the_spot * (not rhythm.time.loop)
    return soft_limit(rhythm.time.smooth(lead, _LEAD_SMOOTHING), _MOST_LEAD)


def _turn(pose: Pose, bone: int, angles: Array) -> None:
    """Turn a bone to the left and downward by these angles (frames, 2)."""
    left = pose.whole_rotation(bone)[..., 1]
    pose.swing(bone, axis_angle(pose.trajectory[0][..., 2], angles[:, 0]) @ axis_angle(left, angles[:, 1]))
