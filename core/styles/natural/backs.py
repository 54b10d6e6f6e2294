"""How an animal on four upright legs keeps its back level, and its fore and hind feet apart."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, X, smoothstep
from ...rig.character import Character, per_character
from ...rig.foot_pivots import ankle_on_toes
from .builds import back_line, stands_square, stilted
from .rolls import FULL_STRIDE, LONGEST_STRIDE, PUSH_GROWTH, PUSH_POWER, fitted_strokes, toe_bend
from .strokes import FORE_PAW, strokes_of

# All tuned, against artists' walks. Slopes are of the line from the hip joints to the shoulder joints.
_LEVEL_SLOPE = 12 * DEGREE  # downward, since a shoulder joint lies deeper in the body than a hip joint
_MOST_FOLDED = 0.3  # share of its reach by which a hind leg is folded to get there
_PROPPED_SLOPE = 3 * DEGREE  # upward; an animal on paws lets a chest that is higher than this down to walk
_MOST_SUNK = 0.12  # leg lengths; the limit of that
_DIP = 0.02  # leg lengths that a row of hips may lose before its feet step farther ahead
_HIGH_RUMP_DIP = 0.06  # the same for hips that stand above the level slope
_SHOULDER_GLIDE = 0.2  # about this share of its foot's lead is followed by a shoulder with no blade
_BLADE_SWING = 0.6  # about this many radians a blade swings, for each leg length of that lead
_MOST_LEADING = 0.16  # share of its contact by which a fore foot may pass its home later
_TRIED = np.linspace(0, 1, 33)[:, None]  # the shares of such a shift that are compared
_STANCE = np.linspace(0, 1, 11)[:, None, None]  # the shares of a contact at which a leg's reach is tested
_CROWDED = (0.35, 0.05)  # leg lengths between the fore and hind feet's sweeps, over which they come to crowd
_TRAILING = 0.12  # share of its contact by which a hind foot passes its home sooner then, and so pushes off behind
SWEEP_PER_BACK = 0.92  # the longest walking sweep, in distances from the hind feet to the fore


@per_character
def rump_drop(character: Character) -> float:
    """Return how far the hips come down onto hind legs that were modelled stretched out, like stilts."""
    if not (share := stilted(character)):
        return 0.0
    ahead, higher = back_line(character)
    excess = -higher - np.hypot(ahead, higher) * np.sin(_LEVEL_SLOPE)
    return float(share * np.clip(excess, 0, _MOST_FOLDED * character.max_reach[-1]))


def chest_drop(character: Character) -> float:
    """Return how far a chest that was modelled propped up on its forelegs comes down to walk."""
    if not stands_square(character) or character.anatomy.standing:
        return 0.0
    fore, (ahead, higher) = character.legs[0], back_line(character)
    supple = (fore.has_elbow or len(fore.lengths) > 2) and strokes_of(character, fore) is FORE_PAW
    return float(np.clip(higher - ahead * np.tan(_PROPPED_SLOPE), 0, _MOST_SUNK * character.leg_length)) * supple


def level_homes(character: Character) -> Array:
    """Return the homes (legs, 3), moved apart by as much as a back grows longer when its rump comes down."""
    if not (drop := rump_drop(character)):
        return character.homes
    ahead, higher = back_line(character)
    longer = np.sqrt(ahead**2 + higher**2 - (higher + drop) ** 2) - ahead
    return np.asarray(character.homes + np.outer(longer * (0.5 - character.ranks), X))


def back_length(character: Character) -> float:
    """Return the distance from the hind feet to the fore."""
    return float(np.ptp(level_homes(character)[:, 0] @ character.backbone.across))


def spaced_centres(character: Character, homes: Array, centres: Array, stride: float, duty: float) -> Array:
    """Return a walk's `Stroke.centre` (legs,), with the forelegs tall under the chest and the hind feet clear of them.

    A foreleg whose wrist stands behind its shoulder runs out of reach behind, and would pull the chest down.
    """
    size, is_fore = character.leg_length, character.ranks == 0
    gap = back_length(character) - stride * duty - character.foot_sizes[:, 0].mean()
    trailing = _TRAILING * smoothstep(gap / size, *_CROWDED)
    tried = centres + np.where(is_fore, _TRIED * _MOST_LEADING, (_TRIED - 1) * trailing)
    heights = _reached_heights(character, homes, tried, stride, duty)
    ahead, higher = back_line(character)
    spare = np.clip(-higher - ahead * np.tan(_LEVEL_SLOPE), _DIP * size, _HIGH_RUMP_DIP * size)
    enough = np.minimum(heights.max(0), character.hips[:, 2]) - np.where(is_fore, _DIP * size, spare)
    return np.asarray(np.take_along_axis(tried, (heights >= enough).argmax(0)[None], 0)[0])


def _reached_heights(character: Character, homes: Array, centres: Array, stride: float, duty: float) -> Array:
    """Return the height that each hip can keep through its contact, for each set of centres (sets, legs)."""
    rolls, size = fitted_strokes(character).walking, character.leg_length
    rising = np.maximum(1 - (1 - _STANCE) / rolls.push_share, 0) ** PUSH_POWER
    pitch = rolls.push * DEGREE * min(stride / size / FULL_STRIDE, LONGEST_STRIDE) ** PUSH_GROWTH * rising
    ankles = ankle_on_toes(character.pivots, pitch, pitch - toe_bend(pitch, rolls.early_toes, rolls.toe_bend))
    tops = [leg.hip if leg.girdle is None else character.posture.heads[leg.girdle] for leg in character.legs]
    blades = (character.hips - tops) / size * (1 - character.bladeless[:, None]) * (character.ranks == 0)[:, None]
    lead = (centres - _STANCE) * stride * duty
    follows = _SHOULDER_GLIDE * character.gliding - _BLADE_SWING * blades[:, 2]
    ahead = (homes - character.hips)[:, 0] + ankles.imag + lead * (1 - follows)
    above = np.sqrt(np.maximum(character.easy_reach**2 - ahead**2, 0))
    return np.asarray((ankles.real + above - _BLADE_SWING * blades[:, 0] * lead).min(0))
