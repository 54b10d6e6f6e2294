"""A planted foot turns on its ball with the heel up: ahead of a turning step, and as it is resettled in a wait."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math import DEGREE, Array, axis_angle, rotate, signed_angle, smoothstep
from ...rig.character import Character
from ...styles.jumping import bent_toes
from ...styles.natural.rolls import fitted_strokes
from ...styles.rhythm import Rhythm
from ...styles.style import FootRoll
from .rolling import Feet

# All tuned.
_SHARP = (20 * DEGREE, 45 * DEGREE)  # from one footprint to the next, over which a foot comes to pivot
_PIVOT_SHARE = 0.5  # of that turn, that it makes on the ground
_MOST_INWARD = 40 * DEGREE  # that the toes turn in, which swings the heel clear
_MOST_OUTWARD = 14 * DEGREE  # that they turn out, which swings the heel toward the other foot
_PIVOT_TIME = 0.3  # cycles before the foot lifts
_HEEL_FIRST = 0.6  # share of that time by which the heel is up
_HEEL = 0.45  # of a full stride's heel lift
_RESETTLING = 14 * DEGREE  # that the toes turn in and back in a wait


@dataclass(frozen=True, eq=False)
class Pivots:
    """Each (frames, legs)."""

    heel: Array  # from 0 to 1
    yaw: Array


def pivots_of(character: Character, rhythm: Rhythm, on_still_ground: bool) -> Pivots | None:
    """On ground that moves, a creature that waits keeps its feet flat for balance."""
    heel, yaw = np.zeros((2, *rhythm.ahead.shape))
    if character.is_biped and rhythm.turning.any():
        steps, step, swing = rhythm.steps, rhythm.contacts.step, rhythm.contacts.swing
        ways = steps.rotation[..., 0]
        turns = signed_angle(ways, np.roll(ways, -1, 0), steps.rotation[..., 2]) * steps.followed
        sharp = smoothstep(np.abs(turns), *_SHARP)
        most = np.where(turns * character.sides[steps.leg] > 0, _MOST_OUTWARD, _MOST_INWARD)
        since = steps.land if rhythm.time.loop else np.maximum(steps.land, 0)
        spans = np.clip(steps.lift - since, 1e-6, _PIVOT_TIME * rhythm.time.period)
        share = np.clip(1 - (steps.lift[step] - rhythm.time.times[:, None]) / spans[step], 0, 1)
        strength = sharp[step] * (1 - smoothstep(swing)) * (1 - rhythm.running[:, None])
        heel = smoothstep(share, 0, _HEEL_FIRST) * strength
        yaw = np.clip(_PIVOT_SHARE * turns, -most, most)[step] * smoothstep(share) * strength
    if rhythm.fidgets and on_still_ground and not character.sprawl:
        hindmost = np.isin(range(len(character.legs)), character.backbone.rows[-1])
        free = np.clip(-np.outer(rhythm.fidgets.foot, character.sides), 0, 1) * hindmost
        heel, yaw = np.maximum(heel, free), yaw - _RESETTLING * character.sides * free * character.is_biped
    rolling = np.minimum(rhythm.settings.foot_roll, 1)[:, None] * character.has_foot
    yaw *= [leg.sole.skinned for leg in character.legs]  # bare bones do not show which point a foot turns on
    return Pivots(heel * rolling, yaw * rolling) if (heel * rolling).any() else None


def on_balls(character: Character, roll: FootRoll, pivots: Pivots | None) -> FootRoll:
    """Return the roll with the heels of pivoting feet up."""
    if pivots is None:
        return roll
    more = np.maximum(_HEEL * DEGREE * fitted_strokes(character).walking.push - roll.pitch, 0) * pivots.heel
    bend = bent_toes(character, roll.pitch + more) - bent_toes(character, roll.pitch)
    return replace(roll, pitch=roll.pitch + more, toe_pitch=roll.toe_pitch + more - bend)


def pivoted(character: Character, feet: Feet, pivots: Pivots | None) -> Feet:
    """Return the feet turned about their balls. The foot lock then holds the very point that touches."""
    if pivots is None:
        return feet
    by, balls = axis_angle(feet.flat[..., 2], pivots.yaw), feet.soles + rotate(feet.flat, character.pivots[2])
    turned = {"rotation": by @ feet.rotation, "toe_rotation": by @ feet.toe_rotation, "left": rotate(by, feet.left)}
    return replace(feet, ankles=balls + rotate(by, feet.ankles - balls), **turned)
