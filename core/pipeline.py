"""From a style, which holds the character and the settings, to a clip.

Every stage is called from here, and every retry is made here.

settings, route ─▶ trajectory ─▶ steps ─▶ swings ─▶ Plan
Plan ─▶ feet ─▶ trunk ─▶ body layers ─▶ legs, foot lock ─▶ layers on the legs ─▶ Animation ─▶ Clip, Quality
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from .analysis import Analysis, best_move
from .clip import Clip, make_clip
from .gait.cycle import Cycle, choose_cycle
from .gait.footsteps import Footsteps, locate, shortened
from .math import Array
from .math.curves import at
from .math.ground import LevelGround
from .plan.acts.footing import own_turn
from .plan.acts.programme import BLEND, needs_programme, walk_programme
from .plan.edits import apply_edits
from .plan.guides import ObjectMotion, Route
from .plan.jumps.in_stride import step_leap
from .plan.jumps.joining import Stretch, joined_steps, jump_frames, jump_from, stretch_after
from .plan.jumps.one_shot import one_jump
from .plan.jumps.parts import cut_jump, fall_of, falling_frames
from .plan.jumps.running import with_flights, with_leaps
from .plan.jumps.sites import find_site, stop_before, stops_for
from .plan.jumps.standing import Jump
from .plan.plan import Gap, Plan, Played, Trajectory
from .plan.punctuality import timing_warnings, usual_gait, without_runs
from .plan.recorded import on_own_floor, on_what_is_raised, recorded_plan
from .plan.report import report, stopped_short
from .plan.start_stop import cut_in_full_stride, halted
from .plan.stepping import STEPPERS
from .plan.stepping.periodic import step_periodically
from .plan.stepping.pivot import step_pivot
from .plan.stepping.steps import DeadEnd, Steps, first_footing
from .plan.stepping.transition import step_between
from .plan.stepping.turning import step_round
from .plan.swings import plain_swings
from .plan.terrain.ground_space import drift, followed_object, ground_space_of, in_ground_space, riding, standing_on
from .plan.trajectory.following import follow_track, progress_at_wall
from .plan.trajectory.full_stride import run_on
from .plan.trajectory.pacing import Pace, pace
from .plan.trajectory.steady import steady_trajectory
from .plan.trajectory.track import Track, lay_track
from .plan.walker import Walker, make_walker
from .pose.acts.balance import ActStyle
from .pose.acts.hands import reach_hands
from .pose.acts.manner import in_manner, manners_of
from .pose.acts.playing import feet_of, plan_within, with_own_channels
from .pose.acts.polishing import under_polish
from .pose.acts.proposal import Proposal, within_reach
from .pose.feet.heels import rolled_on_steps, with_heels_raised
from .pose.feet.pivots import on_balls, pivoted, pivots_of
from .pose.feet.rolling import Feet, roll_feet
from .pose.free_fall import falling_freely, keep_falling_freely
from .pose.joining import held, joined, moves_of, replayed
from .pose.jumps import feet_under_body, pose_jumps, rolled_in_jumps
from .pose.layers import layers_of
from .pose.layers.floor import floor_layers
from .pose.limbs.planting import feet_as_posed, plant_legs
from .pose.pose import Pose
from .pose.rhythm import read_rhythm
from .pose.surroundings import Surroundings
from .pose.swings.curves import carry_soles, over_ground
from .pose.swings.folding import under_hips
from .pose.trunk.placing import fit_trunk
from .rig.animation import Animation
from .rig.character import Character
from .settings import Settings
from .settings.keys import Keys
from .styles.acts.fitting import turn_for
from .styles.rhythm import Rhythm
from .styles.style import Style
from .styles.take import TakeStyle
from .take_clip import Move, join_moves
from .work import Work, finish

# All tuned. Lengths are in leg lengths.
_RETREATS = 8  # tries to stand before a dead end
_RETREAT = 0.15  # how much farther back each one is
_GROUND_SPACE_TRIES = 4  # plans on moving ground, until one agrees with the ground that it was made for
_DRIFT = 0.05  # within which they agree
_STYLE_CHANGE = 0.8  # cycles on each side of a key, over which a built-in style and an example change places
_ONE_SHOTS = {"turn": step_round, "jump": one_jump}
_IN_STRIDE = {"pivot": step_pivot, "leap": step_leap}
_NO_RUN_UP = "There is too little ground behind the start of the route for a run-up, so it is not in full stride there."


def cycle_of(style: Style, fps: float) -> Cycle:
    """Return the cycle that a loop has, for the sidebar to show."""
    return choose_cycle(style.character, style.settings, style, fps)


def plan_walk(
    style: Style, fps: float, route: Route | None = None, keys: Keys | None = None, other: Style | None = None
) -> Work[Plan]:
    """Return the footsteps along a route, or without one over a level floor from where the rig rests.

    `other` is the idle that a one-shot there joins, or the loop that a transition leaves.
    """
    if route and route.motion:
        return (yield from _plan_on_moving_ground(style, fps, route, keys or Keys()))
    walker = make_walker(style, fps, route, keys or Keys())
    angle = np.radians(style.settings.turn_angle or 0.0)
    standing = [act for act in style.acts if act.down[[0, -1]].all() and not act.moving_ends.any()]
    if not walker.loops and style.settings.motion == "turn" and (turn := turn_for(standing, angle)):
        return _plan_of(walker, own_turn(walker, turn, angle))
    if not walker.loops and (one_shot := _ONE_SHOTS.get(style.settings.motion)):
        return _plan_of(walker, one_shot(walker))
    if not walker.loops and not route:
        stepper = _IN_STRIDE.get(style.settings.motion, step_between)
        steps, kept = stepper(walker, make_walker(other or _idle_of(style), fps, None, Keys()))
        return replace(_plan_of(walker, steps), kept=kept)
    if route:
        walk = partial(walk_programme, walk=_steps_on_time) if needs_programme(route) else _steps_on_time
        walker, trajectory, steps, notes = yield from walk(walker, route)
    else:
        trajectory, notes = steady_trajectory(walker), ()
        steps = step_periodically(walker, trajectory)
        if walker.keys.length > 1:  # an idle that follows keys lasts as long as they do
            walker = replace(walker, loops=False)
            steps = steps.lasting(max(walker.keys.length, len(trajectory.position)))
    walker, planned = replace(walker, cycle=steps.cycle), steps.footholds.position
    steps, edited = apply_edits(walker, steps, route.edits if route else ())
    plan = _plan_of(walker, steps)
    if route:
        warnings, trace = report(walker, steps, planned, edited, route.first_frame - walker.timetable.run_up)
        plan = replace(plan, first_frame=route.first_frame, warnings=(*plan.warnings, *notes, *warnings), trace=trace)
        plan = replace(plan, usual_gait=usual_gait(walker, trajectory), locked=route.locked)
    return cut_in_full_stride(walker, without_runs(walker, trajectory, plan))


def animate(style: Style, plan: Plan, other: Style | None = None, measured: bool = True) -> Work[Clip]:
    """Return the clip of a plan, with its quality if it is to be `measured`. `other` is as for `plan_walk`."""
    pose, rhythm, shortfall = yield from pose_body(style, plan)
    pose, shortfall = yield from _with_own_motion(style, pose, rhythm, shortfall)
    settings, channels, plan = style.settings, with_own_channels(plan, style.channels(rhythm)), pose.plan
    one_shot = not plan.loop and plan.first_frame is None and settings.motion not in ("cycle", "idle")
    if one_shot or (plan.loop and rhythm.fidgets):
        pose = joined(pose, plan, rhythm, _neighbours(style, other or _idle_of(style), plan.fps))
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
    if motion in (*_ONE_SHOTS, "idle"):
        return theirs, theirs
    own = _first_pose(style.with_settings(replace(style.settings, motion="cycle")), fps)
    return (own, theirs) if motion == "stop" else (theirs, own)


def _fall(style: Style, jump: Plan, pose: Pose) -> Work[Clip]:
    fall = fall_of(jump)
    pose = replayed(style.character, fall, held(moves_of(pose, jump), falling_frames(jump), len(fall.kept) - 1))
    contacts = locate(fall.steps, fall.times, len(style.character.legs))
    rhythm = read_rhythm(style, fall, contacts, fall.trajectory.homes)
    return (yield from make_clip(pose, fall, rhythm, np.zeros(contacts.down.shape), root_motion=False))


def _idle_of(style: Style) -> Style:
    still = {"speed": None, "stride": None, "cycle_time": None, "direction": 0.0, "turn_rate": 0.0}
    return style.with_settings(replace(style.settings, motion="idle", idle_kind="calm", **still))  # type: ignore[arg-type]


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


def _plan_on_moving_ground(style: Style, fps: float, route: Route, keys: Keys) -> Work[Plan]:
    """Plan on the ground as the creature will find it. That depends on the plan, so go round until the two agree."""
    route = yield from followed_object(make_walker(style, fps, route, keys), route)
    walker, floor = make_walker(style, fps, route, keys), LevelGround(float(style.character.origin[2]))
    space, seen = None, replace(route, ground=floor, motion=None, edits=())
    for tries_left in reversed(range(_GROUND_SPACE_TRIES + 1)):
        plan = yield from plan_walk(style, fps, seen, keys)
        if len(plan.times) > route.frames:  # the caller has to read more of the ground's motion first
            return plan
        found = yield from ground_space_of(walker, route, plan)
        if space and not (tries_left and drift(space, found) >= _DRIFT * walker.leg_length):
            break
        space, seen = found, in_ground_space(walker, route, found)
    assert space
    plan = yield from standing_on(walker, route, space, plan)
    return (yield from riding(walker, route, space, plan))


def _steps_on_time(walker: Walker, route: Route) -> Work[tuple[Walker, Trajectory, Steps, tuple[str, ...]]]:
    """Return the walker with its timetable, the trajectory as planned, the steps and notes."""
    if isinstance(route.guide, ObjectMotion):
        guide, table = run_on(walker, route.guide)
        walker, route = replace(walker, timetable=table), replace(route, guide=guide)
    timed, trajectory, wall, notes = _trajectory(walker, route, lay_track(walker, route.guide))
    steps = yield from _steps_and_jumps(timed, route, trajectory, wall)
    return timed, trajectory, steps, (*notes, *timing_warnings(timed, trajectory, steps))


def _trajectory(walker: Walker, route: Route, track: Track) -> tuple[Walker, Trajectory, float | None, tuple[str, ...]]:
    """Return the walker with its timetable, the trajectory, the progress at any wall across it, and notes.

    With no room to stand, the walk starts later. If it has times to keep, its jumps from a stand get time of their own.
    """

    def along(track: Track, jumps: Sequence[Array] = ()) -> tuple[Walker, Pace, Trajectory]:
        paced = pace(walker, route.guide, track, route.target, jumps)
        timed = replace(walker, timetable=paced.timetable, keys=walker.keys.delayed(paced.timetable.run_up))
        return timed, paced, follow_track(timed, track, paced, route.guide)

    (timed, paced, trajectory), notes = along(track), []
    if not isinstance(route.guide, ObjectMotion) and (frame := first_footing(timed, trajectory)):
        track = replace(track, start=float(at(paced.stations, frame)))
        timed, paced, trajectory = along(track)
        if walker.settings.begin == "in-stride":
            notes += [_NO_RUN_UP] * bool((track.entry - track.start) * track.spacing < walker.cycle.stride)
        else:
            notes.append("There is no room to stand at the start of the route, so the walk starts a little along it.")
    if timed.has_times and track.stations is None and trajectory.gaps:
        whole, jumps, landed = with_leaps(timed, trajectory), [], 0.0
        for gap in stops_for(whole, None):
            if not (site := find_site(timed, whole, gap, landed)):
                break
            landed, ends = site.landing, np.interp([site.take_off, site.landing], whole.progress, paced.stations)
            jumps.append(np.append(ends, jump_frames(timed, whole, site)))
        timed, paced, trajectory = along(track, jumps)
    return timed, trajectory, progress_at_wall(timed, track, paced, trajectory), tuple(notes)


def _steps_and_jumps(walker: Walker, route: Route, trajectory: Trajectory, wall: float | None) -> Work[Steps]:
    """Return the steps of a route up to any wall. The creature stops for each gap that it does not leap, and jumps it.

    If a leap leads to a dead end, all gaps are taken from a stand instead. From any other dead end the walk retreats.
    """
    for whole in (with_leaps(walker, trajectory), trajectory):
        walks, jumps, stretch, steps, gap, stop = yield from _to_the_end(walker, route, whole, wall)
        dead_end = steps if isinstance(steps, DeadEnd) else None
        if not (dead_end and any(lift > stretch.progress for lift, _ in whole.leaps)):
            break
    if isinstance(steps, DeadEnd):
        steps = yield from _retreated(stretch, steps, stop)
    steps = joined_steps(whole, [*walks, (stretch, with_flights(walker, steps))], jumps)
    if (dead_end or stop is not None) and (problem := stopped_short(walker, route, steps, dead_end, gap)):
        return replace(steps, problems=(*steps.problems, problem), failed=dead_end.footholds if dead_end else None)
    return steps


def _to_the_end(
    walker: Walker, route: Route, whole: Trajectory, wall: float | None
) -> Work[tuple[list[tuple[Stretch, Steps]], list[Jump], Stretch, Steps | DeadEnd, Gap | None, float | None]]:
    """Return each walk that ends in a jump from a stand, and those jumps.

    Then come the last stretch, its steps, any gap that it cannot jump, and its own progress at which it is to stop.
    """
    stretch, walks, jumps = Stretch(0, 0.0, walker, whole), [], list[Jump]()
    on_time = walker.has_times or isinstance(route.guide, ObjectMotion)
    for gap in [*stops_for(whole, wall), None]:
        site = find_site(walker, whole, gap, stretch.progress) if gap else None
        stop = site.take_off if site else stop_before(walker, gap, wall)
        stop = None if stop is None else max(stop - stretch.progress, 0)
        steps = yield from _steps_until(stretch, stop)
        if isinstance(steps, DeadEnd) or not site:
            break
        walks.append((stretch, with_flights(walker, steps)))
        jumps.append(jump_from(stretch, steps, whole, site, jumps[-1].flight.moments[-1] if jumps else 0.0))
        stretch = stretch_after(walker, whole, jumps[-1], site, on_time)
    return walks, jumps, stretch, steps, None if site else gap, stop


def _steps_until(stretch: Stretch, stop: float | None) -> Work[Steps | DeadEnd]:
    walker, trajectory = stretch.walker, stretch.trajectory
    return STEPPERS[walker.settings.stepping](walker, trajectory if stop is None else halted(walker, trajectory, stop))


def _retreated(stretch: Stretch, dead_end: DeadEnd, stop: float | None) -> Work[Steps]:
    """Return the steps to the last place before a dead end at which the creature can stand."""
    steps: Steps | DeadEnd = dead_end
    stop = float(stretch.trajectory.progress[-1]) if stop is None else stop
    for retreat in range(1, _RETREATS + 1):
        if isinstance(steps, DeadEnd):
            stop = max(min(steps.progress, stop - _RETREAT * stretch.walker.leg_length * retreat), 0.0)
            steps = yield from _steps_until(stretch, stop if retreat < _RETREATS else 0.0)
    assert isinstance(steps, Steps)  # standing still cannot fail once the first stand is found
    return steps


def _plan_of(walker: Walker, steps: Steps) -> Plan:
    controls = plain_swings(walker, steps)
    footholds, frames = steps.footholds, range(len(steps.trajectory.position))
    footsteps = Footsteps(steps.leg, steps.land, steps.lift, footholds.position, footholds.rotation, controls)
    cycle = steps.cycle
    return Plan(
        walker.fps,
        steps.trajectory,
        footsteps,
        steps.gait,
        cycle,
        walker.ground,
        walker.loops,
        frames,
        warnings=cycle.warnings,
        keys=walker.keys,
        flights=steps.flights,
        climbs=walker.climbs,
        acts=steps.acts,
    )
