"""Carry an example to another rig, part by part by anatomical role (after Hecker and others, 2008)."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...errors import FootfallError
from ...gait.reach import longest_sweeps
from ...math import (
    DEGREE,
    Array,
    Y,
    axis_angle,
    from_rotvec,
    inverse,
    nearest_rotation,
    rotation_between,
    slerp,
    to_rotvec,
)
from ...math.curves import arc_lengths, soft_limit
from ...rig.arms import Arm
from ...rig.character import Character
from .model import ArmBones, Example, Roles
from .tracks import PATH, PITCH, TOE_PITCH, TWIST, Tracks, local_moves, posed, sampled

# All tuned.
_SAME_RIG = 0.01  # leg lengths; two rigs with the same bones are the same rig if their joints are this near
_MOST_STOOP = 25 * DEGREE  # the most mean pitch that a trunk or a neck takes over; it may only be a rest pose's
_CROUCH_RANGE = (-0.15, 0.0)  # hip heights; the change in mean height that is taken over, limited for the same reason
_FOUR_LEGS_CROUCH = 0.3  # share of that crouch which is kept on more than two legs, which are bent already
_TRACK_RANGE = (0.6, 1.5)  # times the hips' width; how far apart the feet may walk
_FOOT_GAP = 0.6  # foot widths; the least distance from a foot's middle to the middle line
_FLAT_FOOTED = 0.35  # share of its stance at which a foot is taken to lie flat
_STRAIN = 0.25  # the strain, from 0 to 1, that the legs take before the stride is shortened
_QUICKER_STEPS = 0.5  # where the stride is shortened, the cycle time follows this power of it
_OWN_PLACE = 0.05  # leg lengths; with several rows of legs, a foot walks at most this far from where it stands
_LONG_FOOT = 0.3  # leg lengths; a longer foot rolls less, or it would lift the leg too far
_RELAXED_FINGERS = 17 * DEGREE  # the curl of each finger joint
_RELAXED_ELBOW = 15 * DEGREE  # the bend of an arm that does not follow one of the example's


@lru_cache(maxsize=16)
def fitted_to(character: Character, example: Example) -> Example:
    """Return the example as this creature plays it."""
    source, target = example.roles, Roles.of(character)
    if is_same_rig(source, target):
        return replace(example, roles=target, seconds=example.seconds * target.beat / source.beat)
    require_same_legs(source, target, f"The example '{example.name}'", "an example")
    scale = target.pendulum / source.pendulum
    turns, heads = posed(source.parents, source.heads, example.tracks.bones)
    moves = retargeted(character, source, turns, heads, np.ones(len(turns), bool))
    shortened = _within_reach(character, example, scale)
    feet = _feet(character, example, scale)
    feet[..., PATH][..., :2] *= shortened
    return replace(
        example,
        roles=target,
        seconds=example.seconds * target.beat / source.beat * shortened**_QUICKER_STEPS,
        stride=example.stride * scale * shortened,
        homes=_homes(character, example, heads[:, source.hips].mean(0), scale),
        tracks=Tracks(moves, feet),
        own_legs=False,
        channels=None,
    )


def is_same_rig(source: Roles, target: Roles) -> bool:
    same_bones = (source.names, source.parents, source.hips) == (target.names, target.parents, target.hips)
    return same_bones and bool(np.abs(source.heads - target.heads).max() < _SAME_RIG)


def require_same_legs(source: Roles, target: Roles, subject: str, kind: str) -> None:
    if source.sides.tolist() != target.sides.tolist():
        fault = f"has {_legs(source)} and this rig has {_legs(target)}"
        fault += ", but they are not on the same sides of the body" * (len(source.sides) == len(target.sides))
        raise FootfallError(f"{subject} {fault}. Choose {kind} with the same legs.")


def retargeted(character: Character, source: Roles, turns: Array, heads: Array, usual: Array) -> Array:
    """Return `Tracks.bones` for another rig's poses, but for the legs. Its `usual` frames show how that rig stands."""
    target = Roles.of(character)
    turns, scale = _turns(character, source, target, turns, usual), target.pendulum / source.pendulum
    return _moves(character, turns, heads[:, source.hips].mean(1), source, scale, usual)


def _within_reach(character: Character, example: Example, scale: float) -> float:
    """Return the share of the example's stride that these legs take without pulling the body down."""
    way = np.array([np.cos(example.direction), np.sin(example.direction), 0])
    longest = longest_sweeps(character, way, _STRAIN).min() / character.leg_length
    return float(min(longest / max(example.stride * scale * example.duties.max(), 1e-9), 1))


def _legs(roles: Roles) -> str:
    return "one leg" if len(roles.sides) == 1 else f"{len(roles.sides)} legs"


def _turns(character: Character, source: Roles, target: Roles, turns: Array, usual: Array) -> Array:
    """Return the turn from the posture (frames, bones, 3, 3) of every bone of the target."""
    trunk, neck = (_steadied(turns[:, chain], usual) for chain in (source.trunk, source.trunk[-1:] + source.neck))
    found = _along_chain(trunk, source.heads[source.trunk], target, target.trunk)
    if target.neck and source.neck:
        chain = target.trunk[-1:] + target.neck
        found = _along_chain(neck, source.heads[source.trunk[-1:] + source.neck], target, chain) | found
    on_parents: dict[int, Array] = {}  # turns in the axes of what the chain hangs from
    hung_from: dict[int, int] = {}

    def hang(chain: dict[int, Array]) -> None:
        on_parents.update(chain)
        hung_from.update(dict.fromkeys(chain, target.parents[next(iter(chain))]))

    def against_parent(bones: list[int]) -> Array:
        return inverse(turns[:, [source.parents[bones[0]]]]) @ turns[:, bones]

    for own, other in zip(target.girdles, source.girdles, strict=True):
        if min(own, other) >= 0 and own not in found:
            hang({own: _about_mean(against_parent([other]), usual)[:, 0]})
    for place, tail in enumerate(character.tails):
        droops = dict(zip(tail.bones, axis_angle(Y, -tail.droop), strict=True))
        if source.tails:
            chain = source.tails[min(place, len(source.tails) - 1)]
            swings = _along_chain(_about_mean(against_parent(chain), usual), source.heads[chain], target, tail.bones)
            droops = {bone: swings[bone] @ droop for bone, droop in droops.items()}
        hang(droops)
    for wing in character.wings:
        hang(wing.folds)
    local: dict[int, Array] = {}
    for place, arm in enumerate(character.arms):
        rank = sum(other.side == arm.side for other in character.arms[:place])
        partners = [other for other in source.arms if other.side == arm.side]
        if partners and arm.hangs:
            found |= _arm(arm, source, target, partners[min(rank, len(partners) - 1)], turns)
        else:
            bent = axis_angle(Y, -_RELAXED_ELBOW) @ arm.straighten
            hang({arm.shoulder: arm.hang} | ({} if arm.elbow is None else {arm.elbow: bent}))
        local |= {bone: from_rotvec(axis * _RELAXED_FINGERS) for bones, axis in arm.fingers for bone in bones}

    result, theirs = (
        np.empty((len(turns), len(target.names) + 1, 3, 3)),
        {name: n for n, name in enumerate(source.names)},
    )
    result[:, -1] = np.eye(3)
    skeleton = character.skeleton
    fixed = {
        *skeleton.ancestors(target.trunk[0]),
        *skeleton.family(*(bone for leg in character.legs for bone in leg.bones)),
    }
    for bone in sorted(range(len(target.names)), key=lambda each: _depth(target.parents, each)):
        parent, twin = target.parents[bone], theirs.get(target.names[bone], -1)
        if bone in found:
            result[:, bone] = found[bone]
        elif bone in on_parents:
            result[:, bone] = result[:, hung_from[bone]] @ on_parents[bone]
        elif (
            min(twin, parent) >= 0 and bone not in fixed and source.names[source.parents[twin]] == target.names[parent]
        ):
            # A bone of the same name on the same parent, such as a finger, turns as its twin does.
            result[:, bone] = turns[:, twin] @ inverse(turns[:, source.parents[twin]]) @ result[:, parent]
        else:
            result[:, bone] = result[:, parent] @ local.get(bone, np.eye(3))
    return result[:, :-1]


def _depth(parents: list[int], bone: int) -> int:
    depth = 0
    while (bone := parents[bone]) >= 0:
        depth += 1
    return depth


def _along_chain(turns: Array, joints: Array, target: Roles, chain: list[int]) -> dict[int, Array]:
    """Return the turns (frames, n, 3, 3) of a chain with these joints, for the same places along another chain."""
    theirs, ours = (
        arc_lengths(points) + 1e-9 * np.arange(1, len(points) + 1) for points in (joints, target.heads[chain])
    )
    places = np.interp(ours / ours[-1], theirs / theirs[-1], np.arange(len(theirs)))
    before = places.astype(int)
    blended = slerp(turns[:, before], turns[:, np.minimum(before + 1, len(theirs) - 1)], places - before)
    return dict(zip(chain, blended.swapaxes(0, 1), strict=True))


def _about_mean(turns: Array, usual: Array) -> Array:
    return turns @ inverse(nearest_rotation(turns[usual].mean(0)))


def _steadied(turns: Array, usual: Array) -> Array:
    """Return turns (frames, n, 3, 3) about a mean that only pitches, and not too far."""
    stoop = soft_limit(to_rotvec(nearest_rotation(turns[usual].mean(0)))[:, 1], _MOST_STOOP)
    return _about_mean(turns, usual) @ axis_angle(Y, stoop)


def _arm(arm: Arm, source: Roles, target: Roles, partner: ArmBones, turns: Array) -> dict[int, Array]:
    """Return the turns that point an arm as its partner points, whether each rests in a T or in an A."""
    ours = [arm.shoulder, arm.hand] if arm.elbow is None else [arm.shoulder, arm.elbow, arm.hand]
    theirs = [partner.shoulder, partner.hand] if min(partner.elbow, len(ours) - 3) < 0 else list(partner[1:])
    if arm.shoulder == arm.hand:  # one bone: where it points is known only from its skin, as `hang` has it
        reach = turns[:, partner.shoulder] @ (source.heads[theirs[1]] - source.heads[theirs[0]])
        return {arm.shoulder: rotation_between(arm.hang @ arm.direction, reach) @ arm.hang}
    found, alignment = {}, np.eye(3)
    for place, bone in enumerate(ours[:-1]):
        first = min(place, len(theirs) - 2)
        way = source.heads[theirs[first + 1]] - source.heads[theirs[first]]
        alignment = rotation_between(alignment @ (target.heads[ours[place + 1]] - target.heads[bone]), way) @ alignment
        found[bone] = turns[:, theirs[first]] @ alignment
    return found | {arm.hand: turns[:, partner.hand] @ alignment}


def _moves(character: Character, turns: Array, hips: Array, source: Roles, scale: float, usual: Array) -> Array:
    """Return `Tracks.bones` for these turns, with the body placed so that its hips move as `hips` (frames, 3) do."""
    size, body = character.leg_length, character.skeleton.index[character.anatomy.body]
    moves = local_moves(character, turns, np.zeros((*turns.shape[:2], 3)))
    moves[..., 4:] = 0
    _, heads = posed(character.parents, character.posture.heads / size, moves)
    standing = character.hips.mean(0) / size
    crouch = np.clip(hips[usual, 2].mean() / max(source.heads[source.hips, 2].mean(), 1e-9) - 1, *_CROUCH_RANGE)
    crouch *= 1 if character.is_biped else _FOUR_LEGS_CROUCH
    wanted = standing * (1, 1, 1 + crouch) + (hips - hips[usual].mean(0)) * scale
    moves[:, body, 4:] = wanted - heads[:, [leg.bones[0] for leg in character.legs]].mean(1)
    return moves


def _homes(character: Character, example: Example, hips: Array, scale: float) -> Array:
    """Return the homes that stand to this creature's hips as the example's do to its own mean `hips` (legs, 3)."""
    size = character.leg_length
    ours, standing = character.hips / size, character.homes / size
    sprawled = standing + (example.homes - example.roles.homes) * scale
    upright = standing.copy()
    upright[:, 0] = ours[:, 0] + (example.homes - hips)[:, 0] * scale
    if not character.is_biped:  # rigs put a shoulder's joint in such different places that it is no guide
        upright[:, 0] = standing[:, 0] + soft_limit(upright[:, 0] - standing[:, 0], _OWN_PLACE)
    if abs(np.sin(example.direction)) < 0.5 and character.sides.all():
        sides = character.sides
        track = np.clip((example.homes[:, 1] @ sides) / max(hips[:, 1] @ sides, 1e-9), *_TRACK_RANGE)
        half = np.maximum(track * np.abs(ours[:, 1] - ours[:, 1].mean()), _FOOT_GAP * character.foot_sizes[:, 1] / size)
        upright[:, 1] = ours[:, 1].mean() + sides * half
    return np.where(character.sprawled[:, None], sprawled, upright)


def _feet(character: Character, example: Example, scale: float) -> Array:
    """Return `Tracks.feet`, with each foot flat early in its stance however the example's rig rests."""
    feet, legs = example.tracks.feet.copy(), np.arange(len(character.legs))
    flat = sampled(feet, example.phases + _FLAT_FOOTED * example.duties, legs)
    rolling = character.has_foot * np.minimum(
        _LONG_FOOT * character.leg_length / (character.foot_sizes[:, 0] + 1e-9), 1
    )
    for column in (PITCH, TOE_PITCH, *range(TWIST.start, TWIST.stop)):
        feet[..., column] = (feet[..., column] - flat[:, column]) * rolling
    toeless = [leg.sole.toe == len(leg.bones) for leg in character.legs]
    feet[:, toeless, TOE_PITCH] = feet[:, toeless, PITCH]
    feet[..., PATH] *= scale
    return feet
