"""The motion of bones and objects in their own channels, and its curves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.clip import Clip
from ...core.math import Array
from ...core.math.channels import SUBFRAMES, fine_axis_angles, rotation_channels
from ...core.output.reduce import fewest_keys, fit_keys, key_poses, reduce_keys
from ...core.rig.animation import Channel
from ...core.settings import Settings
from ...core.work import Work
from ..sampling import Part
from .fcurves import Curve
from .records import bone_of

_STILL = 1e-6  # A value's own units. A smaller difference is rounding.
_DECIMALS = 10  # numpy's last bits depend on where an array lies in memory, and would show in a key that is 0.
_POSE_TOLERANCE = 10  # Times the key tolerance, with keys on poses. Few keys matter more there than accuracy. Tuned.
_POSE_GAP = 0.07  # The least seconds between two key poses, so that each can be picked and retimed. Tuned.


class PoseTrack(NamedTuple):
    obj: bpy.types.Object
    bone: str  # empty for the object itself
    mode: str  # its rotation mode
    rotation: Array | None  # (frames, 3, 3)
    location: Array | None  # (frames, 3)
    leg_length: float  # in the units of `location`
    leg: int | None  # the one leg that it moves
    bearing: bool  # whether it moves any foot


@dataclass(frozen=True, eq=False)
class Keying:
    """What to key so that a rig shows a clip."""

    tracks: list[PoseTrack]
    bearing: list[Part]  # bones that must be at rest in every channel that has no track
    switches: list[tuple[bpy.types.Object, str]]  # paths of properties that must keep their present values
    roots: list[Part]  # bones that are keyed even at rest, or they would stay where a travelling clip left them
    presets: frozenset[Part] = frozenset()  # machinery that its rigger left posed, and that must stay so
    warnings: tuple[str, ...] = ()


def rotation_property(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")


def path_of(bone: str, name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{name}' if bone else name


def curves_of(
    tracks: Sequence[PoseTrack], clip: Clip, settings: Settings, first_frame: int, slack: float
) -> Work[dict[bpy.types.Object, list[Curve]]]:
    """`slack` is the share of the key tolerance that is left to whatever carries a planted foot."""
    frames = first_frame + np.arange(len(clip.heads))
    repeats = settings.repeat or settings.reduce_keys
    down = _contacts(clip) if settings.reduce_keys else None
    found: dict[bpy.types.Object, list[Curve]] = {}
    channels, locked = list(_channels(tracks)), first_frame + (clip.plan.locked.last if clip.plan.locked else -1)
    columns = _columns(channels, down, settings, slack, clip.fps) if down is not None and settings.key_poses else None
    for track, name, values in channels:
        yield
        path, group = path_of(track.bone, name), track.bone or "Object Transforms"
        times, planted = frames, down
        needed: Any = slice(None)
        if name == "rotation_axis_angle" and track.rotation is not None:
            values, needed = fine_axis_angles(track.rotation)
            times = first_frame + np.arange(len(values)) / SUBFRAMES
            planted = None if down is None else down[(times - first_frame).astype(int)]
        if planted is None:
            points = _points(times[needed], values[needed])
            curves = [Curve(path, component, group, keys) for component, keys in enumerate(points)]
            # A loop is short, and a curve of one key could not repeat what the user keys on it.
            if not clip.loop and _is_still(values, _STILL * (track.leg_length if name == "location" else 1)):
                curves = held_curves(path, group, values[0], first_frame)
        else:
            tolerance, kept = _demands(track, name, planted, settings.key_tolerance, slack)
            shared = columns if times is frames and not clip.plan.locked else None
            curves = _reduced(path, group, times, values, tolerance, kept | (times <= locked), shared)
        if can_repeat(clip):  # Even a loop that plays once needs a past, or its first frame has half the motion blur.
            drifts = (np.abs(values[-1] - values[0]) > _STILL * track.leg_length).tolist() if name == "location" else ()
            curves = [
                Curve(*curve[:5], "REPEAT_OFFSET" if drifts and drifts[part] else "REPEAT", repeats, curve.breakdowns)
                if len(curve.points) > 1
                else curve
                for part, curve in enumerate(curves)
            ]
        found.setdefault(track.obj, []).extend(curves)
    return found


def channel_curves(channels: Mapping[Channel, Array], clip: Clip, settings: Settings, first_frame: int) -> list[Curve]:
    """Return the curves of channels that are not poses."""
    frames, curves = first_frame + np.arange(len(clip.heads)), []
    for name, values in channels.items():
        group, spread = bone_of(name.path) or "Properties", float(np.ptp(values))
        if spread <= _STILL:
            (curve,) = held_curves(name.path, group, values[0], first_frame)
        elif settings.reduce_keys and not name.stepped:
            tolerance = np.full(len(values), settings.key_tolerance * spread)
            (curve,) = _reduced(name.path, group, frames, values[:, None], tolerance, np.zeros(len(values), bool), None)
        else:
            curve = Curve(name.path, 0, group, _points(frames, values[:, None])[0])
        if can_repeat(clip) and len(curve.points) > 1:
            curve = curve._replace(cycles="REPEAT", onward=settings.repeat or settings.reduce_keys)
        curves.append(curve._replace(component=name.component))
    return curves


def held_curves(path: str, group: str, values: Any, frame: int) -> list[Curve]:
    """Return the curves of one key, which keep a property at one value."""
    return [
        Curve(path, component, group, np.array([[frame, value]], np.float32))
        for component, value in enumerate(np.atleast_1d(values))
    ]


def can_repeat(clip: Clip) -> bool:
    """A Cycles modifier can add up travel along a line, but not round a bend."""
    return clip.loop and not (clip.root_motion and abs(clip.turn_rate) > _STILL)


def _channels(tracks: Sequence[PoseTrack]) -> Iterator[tuple[PoseTrack, str, Array]]:
    """Yield each keyed property with its values (frames, components), bone by bone."""
    by_mode: dict[str, dict[int, Array]] = {}
    for number, track in enumerate(tracks):
        if track.rotation is not None:
            by_mode.setdefault(track.mode, {})[number] = track.rotation
    turns: dict[int, Array] = {}
    for mode, rotations in by_mode.items():
        values = rotation_channels(np.stack(list(rotations.values()), 1), mode).round(_DECIMALS)
        turns.update(zip(rotations, values.swapaxes(0, 1), strict=True))
    for number, track in enumerate(tracks):
        if track.location is not None:
            yield track, "location", track.location.round(_DECIMALS)
        if number in turns:
            yield track, rotation_property(track.mode), turns[number]


def _is_still(values: Array, within: float) -> bool:
    """Most channels that move are told by one frame in the middle."""
    return bool(np.abs(values[len(values) // 2] - values[0]).max() <= within >= np.ptp(values, axis=0).max())


def _points(frames: Array, values: Array) -> Array:
    """Return points (components, keys, 2) from frames (keys,) and values (keys, components)."""
    points = np.empty((values.shape[1], len(frames), 2), np.float32)
    points[..., 0], points[..., 1] = frames, values.T
    return points


def _contacts(clip: Clip) -> Array:
    """Return whether each foot is down (frames, legs)."""
    times = np.arange(len(clip.heads)) / clip.fps
    down = np.zeros((len(times), len(clip.character.anatomy.legs)), bool)
    for number, leg in enumerate(clip.character.anatomy.legs):
        for start, end in clip.contacts[leg.name]:
            down[(times >= start - _STILL) & (times <= end + _STILL), number] = True
    return down


def _demands(track: PoseTrack, name: str, down: Array, share: float, slack: float) -> tuple[Array, Array]:
    """Return, for each frame, the error allowed in a property's own units and whether it must be a key."""
    # A turn of one radian moves the end of a limb by about a leg length, and a quaternion by a half.
    tolerance = share * {"location": track.leg_length, "rotation_quaternion": 0.5}.get(name, 1.0)
    kept = np.zeros(len(down), bool)
    if track.leg is None:
        return np.full(len(down), tolerance * (slack if track.bearing else 1.0)), kept
    planted = down[:, track.leg]
    kept[1:-1] = planted[1:-1] & ~(planted[:-2] & planted[2:])
    return tolerance * np.where(planted, slack, 1.0), kept


def _columns(
    channels: Sequence[tuple[PoseTrack, str, Array]], down: Array, settings: Settings, slack: float, fps: float
) -> tuple[Array, Array]:
    """Return the frames that every channel has keys on, so that poses can be retimed, and which are breakdowns."""
    groups = []
    for track, name, values in channels:
        tolerance = _demands(track, name, down, settings.key_tolerance * _POSE_TOLERANCE, slack)[0]
        groups.append((values, tolerance))
    poses = key_poses(down, round(_POSE_GAP * fps))
    frames = fewest_keys(groups, poses)
    return frames, ~poses[frames]


def _reduced(
    path: str,
    group: str,
    frames: Array,
    values: Array,
    tolerance: Array,
    kept: Array,
    columns: tuple[Array, Array] | None,
) -> list[Curve]:
    curves = held_curves(path, group, values[0], frames[0])
    moving = np.flatnonzero(np.ptp(values, axis=0) > tolerance.min() / 4)
    if moving.size:
        keys = fit_keys(values[:, moving], columns[0]) if columns else reduce_keys(values[:, moving], tolerance, kept)
        breakdowns = columns[1].tobytes() if columns else b""
        points = _points(frames[keys.frames], values[keys.frames][:, moving])
        handle_frames = frames[0] + keys.handle_frames * (frames[1] - frames[0])
        left, right = (_points(handle_frames[:, side], keys.handle_values[:, side]) for side in (0, 1))
        for row, component in enumerate(moving.tolist()):
            curves[component] = Curve(
                path, component, group, points[row], (left[row], right[row]), breakdowns=breakdowns
            )
    return curves
