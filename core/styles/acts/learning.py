"""Learn an act from any animation, and tell a jump, a start, a stop or a turn from a cycle."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...analysis import Analysis, analyse, analyse_moves, best_move
from ...analysis.contacts import FLOOR_PERCENTILE, sole_points
from ...analysis.cycles import body_path
from ...analysis.footfalls import foot_motion, runs_of
from ...errors import FootfallError
from ...math import DEGREE, Array, Z, axis_angle, length, rotate, to_quaternion, unit
from ...math.curves import arc_lengths
from ...math.filters import Timeline, smooth
from ...rig.animation import Animation, Channel
from ...rig.character import Character
from ..base_pose import ankles_of, foot_bones
from ..example.channels import Channels
from ..example.learning import learn
from ..example.model import Example, Roles
from ..example.tracks import continuous, in_creature_space, local_moves
from .model import Act, end_speeds, longest_flights

# All tuned. Lengths are in leg lengths.
_HIGHEST_CONTACT = 0.15  # over the floor; a foot that rests higher than this is held in the air
_LIFTED = 0.025  # above where it usually stands, from which a foot has left the floor
_UPRIGHT = 0.7  # the cosine of the most roll at which a body shows which way it faces
_LONGEST_SKID = 0.12  # from where it mostly stands, beyond which a foot takes a step instead
_SLIDING = 0.7  # a second; a low foot that goes slower than this is meant to stand
_LEFT_BEHIND = 0.5  # and so is one that goes slower than this share of the body's speed
_TWITCH = 0.045  # a foot that neither rises nor goes farther than this has not stepped
_SHORTEST_SWING = 2  # frames; a foot that is up for fewer has not stepped either
_STEADYING = 0.4  # seconds each way, over which the body's sway is taken out of its travel
_ON_THE_SPOT = 0.3  # a clip whose feet end this near to where they began, and never go twice as far, does not travel
_LEAST_TURN = 25 * DEGREE  # a clip that ends turned by less than this does not turn
_AS_BUILT = 0.35  # from where its rig rests, within which a clip begins there, whatever its stance
_WIDEST_STANCE = 60 * DEGREE  # the most that its hips are turned then
_STANDING = 0.3  # of its top speed, below which a clip stands at an end
_UNDER_WAY = 0.6  # of its top speed, above which it is under way there
_SLOWEST = 0.5  # a second; a clip that never goes faster neither starts nor stops
_SMALLEST_TURN = 35 * DEGREE  # of a turn on the spot
_TURNING_ROUND = 100 * DEGREE  # the least that a clip turns which walks into its turn and out of it
_MOST_OF_A_TURN = (0.1, 0.9)  # shares of its angle
_WIDEST_TURN = 1.5  # from where such a turn begins to where it ends
_LEAST_JUMP = 0.08  # that the lowest foot rises in a jump
_LONGER_FLIGHT = 1.7  # times any other flight of the clip, which tells a leap from the strides round it
_MARGIN = 0.8  # seconds that are kept before and after what makes a clip a jump, a start, a stop or a turn
_STRIDES = 3  # of a start or a stop, that are kept
_JUMP_NAMES = re.compile("jump|leap", re.IGNORECASE)


def learn_act(character: Character, animation: Animation, name: str, channels: Mapping[Channel, Array] = {}) -> Act:
    """Return all of an animation, with its own timing."""
    frames = np.resize(np.arange(len(animation.heads)), max(len(animation.heads), 2))
    analysis = analyse(character, animation.part(frames))
    rows = np.clip(frames - analysis.first, 0, len(analysis.down) - 1)
    act = _act(character, analysis, name, rows, *_way(character, analysis)[:3])
    if not channels:
        return act
    return replace(act, channels=Channels(tuple(channels), np.stack(list(channels.values()), 1)[frames, :, None]))


def learn_clip(
    character: Character, animation: Animation, name: str, channels: Mapping[Channel, Array] = {}
) -> list[Example | Act]:
    """Return what a clip shows as an example: a cycle or an idle, one of `KINDS`, or both."""
    analysis = best_move([move for _, move in analyse_moves(character, animation)])
    whole = _twice(analysis) if analysis.loop and _JUMP_NAMES.search(name) and not analysis.down[0].all() else analysis
    position, yaw, down, heights = _way(character, whole)
    kind, rows = _kind(character, whole, name, position, yaw, down, heights)
    acts = [replace(_act(character, whole, name, rows, position, yaw, down), gait=kind)] if kind else []
    try:
        return [learn(character, animation, name, channels, analysis), *acts]
    except FootfallError:
        if not acts:
            raise
        return [*acts]


def mean_pose(character: Character, animation: Animation) -> Array:
    """Return the moves (bones, 7) of an animation's mean pose, as it faces."""
    hips, yaw = body_path(character, animation)
    rotation = character.axes @ axis_angle(Z, yaw * (np.abs(yaw).max() > _WIDEST_STANCE))
    moves = local_moves(character, *in_creature_space(character, animation, hips, rotation)).mean(0)
    return np.concatenate([unit(moves[:, :4]), moves[:, 4:]], 1)


def _twice(loop: Analysis) -> Analysis:
    """Return a loop's poses and contacts twice in a row, since its flight may span its end."""
    assert loop.repeat is not None
    first = loop.walked
    again = first.moved(np.tile(loop.repeat, (len(first.heads), 1, 1))).part(slice(1, None))
    walked = Animation(first.fps, np.vstack([first.rotations, again.rotations]), np.vstack([first.heads, again.heads]))
    return replace(loop, walked=walked, planted=np.vstack([loop.planted, loop.planted[1:]]))


def _act(
    character: Character, analysis: Analysis, name: str, rows: Array, position: Array, yaw: Array, down: Array
) -> Act:
    position, yaw, size = position[rows], yaw[rows], character.leg_length
    rotation = character.axes @ axis_angle(Z, yaw)
    turns, heads = in_creature_space(character, analysis.walked.part(rows), position, rotation)
    path = (position - position[0]) @ rotation[0] / size
    path[:, 2] = yaw - yaw[0]
    feet = ankles_of(character, turns, heads) / size, continuous(to_quaternion(turns[:, foot_bones(character)]))
    bones = local_moves(character, turns, heads)
    return Act(name, "", Roles.of(character), analysis.walked.fps, path, bones, np.concatenate(feet, -1), down[rows])


def _way(character: Character, analysis: Analysis) -> tuple[Array, Array, Array, Array]:
    """Return the trajectory's positions and yaws, which feet are down, and their heights in leg lengths."""
    size, fps = character.leg_length, analysis.walked.fps
    probes = sole_points(character, analysis.walked)
    soles, heights = probes.mean(-1), (probes[:, :, 2].min(-1) - analysis.floor) / size
    hips, yaw = body_path(character, analysis.walked)
    time = Timeline(len(soles), fps, 1.0, loop=False)
    speeds, pace = length(foot_motion(probes, time)[1]).min(-1) / size, length(time.rate(hips)[:, :2])[:, None] / size
    low = heights < np.clip(np.percentile(heights, FLOOR_PERCENTILE, axis=0), 0, _HIGHEST_CONTACT) + _LIFTED
    down = low & (speeds < np.maximum(_SLIDING, _LEFT_BEHIND * pace))
    # A capture's foot may rest flat well above where its toes go through the floor.
    down |= analysis.planted & (heights < _HIGHEST_CONTACT) & (np.abs(time.rate(heights)) + speeds < _SLIDING / 2)
    for leg, land, lift in runs_of(down):  # it would take a much longer leg to hold a foot that skids this far
        own = soles[land:lift, leg, :2]
        down[land:lift, leg] = length(own - np.median(own, axis=0)) < _LONGEST_SKID * size
    for leg, lift, land in runs_of(~down):
        own = slice(max(lift - 1, 0), land + 1)
        moved = max(length(np.ptp(soles[own, leg, :2], axis=0)) / size, np.ptp(heights[own, leg]))
        brief = land - lift < _SHORTEST_SWING and 0 < lift < land < len(down)
        down[lift:land, leg] = (moved < _TWITCH or brief) and heights[own, leg].max() < _HIGHEST_CONTACT

    body = character.skeleton.index[character.anatomy.body]
    axes = analysis.walked.rotations[:, body] @ character.posture.turns[body].T
    upright = np.flatnonzero((length(axes[:, :2, 1]) > _UPRIGHT) & (axes[:, 2, 2] > 0))
    yaw = np.interp(np.arange(len(yaw)), upright, np.unwrap(yaw[upright])) if len(upright) else 0 * yaw
    facing = character.axes @ axis_angle(Z, yaw)
    under_hips = hips - rotate(facing, character.hips.mean(0))
    among_feet = soles.mean(1) - rotate(facing, character.homes.mean(0))
    reach = min(int(_STEADYING * fps) + 1, len(hips) - 1)
    way = np.pad(
        np.column_stack([under_hips[:, :2] / size, yaw]), ((reach, reach), (0, 0)), "reflect", reflect_type="odd"
    )
    way = smooth(way, reach)[reach:-reach]
    ends = np.where(down[[0, -1]].all(1)[:, None], among_feet[[0, -1]], under_hips[[0, -1]]) / size
    ends[:, 2] = yaw[[0, -1]]
    ends[1, 2] = ends[int(abs(ends[1, 2] - ends[0, 2]) > _LEAST_TURN), 2]
    strays = length((among_feet / size - ends[0])[:, :2]).max() > 2 * _ON_THE_SPOT
    if ends[0, 2] == ends[1, 2]:
        way[:, 2] = ends[0, 2]
    if length((ends[1] - ends[0])[:2]) < _ON_THE_SPOT and not strays:
        way[:, :2] = ends[:, :2] = ends[0, :2]
    covered = arc_lengths(way)
    shares = covered[:, None] / max(covered[-1], 1e-9)
    way = way + (ends[0] - way[0]) * (1 - shares) + (ends[1] - way[-1]) * shares
    built = np.append(character.origin[:2] / size, 0) - way[0]
    if length(built[:2]) < _AS_BUILT and abs(built[2]) < _WIDEST_STANCE and character.legs[0].sole.skinned:
        way += built
    return np.column_stack([way[:, :2] * size, np.full(len(way), analysis.floor)]), way[:, 2], down, heights


def _kind(
    character: Character, analysis: Analysis, name: str, position: Array, yaw: Array, down: Array, heights: Array
) -> tuple[str, Array]:
    """Return which of `KINDS` a move is, if any, and the frames that show it."""
    fps, places, frames = analysis.walked.fps, position / character.leg_length, np.arange(len(down))
    hips = body_path(character, analysis.walked)[0] / character.leg_length
    top, ends = length(np.diff(places, axis=0)).max() * fps, end_speeds(hips, fps)
    stands = (ends < max(_STANDING * top, _SLOWEST)) & down[[0, -1]].all(1)
    flights, stepping = longest_flights(down), np.flatnonzero(~down.all(1))

    def around(first: float, last: float) -> Array:
        return frames[(frames >= first - _MARGIN * fps) & (frames <= last + _MARGIN * fps)]

    if len(flights) and heights[slice(*flights[0])].min(1).max() > _LEAST_JUMP:
        spans = np.diff(flights)[:, 0]
        alone = spans[0] > _LONGER_FLIGHT * spans[1] if len(spans) > 1 else stands.any() or not analysis.loop
        if _JUMP_NAMES.search(name) or (alone and (stands.all() or not analysis.loop)):
            return "jump", around(*flights[0])
    if not len(stepping):
        return "", frames
    if stands.all() and abs(yaw[-1] - yaw[0]) > _SMALLEST_TURN and length(places[-1] - places[0]) < _WIDEST_TURN:
        return "turn", around(stepping[0], stepping[-1])
    if abs(yaw[-1] - yaw[0]) > _TURNING_ROUND and not analysis.loop:
        first, last = np.searchsorted(np.maximum.accumulate((yaw - yaw[0]) / (yaw[-1] - yaw[0])), _MOST_OF_A_TURN)
        if arc_lengths(places[first : last + 1])[-1] < _WIDEST_TURN:
            return "turn", around(first, last)
    landings = np.sort([land for _, land, _ in runs_of(down) if land])
    if analysis.loop or top < _SLOWEST or len(landings) < 2:
        return "", frames
    steps = min(_STRIDES * down.shape[1], len(landings))
    if stands[0] and ends[1] > _UNDER_WAY * top:
        return "start", around(stepping[0], landings[steps - 1])
    if stands[1] and ends[0] > _UNDER_WAY * top:
        return "stop", around(landings[-steps], stepping[-1])
    return "", frames
