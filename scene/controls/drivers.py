"""What an object's drivers decide, and what they decide it from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import bpy

from ..sampling import Part

_BONES = 'pose.bones["'


@dataclass(frozen=True, eq=False)
class Drivers:
    paths: set[str] = field(default_factory=set)  # every driven path
    channels: dict[str, set[str]] = field(default_factory=dict)  # by bone: "location" and "rotation", if driven
    leaders: dict[str, Part] = field(default_factory=dict)  # by bone: the part whose rotation it repeats
    inputs: list[tuple[bpy.types.Object, str]] = field(default_factory=list)  # custom properties that they read


def read_drivers(obj: bpy.types.Object) -> Drivers:
    found = Drivers()
    leaders: dict[str, set[Part | None]] = {}
    for fcurve in obj.animation_data.drivers if obj.animation_data else ():
        if fcurve.mute:
            continue
        path = fcurve.data_path
        found.paths.add(path)
        bone, channel = driven_channel(path)
        if channel:
            found.channels.setdefault(bone, set()).add(channel)
        if channel == "rotation":
            leaders.setdefault(bone, set()).add(_leader(fcurve))
        if channel or ".constraints[" in path:
            targets = (variable.targets[0] for variable in fcurve.driver.variables)
            found.inputs.extend(
                (target.id, target.data_path)
                for target in targets
                if target.data_path.endswith('"]') and isinstance(target.id, bpy.types.Object)
            )
    found.leaders.update({bone: part for bone, parts in leaders.items() if len(parts) == 1 and (part := parts.pop())})
    return found


def driven_channel(path: str) -> tuple[str, str]:
    """Return the bone and "location" or "rotation" if the path is one of those channels, or else empty names."""
    owner, _, name = path.rpartition('"].')
    channel = name.partition("_")[0]
    if not owner.startswith(_BONES) or channel not in ("location", "rotation") or '"].constraints["' in owner:
        return "", ""
    return bpy.utils.unescape_identifier(owner.removeprefix(_BONES)), channel


def _leader(fcurve: Any) -> Part | None:
    """Return the part whose rotation about the same axis the driver passes on unchanged."""
    driver = fcurve.driver
    if len(driver.variables) != 1 or driver.variables[0].type != "TRANSFORMS":
        return None
    variable, target = driver.variables[0], driver.variables[0].targets[0]
    unchanged = driver.type != "SCRIPTED" or driver.expression.strip() in (variable.name, f"{variable.name} + 0.0")
    axes = "WXYZ" if fcurve.data_path.endswith("quaternion") else "XYZ "
    same_axis = target.transform_type == f"ROT_{axes[fcurve.array_index]}"
    return (target.id, target.bone_target) if unchanged and same_axis and target.id else None
