"""A saved style: examples as JSON. The record follows the dataclasses, field by field."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from ...errors import SettingError
from ...gait.tables import gaits_for
from ...math import Array, length
from ...settings.declare import is_finite, is_text, shown
from ...settings.limits import LARGEST, MOST_CLIP_FRAMES, MOST_JSON_BYTES, MOST_KEYS, MOST_LEGS, check_example_count
from ..acts.model import KINDS, Act, longest_flights
from .model import Example
from .tracks import NO_TURN, PATH

FORMAT = 1
KEY = "examples"  # no preset has this key, so it tells a saved style from a preset
_ACTS = "acts"  # a style without jumps, starts, stops and turns has no such key
_DIGITS = 5  # decimal places that are saved of tracks, whose lengths are in leg lengths
_FINE_DIGITS = 9  # decimal places that are saved of other arrays
_LONGEST = 1000.0  # leg lengths or seconds; a file with a longer stride or cycle is damaged
_SHORTEST = 1e-3  # leg lengths or seconds; so is one with a shorter one
_WORDS = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


def is_style(table: Any) -> bool:
    return isinstance(table, dict) and KEY in table


def write_style(examples: Sequence[Example | Act]) -> str:
    table = {"format": FORMAT, KEY: _plain([each for each in examples if isinstance(each, Example)])}
    if acts := [each for each in examples if isinstance(each, Act) and each.gait]:
        table[_ACTS] = _plain(acts)
    text = json.dumps(table, separators=(",", ":"), ensure_ascii=False)
    if len(text.encode()) >= MOST_JSON_BYTES:
        raise SettingError(
            f"The style would be over the limit of {MOST_JSON_BYTES // 10**6} MB. Save fewer clips, or fewer frames."
        )
    return text + "\n"


def read_style(table: Any) -> list[Example | Act]:
    """Return the examples in a saved style's JSON value, checked."""
    if not is_style(table):
        raise SettingError(f"It has no '{KEY}', so it is not a saved style. Save Style and `footfall learn` write one.")
    number = table.get("format")
    if not is_finite(number) or number < 1:
        raise SettingError(f"'format' must be {FORMAT}, not {shown(number)}.")
    if number > FORMAT:
        raise SettingError(f"It was saved by a newer Footfall (format {number}). Update Footfall.")
    _require(
        isinstance(table[KEY], list) and (table[KEY] or table.get(_ACTS)), KEY, "must be a list of one or more examples"
    )
    check_example_count(len(table[KEY]))
    examples = _built(list[Example], table[KEY], KEY)
    for place, example in enumerate(examples):
        _check_roles(example, f"{KEY}[{place}].roles")
        _check_motion(example, f"{KEY}[{place}]")
    acts = _built(list[Act], table.get(_ACTS, []), _ACTS)
    check_example_count(len(acts))
    for place, act in enumerate(acts):
        _check_roles(act, f"{_ACTS}[{place}].roles")
        _check_act(act, f"{_ACTS}[{place}]")
    return [*examples, *acts]


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray) and value.ndim == 3:
        # A track is stored by part and column, and a column that never changes as one number.
        parts = (value.round(_DIGITS) + 0.0).transpose(1, 2, 0).tolist()
        columns = [[each[0] if min(each) == max(each) else each for each in part] for part in parts]
        return {"frames": len(value), "parts": columns}
    if isinstance(value, np.ndarray | np.generic):
        return (value.round(_FINE_DIGITS) if value.dtype.kind == "f" else value).tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _built(kind: Any, value: Any, where: str) -> Any:
    """Return the JSON value as this type. `where` names it in a message."""
    origin, inner = get_origin(kind), get_args(kind)
    if kind == Array:
        return _array(value, where)
    if origin is UnionType:
        return None if value is None else _built(inner[0], value, where)
    if origin in (list, tuple):
        _require(isinstance(value, list), where, "must be a list")
        return origin(_built(inner[0], item, f"{where}[{place}]") for place, item in enumerate(value))
    if kind in _WORDS:
        fitting = is_finite(value) if kind is float else is_text(value) if kind is str else type(value) is kind
        _require(fitting, where, f"must be {_WORDS[kind]}, not {shown(value)}")
        return kind(value)
    hints = get_type_hints(kind)
    if not is_dataclass(kind):  # a named tuple
        _require(isinstance(value, list) and len(value) == len(hints), where, f"must be a list of {len(hints)}")
        return kind(*(_built(hint, item, where) for hint, item in zip(hints.values(), value, strict=True)))
    _require(isinstance(value, dict), where, "must be a table")
    for field in fields(kind):
        needed = field.default is MISSING and field.default_factory is MISSING
        _require(field.name in value or not needed, f"{where}.{field.name}", "is missing")
    made: Any = kind
    return made(**{name: _built(hint, value[name], f"{where}.{name}") for name, hint in hints.items() if name in value})


def _array(value: Any, where: str) -> Array:
    if not isinstance(value, dict):
        return _numbers(value, where)
    frames, parts = _built(int, value.get("frames"), f"{where}.frames"), value.get("parts", 0)
    _require(0 < frames <= MOST_CLIP_FRAMES + 1, f"{where}.frames", f"must be from 1 to {MOST_CLIP_FRAMES + 1:,}")
    _require(
        isinstance(parts, list) and all(isinstance(part, list) for part in parts),
        where,
        "must have a list of lists called 'parts'",
    )
    _require(frames * sum(map(len, parts)) <= 2 * MOST_KEYS, where, f"holds more than {2 * MOST_KEYS:,} numbers")
    track = _numbers([[each if isinstance(each, list) else [each] * frames for each in part] for part in parts], where)
    _require(track.ndim == 3 and track.shape[2] == frames, where, f"must have {frames} numbers in each list")
    return np.ascontiguousarray(track.transpose(2, 0, 1), float)


def _numbers(value: Any, where: str) -> Array:
    try:
        array = np.array(value)
    except ValueError:  # its lists differ in length
        array = np.array(None)
    sound = array.dtype.kind in "bif" and (np.abs(array) <= LARGEST).all()
    _require(sound, where, "must hold only finite numbers, in lists of one length")
    return array


def _check_roles(example: Example | Act, where: str) -> None:
    roles = example.roles
    bones, legs = len(roles.names), len(roles.hips)
    _require(0 < legs <= MOST_LEGS, f"{where}.hips", f"must list 1 to {MOST_LEGS} legs")
    shapes = {"parents": (bones,), "heads": (bones, 3), "girdles": (legs,), "sides": (legs,), "homes": (legs, 3)}
    _check_shapes(roles, shapes, where)
    arms = [bone for arm in roles.arms for bone in (arm.shoulder, arm.hand)]
    needed = [*roles.trunk, *roles.neck, *roles.hips, *arms, *(bone for tail in roles.tails for bone in tail)]
    optional = [*roles.parents, *roles.girdles, *(arm.elbow for arm in roles.arms)]
    known = min(needed) >= 0 and min(optional) >= -1 and max(needed + optional) < bones
    _require(known and roles.trunk and all(roles.tails), where, "refers to a bone that it does not list")
    above = np.array([*roles.parents, -1])
    for _ in range(bones.bit_length()):
        above = above[above]
    _require((above < 0).all(), f"{where}.parents", "makes a bone hang from itself")
    _require(np.isin(roles.sides, (-1, 0, 1)).all(), f"{where}.sides", "must each be -1, 0 or 1")
    for name in ("pendulum", "beat"):
        _require(_SHORTEST < getattr(roles, name) < _LONGEST, f"{where}.{name}", "is out of range")


def _check_motion(example: Example, where: str) -> None:
    frames, bones, legs = len(np.atleast_1d(example.tracks.bones)), len(example.roles.names), len(example.roles.hips)
    _check_shapes(example, {"phases": (legs,), "duties": (legs,), "homes": (legs, 3)}, where)
    tracks = {"bones": (frames, bones, len(NO_TURN)), "feet": (frames, legs, PATH.stop)}
    _check_shapes(example.tracks, tracks, f"{where}.tracks")
    if example.channels:
        _check_shapes(example.channels, {"values": (frames, len(example.channels.names), 1)}, f"{where}.channels")
    turns = np.abs(length(example.tracks.bones[..., :4]) - 1) < 0.5
    _require(turns.all(), f"{where}.tracks.bones", "must start with a unit quaternion")
    gait = example.is_idle or example.gait in gaits_for(example.roles.sides)
    _require(gait, f"{where}.gait", f"cannot be {shown(example.gait)} with {legs} legs")
    _require(_SHORTEST / 2 < example.seconds < _LONGEST, f"{where}.seconds", "is out of range")
    _require(example.is_idle or _SHORTEST < example.stride < _LONGEST, f"{where}.stride", "is out of range")
    _require(((example.duties > 0) & (example.duties <= 1)).all(), f"{where}.duties", "must be over 0 and at most 1")


def _check_act(act: Act, where: str) -> None:
    frames, bones, legs = len(np.atleast_1d(act.path)), len(act.roles.names), len(act.roles.hips)
    shapes = {"path": (frames, 3), "bones": (frames, bones, 7), "feet": (frames, legs, 7), "down": (frames, legs)}
    _check_shapes(act, shapes, where)
    _require(act.down.dtype == bool and not act.down.all(), f"{where}.down", "must be true and false")
    _require(act.gait in KINDS, f"{where}.gait", f"cannot be {shown(act.gait)}")
    _require(frames > 1 and 1 < act.fps < _LONGEST, f"{where}.fps", "is out of range")
    _require(act.gait != "turn" or act.turn, f"{where}.path", "must turn")
    _require(act.gait != "jump" or len(longest_flights(act.down)), f"{where}.down", "must have a flight")
    _require(act.channels is None, f"{where}.channels", "must be null")


def _check_shapes(owner: Any, shapes: Mapping[str, tuple[int, ...]], where: str) -> None:
    for name, shape in shapes.items():
        wanted = " by ".join(map(str, shape))
        _require(np.shape(getattr(owner, name)) == shape, f"{where}.{name}", f"must hold {wanted} numbers")


def _require(holds: Any, where: str, fault: str) -> None:
    if not holds:
        raise SettingError(f"'{where}' {fault}. Save the style again from its clip.")
