"""A locomotion set: a list of clips, each a name and the settings in which it differs from the rig's walk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import SettingError
from . import Settings
from .declare import is_text, shown
from .names import folded
from .reading import setting_values

Entry = dict[str, Any]

WALK = "Walk"
DEFAULT_SET: tuple[Entry, ...] = (
    {"name": "Idle", "motion": "idle"},
    {"name": WALK},
    {"name": "Run", "gait": "run"},
    {"name": "WalkBack", "direction": 180.0},
    {"name": "StrafeLeft", "direction": 90.0},
    {"name": "StrafeRight", "direction": -90.0},
    {"name": "TurnLeft", "motion": "turn", "direction": 90.0},
    {"name": "TurnRight", "motion": "turn", "direction": -90.0},
    {"name": "Start", "motion": "start"},
    {"name": "Stop", "motion": "stop"},
)
MOST_CLIPS = 200

_TRAVEL = ("motion", "direction", "turn_rate", "turn_angle", "jump_height", "jump_distance")
_PACE = ("speed", "stride", "cycle_time")
_FOOTFALL = ("duty_factor", "phase_spacing", "side_offset", "leg_phases", "leg_duty_factors")


def checked_set(clips: Sequence[Mapping[str, Any] | str], known: Sequence[Entry] = DEFAULT_SET) -> list[Entry]:
    """The list in its stored form. A bare name stands for the clip of that name in `known`."""
    if not isinstance(clips, list | tuple) or not 0 < len(clips) <= MOST_CLIPS:
        raise SettingError(f'A set is a list of 1 to {MOST_CLIPS} clips, such as [{{"name": "Jog", "speed": 2}}].')
    entries = [_checked_entry(_named(clip, known) if isinstance(clip, str) else clip) for clip in clips]
    names = [entry["name"] for entry in entries]
    for name in names:
        if names.count(name) > 1:
            raise SettingError(f"The set has two clips named '{name}'. Rename one of them.")
    return entries


def set_values(entries: Sequence[Entry], walk: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The settings of each clip, given those of the rig's forward walk. None means automatic.

    Style and character carry over to every clip. The walk's pace and footfall pattern carry over
    only where they still make sense: a run at the walk's speed would not be a run. Starts and
    stops follow the set's own Walk, which they must join.
    """
    joined = next((_clip_values(entry, walk) for entry in entries if folded(entry["name"]) == folded(WALK)), walk)
    return [_clip_values(entry, joined if entry.get("motion") in ("start", "stop") else walk) for entry in entries]


def _clip_values(entry: Entry, walk: Mapping[str, Any]) -> dict[str, Any]:
    dropped = list(_TRAVEL)
    if "gait" in entry:
        dropped += [*_PACE, *_FOOTFALL]
    elif entry.get("motion") == "idle" or any(name in entry for name in _PACE):
        dropped += _PACE
    elif entry.get("motion") == "turn" or entry.get("direction", 0) % 360:
        dropped += ["speed", "stride"]
    return {**walk, **dict.fromkeys(dropped), **entry}


def _named(name: str, known: Sequence[Entry]) -> Entry:
    for entry in known:
        if folded(entry["name"]) == folded(name.strip()):
            return entry
    names = ", ".join(entry["name"] for entry in known)
    raise SettingError(f"The set has no clip named {shown(name)}. It has: {names}.")


def _checked_entry(clip: Mapping[str, Any]) -> Entry:
    table = setting_values(clip) if isinstance(clip, Mapping) else {}
    if not is_text(table.get("name")) or not table["name"].strip():
        raise SettingError(f"Each clip of a set needs a name, and {shown(clip)} has none.")
    values = {name: value for name, value in table.items() if value is not None}
    try:
        settings = Settings.of(**values)
    except SettingError as error:
        raise SettingError(f"Clip '{table['name']}': {error}") from error
    return {name: getattr(settings, name) for name in values}
