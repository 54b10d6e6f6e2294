"""Walks along a path and over terrain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import bpy
from bpy.types import Object

from ...core.clip import Clip
from ...core.errors import FootfallError, SettingError
from ...core.math.ground import LevelGround
from ...core.plan.guides import Ahead, Guide, Line, ObjectMotion, Route
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.declare import check, specs
from ...core.work import Work
from ...scene.controls.space import bearing_bones
from ...scene.ownership.blocking import Blocking, find_blocking
from ...scene.ownership.copies import original_of
from ...scene.ownership.given_motion import GivenMotion, read_given_motion
from ...scene.recent import Recent
from ...scene.shot.curves import SPEED, is_curve, read_line, read_motion, read_places
from ...scene.shot.footprints import footprints_of, read_edits, write_footprints
from ...scene.shot.marks import read_marks
from ...scene.terrain.ground import Source, forget_grounds, members_of
from ...scene.terrain.moving import has_moved, moves_under
from ..rig.anatomy import character_of
from .terrain import ALONE, Company, on_terrain

_last_bakes: Recent[int, tuple[Clip, int]] = Recent(16)


def route_of(
    armature: Object, character: Character, objects: dict[str, Any], may_follow: bool
) -> tuple[GivenMotion, dict[str, Any]]:
    """Return the motion that the user gave the rig, and the inputs.

    With no path, that motion becomes it if `may_follow`.
    """
    check_kinds(**objects)
    path, terrain = objects["path"], objects["terrain"]
    given = read_given_motion(armature, character.anatomy.root, path, members_of(terrain) if terrain else ())
    original = original_of(armature)
    if (
        original
        and path is None
        and may_follow
        and route_of(original, character_of(original), objects, True)[1]["path"]
    ):
        return given, {**objects, "path": original}
    if path == armature or (path is None and may_follow):
        blocked = replace(given, blocking=_blocking(armature, character, chosen=path is not None))
        if path is not None or blocked.travels(character.leg_length):
            return blocked, {**objects, "path": armature}
    return given, objects


def _blocking(armature: Object, character: Character, chosen: bool) -> Blocking | None:
    if not armature.animation_data:
        return None
    skeleton, anatomy = character.skeleton, character.anatomy
    body, root = skeleton.index[anatomy.body], armature.pose.bones.get(anatomy.root or "")
    line = [skeleton.names[bone] for bone in (body, *skeleton.ancestors(body))]
    line += [bone.name for bone in root.parent_recursive] if root else []
    return find_blocking(armature, line, set(skeleton.names) - bearing_bones(character), chosen)


def read_route(
    armature: Object,
    character: Character,
    settings: Settings,
    fps: float,
    *,
    path: Object | None = None,
    terrain: Source | None = None,
    no_step: Source | None = None,
    face_target: Object | None = None,
    given: GivenMotion | None = None,
    frames: int | None = None,
    company: Company = ALONE,
) -> Work[Route]:
    """Return what the scene gives the planner to follow. Changes nothing.

    `path` is a curve or an animated object; without one the creature walks straight ahead.
    Without `terrain` it walks on a level floor at the height where it stands.
    Ground that moves is read to the end of the scene, and for at least this many `frames` of the clip.
    """
    given = given or GivenMotion(armature)
    guide: Guide = Ahead()
    if path is not None and path == original_of(armature):  # A clean copy walks the motion that its original was given.
        theirs = character_of(path)
        their_motion = route_of(path, theirs, {"path": path, "terrain": terrain}, True)[0]
        guide = yield from read_motion(path, their_motion, theirs, fps)
    elif path is not None:
        guide = read_line(path, fps) if is_curve(path) else (yield from read_motion(path, given, character, fps))
    if isinstance(guide, ObjectMotion) and path is not None and path != armature and terrain and not given.deck:
        since, stands = bpy.context.scene.frame_start, settings.begin == "standing" and settings.motion != "stop"
        waiting = range(since, guide.first_frame + 1)
        if stands and (yield from moves_under(members_of(terrain), guide.points[0], waiting, character)):
            guide = yield from read_motion(path, given, character, fps, since)  # It has to wait on that ground.
    if isinstance(guide, Line) and guide.first_frame is None and settings.speed is not None:
        guide = replace(guide, speeds=None, first_frame=None)  # Only a keyed speed outranks the setting.
    first_frame = getattr(guide, "first_frame", None)
    start = bpy.context.scene.frame_start if first_frame is None else first_frame
    if isinstance(guide, Line) and path is not None:
        guide = replace(guide, marks=read_marks(path, start, fps))
    target = None if face_target is None else (yield from read_places(face_target, given, start, fps))
    route = Route(guide, LevelGround(float(character.origin[2])), start, target, read_edits(armature))
    return (yield from on_terrain(route, given, character, settings, fps, frames, path, terrain, no_step, company))


def path_warnings(given: GivenMotion, clip: Clip, frames: Sequence[float], path: Object | None) -> list[str]:
    """Return a warning if a curve that is the path moves over ground that does not."""
    if clip.plan.riding or not (path and is_curve(path) and has_moved(path, given, frames, clip.character.leg_length)):
        return []
    return [
        f"The path '{path.name}' moves during the clip, and the walk follows it as it lies on the current frame. "
        "To make the walk move with it, give the rig the same parent."
    ]


def check_kinds(**inputs: Any) -> None:
    for name, value in inputs.items():
        many = name in ("terrain", "no_step")
        if value is not None and not isinstance(value, Source if many else Object):
            raise SettingError(f"'{name}' must be an object{' or a collection' if many else ''}, not {value!r}.")


def key_speed(path: Object, speed: float, frame: float | None = None) -> None:
    """Key the speed along a curve, in units a second, on this frame or the current one. 0 is a stop."""
    if not isinstance(path, Object) or not is_curve(path):
        raise FootfallError("Speed is keyed on a curve. Choose a curve as the path; an animated object sets its own.")
    path[SPEED] = float(check("speed", replace(specs(Settings)["speed"], positive=False), speed))
    cast(Any, path).id_properties_ui(SPEED).update(min=0.0, description="Speed of the walk along this curve")
    path.keyframe_insert(f'["{SPEED}"]', frame=bpy.context.scene.frame_current if frame is None else frame)


def remember(armature: Object, clip: Clip, first_frame: int) -> None:
    """Note a finished bake for the overlay, and bring the footprints up to date if they are shown."""
    _last_bakes[armature.session_uid] = clip, first_frame
    if clip.plan.trace is not None and footprints_of(armature):
        write_footprints(armature, clip)


def last_clip(armature: Object) -> Clip | None:
    """Return the armature's last bake since the file was opened. Its plan holds the footsteps and the trace."""
    return _last_bakes.get(armature.session_uid, (None, 0))[0]


def last_first_frame(armature: Object) -> int:
    """Return the scene frame on which `last_clip` starts."""
    last = _last_bakes.get(armature.session_uid)
    return last[1] if last else bpy.context.scene.frame_start


def forget_clips() -> None:
    """Let go of the last bakes and the terrain's ray trees."""
    _last_bakes.clear()
    forget_grounds()
