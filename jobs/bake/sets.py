"""A whole locomotion set in one go, and the list of its clips that is saved with the rig."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from typing import Any

from bpy.types import Object

from ...core.errors import SettingError
from ...core.settings import Settings
from ...core.settings.full_set import Entry, full_set
from ...core.settings.names import folded
from ...core.settings.presets import layered
from ...core.settings.sets import DEFAULT_SET, WALK, checked_set, other_end, set_values
from ...core.work import finish
from ...scene.examples.choice import KEYWORDS, choice_of
from ...scene.rig.reading import require_armature
from ...scene.stored_settings import OBJECT_INPUTS, store_section, stored_section
from ..rig.anatomy import anatomy_of
from .baking import BakeResult, at_frame_rate, commit_steps
from .batch import prepare_together
from .guarding import guarded
from .neighbours import known_clips, paced_clips

Clips = Sequence[Mapping[str, Any] | str] | str
FULL = "full"
SECTION = "set"


def stored_set(armature: Object) -> list[Entry]:
    """Return the rig's list of clips: each a `name` and the settings in which it differs from the walk."""
    require_armature(armature)
    return [dict(entry) for entry in stored_section(armature, SECTION).get("clips", DEFAULT_SET)]


def store_set(armature: Object, clips: Clips | None) -> None:
    """Save a list of clips with the rig. None brings back the standard ten, and "full" is the full set."""
    require_armature(armature)
    store_section(armature, SECTION, {"clips": None if clips is None else checked_clips(armature, clips)})


def checked_clips(armature: Object, clips: Clips) -> list[Entry]:
    """Return a list of clips in its stored form. A name stands for the rig's own clip, or else the full set's."""
    legs = len(anatomy_of(armature).legs)
    is_full = isinstance(clips, str) and folded(clips.strip()) == FULL
    return checked_set(full_set(legs) if is_full else clips, known_clips(armature, legs))


def bake_set(armature: Object, clips: Clips | None = None, **settings: Any) -> list[BakeResult]:
    """Bake every clip of a set, or none if one fails. The rig is left playing the walk.

    `clips` replaces the rig's list for this call: tables like those of `stored_set`, names from it or from the full
    set, or "full".
    Other keywords are those of `bake`, and describe the forward walk.
    """
    return finish(bake_set_steps(armature, clips, **settings))


def bake_set_steps(
    armature: Object, clips: Clips | None = None, **settings: Any
) -> Generator[float, None, list[BakeResult]]:
    """`bake_set` in steps: yields progress from 0 to 1 and returns the results. Closing it early changes nothing."""
    return guarded(_baking(armature, clips, settings))


def _baking(
    armature: Object, clips: Clips | None, settings: dict[str, Any]
) -> Generator[float, None, list[BakeResult]]:
    require_armature(armature)
    entries = checked_clips(armature, stored_set(armature) if clips is None else clips)
    for name in OBJECT_INPUTS:
        if settings.get(name) is not None:
            raise SettingError(f"A set is baked on a level floor, so it takes no '{name}'. Bake that clip by itself.")
    # What is wrong for all clips is reported as that, not as the first clip's fault.
    others = (*OBJECT_INPUTS, *KEYWORDS, "preset", "fps")
    Settings.of(**{name: value for name, value in settings.items() if name not in others})
    choice_of(armature, *map(settings.get, KEYWORDS))

    known = paced_clips(armature, [*entries, *known_clips(armature, len(anatomy_of(armature).legs))], settings)
    entries = known[: len(entries)]
    walk = {**settings, **dict.fromkeys(OBJECT_INPUTS)}
    if (stored := stored_section(armature, "settings")).get("one_speed") or walk.get("one_speed"):
        walk = layered({name: stored[name] for name in ("one_speed", "speed") if name in stored}, walk)
    each_clip = set_values(entries, walk, known)
    of_settings = {name: value for name, value in walk.items() if name not in ("preset", "fps")}
    for entry, values in zip(entries, each_clip):
        values["joins"] = other_end(entry, known, of_settings)
    jobs = [(f"Clip {values['name']!r}", armature, values) for values in each_clip]
    with at_frame_rate(settings.get("fps")) as warnings:
        prepared = yield from prepare_together(jobs)
        # The clip that is written last stays active and sets the playback range.
        shown = [each for each in prepared[:-1] if each.settings.name == WALK]
        return (yield from commit_steps([*prepared, *shown], warnings))[: len(prepared)]
