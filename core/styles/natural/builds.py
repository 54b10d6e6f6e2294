"""What an animator would make of a body's proportions, where `Character` has no word for it."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, length, smoothstep
from ...rig.character import Character
from ...rig.tails import Tail

# All tuned, against artists' walks.
_DEEP_BODY = (0.56, 0.38)  # leg lengths under the trunk, over which an animal comes to be stout
_UNFOLDED = (0.72, 0.88)  # hip heights in leg lengths; a rat is low because its legs are folded
_STILTED = (
    26 * DEGREE,
    36 * DEGREE,
)  # slopes down from the hip joints to the shoulders, over which a rump is on stilts
_STRETCHED = (0.78, 0.88)  # shares of their reach, over which hind legs come to have the room to fold
_STUB = (0.65, 0.35)  # leg lengths, over which a tail comes to be a stub
_HUNCHED = (1.25, 0.85)  # radians of the line from hips to head above level, over which a biped comes to be hunched
_HEAD_AHEAD = (0.3, 0.55)  # radians from the vertical of the line from hips to head, over which a body is a fowl's
_COUNTERWEIGHT = 1.0  # leg lengths; a longer tail is a dinosaur's
_MOST_SCUTTLING = 10  # legs; a body on more is long, and winds


def stands_square(character: Character) -> bool:
    """Return whether it stands on two rows of upright legs."""
    return len(character.legs) == 4 and len(character.backbone.rows) == 2 and not character.sprawl


def back_line(character: Character) -> tuple[float, float]:
    """Return how far such a body's shoulder joints are ahead of its hip joints, and above them."""
    ahead, _, higher = character.hips.T @ character.backbone.across @ (1, -1)
    return float(ahead), float(higher)


def stilted(character: Character) -> float:
    """Return 1 for an animal that was modelled jackknifed over stretched hind legs, and 0 for any other creature."""
    if not stands_square(character) or character.anatomy.standing or len((hind := character.legs[-1]).lengths) < 3:
        return 0.0
    ahead, higher = back_line(character)
    return float(
        smoothstep(np.arctan2(-higher, ahead), *_STILTED) * smoothstep(hind.chord / hind.max_reach, *_STRETCHED)
    )


def stoutness(character: Character) -> float:
    """Return 1 for a cow or a bear, whose legs are half inside its body, and 0 for a deer or any other creature."""
    if len(character.legs) != 4 or character.sprawl:
        return 0.0
    upright = float(smoothstep(character.hip_height / character.leg_length, *_UNFOLDED))
    return float(smoothstep(character.belly / character.leg_length, *_DEEP_BODY)) * upright * (1 - stilted(character))


def stub_share(character: Character, tail: Tail) -> float:
    """Return 1 for a tail so short that its bones carry the rump's skin, and 0 for a long one."""
    return float(smoothstep(length(tail.reach) / character.leg_length, *_STUB)) * (not character.is_insect)


def hunch(character: Character) -> float:
    """Return 1 for a biped that was modelled with its head thrust forward, and 0 for an upright one."""
    if not (character.neck and character.plantigrade):
        return 0.0
    head = character.posture.points_of(character.neck.bones[-1:]).mean(0) - character.hips.mean(0)
    return float(smoothstep(np.arctan2(head[2], head[0]), *_HUNCHED))


def strutting(character: Character) -> float:
    """Return 1 for a bird, or for a body built like a hen's whose wings have no bones, and 0 for any other."""
    if character.is_bird:
        return 1.0
    tailed = any(length(tail.reach) > _COUNTERWEIGHT * character.leg_length for tail in character.tails)
    if not (character.is_biped and character.neck) or character.arms or tailed:
        return 0.0
    head = character.posture.points_of(character.neck.bones[-1:]).mean(0) - character.hips.mean(0)
    return float(smoothstep(np.arctan2(head[0], head[2]), *_HEAD_AHEAD))


def scuttles(character: Character) -> bool:
    """Return whether it is a short body slung between many legs, like a spider or a beetle."""
    return character.is_insect and len(character.legs) <= _MOST_SCUTTLING
