"""Each leg has one colour, in the list, the diagram and the viewport. Red is kept for problems."""

from __future__ import annotations

import colorsys

Colour = tuple[float, float, float, float]

PROBLEM: Colour = (1.0, 0.12, 0.1, 1.0)
WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
# These are shares of the colour wheel. Neighbours are far apart, and none is red.
_HUES = (0.56, 0.11, 0.36, 0.8, 0.47, 0.16, 0.67, 0.25)


def leg_colour(leg: int) -> Colour:
    return (*colorsys.hsv_to_rgb(_HUES[leg % len(_HUES)], 0.66, 1.0), 1.0)


def faded(colour: Colour, alpha: float) -> Colour:
    return (*colour[:3], alpha)
