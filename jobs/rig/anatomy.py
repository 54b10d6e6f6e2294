"""Find a rig's legs and body, and keep the user's corrections."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import bpy

from ...core.errors import SettingError
from ...core.rig.anatomy.corrections import as_chain, with_flipped_knee, with_forward, with_leg, without_leg
from ...core.rig.anatomy.detect import NoLegsError, anatomy_around, find_anatomy, limb_with, with_ends_found_again
from ...core.rig.anatomy.doubts import doubt_numbered, with_other_reading, with_reading_kept
from ...core.rig.anatomy.model import Anatomy
from ...core.rig.anatomy.pose import posed, with_standing
from ...core.rig.anatomy.record import from_record, to_record
from ...core.rig.anatomy.validity import checked
from ...core.rig.character import Character
from ...core.rig.collapsed_rest import is_collapsed, standing_moves
from ...core.rig.rehearsal import best_anatomy
from ...core.rig.skeleton import Skeleton
from ...core.rig.standing import stand
from ...core.settings.limits import check_size
from ...scene.examples.own_walks import own_clip, own_walks
from ...scene.rig.herds import copy_record
from ...scene.rig.pose import bone_served_by, current_moves
from ...scene.rig.reading import read_skeleton, require_armature, require_bones
from ...scene.rig.scale import placement_of
from ...scene.stored_settings import is_deleted, store_section, stored_section

SECTION = "anatomy"

# Per skeleton: the stored record that was read, and the anatomy or the complaint that came of it.
_known: WeakKeyDictionary[Skeleton, tuple[dict[str, Any], Anatomy | str]] = WeakKeyDictionary()


def detect(armature: bpy.types.Object) -> Anatomy:
    """Find the legs and the rest of the body again. Ignores stored corrections and changes nothing."""
    skeleton = read_skeleton(armature, thorough=True)
    _known.pop(skeleton, None)  # Its clips may have changed.
    return _detected(armature, skeleton)


def _detected(armature: bpy.types.Object, skeleton: Skeleton) -> Anatomy:
    # A mesh is bound to a body, but a capture's bones may rest anywhere.
    if not len(skeleton.skin.points) and (clip := own_clip(armature, skeleton)) and is_collapsed(skeleton, clip):
        moves = standing_moves(skeleton, clip)
        with suppress(NoLegsError):
            return with_standing(skeleton, find_anatomy(posed(skeleton, moves)), moves)
    return best_anatomy(skeleton, partial(own_walks, armature, skeleton))


def anatomy_of(armature: bpy.types.Object) -> Anatomy:
    """Return the anatomy that a bake uses: the stored one if there is one, else the detected one.

    A stored anatomy follows the rig when it is moved, turned or scaled, and its bones when they are renamed.
    """
    return anatomy_for(armature, read_skeleton(armature))


def anatomy_for(armature: bpy.types.Object, skeleton: Skeleton) -> Anatomy:
    """Return `anatomy_of` a rig whose skeleton has just been read."""
    record = stored_section(armature, SECTION) or _leaders_record(armature)
    if skeleton not in _known or _known[skeleton][0] != record:
        try:
            found = from_record(skeleton, record, placement_of(armature)) if record else _detected(armature, skeleton)
            _known[skeleton] = record, found
        except NoLegsError as error:
            _known[skeleton] = record, str(error)
    result = _known[skeleton][1]
    if isinstance(result, str):
        raise NoLegsError(result)
    return result


def _leaders_record(armature: bpy.types.Object) -> dict[str, Any]:
    """A copy in a herd is not detected again. It has its leader's anatomy, corrections and all."""
    if (copy := copy_record(armature)) is None or is_deleted(copy.leader):
        return {}
    return to_record(read_skeleton(copy.leader), anatomy_of(copy.leader), placement_of(copy.leader))


def has_stored_anatomy(armature: bpy.types.Object) -> bool:
    """Return whether the rig has corrections saved with it."""
    require_armature(armature)
    return bool(stored_section(armature, SECTION))


def store_anatomy(armature: bpy.types.Object, anatomy: Anatomy) -> Anatomy:
    """Save an anatomy with the armature, to be used instead of detection. Refuses one that cannot be right."""
    skeleton = read_skeleton(armature)
    anatomy = checked(skeleton, anatomy)
    store_section(armature, SECTION, to_record(skeleton, anatomy, placement_of(armature)))
    return anatomy


def forget_anatomy(armature: bpy.types.Object) -> None:
    """Drop the stored corrections, so that the rig is detected again."""
    if has_stored_anatomy(armature):
        store_section(armature, SECTION, {})


def add_leg(armature: bpy.types.Object, bone_names: Iterable[str]) -> Anatomy:
    """Make a leg of these bones, given in any order. It replaces any limb that used one of them."""
    skeleton = read_skeleton(armature)
    names = [bone_names] if isinstance(bone_names, str) else list(bone_names)
    require_bones(armature, names)
    bones = as_chain(skeleton, names)
    try:
        anatomy = anatomy_of(armature)
    except NoLegsError:
        anatomy = anatomy_around(skeleton, [skeleton.index[name] for name in bones])
    return store_anatomy(armature, with_leg(skeleton, anatomy, bones))


def add_leg_of(armature: bpy.types.Object, bone_name: str) -> Anatomy:
    """Make a leg of the whole limb that holds this bone, such as a foot or its IK control."""
    return add_leg(armature, _limb_of(armature, bone_name))


def leg_of(armature: bpy.types.Object, bone_name: str) -> str | None:
    """Return the name of the leg that holds this bone or that it controls, or None."""
    skeleton = read_skeleton(armature)
    require_bones(armature, [bone_name])
    bone = bone_served_by(armature, skeleton, bone_name)
    line = {skeleton.names[each] for each in (bone, *skeleton.ancestors(bone))}
    try:
        return next((leg.name for leg in anatomy_of(armature).legs if line & {leg.girdle, *leg.bones}), None)
    except NoLegsError:
        return None


def _limb_of(armature: bpy.types.Object, bone_name: str) -> tuple[str, ...]:
    skeleton = read_skeleton(armature)
    require_bones(armature, [bone_name])
    return limb_with(skeleton, bone_served_by(armature, skeleton, bone_name))


def flip_knee(armature: bpy.types.Object, name: str) -> Anatomy:
    """Make a leg's knee point the other way: backward for forward, or up for out."""
    return store_anatomy(armature, with_flipped_knee(read_skeleton(armature), anatomy_of(armature), name))


def take_other_reading(armature: bpy.types.Object, number: int) -> Anatomy:
    """Take the other answer to one of the anatomy's `doubts`, which are counted from 1."""
    skeleton, anatomy = read_skeleton(armature), anatomy_of(armature)
    other = with_other_reading(skeleton, anatomy, number)
    turns = doubt_numbered(anatomy, number).kind == "forward"
    return store_anatomy(armature, with_ends_found_again(skeleton, other) if turns else other)


def keep_reading(armature: bpy.types.Object, number: int) -> Anatomy:
    """Accept the detected answer to one of the anatomy's `doubts`, which are counted from 1."""
    return store_anatomy(armature, with_reading_kept(anatomy_of(armature), number))


def remove_leg(armature: bpy.types.Object, name: str) -> Anatomy:
    """Stop a leg from walking. The others are numbered again."""
    return store_anatomy(armature, without_leg(read_skeleton(armature), anatomy_of(armature), name))


def face(armature: bpy.types.Object, forward: Iterable[float]) -> Anatomy:
    """Set which way the creature faces, as (x, y, z) in world space. Sides and the legs' names follow."""
    try:
        x, y, z = map(float, forward)
    except (TypeError, ValueError):
        raise SettingError(f"'forward' must be three numbers, such as (0, -1, 0), not {forward!r}.") from None
    return store_anatomy(armature, with_forward(read_skeleton(armature), anatomy_of(armature), (x, y, z)))


def use_current_pose(armature: bpy.types.Object) -> Anatomy:
    """Take the pose that the rig is in now as its standing pose. A cleared pose goes back to the derived one."""
    skeleton = read_skeleton(armature)
    moves = current_moves(armature, skeleton)
    try:
        anatomy = anatomy_of(armature)
    except NoLegsError:
        anatomy = find_anatomy(posed(skeleton, moves))
    return store_anatomy(armature, with_standing(skeleton, anatomy, moves))


def describe(armature: bpy.types.Object) -> dict[str, Any]:
    """Return the anatomy as JSON data, as `footfall inspect --json` prints it."""
    anatomy = anatomy_of(armature)
    parts = {**_as_lists(asdict(anatomy)), "standing": "custom" if anatomy.standing else "derived"}
    return {"armature": armature.name, **parts, "corrected": has_stored_anatomy(armature)}


def _as_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_lists(item) for key, item in value.items()}
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value


def character_of(armature: bpy.types.Object) -> Character:
    """Return the rig as it stands, measured."""
    anatomy = anatomy_for(armature, skeleton := read_skeleton(armature))
    check_size(len(anatomy.legs), len(skeleton.names), 1)
    return stand(skeleton, anatomy)
