"""The clips of a rig's set that a one-shot begins and ends on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bpy.types import Object

from ...core.settings import Settings
from ...core.settings.families import GAIT_SPEEDS, PACE, in_families
from ...core.settings.full_set import Entry, full_set
from ...core.settings.presets import layered
from ...core.settings.sets import DEFAULT_SET, neighbours, other_end, set_values
from ...scene.stored_settings import stored_section

_OF_ONE_SHOTS = ("motion", "from_clip", "to_clip", "turn_angle", "jump_height", "jump_distance", "jump_part")


def known_clips(armature: Object, legs: int) -> list[Entry]:
    """Return the clips that a name can stand for: those of the rig's own set first, and then the full set's."""
    return [*stored_section(armature, "set").get("clips", DEFAULT_SET), *full_set(legs)]


def paced_clips(armature: Object, clips: list[Entry], walk: Mapping[str, Any]) -> list[Entry]:
    """Return the clips at their families' speeds. `walk` holds keywords, which rule over the rig's own settings."""
    names = (*PACE, *GAIT_SPEEDS.values())
    layers = (stored_section(armature, "settings"), walk)
    speeds = layered(*({name: value for name, value in layer.items() if name in names} for layer in layers))
    checked = Settings.of(**speeds)
    return in_families(clips, {name: getattr(checked, name) for name in speeds})


def between_clips(
    armature: Object, legs: int, settings: Settings, walk: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """Return the keywords of a one-shot that names its neighbours, and those of its other end."""
    entry = {name: value for name in _OF_ONE_SHOTS if (value := getattr(settings, name)) != getattr(Settings(), name)}
    entry, known = {**entry, "name": settings.name}, paced_clips(armature, known_clips(armature, legs), walk)
    return (set_values([entry], walk, known)[0], other_end(entry, known, walk)) if neighbours(entry) else (walk, None)
