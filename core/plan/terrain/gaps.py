"""Find the places along a route that are too much to step: gaps, ledges and obstacles, and where each can be left."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...math import Array, Values, Z
from ...math.ground import cast_between
from ...rig.character import Character
from ..plan import Gap
from ..walker import Walker

# All tuned. Lengths are in leg lengths.
_WIDEST_STEP = 0.5  # a wider gap is jumped
_HIGHEST_STEP = 0.4  # a higher ledge is jumped
_HIGHEST_FOLD = 0.62  # and so is one that is this share of an upright leg's standing length
_HURDLE_WIDTH = 0.8  # a wider thing is stepped onto, and not over
_HURDLE_FOLDS = (0.45, 0.72)  # shares of that length that a foot lifts over: on two legs, and on more
_STIFF_HURDLE = 0.25  # the same with no knees
_HIGHEST_JUMP = 0.5  # of the longest
_LOOKING_ON = 3  # times the longest jump, to say how far the other side is
_LANDING_ROOM = 0.2  # more than the creature's feet take up
_WALL_TOP = 0.6  # more than that, on something that is jumped over and not onto
_EYE = 0.9  # of the rays' height
_BUMP = 0.15  # between neighbouring samples of ground that is fit to land on
_RUN = 24  # samples that are looked at in one batch
_SAME = 1e-5  # heights that differ only by rounding


@dataclass(frozen=True, eq=False)
class _Way:
    walker: Walker
    lanes: Array  # (samples, 3, 3) the middle, the left and the right
    spacing: float
    seen: dict[int, tuple[float, bool, float, bool]] = field(default_factory=dict)  # a height, and `look` from it

    def look(self, sample: int, height: float) -> tuple[bool, float, bool]:
        """Return whether the way to a sample from ground at `height` is open, and its `footing`."""
        walker = self.walker
        if sample not in self.seen or abs(self.seen[sample][0] - height) > _SAME * walker.leg_length:
            # The next ones are looked at too, each from the height that the last to bear a foot seems to have.
            samples, above = np.arange(sample, min(sample + _RUN, len(self.lanes))), walker.ray_height
            levels, bears = self.footing(samples[:-1], height + above, height - above)
            heights = np.append(height, levels)[np.maximum.accumulate(np.append(0, bears) * (samples - sample))]
            ends = self.lanes[[samples - 1, samples], 0] * (1, 1, 0) + Z * (heights + _EYE * above)[:, None]
            levels, bears = self.footing(samples, heights + above, heights - highest_step(walker.character))
            columns = heights, ~cast_between(walker.ground, *ends).found, levels, bears
            self.seen.update(zip(samples.tolist(), zip(*(each.tolist() for each in columns), strict=True), strict=True))
        return self.seen[sample][1:]

    def footing(self, samples: Array, top: Values, bottom: Values) -> tuple[Array, Array]:
        """Return the height of the first surface below `top` at each sample, or NaN, and whether it bears a foot."""
        walker, starts = self.walker, self.lanes[samples] * (1, 1, 0) + Z * np.reshape(top, (-1, 1, 1))
        hits = walker.ground.cast(starts, -Z, np.reshape(top - bottom, (-1, 1)))
        bears = hits.allowed & (np.abs(hits.normal[..., 2]) >= np.cos(np.radians(walker.settings.slope_limit + 0.01)))
        heights, astride = np.where(hits.found, hits.point[..., 2], np.nan), ~bears[:, 0] & bears[:, 1:].all(1)
        return np.where(astride, heights[:, 1], heights[:, 0]), bears[:, 0] | astride

    def is_open(self, first: int, last: int, height: float) -> bool:
        line = self.lanes[first : last + 1, 0] * (1, 1, 0) + Z * height
        return not cast_between(self.walker.ground, line[:-1], line[1:]).found.any()


def find_gaps(walker: Walker, lanes: Array, spacing: float, start: int, height: float) -> list[Gap]:
    """Return the gaps from sample `start` on, where the ground is at `height`. The last may be too much to jump."""
    way, size, gaps = _Way(walker, lanes, spacing), walker.leg_length, list[Gap]()
    if not walker.settings.jump and _highest_hurdle(walker) >= _HIGHEST_STEP * size:
        return gaps
    sample, stood = start, False
    while sample < len(lanes) - 1:
        step = _next_footing(way, sample, height)
        hurdle = _hurdle(way, sample, height) if stood and (not step or step[1] > height + _BUMP * size / 2) else None
        if hurdle or (stood and not step and walker.settings.jump):
            if not (gap := hurdle or _other_side(way, sample, height)):
                break
            gaps.append(gap)
            if gap.fault:
                break
            step = int(gap.after), gap.heights[1]
        sample, height, stood = *(step or (sample + 1, height)), bool(step)
    return gaps


def highest_step(character: Character) -> float:
    """Return the height of the highest ledge that is stepped, and not jumped."""
    return min(_HIGHEST_STEP * character.leg_length, _HIGHEST_FOLD * _upright_leg(character))


def _upright_leg(character: Character) -> float:
    return float(character.chords.min(where=~character.sprawled, initial=np.inf))


def _highest_hurdle(walker: Walker) -> float:
    character = walker.character
    share = _STIFF_HURDLE if not character.has_knee.any() else _HURDLE_FOLDS[not character.is_biped]
    return share * _upright_leg(character)


def _next_footing(way: _Way, sample: int, height: float) -> tuple[int, float] | None:
    """Return the next sample that a foot can step to, and its height."""
    walker = way.walker
    highest = highest_step(walker.character)
    last = min(sample + 1 + int(_WIDEST_STEP * walker.leg_length / way.spacing), len(way.lanes) - 1)
    for ahead in range(sample + 1, last + 1):
        is_open, level, bears = way.look(ahead, height)
        if not is_open or level > height + highest:
            return None
        if bears:
            return ahead, level
    return None


def _hurdle(way: _Way, sample: int, height: float) -> Gap | None:
    """Return a log or the like just ahead, which a longer leg would step over and this one has to hop."""
    walker, size = way.walker, way.walker.leg_length
    samples = np.arange(sample + 1, min(sample + 2 + int(_HURDLE_WIDTH * size / way.spacing), len(way.lanes)))
    levels, bears = way.footing(samples, height + walker.ray_height, height - _BUMP * size)
    high = np.maximum.accumulate(levels > height + _highest_hurdle(walker))
    down = np.flatnonzero(high & bears & (levels < height + _BUMP * size / 2))
    if not len(down) or not way.is_open(sample, samples[down[0]], height + _EYE * walker.ray_height):
        return None
    return Gap(sample, samples[down[0]], (height, float(levels[down[0]])))


def _other_side(way: _Way, sample: int, height: float) -> Gap | None:
    """Return the jump to the nearest ground with room to land. A pit or a wall is cleared if it can be."""
    walker, size = way.walker, way.walker.leg_length
    longest, room = walker.settings.longest_jump * size, _landing_room(walker) / way.spacing
    samples = np.arange(sample + 1, min(sample + int(_LOOKING_ON * longest / way.spacing + room) + 2, len(way.lanes)))
    here = way.lanes[sample - 1, 0] * (1, 1, 0) + Z * (height + walker.ray_height)  # clear of a wall's face
    headroom = float(walker.ground.cast(here[None], Z, _LOOKING_ON * longest).distance[0])
    top = here[2] + min(0.99 * headroom, _LOOKING_ON * longest)
    levels, bears = way.footing(samples, top, height - _LOOKING_ON * longest)
    even = bears[1:] & bears[:-1] & (np.abs(np.diff(levels)) < _BUMP * size)
    first, last = np.flatnonzero(np.diff(even, prepend=False, append=False)).reshape(-1, 2).T
    first, last = first[last - first >= room - 1], last[last - first >= room - 1]
    narrow = (last - first - room) * way.spacing < _WALL_TOP * size
    walls = samples[first[narrow & (first * way.spacing < _WIDEST_STEP * size / 2) & (levels[first] > height)]]
    gaps = [_checked(walker, Gap(sample, samples[each], (height, float(levels[each]))), way.spacing) for each in first]
    # The ground under a hanging obstacle, or a little more of the same floor, is not the other side.
    gaps = [gap for gap in gaps if gap.after > sample + 1 or abs(gap.heights[1] - height) > _BUMP * size]
    pit = height - _HIGHEST_STEP * size
    return min(gaps, default=None, key=lambda gap: (bool(gap.fault), gap.heights[1] < pit, gap.after in walls))


def _landing_room(walker: Walker) -> float:
    feet = walker.standing_homes[:, :1] + walker.character.foot_rims[..., 0]
    return float(np.ptp(feet)) + _LANDING_ROOM * walker.leg_length


def _checked(walker: Walker, gap: Gap, spacing: float) -> Gap:
    longest = walker.settings.longest_jump * walker.leg_length
    rise, width = gap.heights[1] - gap.heights[0], (gap.after - gap.before - 1) * spacing
    for size, most, where, fault in (
        (width, longest, "away", "far"),
        (rise, _HIGHEST_JUMP * longest, "higher", "high"),
        (-rise, longest, "lower", "far down"),
    ):
        if size > most:
            said = f"the other side is {size:.3g} units {where}, which is too {fault} to jump: the most is {most:.3g}"
            return Gap(gap.before, gap.after, gap.heights, said)
    return gap
