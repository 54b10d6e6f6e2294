"""What the arms, the neck, tails and wings do in a jump, on top of what the style has them do."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...gait.flights import Moment
from ...math import Array, X, Y, axis_angle, length, rotate
from ...math.curves import bump
from ...rig.arms import Arm
from ...styles import jumping
from ...styles.rhythm import Rhythm
from ...styles.shapes import tail_spread
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned.
_CARRIED_ARMS = 0.3  # share of the swing that an arm held in front has
_STUBBY_ARMS = 0.55  # the same for an arm under a big head
_LIGHT_TAIL = 0.8  # leg lengths; a longer tail swings as far at its tip, not more
_SMOOTHING = 0.13  # cycles


def jump_layers(style: Style) -> list[Layer]:
    character, settings = style.character, style.settings

    def layer(keys: jumping.KeyPoses, bone: int, axis: Array, strength: str, share: float = 1.0) -> Layer:
        return Layer([bone], getattr(settings, strength) * share, partial(_turn, keys, bone, axis, strength, share))

    layers = [Layer([arm.shoulder], settings.arms, partial(_throw, arm)) for arm in character.arms]
    for tail in character.tails:
        lightness = min(_LIGHT_TAIL * character.leg_length / float(length(tail.reach)), 1) * (1 - character.sprawl / 2)
        shares = np.diff(tail_spread(tail), prepend=0) * lightness * np.logical_not(tail.reversed)
        layers += [layer(jumping.TAIL, bone, Y, "tail", share) for bone, share in zip(tail.bones, shares, strict=True)]
    layers += [layer(jumping.WINGS, wing.bone, wing.side * X, "wings") for wing in character.wings]
    if character.neck and not character.backbone.one_row:
        layers.append(layer(jumping.NECK, character.neck.bones[0], Y, "head", 1 - character.sprawl))
        layers += [layer(jumping.HEAD, bone, Y, "head", 1 - character.sprawl) for bone in character.neck.bones[1:][-1:]]
    return layers


def _turn(
    keys: jumping.KeyPoses, bone: int, axis: Array, strength: str, share: float, pose: Pose, rhythm: Rhythm, bob: Array
) -> None:
    """`strength` names the slider."""
    if rhythm.flights:
        angles = sum(keys.of(flight, rhythm.time.times) for flight in rhythm.flights)
        weight = share * np.minimum(getattr(rhythm.settings, strength), 1)
        pose.swing(bone, axis_angle(pose.trajectory[0] @ axis, weight * angles))


def _throw(arm: Arm, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    """Swing an arm back in the crouch and up with the push. In a running jump it keeps to the stride."""
    if not (flights := [flight for flight in rhythm.flights if not flight.running]):
        return
    share = 1 + (_STUBBY_ARMS - 1) * pose.character.stubby if arm.hangs else _CARRIED_ARMS
    share *= 1 - arm.least_bend / np.pi  # a long arm is carried bent, and so is part of the way up
    weight = share * np.minimum(rhythm.settings.arms, 1)
    swing, spread, bend = (
        weight * rhythm.time.smooth(sum((keys.of(each, rhythm.time.times) for each in flights), 0 * bob), _SMOOTHING)
        for keys in (jumping.ARM_SWING, jumping.ARM_SPREAD, jumping.ELBOW)
    )
    for flight in flights:
        recovered = np.interp(rhythm.time.times, flight.moments[[Moment.ABSORBED, Moment.END]], (0, 1))
        swing = swing + weight * flight.effort * jumping.ARM_SETTLING * bump(recovered, 5, 2)
    chest = pose.rotation(pose.parents[arm.shoulder])
    if arm.elbow is not None:
        pose.swing(arm.elbow, axis_angle(rotate(chest, -Y), bend))
    pose.swing(arm.shoulder, axis_angle(rotate(chest, -Y), swing) @ axis_angle(rotate(chest, arm.side * X), spread))
