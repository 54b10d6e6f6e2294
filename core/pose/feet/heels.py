"""What any style does differently on steps that are high for its legs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import DEGREE, Array, dot, smoothstep
from ...rig.character import Character
from ...styles.rhythm import Rhythm
from ...styles.style import FootRoll

# Tuned.
_HIGH_STEP = (0.25, 0.8)  # of how far a leg can fold
_FLAT_LANDING = (0.03, 0.15)  # leg lengths up or down
_FLATTENING = 0.8  # of the roll, that is lost there
_FLAT_FOOTED = (0.2, 0.6)  # of the stance
_HIGHEST_HEEL = 60 * DEGREE
_HEEL_SMOOTHING = 0.2  # cycles


def with_heels_raised(character: Character, rhythm: Rhythm, roll: FootRoll, strain: Array) -> FootRoll:
    """Return the roll with the heel of each trailing foot up by as much as its leg is too short (frames, legs)."""
    ankle, _, ball, _ = character.pivots[..., 0]
    more = np.minimum(2 * strain / np.maximum(ball - ankle, 1e-9), _HIGHEST_HEEL - roll.pitch).clip(0)
    more = rhythm.time.envelope(more * (rhythm.ahead < 0) * character.has_foot, _HEEL_SMOOTHING)
    return replace(roll, pitch=roll.pitch + more)


def rolled_on_steps(character: Character, rhythm: Rhythm, roll: FootRoll) -> FootRoll:
    """Return the roll with feet flatter on high steps.

    A raised wrist would leave its leg no room to fold, and a biped's heel strike would dig into the step behind it.
    """
    steps, contacts = rhythm.steps, rhythm.contacts
    if np.ptp(steps.position[:, 2]) < 1e-9:
        return roll
    climbs = np.abs(dot(np.roll(steps.position, -1, 0) - steps.position, steps.rotation[..., 2])) * steps.followed
    if character.is_biped:
        lost = smoothstep(np.maximum(climbs, np.roll(climbs, 1)) / character.leg_length, *_FLAT_LANDING)
        lost = lost[contacts.step] + (lost[contacts.coming] - lost[contacts.step]) * smoothstep(contacts.swing)
        lowered = lost * np.minimum(roll.pitch, 0)
        return replace(roll, pitch=roll.pitch - lowered, toe_pitch=roll.toe_pitch - lowered)
    folds = np.maximum(character.chords - character.min_reach, 1e-9)[steps.leg]
    lost = _FLATTENING * smoothstep(climbs / folds, *_HIGH_STEP)
    leaving, arrived = lost[contacts.step], np.roll(lost, 1)[contacts.step]
    kept = 1 - arrived - (leaving - arrived) * smoothstep(rhythm.stance_share, *_FLAT_FOOTED)
    return replace(roll, pitch=roll.pitch * kept, toe_pitch=roll.toe_pitch * kept)
