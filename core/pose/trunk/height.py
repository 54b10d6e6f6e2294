"""How high each row of hips rides: over the ground that the feet stand on, and as high as the legs allow."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ...gait.flights import jump_weight
from ...math import DEGREE, Array, dot, smoothstep
from ...math.curves import running_sum, soft_limit
from ...math.filters import running_max
from ...math.ground import LevelGround
from ...plan.plan import Plan
from ...rig.character import Character
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..feet.rolling import Feet

# All tuned. Spans are in cycles.
_LONGEST_STAND = 2.0  # stands in for a contact with no end
_SETTLING = 0.4  # after a landing, by which the body is over the new ground
_GROUND_SMOOTHING = 0.3  # of the ground under each leg
_VAULT_SMOOTHING = 0.06  # of the height that the legs allow
_HEAVY_CROUCH = 0.12  # added at a weight of 1
_DEEPEST_CROUCH = 0.25  # share of the hip height
_CROUCH_BELLY = 0.6  # and at most this share of the room under the trunk
_BACK_TILT = 0.2  # of the chest's lift
_KNEELESS_CROUCH = 0.4  # of that, on legs that can only draw into the hips
_BREATH_DIP = 0.003  # leg lengths
_LOWEST_HIP = 0.2  # of its height, however far away its foot is
_EASY_PULL = 36.0  # leg lengths a second squared, upward, that do not show as a jolt
_TOO_SHARP = (1.0, 1.25)  # times that, or the gait's own; over this range a trough comes to be rounded
_CUSHION = 0.18  # over which it is
_SWING_SLACK = (0.08, 0.6)  # leg lengths by the arc and by its square: a foot in the air may fall short


def ground_under_legs(character: Character, plan: Plan, rhythm: Rhythm) -> Array:
    """Return a smooth ground height for each leg (frames, legs), along up from its home."""
    trajectory, steps, times = plan.trajectory, plan.steps, plan.times
    ups, level = (
        trajectory.home_rotations[..., 2],
        isinstance(plan.ground, LevelGround) and not (plan.flights or plan.riding),
    )
    if level and np.ptp(steps.position[:, 2]) < 1e-9 and ups[..., 2].min() > 1 - 1e-12:
        return steps.position[0, 2] - trajectory.homes[..., 2]
    period = plan.cycle.seconds
    land = np.maximum(steps.land, times[0] - _LONGEST_STAND * period)
    lift = np.minimum(steps.lift, times[-1] + _LONGEST_STAND * period)
    settle = np.minimum((lift - land) / 2, _SETTLING * period)
    moments = np.column_stack([land + settle, lift - settle])
    ground = np.empty(trajectory.homes.shape)
    bounds = np.searchsorted(steps.leg, np.arange(len(character.legs) + 1))
    for leg, (first, last) in enumerate(pairwise(bounds)):
        for axis, values in enumerate(steps.position[first:last].repeat(2, 0).T):
            ground[:, leg, axis] = np.interp(times, moments[first:last].ravel(), values)
    ground += plan.riding.shift if plan.riding else 0
    heights = dot(rhythm.time.smooth(ground, _GROUND_SMOOTHING) - trajectory.homes, ups)
    for flight in plan.flights:
        heights += (flight.floor(times) - heights) * flight.weight(times)[:, None]
    return heights


def wanted_heights(style: Style, rhythm: Rhythm) -> Array:
    """Return the style's bob (frames, rows), with the crouch and the breath that any style has."""
    character, settings = style.character, rhythm.settings
    crouch = np.maximum(settings.crouch, rhythm.gait.crouch) + _HEAVY_CROUCH * np.maximum(settings.weight, 0)
    room = room_to_crouch(character)
    sinking = crouch * room + _BREATH_DIP * character.leg_length * rhythm.inhaled * settings.bounce
    # Between rows of legs, a lifted chest is lowered hips: legs that stand straight can give no more.
    tilt = np.outer(
        np.sin(settings.chest_height * DEGREE * _BACK_TILT), character.hips[:, 0] @ character.backbone.across
    )
    return style.bob(rhythm) - sinking[:, None] - soft_limit(tilt.max(1, keepdims=True) - tilt, room)


def excess_height(character: Character, reach: Array, feet: Feet, hips: Array, ups: Array) -> Array:
    """Return how far each hip must come down for its leg to reach (frames, legs). Negative where it has room."""
    from_ankles = hips - feet.ankles
    above = dot(from_ankles, ups)
    allowed = np.sqrt(np.maximum(reach**2 - dot(from_ankles, from_ankles) + above**2, 0))
    slack = character.leg_length * feet.arc * (_SWING_SLACK[0] + _SWING_SLACK[1] * feet.arc)
    return above - np.maximum(allowed, _LOWEST_HIP * np.abs(character.hips[:, 2])) - slack


def follows_exactly(style: Style, rhythm: Rhythm) -> bool:
    """Return whether the body rides right on its legs, unsmoothed: a stiff style does, and so does an idle."""
    return style.rides_on_legs or not rhythm.activity.any()


def lowered(style: Style, rhythm: Rhythm, wanted: Array, excess: Array) -> Array:
    """Return the wanted heights (frames, rows), brought down smoothly wherever they are in excess."""
    excess = np.maximum(excess, 0)
    if follows_exactly(style, rhythm):
        return wanted - excess
    vaulting = wanted - rhythm.time.cover(excess, _VAULT_SMOOTHING)
    level = wanted - rhythm.time.envelope(excess, rhythm.bob_span)
    # A style looks ahead for the troughs of the bob, and must not take a keyed crouch for one.
    crouch = rhythm.settings.crouch[:, None] * room_to_crouch(style.character)
    ridden = style.ride(rhythm, vaulting + crouch, level + crouch) - crouch
    return vaulting + (ridden - vaulting) * rhythm.activity[:, None]


def cushioning(rhythm: Rhythm, hips: Array, ups: Array, drop: Array, size: float) -> Array:
    """Return how much more the hips (frames, 3) sink, to round off each trough that is sharper than the gait's own."""
    time, height = rhythm.time, running_sum(dot(np.diff(hips, axis=0), ups[1:])) - drop
    bends = np.pad(np.diff(height, 2), 1)[: time.frames] * (jump_weight(rhythm.flights, time.times) == 0)
    usual = np.minimum(*(time.delayed(running_max(bends, time.period * time.fps / 2), way) for way in (-1, 1)))
    sharp = smoothstep(bends / np.maximum(_EASY_PULL * size / time.fps**2, usual), *_TOO_SHARP)
    bob = height - time.smooth(height, 2 * _CUSHION)
    return (time.cover(-bob, _CUSHION) + bob) * time.envelope(sharp, _CUSHION) if sharp.any() else sharp


def room_to_crouch(character: Character) -> float:
    deepest = _DEEPEST_CROUCH * (1 if character.has_knee.any() else _KNEELESS_CROUCH)
    return min(deepest * character.hip_height, _CROUCH_BELLY * max(character.belly, 0))
