"""When each foot of any animation is down, even where it slides or floats, and the speed that the feet imply."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.tables import first_leg, gaits_for, touchdowns
from ..math import Array, dot, length, smoothstep, unit
from ..math.curves import bump
from ..math.filters import Timeline, running_max, smooth
from ..rig.character import Character
from .contacts import FLOOR_PERCENTILE

# All tuned on artists' loops and on captures.
_LOW_HEIGHT = 0.05  # leg lengths; a foot that is this near to its own floor is low
_LOW_SHARE = 0.3  # a foot is also low within this share of its highest lift
_LEFT_BEHIND_ON_FLOOR = 1.15  # a foot on the floor is down if it goes slower than this times the body's speed
_LEFT_BEHIND_WHEN_LOW = 0.7  # the same for a foot that is only just low
_FIRMLY = 0.12  # share of the body's speed; feet that usually go slower while down are planted
_FIRM_PERCENTILE = 35  # of their speeds, taken as usual
_FLAT = 0.002  # leg lengths; a foot that stays this near to its floor lies on it
_LEFT_BEHIND_IF_FIRM = 0.5  # and such a foot is only down while it goes slower than this share, as a skip's hop is not
_SKID = 0.06  # leg lengths; a foot that is this far from where it mostly stands is skidding
_LANDING = 0.02  # leg lengths; one that is this far above it is still landing, or has lifted
_MOST_SKIDDING = 0.2  # share of a contact that may be cut off each end as a skid
_STILL = 0.1  # leg lengths a second; a low foot that is slower than this is down
# A clip in place is taken to go the way in which its feet are higher. Two more kinds of evidence add to that height.
_FORWARD_PRIOR = 0.01  # leg lengths of such evidence that are granted to the way that the creature faces
_LONGER_STANCE = 0.2  # leg lengths of evidence for each share of the time that the feet spend going back
_SLIDING_SPREAD = 0.06  # feet slide if their speed while down usually varies by this share
_PLANTED_SPREAD = 0.03  # they are planted if it varies by only this share
_BELT_SMOOTHING = 0.15  # seconds each way, over which the speed is taken where no cycle gives it
_BLIP = 0.03  # seconds each way; shorter contacts and shorter lifts are noise
_DUTY_WEIGHT = 0.7  # in naming a gait, an error in the duty factor counts this much against one in the phases
_HOP = 0.25  # leg lengths; a foot that touches again this far on has hopped
_RUNNING_DUTY = 0.55  # feet that are down for longer do not run
_RUNNING_FROUDE = 0.15  # nor does a body that is slower; people change at 0.5, and artists run slower
_ALIASES = ("even", "custom", "metachronal", "sneak", "amble")  # footfalls alone do not tell these from a walk


def foot_motion(soles: Array, time: Timeline) -> tuple[Array, Array]:
    """Return each foot's height above its own floor (frames, legs), and two level velocities (frames, legs, 2, 3).

    They are those of its middle, and of its lowest probe, which stays still while the foot rolls.
    """
    frames, legs = np.ogrid[: len(soles) - 1, : soles.shape[1]]
    heights, moves = soles[:, :, 2], np.diff(soles, axis=0)
    lowest = (heights[1:] + heights[:-1]).argmin(-1)
    velocities = np.stack([moves.mean(-1), moves[frames, legs, :, lowest]], 2) * time.fps * (1, 1, 0)
    return heights.min(-1) - np.percentile(heights.min(-1), FLOOR_PERCENTILE, axis=0), time.on_frames(velocities)


def belt_velocities(
    character: Character, heights: Array, velocities: Array, time: Timeline, cycles: list[tuple[range, range]]
) -> Array:
    """Return the body's velocity (frames, 3) in a clip in place, which may stand, walk and run by turns.

    It is steady over the frames that repeat each of the `cycles`. Between those it follows the feet that are low.
    """
    if not cycles:
        return np.tile(implied_velocity(character, heights, velocities, replace(time, loop=False)), (time.frames, 1))
    low = heights < heights.min(1, keepdims=True) + _LOW_HEIGHT * character.leg_length / 2
    slowest = np.where(low, length(velocities[:, :, 1]), np.inf).argmin(1)
    belt = -smooth(velocities[np.arange(time.frames), slowest, 1], _BELT_SMOOTHING * time.fps)
    belt *= length(belt)[:, None] > _STILL * character.leg_length
    for cycle, repeating in reversed(cycles):
        own, ends = slice(cycle.start, cycle.stop), np.array([repeating.start, repeating.stop])
        # Less than a cycle at either end of the clip shows too little to be another move, unless it stands.
        for side, (edge, rest) in enumerate(((0, belt[: ends[0]]), (time.frames, belt[ends[1] :]))):
            ends[side] = edge if len(rest) < len(cycle) and rest.any(1).all() else ends[side]
        belt[slice(*ends)] = implied_velocity(
            character, heights[own], velocities[own], Timeline(len(cycle), time.fps, 1.0, True)
        )
    return belt


def implied_velocity(character: Character, heights: Array, velocities: Array, time: Timeline) -> Array:
    """Return the body's velocity (3,) over a floor that runs under the feet of a clip in place."""
    middles = velocities[:, :, 0]
    way = np.linalg.eigh(middles.reshape(-1, 3).T @ middles.reshape(-1, 3))[1][:, -1]
    along = middles @ way
    onward, back = np.maximum(along, 0), np.maximum(-along, 0)
    higher = (heights * (onward / (onward.sum() + 1e-30) - back / (back.sum() + 1e-30))).sum() / character.leg_length
    evidence = higher + _FORWARD_PRIOR * (way @ character.axes[:, 0]) + _LONGER_STANCE * ((along < 0).mean() - 0.5)
    guess = way * np.copysign(np.abs(along).mean(), evidence)
    down = find_contacts(character, heights, velocities + guess, np.broadcast_to(guess, (time.frames, 3)), time)
    if not down.any():
        return guess
    # This is the slope of the straight line that best fits a foot's travel in each contact.
    weights = np.zeros(_unrolled(down, time).shape)
    for leg, land, lift in runs_of(_unrolled(down, time)):
        weights[land:lift, leg] = bump((np.arange(lift - land) + 0.5) / (lift - land))
    samples, weights = _unrolled(velocities[:, :, 1], time).reshape(-1, 3), weights.ravel()
    # A contact's ends are caught while the foot is still moving, and would slow a clip that is perfectly planted.
    lying = running_max(np.abs(heights), 1, time.loop) < _FLAT * character.leg_length
    inner = weights * _unrolled(lying, time).ravel() if (lying & down).sum(0).min() > 1 else weights
    usual = np.array([_median(axis, inner) for axis in samples.T])
    planted = smoothstep(
        _median(length(samples - usual), inner) / (length(usual) + 1e-30), _SLIDING_SPREAD, _PLANTED_SPREAD
    )
    return -(usual * planted + np.average(samples, 0, weights) * (1 - planted))


def _median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def find_contacts(character: Character, heights: Array, velocities: Array, body: Array, time: Timeline) -> Array:
    """Return which feet are down (frames, legs), given their motion over the ground and the body's (frames, 3)."""
    slow, speed = _STILL * character.leg_length, length(body)[:, None]
    still = length(velocities).min(-1) < slow
    lifted = heights / np.maximum(_LOW_HEIGHT * character.leg_length, _LOW_SHARE * heights.max(0))
    keeping_up = dot(velocities, unit(body)[:, None, None]).min(-1)
    left_behind = (keeping_up < np.interp(lifted, (0, 1), (_LEFT_BEHIND_ON_FLOOR, _LEFT_BEHIND_WHEN_LOW)) * speed) & (
        speed > slow
    )
    down = ((lifted < 1) & (still | left_behind)) * 1.0
    going = (down > 0) & (speed > slow)
    shares = length(velocities).min(-1) / np.maximum(speed, slow)
    if going.any() and np.percentile(shares[going], _FIRM_PERCENTILE) < _FIRMLY:
        down *= still | (keeping_up < _LEFT_BEHIND_IF_FIRM * speed)
    reach = _BLIP * time.fps
    filled = -running_max(-running_max(down, reach, time.loop), reach, time.loop)
    down = _unrolled(running_max(-running_max(-filled, reach / 2, time.loop), reach / 2, time.loop) > 0, time)
    # A foot that gains on the body all through a contact only brushes the floor on its way.
    gaining = _unrolled((dot(velocities[:, :, 0], unit(body)[:, None]) > speed) & (speed > slow), time)
    for leg, land, lift in runs_of(down):
        down[land:lift, leg] = not gaining[land:lift, leg].all()
    return down[time.frames * time.loop :][: time.frames]


def without_skids(character: Character, down: Array, heights: Array, velocities: Array, time: Timeline) -> Array:
    """Return the contacts without those first and last frames in which a foot is far from where it mostly stands.

    Artists ease a foot into and out of its stance, and it would take a much longer leg to hold it still then.
    A walk on two legs keeps those that it needs to have a foot down, or it would become a run.
    """
    touching = down
    down, places = _unrolled(down, time), np.cumsum(_unrolled(velocities[:, :, 1], time), 0) / time.fps
    heights = _unrolled(heights, time)
    for leg, land, lift in runs_of(down):
        own, most = places[land:lift, leg], int(_MOST_SKIDDING * (lift - land) + 0.5)
        low = heights[land:lift, leg] < np.median(heights[land:lift, leg]) + _LANDING * character.leg_length
        near = np.flatnonzero(low & (length(own - np.median(own, axis=0)) < _SKID * character.leg_length))
        if lift - land < time.frames and len(near):
            down[land : land + min(near[0], most), leg] = down[max(land + near[-1] + 1, lift - most) : lift, leg] = (
                False
            )
    down = down[time.frames * time.loop :][: time.frames]
    walks = character.is_biped and touching.any(1).all()
    return np.asarray(down | (touching & ~down.any(1, keepdims=True) & walks))


def cycle_timing(down: Array, ahead: Array) -> tuple[Array, Array]:
    """Return when each leg lands and its duty factor (legs,), from one cycle's frames without the repeated one.

    `ahead` (frames, legs) is how far each foot goes along the way to the next frame, in leg lengths.
    A foot that touches twice in one place counts as down between. If it hops on, only its longer contact counts.
    """
    frames, phases, duties = len(down), [], []
    for own, gone in zip(down.T, ahead.T, strict=True):
        touches = np.flatnonzero(_one_place(own, gone)) if own.any() else np.zeros(1, int)
        gaps = np.diff(touches, append=touches[0] + frames)
        phases.append((touches[gaps.argmax()] + gaps.max()) % frames / frames)
        duties.append(1 - (gaps.max() - 1 + (gaps.max() > 1)) / frames)
    return np.array(phases), np.array(duties)


def _one_place(down: Array, ahead: Array) -> Array:
    """Return one foot's contacts in a cycle (frames,), without those that are a hop away from the longest."""
    start = int(np.argmin(down))
    own, places = np.roll(down, -start), np.cumsum(np.roll(ahead, -start))
    runs = [(land, lift) for _, land, lift in runs_of(own[:, None])]
    main = np.median(places[slice(*max(runs, key=lambda run: run[1] - run[0]))])
    for land, lift in runs:
        apart = abs(np.median(places[land:lift]) - main)
        own[land:lift] = min(apart, abs(abs(places[-1]) - apart)) < _HOP
    return np.roll(own, start)


def name_gait(character: Character, phases: Array, duties: Array, speed: float) -> str:
    """Return the name of the gait whose footfalls are most like these."""
    sides, errors = character.sides, {}
    # Feet that are seldom down may only be badly keyed, and the legs of some bodies take turns in any order.
    may_run = duties.mean() < _RUNNING_DUTY and speed**2 > _RUNNING_FROUDE * character.gravity * character.pendulum
    for gait in gaits_for(sides).values():
        if gait.name not in _ALIASES and not (gait.name == "run" and (len(sides) == 4 or not may_run)):
            patterns = [touchdowns(gait, sides, character.ranks, lead) for lead in ("left", "right")]
            apart = (np.array(patterns) - phases + phases[first_leg(sides)] + 0.5) % 1 - 0.5
            errors[gait.name] = np.abs(apart).mean(1).min() + _DUTY_WEIGHT * abs(gait.duty - duties.mean()) / 2
    return min(errors, key=errors.__getitem__)


def _unrolled(values: Array, time: Timeline) -> Array:
    """Return a copy of the values, with a loop's repeated on each side so that no contact is cut in two."""
    return time.padded(values, time.frames * time.loop)


def runs_of(down: Array) -> list[tuple[int, int, int]]:
    """Return each contact's leg, its first frame, and the frame after its last."""
    edges = np.diff(down.astype(int), axis=0, prepend=0, append=0).T
    return [
        (leg, land, lift) for (leg, land), (_, lift) in zip(np.argwhere(edges > 0), np.argwhere(edges < 0), strict=True)
    ]
