"""What an animator would make of a body's proportions, where `Character` has no word for it."""

from __future__ import annotations

import numpy as np

from ...math import length, smoothstep
from ...rig.character import Character
from ...rig.tails import Tail

# All tuned, against artists' walks.
_DEEP_BODY = (0.56, 0.38)  # leg lengths under the trunk, over which an animal comes to be stout
_UNFOLDED = (0.72, 0.88)  # hip heights in leg lengths; a rat is low because its legs are folded
_STUB = (0.65, 0.35)  # leg lengths, over which a tail comes to be a stub
_HUNCHED = (1.25, 0.85)  # radians of the line from hips to head above level, over which a biped comes to be hunched
_MOST_SCUTTLING = 10  # legs; a body on more is long, and winds


def stoutness(character: Character) -> float:
    """Return 1 for a cow or a bear, whose legs are half inside its body, and 0 for a deer or any other creature."""
    if len(character.legs) != 4 or character.sprawl:
        return 0.0
    upright = float(smoothstep(character.hip_height / character.leg_length, *_UNFOLDED))
    return float(smoothstep(character.belly / character.leg_length, *_DEEP_BODY)) * upright


def stub_share(character: Character, tail: Tail) -> float:
    """Return 1 for a tail so short that its bones carry the rump's skin, and 0 for a long one."""
    return float(smoothstep(length(tail.reach) / character.leg_length, *_STUB)) * (not character.is_insect)


def hunch(character: Character) -> float:
    """Return 1 for a biped that was modelled with its head thrust forward, and 0 for an upright one."""
    if not (character.neck and character.plantigrade):
        return 0.0
    head = character.posture.points_of(character.neck.bones[-1:]).mean(0) - character.hips.mean(0)
    return float(smoothstep(np.arctan2(head[2], head[0]), *_HUNCHED))


def scuttles(character: Character) -> bool:
    """Return whether it is a short body slung between many legs, like a spider or a beetle."""
    return character.is_insect and len(character.legs) <= _MOST_SCUTTLING
