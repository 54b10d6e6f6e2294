"""Locking the frames of a shot that are approved, so that no later bake changes them."""

from __future__ import annotations

from dataclasses import replace

from bpy.types import Action, Object

from ...core.errors import FootfallError, SettingError
from ...core.plan.guides import Route
from ...core.rig.character import Character
from ...core.settings.declare import check, specs
from ...core.settings.shot import MarkSettings
from ...scene.keys.layers import played_actions
from ...scene.keys.records import KEY, details_of
from ...scene.ownership.actions import own_clips
from ...scene.ownership.given_motion import GivenMotion
from ...scene.recent import held
from ...scene.rig.reading import require_armature
from ...scene.shot.played_poses import read_locked, spans_of
from ...scene.shot.timeline import LOCK
from ...scene.stored_settings import store_section, stored_section
from .request import require_editable


def lock_frames(armature: Object, last_frame: int | None) -> int | None:
    """Lock the route that plays, from its start to this frame. None unlocks it. Returns the last frame that is locked.

    That is a later one if the frame is in a jump or in a mark's clip, since those are locked whole.
    """
    require_armature(armature)
    require_editable(armature)
    if last_frame is None:
        store_section(armature, LOCK, {})
        return None
    last = check("last_frame", specs(MarkSettings)["frame"], last_frame)
    names = {action: name for name, action in own_clips(armature).items()}
    action = next((each for each in reversed(played_actions(armature)) if each in names), None)
    if action is None or not is_shot(action):
        raise FootfallError(f"'{armature.name}' is not playing a route that can be locked. Bake the shot first.")
    record = details_of(action)["clip"]
    first = record["first_frame"]
    if last <= first:
        raise SettingError(f"'{names[action]}' starts on frame {first}. Give a later frame to lock it up to.")
    for span in spans_of(action):
        last = first + span.last if span.first < last - first < span.last else last
    last = min(last, first + record["frames"] - 1)
    store_section(armature, LOCK, {"name": names[action], "last": last})
    return int(last)


def is_shot(clip: Action) -> bool:
    """Return whether one of Footfall's clips is a route. Only those keep the footprints that a lock needs."""
    return "footprints" in clip[KEY]


def locked_frame(armature: Object) -> int | None:
    """Return the last frame that is locked, if any is."""
    return stored_section(armature, LOCK).get("last")


def with_lock(route: Route | None, given: GivenMotion, character: Character, name: str) -> Route | None:
    """Return the route of a clip of this name, with the frames of it that are locked."""
    armature = given.armature
    lock = stored_section(armature, LOCK)
    if lock.get("name") != name:
        return route
    action, locked = own_clips(armature).get(name), f"'{name}' is locked up to frame {lock['last']}"
    if action is None or not is_shot(action):
        raise FootfallError(f"{locked}, but its action has been deleted or renamed. Bring that back, or unlock it.")
    record = details_of(action)["clip"]
    if route is None:
        raise FootfallError(f"{locked}, and this bake is no route. Give it another name, or unlock the frames.")
    if route.first_frame != record["first_frame"]:
        raise FootfallError(
            f"{locked} from frame {record['first_frame']}, and would now start on frame {route.first_frame}. "
            "Put the start back, or unlock the frames."
        )
    if len(record["contacts"]) != len(character.legs):
        raise FootfallError(f"{locked}, and the rig has other legs now. Put those back, or unlock the frames.")
    key = "locked", armature.session_uid, lock["last"]
    return replace(route, locked=held(key, lambda: read_locked(given, character, action, lock["last"])))
