"""Which rigs are copies in a herd, of which leader, and how each differs from it."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ...core.errors import FootfallError
from ..stored_settings import is_deleted

FORMAT = 1  # The format of the record on a copy.
_KEY = "footfall_herd"


class Copy(NamedTuple):
    leader: Object
    place: int  # from 1, in the order in which the copies were made
    seed: int  # of the herd
    parts: tuple[Object, ...]  # the meshes and other objects that were made with it


def copy_record(armature: Any) -> Copy | None:
    record = armature.get(_KEY)
    if record is None or record.get("leader") is None:
        return None
    if record["format"] > FORMAT:
        raise FootfallError(f"'{armature.name}' is in a herd that a newer Footfall made. Update Footfall.")
    return Copy(record["leader"], record["place"], record["seed"], tuple(filter(None, record["parts"].values())))


def note_copy(armature: Any, copy: Copy) -> None:
    parts = {str(number): part for number, part in enumerate(copy.parts)}
    armature[_KEY] = {"format": FORMAT, "leader": copy.leader, "place": copy.place, "seed": copy.seed, "parts": parts}


def leader_of(armature: Object) -> Object:
    """Return the rig that this is a copy of, or else the rig itself."""
    return copy.leader if (copy := copy_record(armature)) else armature


def herd_of(armature: Object) -> list[Object]:
    """Return the rig's whole herd, the leader first and then the copies in order. A rig in no herd is alone in it."""
    leader = leader_of(armature)
    records = ((each, copy_record(each)) for each in bpy.context.scene.objects if each.type == "ARMATURE")
    copies = {each: record.place for each, record in records if record and record.leader == leader}
    return [leader] * (not is_deleted(leader)) + sorted(copies, key=lambda each: (copies[each], each.name))
