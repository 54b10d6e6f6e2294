"""Reach every leg from its hip to its foot. Like-shaped legs are solved together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, Z, cross, dot, ik, length, reject, rotate, smoothstep, unit, unrotate
from ..rig.character import Character
from ..rig.leg_model import FOLD_STEPS, fold_place
from ..settings import Settings
from .feet import Feet, pitched
from .piston import pump
from .pose import Pose
from .relax import relax

_SOFT_REACH = 0.02  # of leg length; a swinging leg eases into full reach over this distance
_STIFF_SLIDE = 0.07  # of leg length; how far a toy's leg draws into its body rather than bend


@dataclass(frozen=True, eq=False)
class _Group:
    """The limbs of legs with as many segments, stacked along a first axis of legs."""

    legs: Array
    frames: Array
    hinges: Array
    spreads: Array  # level direction that a sprawled leg's plane turns from
    segments: Array  # (legs, segments, 3) in the leg's frame
    chains: ik.Chains
    headings: Array  # (legs, segments) in the posture
    folds: Array
    longest: Array
    shortest: Array


def _groups(character: Character) -> list[_Group]:
    figure = character.figure
    if _Group not in figure.derived:
        counts = np.array([len(leg.limb.lengths) for leg in figure.legs])
        figure.derived[_Group] = [_group(character, np.flatnonzero(counts == count)) for count in np.unique(counts)]
    return figure.derived[_Group]


def _group(character: Character, legs: Array) -> _Group:
    limbs = [character.figure.legs[leg].limb for leg in legs]

    def stacked(name: str) -> Array:
        return np.array([getattr(limb, name) for limb in limbs])

    frames, hinges = stacked("frame"), stacked("hinge")
    spreads = unit(cross(Z, hinges))
    spreads *= np.where(dot(spreads, frames[..., 0] + 0.3 * frames[..., 1]) < 0, -1, 1)[:, None]
    chains = ik.Chains(stacked("lengths"), stacked("low"), stacked("high"))
    segments, headings = np.diff(stacked("joints"), axis=1) @ frames, np.cumsum(stacked("angles"), 1)
    longest, shortest = stacked("longest"), stacked("shortest")
    return _Group(legs, frames, hinges, spreads, segments, chains, headings, stacked("folds"), longest, shortest)


def reach_legs(pose: Pose, settings: Settings, feet: Feet, ankles: Array) -> Array:
    """Pose the legs with their ankles here (frames, legs, 3). Returns how far each falls short (frames, legs)."""
    character = pose.character
    shapes = character.figure.legs
    hips, sockets = pose.hips(), np.stack([pose.rotation(pose.parents[leg.bones[0]]) for leg in shapes], 1)
    pose.shifted.update(shapes[leg].bones[0] for leg in np.flatnonzero(_slides(character, settings)))
    foot = toes = feet.level
    if feet.pitch.any():
        foot, toes = pitched(feet.level, feet.pitch), pitched(feet.level, feet.toe_pitch)
    ends = np.empty(hips.shape)
    for group in _groups(character):
        legs = group.legs
        rotations, joints = _solve(character, settings, group, feet, hips[:, legs], sockets[:, legs], ankles[:, legs])
        for place, leg in enumerate(legs.tolist()):
            shape, turns, points = shapes[leg], rotations[:, place], joints[:, place]
            slide = None
            if settings.style == "piston" and settings.telescope and shape.limb.rod is not None:
                turns, points, slide = pump(character, settings, leg, hips[:, leg], sockets[:, leg], ankles[:, leg])
            _attach(pose, leg, turns, points, foot[:, leg], toes[:, leg], slide)
            ends[:, leg] = points[:, -1]
    return length(ends - ankles)


def _slides(character: Character, settings: Settings) -> Array:
    """How far each leg may slide in its socket to keep its length (legs,). A leg with no knee has no other way."""
    figure = character.figure
    # Bending the knee tips a boneless shoe onto its toe and hardly shortens the leg, so that one stays stiff too.
    stiff = np.where(figure.shod, 2, settings.style == "toy") * _STIFF_SLIDE * ~figure.sprawled
    return np.where(figure.jointed, stiff, 1.0) * figure.sizes * figure.loose


def _solve(
    character: Character, settings: Settings, group: _Group, feet: Feet, hips: Array, sockets: Array, ankles: Array
) -> tuple[Array, Array]:
    """Each segment's rotation (frames, legs, segments, 3, 3) and the joints (frames, legs, segments + 1, 3)."""
    figure, legs = character.figure, group.legs
    arc, level = feet.arc[:, legs], feet.level[:, legs]
    chord = ankles - hips
    if not (figure.jointed[legs] | figure.loose[legs]).all():
        chord = _swung_out(character, legs, chord, level, arc)
    distance, along = length(chord), unit(chord, -Z)
    most_slide = _slides(character, settings)[legs]
    if most_slide.any():
        slides = most_slide
        if settings.style != "toy":
            slides = slides * np.where(figure.jointed[legs], smoothstep(arc, 1.1, 0.1), 1)
        slid = np.clip(distance - np.minimum(figure.chords, figure.easy)[legs], -slides, slides)
        hips, distance = hips + along * slid[..., None], distance - slid
    over = distance - figure.usable[legs]
    softness = _SOFT_REACH * figure.sizes[legs] * arc * smoothstep(arc, 0, 0.5) * (most_slide == 0)
    eased = distance - (over + np.sqrt(over * over + softness * softness)) / 2
    distance = np.where(arc > 0, eased, np.minimum(distance, group.longest))

    hinge = unit(reject(_hinges(character, group, chord, level, sockets), along))
    pole = cross(hinge, along)
    angles = _angles(settings, group, distance, feet.tuck[:, legs], along, hinge, sockets)
    headings = np.cumsum(angles, -1)
    if settings.style == "natural" and angles.shape[-1] > 1 and not figure.sprawled[legs].all():
        leaning = np.arctan2(dot(pole, level[..., 2]), -dot(along, level[..., 2]))
        headings += relax(
            feet.time,
            (headings + leaning[..., None]) * ~figure.sprawled[legs, None],
            (arc > 0) & feet.walking[:, None],
            feet.shortest_swing,
        )
    turns = headings - group.headings
    cos, sin = np.cos(turns)[..., None], np.sin(turns)[..., None]
    along, pole = along[:, :, None], pole[:, :, None]
    planes = np.empty((*turns.shape, 3, 3))
    planes[..., 0], planes[..., 1], planes[..., 2] = (
        along * cos + pole * sin,
        pole * cos - along * sin,
        hinge[:, :, None],
    )
    joints = np.cumsum(np.concatenate([hips[:, :, None], rotate(planes, group.segments)], 2), 2)
    by_leg = planes.swapaxes(0, 1).reshape(len(legs), -1, 3) @ group.frames.swapaxes(1, 2)
    return by_leg.reshape(len(legs), len(hips), -1, 3, 3).swapaxes(0, 1), joints


def _swung_out(character: Character, legs: Array, chord: Array, level: Array, arc: Array) -> Array:
    """A leg that can neither bend nor slide clears the ground by swinging outward."""
    figure = character.figure
    rigid = ~(figure.jointed | figure.loose)[legs]
    local = unrotate(level, chord)
    aside = np.sqrt(np.maximum(figure.chords[legs] ** 2 - local[..., 0] ** 2 - local[..., 2] ** 2, 0))
    outward = np.where(character.sides[legs] < 0, -aside, aside) - local[..., 1]
    return chord + level[..., 1] * (outward * smoothstep(arc, 0, 0.7) * rigid)[..., None]


def _hinges(character: Character, group: _Group, chord: Array, level: Array, sockets: Array) -> Array:
    """Upright knees point between the hips' way and the foot's. Sprawled legs turn with their feet, like oars."""
    sprawled = character.figure.sprawled[group.legs]
    upright = rotate(level, group.hinges) + rotate(sockets, group.hinges) if not sprawled.all() else chord
    if not sprawled.any():
        return upright
    local = unrotate(sockets, chord)
    spread, flat = group.spreads[:, 0] + 1j * group.spreads[:, 1], local[..., 0] + 1j * local[..., 1]
    steadying = np.maximum(0.3 * group.longest - np.abs(flat), 0)  # a foot under its hip has no direction
    posed = group.frames[:, 0, 0] + 1j * group.frames[:, 1, 0]
    yaw = np.angle((flat + spread * steadying) / (posed + spread * np.maximum(0.3 - np.abs(posed), 0) + 1e-12))
    swung = (group.hinges[:, 0] + 1j * group.hinges[:, 1]) * np.exp(1j * yaw)
    oars = rotate(sockets, np.stack([swung.real, swung.imag, np.broadcast_to(group.hinges[:, 2], yaw.shape)], -1))
    return np.where(sprawled[:, None], oars, upright)


def _angles(
    settings: Settings, group: _Group, distance: Array, tuck: Array, along: Array, hinge: Array, sockets: Array
) -> Array:
    """Joint angles (frames, legs, segments). The solver starts from the leg's natural fold for that distance."""
    frames, legs = distance.shape
    place = fold_place(distance, group.longest, group.shortest)
    below = np.minimum(place.astype(int), FOLD_STEPS - 2)
    share, leg = (place - below)[..., None], np.arange(legs)
    loaded, lifted = (
        fold[leg, below] * (1 - share) + fold[leg, below + 1] * share for fold in group.folds.swapaxes(0, 1)
    )
    start = (loaded + (lifted - loaded) * tuck[..., None]).reshape(frames * legs, -1)
    if start.shape[1] == 1:
        return np.zeros((frames, legs, 1))
    chains = group.chains[np.tile(leg, frames)]
    if np.isfinite(group.chains.low[:, 0]).any() or np.isfinite(group.chains.high[:, 0]).any():
        carried = rotate(sockets, group.frames[..., 0])
        swung = np.arctan2(dot(cross(carried, along), hinge), dot(carried, along)).ravel()
        chains.low[:, 0] -= swung
        chains.high[:, 0] -= swung
    targets = np.maximum(distance, group.shortest).ravel() + 0j
    return ik.solve(chains, start, targets, settings.solver, restart=False).angles.reshape(frames, legs, -1)


def _attach(pose: Pose, leg: int, turns: Array, joints: Array, foot: Array, toes: Array, slide: Array | None) -> None:
    """Drive a leg's bones from its segments' rotations (frames, segments, 3, 3) and joints."""
    shape = pose.character.figure.legs[leg]
    limb, sole = shape.limb, shape.sole
    segment = -1
    rotation, origin, standing = foot, joints[:, 0], limb.joints[0]
    for place, bone in enumerate(shape.bones):
        if place in limb.starts:
            segment += 1
            rotation, origin, standing = turns[:, segment], joints[:, segment], limb.joints[segment]
        elif place == sole.foot:
            rotation, origin, standing = foot, joints[:, -1], sole.ankle
        else:
            origin, standing = origin + rotation @ (pose.standing[bone] - standing), pose.standing[bone]
            rotation = toes if place == sole.toe else rotation
            if slide is not None and place == limb.rod:
                origin = origin + slide
                pose.shifted.add(bone)
        pose.driven[bone] = rotation, origin
