"""Which channels the actions of a file key."""

from __future__ import annotations

from collections.abc import Iterable

import bpy

from ..recent import Recent
from .fcurves import count_fcurves, fcurves_of

# By action: its number of curves, and their paths. It spares a moving slider from reading every curve in the file.
_paths: Recent[int, tuple[int, frozenset[str]]] = Recent(4096)


def keyed_paths(actions: Iterable[bpy.types.Action]) -> set[str]:
    """Return every path that one of these actions keys."""
    found: set[str] = set()
    for action in actions:
        count, entry = count_fcurves(action), _paths.get(action.session_uid)
        if not entry or entry[0] != count:
            entry = _paths[action.session_uid] = count, frozenset(fcurve.data_path for fcurve in fcurves_of(action))
        found |= entry[1]
    return found


def forget_paths() -> None:
    _paths.clear()
