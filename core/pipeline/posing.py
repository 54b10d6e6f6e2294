"""From a plan to its clip."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..analysis import Analysis, best_move
from ..clip import Clip, make_clip
from ..gait.footsteps import locate, shortened
from ..math import Array
from ..plan.acts.programme import BLEND
from ..plan.jumps.parts import cut_jump, fall_of, falling_frames
from ..plan.plan import Plan, Played
from ..plan.recorded import on_own_floor, on_what_is_raised, recorded_plan
from ..pose.acts.balance import ActStyle
from ..pose.acts.hands import reach_hands
from ..pose.acts.manner import in_manner, manners_of
from ..pose.acts.playing import feet_of, plan_within, with_own_channels
from ..pose.acts.polishing import under_polish
from ..pose.acts.proposal import Proposal, within_reach
from ..pose.feet.heels import rolled_on_steps, with_heels_raised
from ..pose.feet.pivots import on_balls, pivoted, pivots_of
from ..pose.feet.rolling import Feet, roll_feet
from ..pose.free_fall import falling_freely, keep_falling_freely
from ..pose.joining import held, joined, moves_of, replayed
from ..pose.jumps import feet_under_body, pose_jumps, rolled_in_jumps
from ..pose.layers import layers_of
from ..pose.layers.floor import floor_layers
from ..pose.limbs.planting import feet_as_posed, plant_legs
from ..pose.pose import Pose
from ..pose.rhythm import read_rhythm
from ..pose.surroundings import Surroundings
from ..pose.swings.curves import carry_soles, over_ground
from ..pose.swings.folding import under_hips
from ..pose.trunk.placing import fit_trunk
from ..rig.animation import Animation
from ..rig.character import Character
from ..settings import Settings
from ..styles.rhythm import Rhythm
from ..styles.style import Style
from ..styles.take import TakeStyle
from ..take_clip import Move, join_moves
from ..work import Work, finish
from .planning import ONE_SHOTS, idle_of, plan_walk

_STYLE_CHANGE = 0.8  # cycles on each side of a key, over which a built-in style and an example change places. Tuned


def animate(style: Style, plan: Plan, other: Style | None = None, measured: bool = True) -> Work[Clip]:
    """Return the clip of a plan, with its quality if it is to be `measured`. `other` is as for `plan_walk`."""
    pose, rhythm, shortfall = yield from pose_body(style, plan)
    pose, shortfall = yield from _with_own_motion(style, pose, rhythm, shortfall)
    settings, channels, plan = style.settings, with_own_channels(plan, style.channels(rhythm)), pose.plan
    one_shot = not plan.loop and plan.first_frame is None and settings.motion not in ("cycle", "idle")
    if one_shot or (plan.loop and rhythm.fidgets):
        pose = joined(pose, plan, rhythm, _neighbours(style, other or idle_of(style), plan.fps))
    if plan.polish:
        pose, shortfall = yield from under_polish(pose, style, rhythm)
    part = settings.jump_part if settings.motion == "jump" else "whole"
    if part == "fall":
        return (yield from _fall(style, plan, pose))
    plan = plan if part == "whole" else cut_jump(plan, part)
    clip = yield from make_clip(pose, plan, rhythm, shortfall, settings.root_motion and part == "whole", measured)
    return replace(clip, channels=channels and {name: values[plan.kept] for name, values in channels.items()})


def _with_own_motion(style: Style, pose: Pose, rhythm: Rhythm, shortfall: Array) -> Work[tuple[Pose, Array]]:
    """Return the walk with the user's clips, hands and locked frames in it, and how far each planted leg falls short.

    All are proposals, to which the legs are then bent as little as meets the plan's footsteps.
    """
    character, plan = style.character, pose.plan
    manners, acts = manners_of(style, plan, rhythm), [each for each in plan.acts if not each.upper_body]
    understudy = style.understudy if plan.keys.examples is not None else None
    if manners or acts or understudy:
        proposal = Proposal.of(character, pose.animation(plan.fps), plan)
        if understudy:
            other = (yield from pose_body(understudy, replace(plan, trace=None)))[0].animation(plan.fps)
            keyed = np.array([bool(plan.keys.example_on(frame)) for frame in range(rhythm.time.frames)], float)
            weight = rhythm.time.smooth(keyed, _STYLE_CHANGE)[:, None]
            proposal.fade_to(Proposal.of(character, other, plan), 0, weight, weight)
        for manner in manners:
            in_manner(proposal, pose, rhythm, manner)
        for played in acts:
            own = Proposal.of(character, (yield from _performed(character, plan, played)), plan, played.first)
            proposal.cut_to(own, played.first, character, rhythm.contacts, BLEND * plan.fps)
        pose, shortfall = yield from _on_its_feet(proposal, pose, style, rhythm)
    reach_hands(pose, rhythm, style.settings.solver)
    if locked := plan.locked:
        first, shown = plan.kept.start, locked.animation
        if plan.riding:
            shown = shown.moved(np.linalg.inv(plan.riding.moves[first : first + locked.last + 1]))
        proposal, own = (
            Proposal.of(character, pose.animation(plan.fps), plan),
            Proposal.of(character, shown, plan, first),
        )
        if plan.polish:  # its legs were bent to meet the polish, so its feet are in place only with that
            seen = Proposal.of(
                character, plan.polish.on_frames(np.arange(locked.last + 1)).added_to(shown), plan, first
            )
            own = replace(seen, moves=own.moves)
        proposal.cut_to(own, first, character, rhythm.contacts, BLEND * plan.fps)
        pose, shortfall = yield from _on_its_feet(proposal, pose, style, rhythm)
        reach_hands(pose, rhythm, style.settings.solver, helped=False)
    return pose, shortfall


def _performed(character: Character, plan: Plan, played: Played) -> Work[Animation]:
    """Return an act's poses on the plan's ground."""
    act, plan = played.act, plan_within(plan, played)
    style = ActStyle(character, act, plan)
    rhythm = read_rhythm(style, plan, locate(plan.steps, plan.times, len(character.legs)), plan.trajectory.homes)
    pose = Pose(character, plan, style.base_pose(rhythm))
    feet = feet_of(character, act, plan, rhythm, style.balance(rhythm))
    yield from _limbs_and_layers(pose, style, rhythm, feet, fit_trunk(pose, style, rhythm, feet)[0])
    return pose.animation(plan.fps)


def _on_its_feet(proposal: Proposal, walked: Pose, style: Style, rhythm: Rhythm) -> Work[tuple[Pose, Array]]:
    pose, feet = proposal.posed(walked, rhythm)
    within_reach(pose, rhythm, feet)
    for layer in floor_layers("tail", "wings", "head", "arms")(style):
        yield
        layer.apply(pose, rhythm, 0 * rhythm.activity)
    shortfall = yield from plant_legs(pose, style, rhythm, feet)
    keep_falling_freely(pose, rhythm)
    return pose, shortfall


def _neighbours(style: Style, other: Style, fps: float) -> tuple[Array, Array]:
    """Return the first poses of the clips that a one-shot begins and ends on."""
    motion, theirs = style.settings.motion, _first_pose(other, fps)
    if motion in (*ONE_SHOTS, "idle"):
        return theirs, theirs
    own = _first_pose(style.with_settings(replace(style.settings, motion="cycle")), fps)
    return (own, theirs) if motion == "stop" else (theirs, own)


def _fall(style: Style, jump: Plan, pose: Pose) -> Work[Clip]:
    fall = fall_of(jump)
    pose = replayed(style.character, fall, held(moves_of(pose, jump), falling_frames(jump), len(fall.kept) - 1))
    contacts = locate(fall.steps, fall.times, len(style.character.legs))
    rhythm = read_rhythm(style, fall, contacts, fall.trajectory.homes)
    return (yield from make_clip(pose, fall, rhythm, np.zeros(contacts.down.shape), root_motion=False))


def _first_pose(style: Style, fps: float) -> Array:
    plan = finish(plan_walk(style, fps))
    return moves_of(finish(pose_body(style, plan))[0], plan)[0]


def fix_take(character: Character, moves: Sequence[tuple[range, Analysis]], settings: Settings) -> Work[Clip]:
    """Return `fix_feet` of each of a take's moves, on its own frames."""
    fixed = {}
    for frames, analysis in moves:
        fixed[analysis] = Move(frames, analysis.first, (yield from fix_feet(character, analysis, settings)))
    main = fixed[best_move(list(fixed))].clip
    return main if len(moves) == 1 else join_moves(list(fixed.values()), main)


def fix_feet(character: Character, analysis: Analysis, settings: Settings) -> Work[Clip]:
    """Return an animation with its feet planted, nothing under the floor and any loop closed, and else as it was."""
    plan = recorded_plan(character, analysis)
    position, rotation = plan.trajectory.position, plan.trajectory.rotation
    style = TakeStyle.of(character, settings, analysis.walked, (position, rotation), plan.loop)
    plan = on_own_floor(character, plan)
    rhythm = read_rhythm(style, plan, locate(plan.steps, plan.times, len(character.legs)), plan.trajectory.homes)
    pose = Pose(character, plan, base := style.base_pose(rhythm))
    raised, rises = on_what_is_raised(plan, analysis)
    feet = feet_as_posed(pose, base, rhythm, rises)
    style.keep_knees_bent(rhythm.time, (feet.ankles - pose.trajectory[1][:, None]) @ rotation)
    bob, _ = fit_trunk(pose, style, rhythm, feet)
    shortfall = yield from _limbs_and_layers(pose, style, rhythm, feet, bob)
    return (yield from make_clip(pose, raised, rhythm, shortfall, root_motion=not analysis.in_place))


def pose_body(style: Style, plan: Plan) -> Work[tuple[Pose, Rhythm, Array]]:
    """Return the pose on every frame, its rhythm, and how far each planted leg falls short (frames, legs)."""
    pose, rhythm, feet, bob, strain = _trunk_over_feet(style, plan)
    # Where the trunk has no height that fits, the feet give way, though in a walk one of them has to stay down.
    if plan.trace and (strain := strain * ~plan.given[:, None]).any():
        yield
        easiest = strain.min(1, where=rhythm.contacts.down, initial=strain.max()) * (rhythm.running == 0)
        plan = replace(plan, steps=shortened(plan.steps, rhythm.contacts, plan.times, strain > easiest[:, None]))
        pose, rhythm, feet, bob, _ = _trunk_over_feet(style, plan, pose.surroundings, strain)
    return pose, rhythm, (yield from _limbs_and_layers(pose, style, rhythm, feet, bob))


def _trunk_over_feet(
    style: Style, plan: Plan, around: Surroundings | None = None, strain: Array | None = None
) -> tuple[Pose, Rhythm, Feet, Array, Array]:
    """Return the pose with only its trunk placed, the rhythm, the feet, and what `fit_trunk` does."""
    character = style.character
    contacts = locate(plan.steps, plan.times, len(character.legs))
    soles, flat, lift = carry_soles(plan, style, contacts)
    rhythm = read_rhythm(style, plan, contacts, soles)
    pose = Pose(character, plan, style.base_pose(rhythm), around)
    roll = rolled_in_jumps(style, rhythm, rolled_on_steps(character, rhythm, style.foot_roll(rhythm)))
    roll = roll if strain is None else with_heels_raised(character, rhythm, roll, strain)
    pivots = pivots_of(character, rhythm, not plan.riding)
    feet = pivoted(character, roll_feet(pose, rhythm, on_balls(character, roll, pivots), soles, flat, lift), pivots)
    return pose, rhythm, feet, *fit_trunk(pose, style, rhythm, feet_under_body(character, plan, feet))


def _limbs_and_layers(pose: Pose, style: Style, rhythm: Rhythm, feet: Feet, bob: Array) -> Work[Array]:
    """Pose all that hangs from the trunk. Returns how far each planted leg falls short (frames, legs)."""
    plan, (body_layers, leg_layers) = pose.plan, layers_of(style)
    feet = pose_jumps(pose, plan, style, rhythm, feet)
    feet = yield from falling_freely(pose, style, rhythm, feet, body_layers, bob)
    feet = yield from over_ground(pose, plan, rhythm.contacts, under_hips(pose, feet), style.settings.clearance)
    for layer in body_layers:
        yield
        layer.apply(pose, rhythm, bob)
    shortfall = yield from plant_legs(pose, style, rhythm, feet)
    for layer in leg_layers:
        yield
        layer.apply(pose, rhythm, bob)
    keep_falling_freely(pose, rhythm)
    return shortfall
