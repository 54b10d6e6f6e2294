"""Directing a shot: keys on settings, marks on a path, and something to look at."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError, SettingError
from ...core.gait.tables import fitting_gaits
from ...core.math import DEGREE, Z, axis_angle, length, unit
from ...core.math.curves import arc_lengths, at, index_of
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.declare import build, is_finite, shown
from ...core.settings.keys import KEYABLE, Keys, checked_key, keyable
from ...core.settings.presets import layered
from ...core.settings.shot import MarkSettings
from ...core.work import Work
from ...scene.clips.watching import watch_this_file
from ...scene.ownership.given_motion import GivenMotion
from ...scene.ownership.movers import may_move
from ...scene.shot import director
from ...scene.shot.curves import is_curve, read_line, read_places
from ...scene.shot.marks import mark_at, set_mark
from ...scene.state import scene_rate, world_matrix
from ..rig.anatomy import anatomy_of

_ARROW_SHARE = 0.08  # Share of its path's length that a mark's arrow has, so that it can be seen. Tuned.
_LONGEST_ARROW = 0.8  # World units, so that the arrow does not dwarf the creature on a long path. Tuned.
_SAME_PLACE = 1e-3  # Share of a path's length within which a new mark replaces an old one. Tuned.


def key_setting(armature: Object, name: str, value: Any, frame: float | None = None) -> Object:
    """Key a character, layer or gait setting on this frame, or the current one. Keys rule over the setting.

    Returns the rig's director: the empty whose custom properties hold the keys.
    """
    _require_rig(armature)
    value, frame = checked_key(name, value, bpy.context.scene.frame_current if frame is None else frame)
    if name == "gait" and value not in (fitting := fitting_gaits(len(anatomy_of(armature).legs))):
        raise SettingError(f"The gait '{value}' does not fit this rig's legs. Choose one of: {', '.join(fitting)}.")
    return director.insert_key(armature, name, value, frame)


def clear_setting_keys(armature: Object, name: str | None = None) -> None:
    """Remove the keys on one setting, or on all."""
    _require_rig(armature)
    for each in KEYABLE if name is None else [name]:
        keyable(each)
        director.remove_keys(armature, each)


def add_mark(
    path: Object,
    at_: float | Sequence[float] | None = None,
    /,
    *,
    frame: int | None = None,
    wait: float = 0.0,
    facing: float | Object | None = None,
    jump_height: float = 0.0,
) -> Object:
    """Put a mark on a curve, and return its empty. A mark that is at that place already is set anew.

    The second argument is a distance along the curve or a place near it; without one the mark is at the end.
    The creature is there on `frame`. It stops if it has to `wait` (seconds), or to take a `facing`: degrees to the
    left of the way that the curve goes, or an object. A jump at the mark is at least `jump_height` high.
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
    return set_mark(mark, path, position, way, replace(given, distance=distance), facing is not None, size)


@dataclass(frozen=True)
class Direction:
    """The inputs of a bake that act over time, whatever its route."""

    look_at: Object | None
    director: Object | None

    def changes(self, armature: Object) -> bool:
        """Return whether anything changes, so that the clip cannot be a loop."""
        keys = director.read_keys(self.director, bpy.context.scene.frame_start, scene_rate())
        return Keys(keys).frames > 1 or (self.look_at is not None and may_move(self.look_at, armature))

    def read(
        self, given: GivenMotion, settings: Settings, first: int, fps: float, loops: bool
    ) -> Work[tuple[Settings, Keys]]:
        """Return the settings as keyed, and what changes from the scene frame `first` on. A loop takes that frame's."""
        values = director.read_keys(self.director, first, fps)
        places = None if self.look_at is None else (yield from read_places(self.look_at, given, first, fps))
        if not values and places is None:
            return settings, Keys()
        if loops:
            values, places = {name: each[:1] for name, each in values.items()}, None if places is None else places[:1]
        usual = Keys(values).usual()
        if "speed" in values and loops and values["speed"][0]:
            usual["speed"] = values["speed"][0]
        changing = {name: each for name, each in values.items() if len(each) > 1 or name == "speed"}
        return Settings.of(**layered(vars(settings), usual)), Keys(changing, places)

    def warnings(self, armature: Object, character: Character, loops: bool) -> list[str]:
        found = {
            "This clip takes its keyed settings and its Look At object as they are on the first frame. "
            "To follow them, bake a route or an idle.": loops and self.changes(armature),
            "The rig has no head to look with. Choose one under Anatomy, or use Face Target to turn the whole body.": (
                self.look_at is not None and character.neck is None
            ),
        }
        return [warning for warning, holds in found.items() if holds]


def _require_rig(armature: Object) -> None:
    if not isinstance(armature, Object) or armature.type != "ARMATURE":
        raise FootfallError(f"Settings are keyed on an armature, not on {armature!r}.")
    if armature.library:
        raise FootfallError(f"'{armature.name}' is linked from another file. Use Object > Library Override > Make.")
