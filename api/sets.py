"""A whole locomotion set in one go, and the list of its clips that is saved with the rig."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from typing import Any

from bpy.types import Object

from ..core.errors import SettingError
from ..core.settings import Settings
from ..core.settings.sets import DEFAULT_SET, WALK, Entry, checked_set, set_values
from ..scene.examples.choice import KEYWORDS, choice_of
from ..scene.rig import require_armature
from ..scene.stored_settings import OBJECT_INPUTS, store_section, stored_section
from .anatomy import anatomy_of
from .baking import BakeResult, commit_all, finish
from .batch import prepare_together

Clips = Sequence[Mapping[str, Any] | str]
SECTION = "set"


def stored_set(armature: Object) -> list[Entry]:
    """The rig's list of clips: each a `name` and the settings in which it differs from the walk."""
    require_armature(armature)
    return [dict(entry) for entry in stored_section(armature, SECTION).get("clips", DEFAULT_SET)]


def store_set(armature: Object, clips: Clips | None) -> None:
    """Save a list of clips with the rig. None brings back the standard ten."""
    require_armature(armature)
    store_section(armature, SECTION, {"clips": None if clips is None else checked_set(clips, stored_set(armature))})


def bake_set(armature: Object, clips: Clips | None = None, **settings: Any) -> list[BakeResult]:
    """Bake every clip of a set, or none if one fails. The rig is left playing the walk.

    `clips` replaces the rig's list for this call: tables like those of `stored_set`, or names from it.
    Other keywords are those of `bake`, and describe the forward walk.
    """
    return finish(bake_set_steps(armature, clips, **settings))


def bake_set_steps(
    armature: Object, clips: Clips | None = None, **settings: Any
) -> Generator[float, None, list[BakeResult]]:
    """`bake_set` in steps: yields progress from 0 to 1 and returns the results. Closing it early changes nothing."""
    stored = stored_set(armature)
    entries = checked_set(stored if clips is None else clips, stored)
    for name in OBJECT_INPUTS:
        if settings.get(name) is not None:
            raise SettingError(f"A set is baked on a level floor, so it takes no '{name}'. Bake that clip by itself.")
    # What is wrong for all clips is reported as that, not as the first clip's fault.
    others = (*OBJECT_INPUTS, *KEYWORDS, "preset", "fps")
    Settings.of(**{name: value for name, value in settings.items() if name not in others})
    choice_of(armature, *map(settings.get, KEYWORDS))
    anatomy_of(armature)

    each_clip = set_values(entries, {**settings, **dict.fromkeys(OBJECT_INPUTS)})
    prepared = yield from prepare_together([(f"Clip {values['name']!r}", armature, values) for values in each_clip])
    # The clip that is written last stays active and sets the playback range.
    shown = [each for each in prepared[:-1] if each.settings.name == WALK]
    return commit_all([*prepared, *shown])[: len(prepared)]
