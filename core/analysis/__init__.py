"""Contacts, cycles and quality of any animation, from its poses alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, Z, axis_angle, length, rotate
from ..math.filters import Timeline, running_max, smooth
from ..rig.animation import Animation
from ..rig.character import Character
from .contacts import floor_height, level_supports, sole_points
from .cycles import body_path, find_cycle, frames_to_close, leg_shapes, moving_frames
from .footfalls import cycle_timing, find_contacts, foot_motion, implied_velocity, name_gait, without_skids
from .quality import Assessment, assess
from .skin import under_floor

# All tuned.
_IN_PLACE = 0.25  # leg lengths; a clip whose hips move less than this plays in place
_LEAST_STEP = 0.1  # leg lengths; a clip in which no foot moves this far is an idle
_LEAST_TURN = 3 * DEGREE  # a loop that turns less than this is taken as straight, with a seam
_UNEVEN = 0.15  # leg lengths; the ground is not level if the feet stand at heights this far apart
_LONGEST_FLIGHT = 1.5  # seconds; some foot touches the ground at least this often
_STEADYING = 0.5  # seconds each way, over which the body's sway is taken out of its travel


@dataclass(frozen=True, eq=False)
class Analysis:
    walked: Animation  # with its travel, real or implied. A loop ends on its first pose
    first: int  # the animation's frame that this starts on; a pose that is held at either end is left out
    belt: Array  # (3,) the velocity that was added to a clip in place, world space
    in_place: bool
    repeat: Array | None  # (4, 4) the move from a loop's first pose to its last; None for a take that does not loop
    floor: float
    uneven: bool  # it walks on ground that is not level, so that nothing here can be trusted
    down: Array  # (frames, legs) bool
    planted: Array  # `down`, without the ends of a contact that skid too far to be held still
    cycle: range | None  # the frames of one cycle, the last of which repeats the first
    gait: str  # "idle" where no foot steps, and empty where the steps do not repeat
    phases: Array  # (legs,) touchdown, as a share of that cycle
    duties: Array  # (legs,)
    speed: float  # units per second: over the cycle, if there is one
    direction: float  # of travel, degrees to the left of the way that the hips face
    assessment: Assessment

    @property
    def loop(self) -> bool:
        return self.repeat is not None

    @property
    def steps(self) -> bool:
        return self.gait != "idle"


def analyse(character: Character, animation: Animation) -> Analysis:
    """Analyse an animation on a level floor, whether it travels or plays in place."""
    kept = moving_frames(animation)
    animation = Animation(animation.fps, animation.rotations[kept], animation.heads[kept])
    soles = sole_points(character, animation)
    shapes = leg_shapes(character, animation, soles)
    missing = frames_to_close(shapes, animation.fps)
    if missing:
        animation = _with_closing_frame(character, animation)
        soles = sole_points(character, animation)
        shapes = leg_shapes(character, animation, soles)
    loop, (hips, yaw) = missing is not None, body_path(character, animation)
    time = Timeline(len(soles), animation.fps, 1.0, loop)
    steps = bool(length(np.ptp(soles.mean(-1), axis=0)).max() > _LEAST_STEP * character.leg_length)
    cycle = find_cycle(shapes, animation.fps, loop) if steps else range(time.frames) if loop else None
    span = slice(None) if cycle is None else slice(cycle.start, cycle.stop)

    (heights, velocity), belt = foot_motion(soles, time), np.zeros(3)
    in_place = bool(length((hips - hips[0])[:, :2]).max() < _IN_PLACE * character.leg_length * (1 + loop))
    if steps and in_place:
        own = Timeline(len(heights[span]), animation.fps, 1.0, cycle is not None)
        belt = implied_velocity(character, heights[span], velocity[span], own)
    moves = np.tile(np.eye(4), (time.frames, 1, 1))
    moves[:, :3, 3] = np.outer(time.times, belt)
    walked, hips = animation.moved(moves), hips + moves[:, :3, 3]
    body = smooth(time.on_frames(np.diff(hips, axis=0)) * time.fps * (1, 1, 0), _STEADYING * time.fps, loop)
    down = find_contacts(character, heights, velocity + belt, body, time)
    steps = steps and not down.all()

    phases, duties = cycle_timing(down[span][:-1])
    facing = character.axes @ axis_angle(Z, yaw[span].mean() if cycle else yaw[span][1:])
    travel = rotate(facing.swapaxes(-1, -2), np.diff(hips[span], axis=0)).mean(0) * time.fps
    floor = floor_height(soles)
    footing = -running_max(-soles[:, :, 2].min((1, 2)), _LONGEST_FLIGHT / 2 * time.fps)
    repeat = (moves[-1] if in_place else _repeat(hips, yaw)) if loop else None
    return Analysis(
        walked=walked,
        first=kept.start,
        belt=belt,
        in_place=in_place,
        repeat=repeat,
        floor=floor,
        uneven=bool(np.ptp(footing) > _UNEVEN * character.leg_length),
        down=down,
        planted=without_skids(character, down, velocity + belt, time),
        cycle=cycle,
        gait="idle" if not steps else name_gait(character, phases, duties) if cycle else "",
        phases=phases,
        duties=duties,
        speed=float(length(travel[:2])) * steps,
        direction=float(np.degrees(np.arctan2(travel[1], travel[0]))) * steps,
        assessment=assess(
            character, walked, level_supports(soles, floor), under_floor(character, walked, floor), repeat=repeat
        ),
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
