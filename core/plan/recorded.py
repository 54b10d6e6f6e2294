"""The plan that an animation follows, read off its analysis."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..analysis import Analysis
from ..analysis.cycles import body_path
from ..gait.cycle import Cycle
from ..gait.footsteps import Footsteps, locate
from ..gait.schedule import GaitSchedule
from ..gait.tables import gaits_for
from ..math import Array, Z, axis_angle, rotate
from ..math.curves import arc_lengths, at
from ..math.filters import padded, smooth
from ..math.ground import LevelGround
from ..rig.character import Character
from .plan import Plan, Trajectory, rigid_homes

# All tuned.
_STEADYING = 0.5  # seconds each way, over which the body's sway is taken out of its travel
_OTHER_FLOOR = 0.2  # leg lengths above or below the rig's own
_USUAL_CYCLE = 1.0  # seconds; sets the filters where steps do not repeat


def recorded_plan(character: Character, analysis: Analysis) -> Plan:
    """Return a plan whose footsteps have the animation's times. Each lies at its leg's home."""
    fps, frames = analysis.walked.fps, len(analysis.down)
    seconds = (len(analysis.cycle) - 1) / fps if analysis.cycle and analysis.steps else _USUAL_CYCLE
    position, rotation = _travel(character, analysis)
    homes, home_rotations = rigid_homes(position, rotation, character.homes)
    ones, speed = np.ones(frames), analysis.speed
    trajectory = Trajectory(
        position, rotation, homes, home_rotations, arc_lengths(position), speed * ones, ones, seconds * fps
    )
    gaits, halves = gaits_for(character.sides), np.full(len(character.legs), 0.5)
    cycle = Cycle(
        gait=gaits.get(analysis.gait, gaits["walk"]),
        stride=speed * seconds,
        seconds=seconds,
        step_height=0.0,
        skew=0.0,
        turn_rate=0.0,
        phases=analysis.phases,
        duties=analysis.duties,
        centres=halves,
        homes=character.homes,
        step_lengths=2 * halves * speed * seconds,
        warnings=(),
    )
    leg, land, lift = _contacts(analysis)
    middles = (np.clip(land, 0, frames) + np.clip(lift, 0, frames)) / 2
    prints, turns = at(homes, middles, leg), rotation[np.minimum(middles.astype(int), frames - 1)]
    steps = Footsteps(leg, land / fps, lift / fps, prints, turns, prints[:, None].repeat(2, 1))
    gait = GaitSchedule.steady(cycle, frames)
    return Plan(fps, trajectory, steps, gait, cycle, LevelGround(analysis.floor), analysis.loop, range(frames))


def on_own_floor(character: Character, plan: Plan) -> Plan:
    """Return the plan on the floor that the rig stands on, if its feet only sank into that or floated over it."""
    rise = character.origin[2] - plan.trajectory.position[0, 2]
    if abs(rise) > _OTHER_FLOOR * character.leg_length:
        return plan
    trajectory = replace(
        plan.trajectory, position=plan.trajectory.position + Z * rise, homes=plan.trajectory.homes + Z * rise
    )
    steps = replace(plan.steps, position=plan.steps.position + Z * rise)
    return replace(plan, trajectory=trajectory, steps=steps, ground=LevelGround(float(character.origin[2])))


def on_what_is_raised(plan: Plan, analysis: Analysis) -> tuple[Plan, Array]:
    """Return the plan with its footsteps on any box or stair, and that height for each foot (frames, legs).

    A foot in the air has the lower of its two footsteps' heights.
    """
    steps, last = plan.steps, len(analysis.rises) - 1
    ends = np.rint(np.clip(np.column_stack([steps.land, steps.lift]) * plan.fps, 0, last)).astype(int)
    own = np.array([np.median(analysis.rises[a : b + 1, leg]) for leg, (a, b) in zip(steps.leg, ends, strict=True)])
    contacts = locate(steps, plan.times, analysis.rises.shape[1])
    rises = np.where(contacts.down, own[contacts.step], np.minimum(own[contacts.step], own[contacts.coming]))
    return replace(plan, steps=replace(steps, position=steps.position + np.outer(own, Z))), rises


def _travel(character: Character, analysis: Analysis) -> tuple[Array, Array]:
    """Return the trajectory's positions and rotations: even for a loop, and after the hips for a take."""
    walked = analysis.walked
    times = np.arange(len(walked.heads)) / walked.fps
    start = np.append(character.origin[:2], analysis.floor)
    if analysis.repeat is None and not analysis.in_place:
        hips, yaw = body_path(character, walked)
        rotation = character.axes @ axis_angle(Z, smooth(yaw, _STEADYING * walked.fps))
        position = smooth(hips, _STEADYING * walked.fps) - rotate(rotation, character.hips.mean(0))
        return position * (1, 1, 0) + Z * analysis.floor, rotation
    if analysis.in_place:
        return start + analysis.belt, np.tile(character.axes, (len(times), 1, 1))
    assert analysis.repeat is not None
    moved = analysis.repeat[:3, :3] @ start + analysis.repeat[:3, 3] - start
    turn = np.arctan2(analysis.repeat[1, 0], analysis.repeat[0, 0])
    shares = times / max(times[-1], 1e-9)
    return start + np.outer(shares, moved), character.axes @ axis_angle(Z, turn * shares)


def _contacts(analysis: Analysis) -> tuple[Array, Array, Array]:
    """Return each contact's leg, and the frames on which it begins and ends, reaching past both ends of the clip."""
    reach = len(analysis.down) if analysis.loop else 1
    down = padded(analysis.planted, reach, analysis.loop)
    down[[0, -1]] = True  # a foot in the air at either end comes from somewhere, and goes somewhere
    edges = np.diff(down.astype(int), axis=0, prepend=0, append=0).T
    (leg, land), (_, lift) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    return leg, np.where(land == 0, -np.inf, land - reach), np.where(lift == len(down), np.inf, lift - 1 - reach)
