"""Keeping each rig's and each path's belongings up to date, so that a shot can be appended whole."""

from __future__ import annotations

import bpy
from bpy.types import Object

from ..keys.records import KEY
from ..ownership.belongings import belongings_of, has_belongings, tie
from ..ownership.clips import baked_for
from ..stored_settings import route_inputs
from .footprints import footprint_collection
from .marks import marks_of


def pack(obj: Object) -> None:
    """Tie a rig to its clips and footprints, and its path to its marks. Or tie a path to its marks."""
    if obj.type != "ARMATURE":
        tie(obj, marks_of(obj))
        return
    # A copy that the user made of a clip is theirs, and must not pass for one that was numbered on appending.
    clips = [each for each in baked_for(obj) if each.name == each[KEY].get("action") or each in belongings_of(obj)]
    tie(obj, [*clips, *filter(None, [footprint_collection(obj)])])
    if (path := route_inputs(obj).get("path")) and path.type != "ARMATURE":
        pack(path)


def pack_all() -> None:
    """Before saving: the user may have added, duplicated or deleted any of them."""
    for obj in [each for each in bpy.data.objects if has_belongings(each)]:
        pack(obj)
