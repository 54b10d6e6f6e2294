"""Where a plan jumps, starts, stops and turns, and the frames of the user's own clips that show how."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...analysis.footfalls import runs_of
from ...gait.flights import Flight, Moment
from ...math import DEGREE, Array, length, rotate, smoothstep
from ...math.curves import bump
from ...plan.plan import Plan
from ...rig.character import Character
from ...styles.acts.fitting import turn_for
from ...styles.acts.model import ANKLE, Act, longest_flights
from ...styles.example.tracks import posed
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .proposal import Proposal

# All tuned. Times are in seconds.
_LEAD = 0.5  # of a clip before its first step and after its last, over which it comes in and goes out
_SHORTEST_STAND = 0.3  # on all feet, that counts as a stop
_STILL = 0.2  # of full activity, below which the creature stands
_SWINGS = 2  # of one leg, that a start or a stop lasts
_TURNING = 0.3  # radians a second, from which the creature turns
_SMALLEST_TURN = 35 * DEGREE
_TURNING_RADIUS = 0.45  # leg lengths; a wider turn is a bend in the walk
_TURN_SHARES = np.array([0.05, 0.3, 0.7, 0.95])  # of a turn, at which the clip is kept in time with it
_CROUCH_WITHIN = 0.5  # of the flight, within which a jump is at its lowest
_RECOVERY = 0.45  # from there, to the jump's beginning or end
_FLYING = 0.35  # share of a jump's swing at each end, over which the foot comes from its footprint to the clip's path
_LEVEL = 0.1  # leg lengths between the heights of the feet, up to which the clip's trunk suits the ground


class Manner(NamedTuple):
    act: Act  # with a pose for each frame of the plan from `first` on
    first: int
    weight: Array  # (frames,)
    flight: Flight | None = None

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + len(self.weight))


def manners_of(style: Style, plan: Plan, rhythm: Rhythm) -> list[Manner]:
    """Return the style's own clips, each in time with the plan. A later one plays over an earlier."""
    if not style.acts or (plan.loop and not plan.flights):
        return []
    found = [*_starts_and_stops(style, plan, rhythm), *_turns(style, plan, rhythm), *_jumps(style, plan)]
    return [each for each in found if each and not plan.given[each.frames][each.weight > 0.5].any()]


def in_manner(proposal: Proposal, pose: Pose, rhythm: Rhythm, manner: Manner) -> None:
    """Give the bones that carry the legs the clip's motion, and in a jump the legs too. The plan's hips stay put."""
    character, plan, act, frames = pose.character, pose.plan, manner.act, manner.frames
    skeleton, size = character.skeleton, character.leg_length
    hip_bones, body = [leg.bones[0] for leg in character.legs], skeleton.index[character.anatomy.body]
    weight, mask = manner.weight, np.zeros(len(skeleton.names))
    mask[list(skeleton.above(hip_bones))] = 1
    of_legs = skeleton.family(*(bone for leg in character.legs for bone in leg.bones))
    mask[of_legs] = act.own_legs and bool(manner.flight)
    if not manner.flight:
        rough = np.ptp(plan.steps.position[rhythm.contacts.step[frames], 2]) / size
        weight = weight * smoothstep(rough, 2 * _LEVEL, _LEVEL)

    def hips_of(moves: Array) -> Array:
        return posed(character.parents, character.posture.heads / size, moves)[1][:, hip_bones]

    planned, own = hips_of(proposal.moves[frames]).mean(1), hips_of(act.bones)
    wanted = planned if manner.flight else planned + (own.mean(1) - planned) * (0, 1, 1) * weight[:, None]
    position, rotation = plan.trajectory.position[frames, None], plan.trajectory.rotation[frames, None]
    ankles = position + rotate(rotation, act.feet[..., ANKLE] + (wanted - own.mean(1))[:, None]) * size
    flying = np.zeros(ankles.shape[:2])
    if flight := manner.flight:
        contacts, middle = rhythm.contacts, flight.moments[Moment.MIDDLE]
        leaps = (plan.steps.lift[contacts.step] < middle) & (plan.steps.land[contacts.coming] > middle)
        flying = (smoothstep(bump(contacts.swing), 0, float(bump(_FLYING))) * leaps)[frames]
    other = Proposal(act.bones, ankles, rotation @ act.foot_turns)
    proposal.fade_to(other, manner.first, np.outer(weight, mask), flying)
    proposal.moves[frames, body, 4:] += wanted - hips_of(proposal.moves[frames]).mean(1)


def _timed(act: Act, plan: Plan, ours: Array, theirs: Array, fades: tuple[float, float]) -> Manner | None:
    """Return the act with its seconds `theirs` at the plan's `ours`. It fades over the seconds outside those."""
    ours, theirs = (np.array([each[0] - fades[0], *each, each[-1] + fades[1]]) for each in (ours, theirs))
    frames = np.flatnonzero((plan.times >= ours[0]) & (plan.times <= ours[-1]))
    if len(frames) < 2:
        return None
    times = plan.times[frames]
    weight = smoothstep(times, ours[0], ours[1]) * smoothstep(times, ours[-1], ours[-2])
    return Manner(act.at(np.interp(times, ours, theirs) * act.fps), int(frames[0]), weight)


def _jumps(style: Style, plan: Plan) -> Iterator[Manner | None]:
    jumps = [act for act in style.acts if act.gait == "jump"]
    for flight in plan.flights if jumps else ():
        act = min(jumps, key=lambda each: each.moving_ends.any() != flight.running)
        frames = np.flatnonzero(flight.weight(plan.times))
        if len(frames) > 1:
            own = np.interp(plan.times[frames], flight.moments, _moments(style.character, act))
            yield Manner(act.at(own), int(frames[0]), flight.weight(plan.times[frames]), flight)


def _moments(character: Character, act: Act) -> Array:
    """Return the frames of a jump's seven key moments."""
    heads = posed(character.parents, character.posture.heads / character.leg_length, act.bones)[1]
    heights, (lift, land) = heads[:, act.roles.hips, 2].mean(1), longest_flights(act.down)[0]
    reach, recovery = max(round(_CROUCH_WITHIN * act.fps), 1), _RECOVERY * act.fps
    crouched = lift - heights[max(lift - reach, 0) : lift + 1][::-1].argmin()
    absorbed = land + heights[land : land + reach + 1].argmin()
    return np.array([crouched - recovery, crouched, lift, (lift + land) / 2, land, absorbed, absorbed + recovery])


def _starts_and_stops(style: Style, plan: Plan, rhythm: Rhythm) -> Iterator[Manner | None]:
    """The swings of the leg that begins or ends the clip are kept in time with the same leg's in the plan."""
    steps, times, down = plan.steps, plan.times, rhythm.contacts.down.all(1)
    stands = [
        (first, end)
        for _, first, end in runs_of(down[:, None])
        if (end - first > _SHORTEST_STAND * plan.fps or first == 0 or end == len(down))
        and rhythm.activity[first:end].min() < _STILL
    ]
    swings = np.column_stack([steps.lift, np.roll(steps.land, -1)])
    for (_, start), (stop, _) in zip([(0, 0), *stands], [*stands, (len(down), 0)], strict=True):
        if stop <= start:
            continue
        within = steps.followed & (swings[:, 1] > times[start]) & (swings[:, 0] < times[stop - 1])
        pace = length(rhythm.velocity[start:stop]).max() / style.character.leg_length
        for kind, way in (("start", 1), ("stop", -1)):
            acts = [act for act in style.acts if act.gait == kind]
            if not acts or (start == 0 if way > 0 else stop == len(down)):
                continue
            act = min(acts, key=lambda each: abs(length(np.diff(each.path[:, :2], axis=0)).max() * each.fps - pace))
            own = np.array(sorted(runs_of(~act.down), key=lambda run: way * run[1]))
            theirs = (own[own[:, 0] == own[0, 0], 1:] - (1, 0)) / act.fps
            ours = swings[within & (steps.leg == own[0, 0])][::way]
            if count := min(len(ours) // 2, len(theirs), _SWINGS):
                ours, theirs = (np.sort(each[:count].ravel()) for each in (ours, theirs))
                yield _timed(act, plan, ours, theirs, (_LEAD, _LEAD))


def _turns(style: Style, plan: Plan, rhythm: Rhythm) -> Iterator[Manner | None]:
    for way in (1, -1):
        for _, first, end in runs_of(way * rhythm.turning[:, None] > _TURNING):
            turned = np.cumsum(way * rhythm.turning[first:end]) / plan.fps
            gone = length(rhythm.velocity[first:end]).sum() / plan.fps / style.character.leg_length
            act = turn_for(style.acts, way * turned[-1])
            if act and turned[-1] > _SMALLEST_TURN and gone < _TURNING_RADIUS * turned[-1]:
                own = np.maximum.accumulate(act.path[:, 2] / act.turn)
                theirs = np.interp(_TURN_SHARES, own, np.arange(len(own))) / act.fps
                ours = np.interp(_TURN_SHARES, turned / turned[-1], plan.times[first:end])
                yield _timed(act, plan, ours, theirs, (_LEAD, _LEAD))
