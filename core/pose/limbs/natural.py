"""Reach every leg from its hip to its foot."""

from __future__ import annotations

import numpy as np

from ...math import Array, Z, cos_and_sin, cross, dot, ik, length, reject, rotate, smoothstep, unit, unrotate
from ...math.filters import Timeline
from ...rig.character import Character
from ...rig.leg_group import LegGroup
from ...rig.leg_model import LegKind, LegModel
from ...styles.style import Style
from ..feet.rolling import Feet
from ..pose import Pose
from .posed import warp_legs
from .telescope import drawn_up, pump

# All tuned.
_SOFT_REACH = 0.02  # of leg length; a swinging leg eases into full reach over this distance
_SOFT_FROM = 0.5  # of the swing's arc, by when all of that applies
_INERTIA = 0.06  # cycles over which the joints of a leg in the air even out their motion
_KNEE_TAKES_OVER = (1.1, 0.1)  # the swing's arc, over which a stiff leg that has a knee bends it after all
_SWUNG_OUT = 0.7  # of the arc, by when a rigid leg has swung outward
_UNDER_HIP = 0.3  # of its reach; a sprawled foot that is less far out than this cannot turn its knee round


def reach_legs(pose: Pose, style: Style, time: Timeline, feet: Feet, ankles: Array) -> Array:
    """Pose the legs with their ankles here (frames, legs, 3). Returns how far each falls short (frames, legs)."""
    if pose.base and pose.base.has_legs:
        return warp_legs(pose, pose.base, time, feet, ankles)
    character = pose.character
    legs, hips = character.legs, pose.hips()
    sockets = np.stack([pose.whole_rotation(pose.parents[leg.bones[0]]) for leg in legs], 1)
    slides = np.array([_max_slide(leg, style) for leg in legs])
    pose.shifted.update(legs[place].bones[0] for place in np.flatnonzero(slides))
    ends = np.empty(hips.shape)
    for group in character.leg_groups:
        own = group.legs
        raised, lifted = drawn_up(pose, time, feet, own, (ankles - hips)[:, own], character.chords[own])
        tops, bottoms = hips[:, own] + raised, ankles[:, own] + lifted
        rotations, joints = _solve(style, group, time, feet, slides[own], tops, sockets[:, own], bottoms)
        for row, place in enumerate(own.tolist()):
            turns, points, slide = rotations[:, row], joints[:, row], None
            if (track := style.knee_track(legs[place])) is not None:
                turns, points, slide = pump(legs[place], track, hips[:, place], sockets[:, place], ankles[:, place])
            _attach(pose, legs[place], turns, points, feet.rotation[:, place], feet.toe_rotation[:, place], slide)
            ends[:, place] = points[:, -1]
    return length(ends - ankles)


def _max_slide(leg: LegModel, style: Style) -> float:
    return leg.max_slide if leg.kind is LegKind.STIFF else min(leg.max_slide, style.leg_slide * leg.length)


def _solve(
    style: Style, group: LegGroup, time: Timeline, feet: Feet, slides: Array, hips: Array, sockets: Array, ankles: Array
) -> tuple[Array, Array]:
    """Return each segment's rotation (frames, legs, segments, 3, 3) and the joints (frames, legs, segments + 1, 3)."""
    character, legs = style.character, group.legs
    arc, flat = feet.arc[:, legs], feet.flat[:, legs]
    chord = _swung_out(character, legs, ankles - hips, flat, arc)
    distance, along = length(chord), unit(chord, -Z)
    if slides.any():
        most = slides * np.where(
            character.has_knee[legs] & (not style.leg_slide), smoothstep(arc, *_KNEE_TAKES_OVER), 1
        )
        slid = np.clip(distance - np.minimum(character.chords, character.easy_reach)[legs], -most, most)
        hips, distance = hips + along * slid[..., None], distance - slid
    over = distance - character.usable_reach[legs]
    softness = _SOFT_REACH * character.leg_lengths[legs] * arc * smoothstep(arc, 0, _SOFT_FROM) * (slides == 0)
    eased = distance - (over + np.sqrt(over * over + softness * softness)) / 2
    distance = np.where(arc > 0, eased, np.minimum(distance, group.max_reach))

    hinge = unit(reject(_hinges(character, group, chord, flat, sockets), along))
    pole = cross(hinge, along)
    start = group.natural_angles(distance, feet.tuck[:, legs], feet.hock[:, legs])
    angles = _angles(style.settings.solver, group, distance, start, along, hinge, sockets)
    if angles.shape[-1] > 1 and not (style.rides_on_legs or character.sprawled[legs].all()):
        angles = _with_inertia(group, time, angles, arc)
    # Legs and segments come first here, so that each pass is a long one and each segment takes a single product.
    turns = (np.tri(angles.shape[-1]) @ angles.transpose(1, 2, 0)) - group.headings[..., None]
    along, pole, hinge = (each.swapaxes(0, 1).reshape(len(legs), -1) for each in (along, pole, hinge))
    placed, joints = np.empty((*turns.shape, 3, 4)), np.empty((len(legs), turns.shape[1] + 1, len(hips), 3))
    joints[:, 0] = hips.swapaxes(0, 1)
    for part in range(turns.shape[1]):
        cos, sin = (each.repeat(3, 1) for each in cos_and_sin(turns[:, part]))
        planes = np.stack([along * cos + pole * sin, pole * cos - along * sin, hinge], 1)
        np.matmul(planes.swapaxes(1, 2), group.from_planes[:, part], placed[:, part].reshape(len(legs), -1, 4))
        joints[:, part + 1] = joints[:, part] + placed[:, part, ..., 3]
    return placed[..., :3].transpose(2, 0, 1, 3, 4), joints.transpose(2, 0, 1, 3)


def _with_inertia(group: LegGroup, time: Timeline, angles: Array, arc: Array) -> Array:
    """Return the angles with the joints of a leg in the air leading, and its foot following.

    Near full reach a small move of the foot is a large turn of the knee, and a joint that meets its limit stops dead.
    A planted leg has no choice, but one in the air can leave its curve by a little instead.
    """
    low, high = group.chains.low[:, 1:], group.chains.high[:, 1:]
    sides = np.where(low + high < 0, -1, 1)
    straight = np.where(sides > 0, low, high)
    roots = np.sqrt(np.abs(angles[..., 1:] - straight))  # whatever these become, their squares keep the bend's side
    eased = angles.copy()
    eased[..., 1:] = np.clip(straight + sides * time.smooth_between(roots, arc == 0, _INERTIA) ** 2, low, high)
    eased[..., 0] += np.angle(group.chains.ends(angles) / group.chains.ends(eased))
    return eased


def _swung_out(character: Character, legs: Array, chord: Array, flat: Array, arc: Array) -> Array:
    """Return the chords (frames, legs, 3), with those of rigid legs swung outward to clear the ground."""
    rigid = np.array([character.legs[leg].kind is LegKind.RIGID for leg in legs])
    if not rigid.any():
        return chord
    local = unrotate(flat, chord)
    aside = np.sqrt(np.maximum(character.chords[legs] ** 2 - local[..., 0] ** 2 - local[..., 2] ** 2, 0))
    outward = np.where(character.sides[legs] < 0, -aside, aside) - local[..., 1]
    return chord + flat[..., 1] * (outward * smoothstep(arc, 0, _SWUNG_OUT) * rigid)[..., None]


def _hinges(character: Character, group: LegGroup, chord: Array, flat: Array, sockets: Array) -> Array:
    """Upright knees point between the hips' way and the foot's. Sprawled legs turn with their feet, like oars."""
    sprawled = character.sprawled[group.legs]
    upright = chord
    if not sprawled.all():
        # The hinge turns the short way from the standing leg, so it holds where the foot goes out along it.
        standing = rotate(sockets, group.frames[..., 0])
        upright, halfway = reject(rotate(flat + sockets, group.hinges), standing), unit(standing + unit(chord))
        upright -= 2 * halfway * dot(upright, halfway)[..., None]
    if not sprawled.any():
        return upright
    level = (1, 1j, 0)
    spread, now, posed = group.spreads @ level, unrotate(sockets, chord) @ level, group.frames[..., 0] @ level
    now = now + spread * np.maximum(_UNDER_HIP * group.max_reach - (now * spread.conj()).real, 0)
    yaw = np.angle(now / (posed + spread * np.maximum(_UNDER_HIP - np.abs(posed), 0) + 1e-12))
    swung = group.hinges @ level * ik.phasors(yaw)
    oars = rotate(sockets, np.stack([swung.real, swung.imag, np.broadcast_to(group.hinges[:, 2], yaw.shape)], -1))
    return np.where(sprawled[:, None], oars, upright)


def _angles(
    solver: str, group: LegGroup, distance: Array, start: Array, along: Array, hinge: Array, sockets: Array
) -> Array:
    """Return joint angles (frames, legs, segments). The solver starts from those in `start`."""
    frames, legs = distance.shape
    if group.segments.shape[1] == 1:
        return np.zeros((frames, legs, 1))
    chains = group.chains[np.tile(np.arange(legs), frames)]
    if np.isfinite(group.chains.low[:, 0]).any() or np.isfinite(group.chains.high[:, 0]).any():
        carried = rotate(sockets, group.frames[..., 0])
        swung = np.arctan2(dot(cross(carried, along), hinge), dot(carried, along)).ravel()
        chains.low[:, 0] -= swung
        chains.high[:, 0] -= swung
    targets = np.maximum(distance, group.min_reach).ravel() + 0j
    return ik.solve(chains, start.reshape(frames * legs, -1), targets, solver).angles.reshape(frames, legs, -1)


def _attach(
    pose: Pose, leg: LegModel, turns: Array, joints: Array, foot: Array, toes: Array, slide: Array | None
) -> None:
    """Drive a leg's bones from its segments' rotations (frames, segments, 3, 3) and joints."""
    segment = -1
    rotation, origin, standing = foot, joints[:, 0], leg.hip
    for place, bone in enumerate(leg.bones):
        if place in leg.starts:
            segment += 1
            rotation, origin, standing = turns[:, segment], joints[:, segment], leg.joints[segment]
        elif place == leg.sole.foot:
            rotation, origin, standing = foot, joints[:, -1], leg.joints[-1]
        else:
            origin, standing = origin + rotation @ (pose.standing[bone] - standing), pose.standing[bone]
            rotation = toes if place == leg.sole.toe else rotation
            if slide is not None and place == leg.rod:
                origin = origin + slide
                pose.shifted.add(bone)
        pose.place(bone, rotation, origin)
