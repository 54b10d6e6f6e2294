"""A turn on the spot by an angle, from the idle pose to the idle pose. The foot on the inside opens it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...gait.reach import widest_turn
from ...gait.schedule import GaitSchedule
from ...math import DEGREE, Array, Z, axis_angle, length, rotate, smoothstep
from ...math.filters import smooth
from ..plan import Trajectory, rigid_homes
from ..terrain.footholds import level_footholds
from ..walker import Walker
from .steps import Steps, from_standing

# All tuned. Times are in cycles.
_QUICKER = 0.72  # of the walk's cycle time, since the steps are short
_DUTY = 0.58  # the least share of a cycle that a foot is down, so that even a runner turns at a walk
_LEAD_IN = 0.5  # for the head to turn and the weight to shift before the first step
_SETTLING = 0.4  # for the body to come to rest after the last
_BODY_SMOOTHING = 0.55  # so that the body eases in and out, and does not turn step by step
_BIPED_TURN = 120 * DEGREE  # in a cycle, which is what two steps can open and close
_BIPED_OPENING = 0.12  # that the foot which opens a pair goes farther than the other, so that they never cross
_OPENING = 0.21  # likewise on more legs
_SHORT_STEPS = 0.62  # of the widest turn, that upright legs take in a cycle; wider steps splay them
_PATTER = 0.8  # of the time that such a cycle would take
_LOW_STEPS = 0.65  # of the walk's step height
_FAN_ROOM = 1.1  # in a cycle, of the least angle between two sprawled legs
_FOOT_ROOM = 0.55  # of a foot's length, that a biped's feet keep from the middle line while they point different ways


def step_round(walker: Walker) -> Steps:
    character, cycle, angle = walker.character, walker.cycle, (walker.settings.turn_angle or 0.0) * DEGREE
    duty = max(float(cycle.duties.mean()), _DUTY)
    widest = _BIPED_TURN if character.is_biped else widest_turn(character, 0.0, duty)
    if character.sprawl > 0.5:
        bearings = np.sort(np.arctan2(walker.standing_homes[:, 1], walker.standing_homes[:, 0]))
        widest = min(widest, max(_FAN_ROOM * float(np.diff(bearings).min()), widest / 2))
    upright = not (character.is_biped or character.sprawl > 0.5)
    leg, start, share = _order(walker, angle, widest * (_SHORT_STEPS if upright else 1))
    seconds = walker.settings.cycle_time or _QUICKER * cycle.seconds * (_PATTER if upright else 1)
    if walker.settings.turn_rate:
        seconds = max(abs(angle / DEGREE / walker.settings.turn_rate) / (start.max() + 1 - duty), 6 / walker.fps)
    leave = (_LEAD_IN + start) * seconds
    land = leave + (1 - duty) * seconds

    times = np.arange(math.ceil((land.max() + _SETTLING * seconds) * walker.fps) + 1) / walker.fps
    gains = share - _before(leg, share)
    turned = (smoothstep(times[:, None], leave, land) * gains).sum(1) / walker.legs
    # The body leads the feet into the turn, and is still on the first frame and the last.
    turned = smooth(turned, _BODY_SMOOTHING * seconds * walker.fps)
    turned = (turned - turned[0]) / (turned[-1] - turned[0])
    rotation = character.axes @ axis_angle(Z, angle * turned)
    position, ones = np.tile(character.origin, (len(times), 1)), np.ones(len(times))
    homes = rigid_homes(position, rotation, cycle.homes)
    progress = turned * abs(angle) * walker.radius
    trajectory = Trajectory(position, rotation, *homes, progress, 0 * ones, ones, walker.cycle_frames)

    legs, shares = np.append(np.arange(walker.legs), leg), np.append(np.zeros(walker.legs), share)
    spots = walker.standing_homes[legs]
    if character.is_biped:
        lacking = np.maximum(_FOOT_ROOM * character.foot_sizes[legs, 0] - np.abs(spots[:, 1]), 0)
        spots[:, 1] += lacking * character.sides[legs] * ((shares > 0) & (shares < 1))
    facing = character.axes @ axis_angle(Z, angle * shares)
    footholds = level_footholds(walker, character.origin + rotate(facing, spots), facing)
    cycle = replace(
        cycle,
        step_height=cycle.step_height * (1 if walker.settings.step_height else _LOW_STEPS),
        step_lengths=length(cycle.homes) * abs(angle) * gains.max(),
    )
    gait = GaitSchedule.steady(cycle, len(times))
    return Steps(trajectory, cycle, gait, *from_standing(walker, leg, leave, land, footholds))


def _order(walker: Walker, angle: float, widest: float) -> tuple[Array, Array, Array]:
    """Return each step's leg, the cycles before it lifts, and the share of the turn at which it lands."""
    character, phases = walker.character, walker.cycle.phases
    if angle < 0:  # the mirror image of a turn to the left
        phases = phases[length(walker.standing_homes[:, None] * (1, -1, 1) - walker.standing_homes).argmin(1)]
    inside = character.sides * angle > 0
    phases = ((phases - phases[inside.argmax()]) % 1).round(6) % 1
    # A foot lands as far ahead of the body as the body will have turned by the middle of its stance.
    leads = np.sign(character.sides * angle * (1 if character.is_biped else walker.standing_homes[:, 0]))
    ahead = phases + 0.5 + leads * (_BIPED_OPENING if character.is_biped else _OPENING * (1 - character.sprawl))
    rounds = math.ceil(abs(angle) / widest) + 2
    legs, numbers = np.tile(np.arange(walker.legs), rounds), np.repeat(np.arange(rounds), walker.legs)
    marks = numbers + ahead[legs]
    shares = np.minimum(marks / marks[marks >= abs(angle) / widest].min(), 1)
    moves = shares > _before(legs, shares) + 1e-9
    return legs[moves], (numbers + phases[legs])[moves], shares[moves]


def _before(legs: Array, values: Array) -> Array:
    """Return the value at each leg's step before, or 0."""
    order = np.argsort(legs, kind="stable")
    earlier = np.empty(len(legs))
    earlier[order] = np.roll(values[order], 1) * (np.diff(legs[order], prepend=-1) == 0)
    return earlier
