"""Keep what hangs low, such as a tail, an elephant's trunk, a cape or a sword, out of the ground."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ...math import DEGREE, Array, axis_angle, cross, dot, reject, rotate
from ...rig.loose_chains import low_props
from ...rig.low_parts import LowPart, low_parts
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned.
_SMOOTHING = {"tail": 0.15, "wings": 0.15, "loose": 0.15, "head": 0.3, "arms": 0.5, "torso": 0.7}  # cycles
_POSED_SMOOTHING = 0.1  # cycles; the user's own motion is changed only where it has to be
_GAP = 0.015  # leg lengths
_TURNS = np.arange(0, 101, 5) * DEGREE  # that are tried at a joint
_TELLING = 6  # the place among those of a turn that tells which way a point goes, also if it hangs straight down
_PASSES = 4  # along a part's joints
_HELPFUL = 0.2  # share of its depth that such a turn must take out, for a joint to try
_DEEPEST_BOW = 40 * DEGREE  # of a whole torso
_OVERHANG = 0.4  # leg lengths before or behind the hips, from which tipping the trunk lifts its skin
_UNTURNED = 1e-9  # radians; what smoothing leaves of nothing


def floor_layers(*roles: str) -> Callable[[Style], list[Layer]]:
    """Return the source of the layers for the parts with these roles."""

    def layers(style: Style) -> list[Layer]:
        found = []
        for part in low_parts(style.character)[0]:
            if part.role in roles:
                posed = style.has_base_pose and part.role != "torso"
                lift = partial(_lift, part, _POSED_SMOOTHING if posed else _SMOOTHING[part.role])
                weight = getattr(style.settings, "spine" if part.role == "torso" else part.role, 1.0)
                found.append(Layer(part.joints, weight, lift, after_legs=part.role == "loose"))
        props = low_props(style.character) if "loose" in roles else []
        return found + [Layer([bone], 1.0, partial(_raise_prop, bone, skin)) for bone, skin in props]

    return layers


def tipping(pose: Pose, rhythm: Rhythm) -> Array:
    """Return the pitch (frames,) about one row of hips that lifts a rigid trunk's ends, such as a boneless tail."""
    character, pitch = pose.character, np.zeros(rhythm.time.frames)
    if pose.surroundings.floor is not None:
        return pitch
    trunk, size = low_parts(character)[1], character.leg_length
    ahead = np.concatenate([samples.standing[:, 0] for samples in trunk]) - character.hips[:, 0].mean()
    if not (far := np.abs(ahead) > _OVERHANG * size).any():
        return pitch
    points = np.hstack([pose.skin(samples) for samples in trunk])[:, far]
    room, normals = _room(pose, character.backbone.bones[0], points)
    for way in (1, -1):
        own = ahead[far] * way < 0
        if len(low := np.flatnonzero(room[:, own].min(1, initial=0) < 0)):
            axes = way * pose.trajectory[0][low, None, :, 1]
            levers = points[low][:, own] - pose.hips()[low].mean(1)[:, None]
            gains = _gains(reject(levers, axes), axes, normals[low][:, own])
            turn = np.zeros(len(pitch))
            turn[low] = least_turn((gains + room[low][:, own, None]) / size, _TURNS)
            pitch += way * rhythm.time.envelope(np.minimum(turn, _DEEPEST_BOW), _SMOOTHING["torso"])
    return pitch


def _raise_prop(bone: int, skin: Array, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    """Carry a rigid thing that rides on the trunk, such as a staff, high enough to pass over the ground."""
    room = _room(pose, bone, pose.carried(bone, skin))[0]
    if room.min() < 0:
        rise = rhythm.time.envelope(np.maximum(-room.min(1), 0), _SMOOTHING["arms"])
        pose.drive(bone, pose.rotation(bone), pose.head(bone) + pose.trajectory[0][..., 2] * rise[:, None])
        pose.shifted.add(bone)


def _lift(part: LowPart, span: float, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    """Each joint turns as far as the skin before the next one needs, or by its share of what the rest needs."""
    skeleton, samples, size = pose.character.skeleton, part.samples, pose.character.leg_length
    points = pose.skin(samples)
    room, normals = _room(pose, part.joints[0], points)
    if room[:, part.lifts].min(initial=0) >= 0:
        return
    body = pose.plan.trajectory.home_rotations[:, pose.character.leg_near(pose.standing[part.joints[0]])]
    carried = [samples.weights @ np.isin(samples.bones, skeleton.family(joint)) for joint in part.joints]
    left = np.full(len(body), _DEEPEST_BOW if part.role == "torso" else np.inf)
    moved, normals = np.zeros(0, int), normals.copy()  # the frames whose ground has to be read again
    # A lifted part comes over other ground, and a tip may not manage its share. Then the base does the rest.
    for passes in range(_PASSES):
        for place, (joint, shares) in enumerate(zip(part.joints, carried, strict=True)):
            if len(moved):
                room[moved], normals[moved] = _room(pose, joint, points[moved], moved)
            if not len(low := np.flatnonzero(room[:, part.lifts].min(1) < 0)):
                return
            head, axis = pose.head(joint)[:, None], body @ part.axes[place]
            hinges = axis[low, None]
            gains = _gains(reject(points[low] - head[low], hinges) * shares[:, None], hinges, normals[low])
            # What the turn hardly raises is for another joint to lift.
            lifted = part.lifts & (shares > 0.5) & (gains[..., _TELLING] > np.maximum(-room[low], 0) * _HELPFUL)
            rooms = (gains + np.where(lifted, room[low], np.inf)[..., None]) / size
            own = carried[place + 1] < 0.5 if joint != part.joints[-1] else shares > 0
            turn, joints_left = np.zeros(len(body)), 1 if passes else len(part.joints) - place
            turn[low] = np.maximum(least_turn(rooms[:, own], _TURNS), least_turn(rooms, _TURNS) / joints_left)
            if place:  # Skin that reaches back past the joint goes down as the rest goes up. That is for the base.
                lowest = (gains + room[low, :, None])[:, shares > 0.5].min(1, initial=0)
                turn[low] = np.minimum(turn[low], _TURNS[np.minimum.accumulate(lowest >= lowest[:, :1], 1).sum(1) - 1])
            turn = rhythm.time.envelope(np.minimum(turn, left), span)
            left, by, moved = np.maximum(left - turn, 0), axis_angle(axis, turn), np.flatnonzero(turn > _UNTURNED)
            pose.swing(joint, by)
            levers = points[moved] - head[moved]
            points[moved] += (rotate(by[moved, None], levers) - levers) * shares[:, None]


def _gains(levers: Array, axis: Array, normals: Array) -> Array:
    """Return how much farther from the ground each of the tried turns takes each point (frames, points, turns)."""
    across, along = dot(cross(axis, levers), normals), dot(levers, normals)
    return np.stack([across, along], -1) @ np.array([np.sin(_TURNS), np.cos(_TURNS) - 1])


def least_turn(rooms: Array, turns: Array) -> Array:
    """Return the turn (frames,) at which all points have room (frames, points, turns), or else the best one."""
    best = np.maximum.accumulate(rooms.min(1, initial=1), axis=1)
    gained = np.clip(-best[:, :-1] / np.maximum(np.diff(best), 1e-12), 0, 1) * (best[:, :-1] < best[:, -1:])
    return np.asarray(gained @ np.diff(turns))


def _room(pose: Pose, joint: int, points: Array, frames: Array | None = None) -> tuple[Array, Array]:
    """Return the room that points (frames, n, 3) have to spare, and the ground's normals. By default on all frames."""
    character, frames = pose.character, np.arange(len(points)) if frames is None else frames
    leg = character.leg_near(pose.standing[joint])
    heights, normals = pose.surroundings.body_heights(
        points, frames, leg, pose.socket(character.legs[leg].bones[0])[frames]
    )
    # A posed tail may lie on the floor.
    upright = dot(normals, pose.trajectory[0][frames, None, :, 2])
    room = heights * upright - _GAP * character.leg_length * (pose.base is None)
    return room, normals
