"""Directing a shot: keys on settings, and marks on a path."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import FootfallError, SettingError
from ...core.gait.tables import fitting_gaits
from ...core.math import DEGREE, Z, axis_angle, length, unit
from ...core.math.curves import arc_lengths, at, index_of
from ...core.settings.declare import build, is_finite, is_text, shown
from ...core.settings.keys import KEYABLE, NAMED, OF_OBJECTS, checked_key, keyable
from ...core.settings.shot import MarkSettings
from ...scene.clips.watching import watch_this_file
from ...scene.examples.finding import find_source
from ...scene.files.loading import absolute
from ...scene.keys.records import stamp_of
from ...scene.shot import director
from ...scene.shot.curves import is_curve, read_line
from ...scene.shot.marks import mark_at, set_clip, set_mark
from ...scene.shot.timeline import follow_timeline
from ...scene.state import scene_rate, world_matrix
from ...scene.stored_settings import route_inputs
from ..examples.sources import is_file
from ..rig.anatomy import anatomy_of

_ARROW_SHARE = 0.08  # Share of its path's length that a mark's arrow has, so that it can be seen. Tuned.
_LONGEST_ARROW = 0.8  # World units, so that the arrow does not dwarf the creature on a long path. Tuned.
_SAME_PLACE = 1e-3  # Share of a path's length within which a new mark replaces an old one. Tuned.


def key_setting(armature: Object, name: str, value: Any, frame: float | None = None) -> Object:
    """Key a setting on this frame, or the current one. Keys rule over the setting.

    `look_at`, `left_hand` and `right_hand` take an object or its name, and `example` and `posture` a clip. Those five
    change on their keys, take None too, and are as they are set until their first key.
    Returns the rig's director: the empty whose custom properties hold the keys.
    """
    _require_rig(armature)
    value, frame = checked_key(name, value, bpy.context.scene.frame_current if frame is None else frame)
    if name == "gait" and value not in (fitting := fitting_gaits(len(anatomy_of(armature).legs))):
        raise SettingError(f"The gait '{value}' does not fit this rig's legs. Choose one of: {', '.join(fitting)}.")
    if name in NAMED:
        value = "" if value is None else _object(armature, name, value) if name in OF_OBJECTS else _clip(name, value)
        if value and name == "posture":
            value = find_source(armature, value)
    follow_timeline(route_inputs(armature).get("path"))
    return (director.insert_named_key if name in NAMED else director.insert_key)(armature, name, value, frame)


def clear_setting_keys(armature: Object, name: str | None = None) -> None:
    """Remove the keys on one setting, or on all."""
    _require_rig(armature)
    for each in [*KEYABLE, *NAMED] if name is None else [name]:
        if not (isinstance(each, str) and each in NAMED):
            keyable(each)
        director.remove_keys(armature, each)


def play_at(mark: Object, clip: Any, file: Any = None) -> None:
    """Have a mark play a clip, as `add_mark` does, and leave the rest of it as it is."""
    set_clip(mark, *_played(clip, file))
    mark.update_tag()


def _object(armature: Object, name: str, value: Any) -> Object:
    found = bpy.context.scene.objects.get(value) if is_text(value) else value
    if not isinstance(found, Object) or found == armature:
        raise SettingError(f"'{name}' must be another object of the scene, or its name, not {shown(value)}.")
    return found


def _clip(name: str, value: Any) -> Action | str:
    """Return a clip as it is stored. The user's own action is held as that, so that it can be renamed."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not (isinstance(value, Action) or (is_text(value) and value.strip())):
        raise SettingError(f"'{name}' must be an action, a clip's name or a file, not {shown(value)}.")
    if isinstance(value, Action):
        return value
    if (action := bpy.data.actions.get(value)) and stamp_of(action) is None:
        return action
    return _file(value) if is_file(value) else str(value)


def _file(file: str) -> str:
    return file if file.startswith("//") else str(absolute(file))


def _played(clip: Any, file: Any) -> tuple[Action | str, str]:
    if not file:
        return "" if clip in (None, "") else _clip("play", clip), ""
    file = os.fspath(file) if isinstance(file, os.PathLike) else file
    given = build(MarkSettings, {"play": clip, "play_file": file})
    return given.play, _file(given.play_file)


def add_mark(
    path: Object,
    at_: float | Sequence[float] | None = None,
    /,
    *,
    frame: int | None = None,
    wait: float = 0.0,
    facing: float | Object | None = None,
    jump_height: float = 0.0,
    play: Any = None,
    play_file: Any = None,
    upper_body: bool = False,
    move_keys: bool = True,
) -> Object:
    """Put a mark on a curve, and return its empty. A mark that is at that place already is set anew.

    The second argument is a distance along the curve or a place near it; without one the mark is at the end.
    The creature is there on `frame`. It stops if it has to `wait` (seconds), or to take a `facing`: degrees to the
    left of the way that the curve goes, or an object. A jump at the mark is at least `jump_height` high.
    It stops to `play` a clip: an action or its name, a file, or a clip in `play_file`. With `upper_body` it walks on
    meanwhile. When a mark gets another frame, the keys round it move with it, unless `move_keys` is off.
    """
    if not isinstance(path, Object) or not is_curve(path):
        raise FootfallError(
            "A mark goes on a curve. Choose a curve as the path; an animated object has its own timing."
        )
    is_place = not isinstance(at_, str) and np.ndim(at_) == 1  # type: ignore[arg-type]
    place: Any = at_
    if is_place and (len(place) != 3 or not all(map(is_finite, place))):
        raise SettingError(f"A mark's place must be three finite numbers, not {shown(at_)}.")
    values = {"frame": frame, "wait": wait, "jump_height": jump_height, "distance": None if is_place else at_}
    values, played = values | {"upper_body": upper_body, "move_keys": move_keys}, _played(play, play_file)
    given = build(MarkSettings, values | {"facing": None if isinstance(facing, Object) else facing})

    line = read_line(path, scene_rate())
    points = np.vstack([line.points, line.points[:1]]) if line.closed else line.points
    distances = arc_lengths(points)
    whole = float(distances[-1])
    if (given.distance or 0) > whole * 1.001:
        raise SettingError(f"The path '{path.name}' is {whole:.3g} long, so it has no mark at {given.distance:.3g}.")
    distance = whole if given.distance is None else given.distance
    if is_place:
        fine = np.linspace(0, whole, 4001)
        distance = float(fine[length(at(points, index_of(distances, fine)) - np.array(place)).argmin()])
    behind, position, ahead = at(points, index_of(distances, distance + whole * np.array([-1e-3, 0, 1e-3])))
    way = axis_angle(Z, (given.facing or 0) * DEGREE) @ unit(ahead - behind)
    if isinstance(facing, Object):
        way = world_matrix(facing)[:3, 3] - position
    watch_this_file()
    mark, size = mark_at(path, position, distance, _SAME_PLACE * whole), min(_ARROW_SHARE * whole, _LONGEST_ARROW)
    follow_timeline(path)
    mark = set_mark(mark, path, position, way, replace(given, distance=distance), facing is not None, size)
    set_clip(mark, *played)
    follow_timeline(path)
    return mark


def _require_rig(armature: Object) -> None:
    if not isinstance(armature, Object) or armature.type != "ARMATURE":
        raise FootfallError(f"Settings are keyed on an armature, not on {armature!r}.")
    if armature.library:
        raise FootfallError(f"'{armature.name}' is linked from another file. Use Object > Library Override > Make.")
