"""Where on the ground each foot walks."""

from __future__ import annotations

import numpy as np

from ..math import Array, Y, length, unit
from ..rig.character import Character
from ..settings import Settings
from .style import GaitStyle, Lanes
from .tables import Gait

# All tuned.
_PASSING_GAP = 0.012  # leg lengths between a foot and the middle line
_TOE_IN = 0.25  # share of a cycle's turn by which a foot's toes swing in, so that the feet need more room
_MOST_TOE_IN = 0.5  # radians; the limit of that swing
_HEAVY_WIDTH = 0.15  # added to the Stance Width setting at a weight of 1
_SPRAWLED_REACH = 0.97  # share of its usable reach that a sprawled leg may need at the ends of its sweep
_DRAW_IN = 1.2  # a sprawled foot moves toward its hip by this many times the reach that it lacks
_MOST_DRAWN_IN = 0.7  # share of its distance from the hip; no foot moves in farther
_UPRIGHT_SPREAD = 0.5  # share of its reach; the farthest that an upright leg stands from under its hip


def walking_homes(
    character: Character, settings: Settings, style: GaitStyle, gait: Gait, offsets: Array, sweeps: Array, turn: float
) -> Array:
    """Return each foot's home (legs, 3) in creature space.

    `offsets` (samples, legs, 3) are the feet's moves from home over one cycle, `sweeps` (legs, 3) their travel
    while they are down, and `turn` is the cycle's, in radians.
    """
    homes = style.homes(gait, standing=settings.motion == "idle").copy()
    pairs = np.array([row for row in character.backbone.rows if len(row) == 2], int).reshape(-1, 2)
    sides, (lengths, widths) = character.sides[pairs], character.foot_sizes[pairs].mean(1).T
    feet, hips = (np.abs(points[pairs, 1] @ (0.5, -0.5)) for points in (homes, character.hips))
    # A leg on the middle line needs the room between the others.
    upright = len(homes) <= 4 and bool(character.sides.all()) and not character.sprawl and settings.motion != "idle"
    standing = Lanes(feet, hips, widths / 2 + _PASSING_GAP * character.leg_length, upright)

    closing = -(offsets[:, pairs, 1] * sides).sum(-1).min(0) / 2
    least = np.minimum(standing.narrowest, feet) + lengths * np.sin(min(_TOE_IN * abs(turn), _MOST_TOE_IN)) + closing
    width = settings.stance_width + _HEAVY_WIDTH * max(settings.weight, 0)
    half = np.maximum(style.lanes(gait, standing) * width, least)
    homes[pairs, 1] = homes[pairs, 1].mean(1)[:, None] + sides * half[:, None]
    return homes if gait.proven_sweep else _within_reach(character, homes, sweeps / 2)


def _within_reach(character: Character, homes: Array, half_sweeps: Array) -> Array:
    """Return the homes drawn in toward the hips until the legs reach both ends of their sweeps."""
    chords: Array = homes + character.ankles - character.hips
    away: Array = chords * (1, 1, 0)
    room = np.sqrt(np.maximum((_SPRAWLED_REACH * character.usable_reach) ** 2 - chords[:, 2] ** 2, 0))
    farthest = np.maximum(length(away + half_sweeps), length(away - half_sweeps))
    standing = length((character.homes + character.ankles - character.hips)[:, :2])
    upright = np.maximum(_UPRIGHT_SPREAD * character.sole_reach, standing)
    excess = np.where(character.sprawled, _DRAW_IN * (farthest - room), length(away) - upright)
    return homes - unit(away, Y) * np.clip(excess, 0, _MOST_DRAWN_IN * length(away))[:, None]
