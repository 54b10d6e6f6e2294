"""The clips of a rig's set that a one-shot begins and ends on."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ...core.settings import Settings
from ...core.settings.full_set import Entry, full_set
from ...core.settings.sets import DEFAULT_SET, neighbours, other_end, set_values
from ...scene.stored_settings import stored_section

_OF_ONE_SHOTS = ("motion", "from_clip", "to_clip", "turn_angle", "jump_height", "jump_distance", "jump_part")


def known_clips(armature: Object, legs: int) -> list[Entry]:
    """Return the clips that a name can stand for: those of the rig's own set first, and then the full set's."""
    return [*stored_section(armature, "set").get("clips", DEFAULT_SET), *full_set(legs)]


def between_clips(
    armature: Object, legs: int, settings: Settings, walk: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return the keywords of a one-shot that names its neighbours, and those of its other end."""
    entry = {name: value for name in _OF_ONE_SHOTS if (value := getattr(settings, name)) != getattr(Settings(), name)}
    entry, known = {**entry, "name": settings.name}, known_clips(armature, legs)
    return (set_values([entry], walk, known)[0], other_end(entry, known, walk)) if neighbours(entry) else (walk, None)
