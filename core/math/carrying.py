"""Add up the motion of the ground under a creature, as moves that shift and turn about the vertical."""

from __future__ import annotations

import numpy as np

from ..work import Work
from .moving_ground import MovingGround, moved
from .rotations import axis_angle
from .vectors import Array, Z

# All tuned.
_RUN = 20  # frames whose rays are cast at once; on ground that deforms each needs a tree, for which Esc has to wait
_NEAR_GUESS = np.array([1e-4, 1e-4, 0.05])  # of the rays' height; a ray that starts this near to its place counts


def carrying_moves(
    ground: MovingGround, start: Array, feelers: Array, times: Array, span: tuple[float, float, float], carried: bool
) -> Work[Array]:
    """Return the moves (frames, 4, 4) from `start` on, that the ground makes under `feelers` (frames, n, 3).

    Feelers that are `carried` go with those moves. `span` is the ground's first height, and how far above the ground
    rays start and how far below it they end.

    Where a frame's rays start depends on all the frames before it. So a run of frames is cast from a guess, and is
    kept as far as its answers bear that guess out. The rest is the next guess.
    """
    (height, above, below), last = span, len(times) - 1
    moves, heights = np.tile(start, (last + 1, 1, 1)), np.full(last + 1, height)

    def tops_on(frames: slice) -> Array:
        places = moved(moves[frames, None], feelers[frames]) if carried else feelers[frames]
        return places * (1, 1, 0) + Z * (heights[frames, None, None] + above)

    done, guessed, run, step = 0, 0, _RUN, np.eye(4)
    while done < last:
        yield
        frames = slice(done, min(done + run, last))
        for frame in range(guessed, frames.stop):
            moves[frame + 1], heights[frame + 1] = step @ moves[frame], heights[frame] + step[2, 3]
        tops, guessed = tops_on(frames), frames.stop
        steps, highest = _steps(ground, tops, times[done : guessed + 1], above, below)
        for frame, step, top in zip(range(done, guessed), steps, highest.tolist(), strict=True):
            moves[frame + 1] = step @ moves[frame]
            heights[frame + 1] = max(top, heights[frame] - above / 2) if top > -np.inf else heights[frame]
        wrong = (np.abs(tops_on(frames) - tops) > _NEAR_GUESS * above).any((1, 2))
        kept = int(np.append(wrong, True).argmax())
        done, run = done + kept, min(max(2 * kept, run // 2), _RUN)
    return moves


def _steps(ground: MovingGround, tops: Array, times: Array, above: float, below: float) -> tuple[Array, Array]:
    """Return the ground's move under each row of `tops` (frames, n, 3) to the next time, and its highest point then."""
    hits = ground.cast(tops, -Z, above + below, times[:-1, None])
    # Ground far below is not what the creature is on.
    on = hits.found & (hits.distance < hits.distance.min(1, keepdims=True) + above)
    now, then, (rows, _) = hits.point, hits.point.copy(), np.nonzero(on)
    if len(rows):
        then[on] = ground.follow(now[on], times[rows], times[rows + 1, None])[:, 0]
    shares = on / np.maximum(on.sum(1, keepdims=True), 1)
    first, second = (shares[:, None] @ each for each in (now, then))
    before, after = (now - first) @ (1, 1j, 0), (then - second) @ (1, 1j, 0)
    steps = np.tile(np.eye(4), (len(tops), 1, 1))
    steps[:, :3, :3] = axis_angle(Z, np.angle((before.conj() * after * on).sum(1) + 1e-18))
    steps[:, :3, 3] = second[:, 0] - moved(steps, first[:, 0])
    return steps, then[..., 2].max(1, where=on, initial=-np.inf)


def without_tilt(move: Array, place: Array) -> Array:
    """Return the move without its tilt, taking this place where it does."""
    level = np.eye(4)
    level[:3, :3] = axis_angle(Z, np.arctan2(move[1, 0] - move[0, 1], move[0, 0] + move[1, 1]))
    level[:3, 3] = moved(move, place) - level[:3, :3] @ place
    return level
