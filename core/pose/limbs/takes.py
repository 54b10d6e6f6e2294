"""The limb solver for a take: keep to the footprints and the floor, and bend no leg more sharply than the take does.

Each round is one least-squares step over all frames. A frame that still pops weighs more in the next.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ...analysis.contacts import TOUCH
from ...math import Array, cross, from_rotvec, inverse, length, reject, rotate, to_rotvec, unrotate
from ...math.filters import Timeline
from ...math.tridiagonal import EvenSteps
from ...rig.leg_model import LegModel
from ...styles.base_pose import BasePose
from ...styles.rhythm import Rhythm
from ...styles.take import UNSEEN_POP
from ...work import Work
from ..feet.lock import sole_points_over
from ..feet.rolling import Feet
from ..pose import Pose
from .freedoms import PITCH, SLIDE, PosedLimb
from .limits import UNSEEN, in_ground

# All tuned. Lengths are in leg lengths, and a cost is for a radian or a leg length, squared.
_ROUNDS = 24
_SETTLING_ROUNDS = 3  # the last of those, in which no frame gains weight
_SETTLED = 0.004  # radians; after a smaller step, a leg with no fault is done
_LARGEST_STEP = 0.2  # radians in a round, beyond which a straight line is a poor guess
_WRAP = 1.5  # seconds of a loop that are added at each end; with fewer, its two ends may settle differently
_USUAL_FPS = 30  # at which the next one holds
_EVEN_COST = 0.3  # for a change of turn that differs from the take's own
_SHARED_LIMIT = 0.7  # share of the sharpest change of any bone in the take, that every bone may have
_UNDER_LIMIT = 0.9  # share of its limit, that a frame which pops is led toward
_GAIN = 3.0  # by which such a frame's cost grows in a round
_MOST_GAIN = 1e3
_KNEE_SMOOTHING = 0.1  # cycles
_CHANCES = 2  # rounds that a probe may spend under the floor
_GIVE = 0.004  # by which a planted sole may float or sink
_CLEAR = 1.3 * TOUCH  # the height at which a foot in the air is not seen to drag
_JOINT_COST = 0.06
_TWIST_COST = 0.3
_PITCH_COST = 1.0  # a foot that rolls far from the take bears on another point, which then slides
_SLIDE_COST = 10.0
_SWING_COST = 0.6  # for moving a foot in the air
_RESTING_COST = 200.0  # for a planted sole that is off the floor at all
_FLOATING_COST = 2e4  # for one that is more than `_GIVE` over it
_SINKING_COST = 6e4
_PLANTED_COST = 2e6
_LOCKED_COST = 1e9


def solve_take(pose: Pose, rhythm: Rhythm, feet: Feet) -> Work[None]:
    """The pose has its feet planted already, and its base pose is the take."""
    character, time = pose.character, rhythm.time
    assert pose.base is not None
    if time.frames < 4:
        return
    base, to_world = pose.base, pose.trajectory[0].swapaxes(1, 2)
    taken = [leg.ways(base.turns[:, leg.bones], base.heads[:, leg.bones]) @ to_world for leg in character.legs]
    repeat = pose.trajectory[0][-1] @ pose.trajectory[0][0].T
    soles = sole_points_over(pose, feet.soles) / character.leg_length
    for leg in character.legs:
        _even_knees(pose, base, time, leg)
    busy = [
        _Solve(PosedLimb(pose, place), rhythm, feet, own, soles[:, place], repeat) for place, own in enumerate(taken)
    ]
    sharpest = max(each.sharpest[2:].max(initial=0) for each in busy)
    for rounds_left in reversed(range(_ROUNDS)):
        soles = sole_points_over(pose, feet.soles) / character.leg_length
        for each in list(busy):
            yield
            if not each.step(soles[:, each.limb.place], sharpest, rounds_left < _SETTLING_ROUNDS):
                busy.remove(each)
            each.limb.write()


def _even_knees(pose: Pose, base: BasePose, time: Timeline, leg: LegModel) -> None:
    """Planting folds a knee about the take's own axis. Smooth what is off its hinge, since no freedom can undo that."""
    for above, knee in pairwise(leg.bones[start] for start in leg.starts):
        added = unrotate(base.turns[:, above], to_rotvec(inverse(pose.rotation(above)) @ pose.rotation(knee)))
        aside, foot = reject(added, leg.frame[:, 2]), {bone: pose.driven[bone] for bone in leg.bones[leg.sole.foot :]}
        pose.swing(knee, from_rotvec(rotate(pose.whole_rotation(above), time.smooth(aside, _KNEE_SMOOTHING) - aside)))
        shift = sum(pose.head(bone) - foot[bone][1] for bone in list(foot)[:1])
        pose.driven.update({bone: (turn, head + shift) for bone, (turn, head) in foot.items()})


class _Solve:
    """The work on one leg. Its rows are frames, and a loop has more of them at both ends."""

    def __init__(self, limb: PosedLimb, rhythm: Rhythm, feet: Feet, taken: Array, soles: Array, repeat: Array) -> None:
        """`taken` (frames, links, 3) are the ways that its bones point in the take, and `soles` its probes planted."""
        time, place, leg = rhythm.time, limb.place, limb.leg
        self.limb, self.time, self.planted, self.repeat = limb, time, soles, repeat
        self.first = round(_WRAP * time.fps) * time.loop
        self.frames = time.padded(np.arange(time.frames), self.first)
        self.origins, self.down = feet.soles[:, place], rhythm.contacts.down[:, place]
        self.links = np.append(0, np.roll(limb.skin.parts[: len(leg.bones)], 1))
        self.wanted, self.last_step = self._changes(taken), np.inf
        # A loop's seam, or a closing frame that was added, may be a pop of its own, which is no licence for others.
        self.sharpest = np.maximum(length(self.wanted[1 : -1 - time.loop]).max(0), UNSEEN_POP / time.fps**2)
        self.gains, self.sunk = np.ones(self.wanted.shape[:2]), np.zeros(soles[:, 2].shape, int)
        # The points are measured from the least lift of a swing. A frame at each end of it may be lower.
        floor, around = -feet.lift[:, place] / limb.size, time.padded(self.down, 1)
        self.lowest = np.where(self.down, -_GIVE, floor + _CLEAR * ~(around[:-2] | around[2:]))
        self.shares = np.eye(len(limb.firsts))[limb.held_part]
        low, high = limb.ranges
        self.low, self.high = np.minimum(low, 0), np.maximum(high, 0)
        costs = np.full(limb.spent.shape, _JOINT_COST)
        costs[:, 0], costs[:, PITCH], costs[:, SLIDE] = _TWIST_COST, _PITCH_COST, _SLIDE_COST
        self.costs = np.where(self.low == self.high, _LOCKED_COST, costs)

    def _changes(self, ways: Array) -> Array:
        """Return how each link's turn changes on each frame (frames, links, 3). The ends of a take have no change."""
        if not self.time.loop:
            return np.pad(np.diff(ways, 2, axis=0), ((1, 1), (0, 0), (0, 0)))
        return np.diff(np.concatenate([ways[-2:-1] @ self.repeat, ways, ways[1:2] @ self.repeat.T]), 2, axis=0)

    def step(self, soles: Array, sharpest: float, settling: bool) -> bool:
        """Take one step, from where the sole's probes are now (frames, 3, probes). Returns whether one was needed.

        `sharpest` is the largest change of turn that the take has in any leg.
        """
        limb, every = self.limb, np.arange(self.time.frames)
        axes, ways = (
            limb.axes(every),
            limb.leg.ways(*(each[:, : len(limb.leg.bones)] for each in (limb.turns, limb.heads))),
        )
        changes = self._changes(ways)
        limits = np.maximum(self.sharpest, _SHARED_LIMIT * sharpest)
        pops = length(changes) > limits
        sinks = (soles[:, 2] < self.lowest[:, None] - _GIVE / 4).any()
        if self.last_step < _SETTLED and not (sinks or (self.gains[pops] < _MOST_GAIN).any()):
            return False
        if not settling:
            self.gains = np.minimum(self.gains * np.where(pops, _GAIN, 1), _MOST_GAIN)
        system = EvenSteps(self.costs, -limb.spent)
        wanted = self.wanted * np.minimum(_UNDER_LIMIT * limits / (length(self.wanted) + 1e-12), 1)[..., None]
        wanted = np.where(self.gains[..., None] > 1, wanted, self.wanted)
        turning = cross(axes[:, None], ways[:, :, None]) * limb.turned_by(self.links)[..., None]
        evenness = _EVEN_COST * (self.time.fps / _USUAL_FPS) ** 4 * self.gains
        self._keep_foot(system, axes, soles)
        self._keep_limits(system, axes)
        steps = system.solve(self.frames, turning, wanted - changes, evenness)[self.first :][: self.time.frames]
        steps *= self.costs < _LOCKED_COST
        steps[-1] = steps[0 if self.time.loop else -1]
        self.last_step = float(np.abs(steps).max())
        limb.bend(every, steps * min(_LARGEST_STEP / max(self.last_step, 1e-12), 1))
        return True

    def _keep_foot(self, system: EvenSteps, axes: Array, soles: Array) -> None:
        """A planted foot may roll on its lowest point, which stays where it is."""
        limb, every, heights = self.limb, np.arange(self.time.frames), soles[:, 2]

        def slopes(frames: Array, probes: Array) -> Array:
            points = self.origins[frames] + soles[frames, :, probes] * limb.size
            return limb.slopes(frames, axes[frames], points, np.tile(self.shares, (len(frames), 1)))

        pivots = self.planted[:, 2].argmin(1)
        moves, missed = slopes(every, pivots), (self.planted - soles)[every, :, pivots]
        for axis in range(2):
            system.ask(every, moves[..., axis], missed[:, axis], np.where(self.down, _PLANTED_COST, _SWING_COST))
        height = heights[every, pivots]
        # A foot that its leg could not plant is not forced down now.
        planted = np.maximum(height + missed[:, 2], 0)
        resting, highest = np.where(self.down, planted - height, missed[:, 2]), planted + _GIVE
        system.ask(every, moves[..., 2], resting, np.where(self.down, _RESTING_COST, _SWING_COST))
        system.ask(every, moves[..., 2], highest - height, _FLOATING_COST * (self.down & (height > highest)))
        # A probe that keeps going under is held from then on, or each step would let it go and the next catch it.
        self.sunk += heights < self.lowest[:, None]
        frames, probes = np.nonzero((heights < self.lowest[:, None]) | (self.sunk >= _CHANCES))
        costs = _SINKING_COST / np.bincount(frames)[frames]
        system.ask(
            frames, slopes(frames, probes)[..., 2], np.maximum(self.lowest[frames] - heights[frames, probes], 0), costs
        )

    def _keep_limits(self, system: EvenSteps, axes: Array) -> None:
        """The rest of the leg's skin stays out of the floor, and no hinge bends farther than it can."""
        limb, every = self.limb, np.arange(self.time.frames)
        push = in_ground(limb, every, self.down, np.full(len(every), -UNSEEN))
        slopes = limb.slopes(push.rows, axes[push.rows], push.points, push.shares)[..., 2]
        system.ask(push.rows, slopes, push.depths, _RESTING_COST)
        past = np.clip(limb.spent, self.low, self.high) - limb.spent
        frames, freedoms = np.nonzero(past)
        system.ask(frames, np.eye(past.shape[1])[freedoms], past[frames, freedoms], _RESTING_COST)
