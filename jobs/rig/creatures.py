"""Generated creatures."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Object

from ...core.creature import CreatureSettings, design
from ...core.errors import FootfallError
from ...core.gait.tables import fitting_gaits
from ...core.settings.declare import build
from ...scene.generated import creature
from ...scene.rig.reading import require_armature
from ...scene.stored_settings import store_section, store_values, stored_section
from .anatomy import anatomy_of, forget_anatomy

SECTION = "creature"


def add_creature(legs: int = 4, *, name: str = "Creature", **options: Any) -> Object:
    """Add a rigged, skinned robot at the origin, facing -Y, and return its armature, selected and active.

    The options are those of `CreatureSettings`: bones, build, knee_height, leg_spread, arms, tail and size.
    """
    chosen = build(CreatureSettings, {"legs": legs, **options})
    armature = creature.build_creature(design(chosen), name, chosen.size)
    _note(armature, chosen)
    return armature


def creature_options(armature: Object) -> dict[str, Any]:
    """Return the options that a generated creature was built with, `legs` among them. Empty for any other rig."""
    require_armature(armature)
    return stored_section(armature, SECTION).get("options", {})


def rebuild_creature(armature: Object, **options: Any) -> None:
    """Build a generated creature again with some options changed. It keeps the settings that still fit; bake again."""
    if not (built := creature_options(armature)):
        raise FootfallError(f"'{armature.name}' is not a creature that Footfall generated. Use Add Creature for one.")
    if bpy.context.mode != "OBJECT" or armature.library or armature.override_library:
        raise FootfallError("A creature is rebuilt in Object mode, in the file that it was made in.")
    if creature.creature_print(armature) != stored_section(armature, SECTION).get("print"):
        raise FootfallError(
            f"The bones or the mesh of '{armature.name}' have been edited, and rebuilding it would lose that. "
            "Add a new creature instead."
        )
    chosen = build(CreatureSettings, {**built, **options})
    old = build(CreatureSettings, built)
    creature.rebuild_creature(armature, design(old), old.size, design(chosen), chosen.size)
    _note(armature, chosen)
    forget_anatomy(armature)
    _drop_misfits(armature)


def _note(armature: Object, chosen: CreatureSettings) -> None:
    options = {name: value for name, value in vars(chosen).items() if value is not None}
    store_section(armature, SECTION, {"options": options, "print": creature.creature_print(armature)})


def _drop_misfits(armature: Any) -> None:
    """Take out the settings that name a gait, a leg or a bone which the creature no longer has."""
    values, legs = stored_section(armature, "settings"), [leg.name for leg in anatomy_of(armature).legs]
    kept: dict[str, Any] = {"gait": values.get("gait") if values.get("gait") in fitting_gaits(len(legs)) else None}
    for name in ("leg_phases", "leg_duty_factors"):
        kept[name] = {leg: value for leg, value in values.get(name, {}).items() if leg in legs} or None
    for name in ("oscillators", "springs"):
        kept[name] = [row for row in values.get(name, ()) if row.get("bone", "") in armature.data.bones] or None
    store_values(armature, **kept)
