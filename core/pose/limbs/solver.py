"""The limb solver: bend each posed leg as little and as smoothly as meets all of its limits together.

Each round is one least-squares step over the frames near a fault, so a leg with none is left as it was proposed.
"""

from __future__ import annotations

import numpy as np

from ...math import Array, dot, length, unit
from ...math.curves import bump
from ...math.filters import running_max
from ...math.tridiagonal import SmoothSteps
from ...rig.leg_model import FootKind
from ...styles.rhythm import Rhythm
from ...work import Work
from ..feet.rolling import Feet
from ..pose import Pose
from .bearing import UNSEEN_SLIP, Bearings
from .freedoms import PITCH, SLIDE, PosedLimb
from .limits import UNSEEN, Push, in_ground, too_fast
from .neighbours import Neighbours

# All tuned. A cost is for a radian or a leg length, squared.
_ROUNDS = 13
_SETTLING_ROUNDS = 2  # the very last, in which only planted feet are put back
_LARGEST_STEP = 0.3  # radians in a round, beyond which a straight line is a poor guess
_LEAST_TRUST = 0.05  # the same, once a leg has turned back several times
_TURNING_BACK = 0.7  # the cosine between one step and the reverse of the last, from which it counts as that
_SMOOTHING = 0.07  # cycles over which a change fades
_SPREAD = 4  # times that span, for which frames on both sides of a fault take part
_SWING_ROOM = 0.019  # leg lengths that all the skin of a leg in the air keeps from the ground
_TAKING_OFF = 0.045  # seconds from each end of its swing, by which it has that room
_STRAYING = 2.5  # leg lengths a second, at which a foot may leave its path from either end of its swing
_TOES_UP = 2.0  # radians for all of a swing's arc, by which a heel may hang under its toes
_TURN_LEVER = 0.2  # leg lengths that a radian past a limit counts as
_JOINT_COST = 0.06
_TWIST_COST = 0.1
_PITCH_COST = 0.04  # of a foot in mid-swing; toward both ends it rises to a planted one's
_HEEL_COST = 0.5  # for raising the heel of a planted foot
_SLIDE_COST = 10.0
_SWING_COST = 0.6  # for moving a foot in mid-swing; it rises toward both ends
_LIMIT_COST = 400.0
_MEETING_COST = 20.0  # much less, or a leg that has no way to give would thrash about for one
_PLANTED_COST = 4e4
_LOCKED_COST = 1e7


def solve_limbs(pose: Pose, rhythm: Rhythm, feet: Feet, bearings: Bearings) -> Work[Array]:
    """Returns how far each planted sole is still from its place (frames, legs, 3)."""
    heels = np.arcsin(np.clip(-dot(feet.rotation[..., 0], feet.flat[..., 2]), 0, 1)) + _TOES_UP * feet.arc
    limbs = [PosedLimb(pose, place, down, heels[:, place]) for place, down in enumerate(rhythm.contacts.down.T)]
    neighbours = Neighbours(limbs)
    busy = [_Solve(limb, neighbours, bearings, rhythm, feet) for limb in limbs]
    for rounds_left in reversed(range(_ROUNDS)):
        if not busy:
            break
        missed = bearings.missed([each.limb for each in busy])
        for each in list(busy):
            yield
            if not each.step(rounds_left, missed[:, each.limb.place]):
                busy.remove(each)
    for limb in limbs:
        limb.write()
    return bearings.missed(limbs)


class _Solve:
    """The work on one leg. Its rows are frames, and a loop has more of them at both ends, so that it has no ends."""

    def __init__(self, limb: PosedLimb, neighbours: Neighbours, bearings: Bearings, rhythm: Rhythm, feet: Feet) -> None:
        self.limb, self.time = limb, rhythm.time
        self.neighbours, self.bearings = neighbours, bearings
        time, place = self.time, limb.place
        self.smoothing = max(_SMOOTHING * time.period * time.fps, 1.0)
        self.first = int(_SPREAD * self.smoothing) * time.loop
        self.frames = time.padded(np.arange(time.frames), self.first)
        self.rows = np.arange(len(self.frames))  # those that are near a fault
        self.down, self.swing = rhythm.contacts.down[:, place], rhythm.contacts.swing[:, place]
        # A leg that stands on a shoe with no bone cannot move at all, since that would roll the shoe.
        self.fixed = self.down & (limb.leg.sole.kind is FootKind.SHOE)
        left, coming = rhythm.contacts.step[:, place], rhythm.contacts.coming[:, place]
        seconds = np.minimum(time.times - rhythm.steps.lift[left], rhythm.steps.land[coming] - time.times)
        self.room = np.minimum(_SWING_ROOM * np.clip(seconds / _TAKING_OFF, 0, 1), feet.lift[:, place] / limb.size)
        self.path, self.leeway = bearings.leading(limb), _STRAYING * (np.maximum(seconds, 0) + 0.5 / time.fps)
        self.last, self.trust = 0 * limb.spent, np.full(time.frames, _LARGEST_STEP)

    def step(self, rounds_left: int, missed: Array) -> bool:
        """Take one step toward the limits. Returns whether one was needed."""
        limb, looked, frames, pushes = self.limb, self.rows, self.frames[self.rows], []
        settling = rounds_left < _SETTLING_ROUNDS
        bound = not settling
        if bound:
            pushes.append((in_ground(limb, frames, self.down[frames], self.room[frames]), _LIMIT_COST))
            pushes += [(push, _MEETING_COST) for push in self.neighbours.pushes(limb, frames)]
        # A foot that has just left the ground, or is about to land, cannot be far from its path.
        back = (self.path - self.bearings.leading(limb)) / limb.size
        back = unit(back) * np.maximum(length(back) - self.leeway, 0)[:, None]
        missed = np.where(self.down[:, None], missed / limb.size, back)
        excess, past = too_fast(limb, self.time) * bound, limb.past_limits() * bound
        faults = (length(missed) > UNSEEN_SLIP) | (np.hstack([excess, np.abs(past)]).max(1) * _TURN_LEVER > UNSEEN)
        for push, _ in pushes:
            faults[frames[push.rows[push.depths > UNSEEN]]] = True
        faults &= ~self.fixed | excess.any(1)
        faults[0] |= faults[-1] and self.time.loop  # they are one frame
        if faults.any():
            self.rows = np.flatnonzero(running_max(faults[self.frames], _SPREAD * self.smoothing))
            self._bend(looked, pushes, missed, past, excess, settling)
        return bool(faults.any())

    def _bend(
        self, looked: Array, pushes: list[tuple[Push, float]], missed: Array, past: Array, excess: Array, settling: bool
    ) -> None:
        """Solve for all of these faults at once. The pushes count their rows among those that were `looked` at."""
        limb, frames, joined = self.limb, self.frames[self.rows], np.diff(self.rows) == 1
        axes, costs = limb.axes(frames), self._costs(frames)
        system = SmoothSteps(costs, joined, self.smoothing * (not settling))
        holding = 1 / (bump(self.swing[frames]) ** 2 * ~missed[frames].any(1) / _SWING_COST + 1 / _PLANTED_COST)
        system.ask_of_all(limb.slopes(frames, axes, *self.bearings.holds(limb, frames)), missed[frames], holding)
        for push, cost in pushes:
            rows = np.searchsorted(self.rows[:-1], looked[push.rows])
            rows = rows[kept := self.rows[rows] == looked[push.rows]]
            slopes = limb.slopes(frames[rows], axes[rows], push.points[kept], push.shares[kept])
            system.ask(rows, dot(slopes, push.ways[kept, None]), push.depths[kept], cost)
        rows, freedoms = np.nonzero(past[frames])
        system.ask(rows, np.eye(axes.shape[1])[freedoms], past[frames[rows], freedoms], _LIMIT_COST)
        rows, parts = np.nonzero(excess[frames[:-1]] * joined[:, None])
        about = limb.turning_axes(frames[rows], parts)[:, None]
        now, later = (dot(axes[each], about) * limb.turned_by(parts) for each in (rows, rows + 1))
        system.ask(rows, now, excess[frames[rows], parts], _LIMIT_COST * _TURN_LEVER**2, -later)

        # A heel cannot go below its footprint, so the other joints must not count on that.
        solved, least = system.solve(), (limb.ranges[0] - limb.spent)[frames, PITCH]
        if len(rows := np.flatnonzero(solved[:, PITCH] < least - UNSEEN)):
            system.ask(rows, np.eye(axes.shape[1])[np.full(len(rows), PITCH)], least[rows], _LOCKED_COST)
            solved = system.solve()
        solved[:, PITCH] = np.maximum(solved[:, PITCH], least)
        steps = np.zeros((len(self.frames), axes.shape[1]))
        steps[self.rows] = solved * (costs < _LOCKED_COST)
        steps = steps[self.first :][: self.time.frames]
        steps[-1] = steps[0 if self.time.loop else -1]
        bent = np.flatnonzero(largest := np.abs(steps).max(1))
        # A leg that goes to and fro between two limits has to settle between them.
        back = dot(steps, self.last) < -_TURNING_BACK * length(steps) * length(self.last)
        self.trust[back] = np.maximum(np.minimum(self.trust, np.abs(self.last).max(1)) / 2, _LEAST_TRUST)[back]
        steps[bent] *= np.minimum((_LARGEST_STEP if settling else self.trust[bent]) / largest[bent], 1)[:, None]
        self.last = steps
        limb.bend(bent, steps[bent])

    def _costs(self, frames: Array) -> Array:
        limb = self.limb
        costs = np.full(limb.spent[frames].shape, _JOINT_COST)
        costs[:, 0], costs[:, SLIDE] = _TWIST_COST, _SLIDE_COST
        costs[:, PITCH] = _HEEL_COST * (_PITCH_COST / _HEEL_COST) ** bump(self.swing[frames])
        locked = np.equal(*limb.ranges)[frames] | self.fixed[frames, None]
        return np.where(locked, _LOCKED_COST, costs)
