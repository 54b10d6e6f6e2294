"""Contacts, cycles and quality of any animation, from its poses alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..math import DEGREE, Array, Z, axis_angle, length, rotate, unit
from ..math.filters import Timeline, smooth
from ..rig.animation import Animation
from ..rig.character import Character
from .contacts import floor_height, level_supports, sole_points
from .cycles import body_path, find_cycles, frames_to_close, is_one_shot, leg_shapes, moving_frames
from .floor import find_levelling, find_rests, ground_rises, sole_levels
from .footfalls import belt_velocities, cycle_timing, find_contacts, foot_motion, name_gait, without_skids
from .glitches import between_cuts, without_glitches
from .quality import Assessment, assess
from .skin import under_floor

# All tuned.
_IN_PLACE = 0.25  # leg lengths; a clip whose hips move less than this plays in place
_LEAST_STEP = 0.1  # leg lengths; a clip in which no foot moves this far is an idle
_LEAST_LIFT = 0.05  # leg lengths; so is one whose feet stay lower than this
_DRIFTING = 0.1  # leg lengths a second; and are slower than this on average
_LEAST_TURN = 3 * DEGREE  # a loop that turns less than this is taken as straight, with a seam
_FORWARD = 45.0  # degrees; a move that goes less far to the side goes forward
_WALKING_DUTY = 0.48  # feet that are down for longer walk
_STEADYING = 0.5  # seconds each way, over which the body's sway is taken out of its travel


@dataclass(frozen=True, eq=False)
class Analysis:
    walked: Animation  # with its travel, real or implied. A loop ends on its first pose
    first: int  # the animation's frame that this starts on; a pose that is held at either end is left out
    belt: Array  # (frames, 3) the travel that was added to a clip in place, world space
    in_place: bool
    repeat: Array | None  # (4, 4) the move from a loop's first pose to its last; None for a take that does not loop
    floor: float
    rises: Array  # (frames, legs) of the ground under each foot above the floor, as on a box
    uneven: bool  # it walks on a slope or on stairs, so that its figures are rough
    tilt: float  # radians by which the floor was off level; `walked` has been levelled
    glitches: Array  # the animation's frames that `walked` is carried smoothly over
    down: Array  # (frames, legs) bool
    planted: Array  # `down`, without the ends of a contact that skid too far to be held still
    cycle: range | None  # the frames of one cycle, the last of which repeats the first
    gait: str  # "idle" where no foot steps, and empty where the steps do not repeat
    phases: Array  # (legs,) touchdown, as a share of that cycle
    duties: Array  # (legs,)
    speed: float  # units per second: over the cycle, if there is one
    direction: float  # of travel, degrees to the left of the way that the hips face
    measure: Callable[[], Assessment]  # which learning a clip has no use for

    @cached_property
    def assessment(self) -> Assessment:
        return self.measure()

    @property
    def loop(self) -> bool:
        return self.repeat is not None

    @property
    def steps(self) -> bool:
        return self.gait != "idle"


def analyse_moves(character: Character, animation: Animation) -> list[tuple[range, Analysis]]:
    """Return the frames of each move between the cuts of a take, and its analysis. Most clips are one move."""
    mended, glitches = without_glitches(character, animation)
    moves = []
    for frames in between_cuts(character, mended):
        own = glitches[np.isin(glitches, frames)]
        rows = np.resize(frames, max(len(frames), 2))
        found = _analyse(character, animation.part(rows), mended.part(rows), own)
        moves.append((frames, replace(found, first=found.first + frames.start)))
    return moves


def best_move(moves: list[Analysis]) -> Analysis:
    """Return the move that stands for a take: one with a cycle, forward and walking if it can, and else the longest."""

    def merit(move: Analysis) -> tuple[bool, ...]:
        cycles = move.steps and move.cycle is not None and move.speed > 0
        return cycles, move.steps, abs(move.direction) < _FORWARD, move.duties.mean() > _WALKING_DUTY

    return max(moves, key=lambda move: (merit(move), len(move.down)))


def analyse(character: Character, animation: Animation) -> Analysis:
    """Analyse an animation as one move, whether it travels or plays in place."""
    return _analyse(character, animation, *without_glitches(character, animation))


def _analyse(character: Character, given: Animation, mended: Animation, glitches: Array) -> Analysis:
    kept, size = moving_frames(mended), character.leg_length
    given, animation = given.part(kept), mended.part(kept)
    soles = sole_points(character, animation)
    hips, strokes = body_path(character, animation)[0], length(np.ptp(soles[:, :, :2].mean(-1), axis=0))
    treads = bool(strokes.min() > max(_LEAST_STEP * size, length(np.ptp(hips, axis=0))))
    missing = frames_to_close(leg_shapes(character, animation, soles), animation.fps, treads)
    loop = missing is not None and not is_one_shot(character, animation, soles)
    if loop and missing:
        given, animation = (_with_closing_frame(character, each) for each in (given, animation))
        soles = sole_points(character, animation)
    time = Timeline(len(soles), animation.fps, 1.0, loop)
    level = find_levelling(character, soles, body_path(character, animation)[0], time)
    if level is not None:
        given, animation = (each.moved(np.tile(level, (time.frames, 1, 1))) for each in (given, animation))
        soles = sole_points(character, animation)
    hips, yaw = body_path(character, animation)
    in_place = bool(length((hips - hips[0])[:, :2]).max() < _IN_PLACE * size * (1 + loop))
    rests = find_rests(character, soles, hips, time.fps)
    rises, uneven = ground_rises(character, soles, rests)
    lowered = soles - rises[..., None, None] * Z[:, None]

    heights, velocity = foot_motion(lowered, time)
    stepping = length(np.ptp(soles.mean(-1), axis=0)) > _LEAST_STEP * size
    # Slow feet that only drift along the floor are an idle's, and so are a few that move while the others stand.
    slow, flat = length(velocity[:, :, 0]).mean() < _DRIFTING * size, heights.max(0) < _LEAST_LIFT * size
    steps = bool(stepping.any() and not (slow and 2 * flat.sum() >= len(flat)))
    climbs = np.asarray(np.diff(rises, axis=0, prepend=rises[:1]).any(1))
    cycles = find_cycles(leg_shapes(character, animation, soles), time.fps, loop, climbs) if steps else iter(())
    best = next(cycles, None)
    cycle = best[0] if best else range(time.frames) if loop and not steps else None
    span = slice(None) if cycle is None else slice(cycle.start, cycle.stop)

    levels = sole_levels(character, lowered, heights, rests)
    heights = heights - levels
    belt: Array = np.zeros((time.frames, 3))
    if steps and (in_place or (best and length((hips[span][-1] - hips[span][0])[:2]) < _LEAST_STEP * size)):
        implied = belt_velocities(character, heights, velocity, time, [best, *cycles] if best else [])
        in_place |= bool(length(implied[span].sum(0)) / time.fps > _IN_PLACE * size)
        belt = implied * in_place
    moves = np.tile(np.eye(4), (time.frames, 1, 1))
    moves[1:, :3, 3] = np.cumsum(belt[1:] + belt[:-1], 0) / (2 * time.fps)
    walked, hips, velocity = animation.moved(moves), hips + moves[:, :3, 3], velocity + belt[:, None, None]
    body = smooth(time.on_frames(np.diff(hips, axis=0)) * time.fps * (1, 1, 0), _STEADYING * time.fps, loop)
    down: Array = find_contacts(character, heights, velocity, body, time) | (flat & (not steps))
    steps = steps and not down.all()

    facing = character.axes @ axis_angle(Z, yaw[span].mean() if cycle else yaw[span][1:])
    travel = rotate(facing.swapaxes(-1, -2), np.diff(hips[span], axis=0)).mean(0) * time.fps
    ahead = velocity[span][:-1, :, 0] @ unit(hips[span][-1] - hips[span][0]) / time.fps / size
    (phases, duties), speed = cycle_timing(down[span][:-1], ahead), float(length(travel[:2])) * steps
    floor = floor_height(lowered) + float(np.median(levels))
    repeat = (moves[-1] if in_place else _repeat(hips, yaw)) if loop else None
    seen = given.moved(moves) if len(glitches) else walked
    supports = replace(level_supports(soles, floor + rises), known=down | (rises == 0))
    return Analysis(
        walked=walked,
        first=kept.start,
        belt=moves[:, :3, 3],
        in_place=in_place,
        repeat=repeat,
        floor=floor,
        rises=rises,
        uneven=uneven,
        tilt=0.0 if level is None else float(np.arccos(level[2, 2])),
        glitches=glitches,
        down=down,
        planted=without_skids(character, down, heights, velocity, time),
        cycle=cycle,
        gait="idle" if not steps else name_gait(character, phases, duties, speed) if cycle else "",
        phases=phases,
        duties=duties,
        speed=speed,
        direction=float(np.degrees(np.arctan2(travel[1], travel[0]))) * steps,
        measure=lambda: assess(character, seen, supports, under_floor(character, seen, floor), repeat=repeat),
    )


def _repeat(hips: Array, yaw: Array) -> Array:
    """Return the level move (4, 4) that takes a loop's first hips to its last."""
    move, turn = np.eye(4), yaw[-1] - yaw[0]
    move[:3, :3] = axis_angle(Z, turn * (abs(turn) > _LEAST_TURN))
    move[:2, 3] = (hips[-1] - move[:3, :3] @ hips[0])[:2]
    return move


def _with_closing_frame(character: Character, animation: Animation) -> Animation:
    """Return a loop with its first pose added at the end, as far on as its travel has got by then."""
    hips, _ = body_path(character, animation)
    ahead = (hips[-1] - hips[0]) * len(hips) / (len(hips) - 1) * (1, 1, 0)
    ahead *= length(ahead) > _IN_PLACE * character.leg_length
    rotations = np.concatenate([animation.rotations, animation.rotations[:1]])
    return Animation(animation.fps, rotations, np.concatenate([animation.heads, animation.heads[:1] + ahead]))
