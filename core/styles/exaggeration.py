"""How much an animator would add to life, for these proportions and the Exaggeration slider."""

from __future__ import annotations

import numpy as np

from ..math import Array, Values, smoothstep
from ..rig.character import Character
from ..settings.body import USUAL_EXAGGERATION

# All tuned, against artists' walks.
_LIFELIKE = 0.4  # the boldness that a body of real proportions has at the slider's default
_STYLISED = 0.8  # the same for a stylised one
_CARTOON = 0.75  # added to either with the slider at 1
_BRISK = (0.44, 0.49)  # paces over which a stroll becomes a brisk walk
_EXAMPLE_GAINS = (0.75, 1.0, 1.5)  # times an example's own motion, with the slider at 0, its default and 1
_SLIDER = (0.0, USUAL_EXAGGERATION, 1.0)


def boldness(character: Character, slider: Values) -> Array:
    """Return 0 for motion that is true to life, and about 1 for a cartoon's."""
    usual = _LIFELIKE + (_STYLISED - _LIFELIKE) * character.stylised
    return np.asarray(np.interp(slider, _SLIDER, (0, usual, usual + _CARTOON)))


def leg_boldness(character: Character, slider: Values, pace: Values) -> Array:
    """Return the boldness of a person's legs at a pace, which is the root of the Froude number.

    A real person's stroll has no spring to bring out, so by default it keeps the joint angles of measured people.
    """
    return np.maximum(boldness(character, slider) - _LIFELIKE * smoothstep(pace, *_BRISK[::-1]), 0)


def stubbiness(character: Character, slider: Values) -> Array:
    """Return how far short legs under a big head get the bigger motion that they need to be seen."""
    return np.asarray(character.stubby * np.minimum(np.divide(slider, USUAL_EXAGGERATION), 1))


def example_gain(slider: Array) -> Array:
    """Return what an example's motion is multiplied by. It has its own exaggeration, which the default keeps."""
    return np.asarray(np.interp(slider, _SLIDER, _EXAMPLE_GAINS))
