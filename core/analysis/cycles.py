"""Where the body of any animation goes, and over which frames its legs repeat."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..math import DEGREE, Array, Z, axis_angle, dot, length, rotate, unit
from ..rig.animation import Animation
from ..rig.character import Character

# All tuned on artists' loops and on captures.
_CYCLE_SECONDS = (0.2, 4.0)  # the range of cycle times that is searched
_LEAST_MOTION = 0.6  # share of the liveliest cycle's leg motion; a cycle with less is a pause or a first step
_LEAST_OTHER_MOTION = 0.3  # the same share, for another way of stepping in the same take
_MOST_CYCLE_GAP = 0.45  # a cycle's ends may differ by this share of how far the legs move in half of it
_SAME_LENGTH = 1.5  # times the shortest cycle; among cycles up to this long, the one that closes best is taken
_SAME_WAY = 0.3  # the least cosine between the legs' motion at a cycle's two ends
_MOST_LOOP_GAP = 0.2  # a loop's ends may differ by this share of how far the legs get from their first pose
_EXACT_LOOP_GAP = 0.02  # the same share; a clip that closes this well is a loop, even if it has many cycles
_REVERSAL_COST = 0.25  # share of a frame's move that is added to the gap where the legs turn round at the seam
_HELD = 1e-3  # share of the largest change in one frame; a frame that changes less is a held pose
_STANDING = 0.3  # leg lengths a second; a body whose hips and feet are slower stands
_TURNED = 10 * DEGREE  # a take that stands this far round from where it began is no loop
_GONE = 0.25  # leg lengths; nor is one that stands this far away
_SAME_POSE = 0.01  # leg lengths; unless every joint is this near to its first pose
_MOST_OF_LOOP = 0.75  # a cycle that takes more of a loop than this is the whole loop


def body_path(character: Character, animation: Animation) -> tuple[Array, Array]:
    """Return the middle of the hips (frames, 3), and their turn about the vertical (frames,), unwrapped."""
    hips = [leg.bones[0] for leg in character.legs]
    carriers = [character.parents[leg.girdle or leg.bones[0]] for leg in character.legs]
    return animation.heads[:, hips].mean(1), yaw_of(character, animation, carriers)


def yaw_of(character: Character, animation: Animation, bones: list[int]) -> Array:
    """Return the turn that these bones share about the vertical (frames,), from the posture and unwrapped."""
    left = rotate(animation.rotations[:, bones], character.posture.turns[bones, 1]).sum(1) @ character.axes
    return np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))


def leg_shapes(character: Character, animation: Animation, soles: Array) -> Array:
    """Return the legs' joints and soles as the hips see them, in a row for each frame, in leg lengths."""
    middle, yaw = body_path(character, animation)
    joints = animation.heads[:, [bone for leg in character.legs for bone in leg.bones]]
    points = np.concatenate([joints, soles.mean(-1)], 1) - middle[:, None]
    return (points @ axis_angle(Z, yaw)).reshape(len(points), -1) / character.leg_length


def frames_to_close(shapes: Array, fps: float, treads: bool) -> int | None:
    """Return 0 for a loop whose last frame is its first, 1 for one that leaves that frame out, and else None.

    A clip in which every foot `treads` on the spot can only be meant as a loop, so it may close worse.
    """
    if len(shapes) < 3:
        return None
    misses = length(np.array([shapes[-1], 2 * shapes[-1] - shapes[-2]]) - shapes[0])
    # A pose that is a frame's move from the first leads into it too, though the legs turn round there.
    step = max(length(shapes[-1] - shapes[-2]), length(shapes[1] - shapes[0]))
    misses[1] = min(misses[1], abs(misses[0] - step) + _REVERSAL_COST * step)
    miss = (misses.min() - 1e-3) / max(float(length(shapes - shapes[0]).max()), 1e-9)
    # A take of many cycles may end near its first pose by chance.
    if miss > (_MOST_CYCLE_GAP if treads else _MOST_LOOP_GAP) or (
        miss > _EXACT_LOOP_GAP and len(find_cycle(shapes, fps, loops=True) or ()) < len(shapes)
    ):
        return None
    return int(misses[1] < misses[0] / 2)


def is_one_shot(character: Character, animation: Animation, soles: Array) -> bool:
    """Return whether it stands at both ends, and has turned or gone away between. Its legs alone look like a loop."""
    (hips, yaw), size = body_path(character, animation), character.leg_length
    paces = np.abs(soles[[1, -1]] - soles[[0, -2]]).mean(-1).max(), length(hips[[1, -1]] - hips[[0, -2]]).max()
    if max(paces) * animation.fps > _STANDING * size:
        return False
    ends = (animation.heads[[0, -1]] - hips[[0, -1], None]) @ axis_angle(Z, yaw[[0, -1]])
    gone = length(hips[-1] - hips[0]) > _GONE * size and length(ends[1] - ends[0]).max() > _SAME_POSE * size
    return bool(gone or abs(yaw[-1] - yaw[0]) > _TURNED)


def moving_frames(animation: Animation) -> slice:
    """Return the frames without those at either end on which nothing moves at all."""
    changes = length(np.diff(animation.heads, axis=0)).max(1) / max(float(np.ptp(animation.heads[0])), 1e-30)
    changes += np.abs(np.diff(animation.rotations, axis=0)).max((1, 2, 3))
    moving = np.flatnonzero(changes > _HELD * changes.max(initial=0))
    return slice(int(moving[0]), int(moving[-1]) + 2) if len(moving) > 1 else slice(0, len(animation.heads))


def find_cycle(shapes: Array, fps: float, loops: bool) -> range | None:
    """Return the frames of the best single cycle, the last of which repeats the first. None if nothing repeats."""
    return next(find_cycles(shapes, fps, loops), (None,))[0]


def find_cycles(shapes: Array, fps: float, loops: bool, changes: Array | None = None) -> Iterator[tuple[range, range]]:
    """Yield the best cycle of each way of stepping, the best first, and all the frames that step in that way.

    A cycle avoids the frames that `changes` (frames,) marks, if it can.
    """
    count, moves = len(shapes), unit(np.gradient(shapes, axis=0))
    longest = min(round(_CYCLE_SECONDS[1] * fps), round(_MOST_OF_LOOP * count) if loops else count - 1)
    found = []
    for span in range(max(round(_CYCLE_SECONDS[0] * fps), 4), longest + 1):
        first = np.arange(count - span)
        gap, swing = (length(shapes[first + ahead] - shapes[first]) for ahead in (span, span // 2))
        closing = np.where(dot(moves[first], moves[first + span]) > _SAME_WAY, gap / np.maximum(swing, 1e-9), np.inf)
        # Two poses may match by chance, as where a skip changes legs. A true cycle also does a little before or after.
        shift = max(span // 4, 1)
        around = np.pad(gap, shift, constant_values=np.inf)
        lasts = np.minimum(around[: len(gap)], around[2 * shift :]) < _MOST_CYCLE_GAP * swing
        found.append(np.column_stack([first, first + span, closing, swing, lasts]))
    rows = np.vstack([np.zeros((0, 5)), *found])
    liveliest = rows[:, 3].max(initial=0)
    rows = rows[(rows[:, 2] < _MOST_CYCLE_GAP) & (rows[:, 3] > _LEAST_OTHER_MOTION * liveliest)]
    (first, last), (closing, swing, lasts) = rows[:, :2].T.astype(int), rows[:, 2:].T
    passed = np.cumsum(np.zeros(count) if changes is None else changes)
    free, good = np.ones(len(rows), bool), swing > _LEAST_MOTION * liveliest
    for better in (passed[first] == passed[last], lasts > 0):
        good = good & better if (good & better).any() else good
    if loops and not good.any():
        yield range(count), range(count)
    while good.any():
        spans = last - first
        best = int(np.argmin(np.where(good & (spans < _SAME_LENGTH * float(spans[good].min())), closing, np.inf)))
        span, start = int(spans[best]), int(first[best])
        differs = np.flatnonzero(length(shapes[span:] - shapes[:-span]) > _MOST_CYCLE_GAP * swing[best])
        since = int(differs[differs < start].max(initial=-1)) + 1
        until = int(differs[differs > start].min(initial=count - span)) + span
        yield range(start, start + span + 1), range(since, until)
        free &= (last <= since) | (first >= until - 1)
        good = free & (swing > _LEAST_MOTION * swing[free].max(initial=0))
