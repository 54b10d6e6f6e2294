"""Find a rig's legs and body, and keep the user's corrections."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

import bpy

from ..core.errors import SettingError
from ..core.rig.anatomy.corrections import as_chain, with_forward, with_leg, without_leg
from ..core.rig.anatomy.detect import NoLegsError, anatomy_around, find_anatomy
from ..core.rig.anatomy.model import Anatomy
from ..core.rig.anatomy.pose import posed, with_standing
from ..core.rig.anatomy.record import from_record, to_record
from ..core.rig.anatomy.validity import checked
from ..core.rig.skeleton import Skeleton
from ..scene.rig import read_skeleton, require_armature, require_bones
from ..scene.rig_pose import current_moves
from ..scene.rig_scale import placement_of
from ..scene.stored_settings import store_section, stored_section

SECTION = "anatomy"

# Per skeleton: the stored record that was read, and the anatomy or the complaint that came of it.
_known: WeakKeyDictionary[Skeleton, tuple[dict[str, Any], Anatomy | str]] = WeakKeyDictionary()


def detect(armature: bpy.types.Object) -> Anatomy:
    """Find the legs and the rest of the body afresh. Ignores stored corrections and changes nothing."""
    return find_anatomy(read_skeleton(armature, thorough=True))


def anatomy_of(armature: bpy.types.Object) -> Anatomy:
    """The anatomy that a bake uses: the stored one if there is one, else the detected one.

    A stored anatomy follows the rig when it is moved, turned or scaled, and its bones when they are renamed.
    """
    skeleton = read_skeleton(armature)
    record = stored_section(armature, SECTION)
    if skeleton not in _known or _known[skeleton][0] != record:
        try:
            found = from_record(skeleton, record, placement_of(armature)) if record else find_anatomy(skeleton)
            _known[skeleton] = record, found
        except NoLegsError as error:
            _known[skeleton] = record, str(error)
    result = _known[skeleton][1]
    if isinstance(result, str):
        raise NoLegsError(result)
    return result


def has_stored_anatomy(armature: bpy.types.Object) -> bool:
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
    """The anatomy as JSON data, as `footfall inspect --json` prints it."""
    anatomy = anatomy_of(armature)
    parts = {**_as_lists(asdict(anatomy)), "standing": "custom" if anatomy.standing else "derived"}
    return {"armature": armature.name, **parts, "corrected": has_stored_anatomy(armature)}


def _as_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_lists(item) for key, item in value.items()}
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value
