"""What any style does differently on steps that are high for its legs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math import dot, smoothstep
from ..rig.character import Character
from ..styles.rhythm import Rhythm
from ..styles.style import FootRoll

# Tuned.
_HIGH_STEP = (0.25, 0.8)  # of how far a leg can fold
_FLATTENING = 0.8  # of the roll, that is lost there
_FLAT_FOOTED = (0.2, 0.6)  # of the stance


def rolled_on_steps(character: Character, rhythm: Rhythm, roll: FootRoll) -> FootRoll:
    """Return the roll with paws flatter on high steps, where a raised wrist would leave the leg no room to fold."""
    steps, contacts = rhythm.steps, rhythm.contacts
    if character.is_biped or np.ptp(steps.position[:, 2]) < 1e-9:
        return roll
    climbs = dot(np.roll(steps.position, -1, 0) - steps.position, steps.rotation[..., 2]) * steps.followed
    folds = np.maximum(character.chords - character.min_reach, 1e-9)[steps.leg]
    lost = _FLATTENING * smoothstep(np.abs(climbs) / folds, *_HIGH_STEP)
    leaving, arrived = lost[contacts.step], np.roll(lost, 1)[contacts.step]
    kept = 1 - arrived - (leaving - arrived) * smoothstep(rhythm.stance_share, *_FLAT_FOOTED)
    return replace(roll, pitch=roll.pitch * kept, toe_pitch=roll.toe_pitch * kept)
