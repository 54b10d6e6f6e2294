"""The course that a rig was given in a crowd. It is saved with the rig, so that every later bake walks the same one."""

from __future__ import annotations

import json
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from ...core.math import Array

FORMAT = 1  # The format of the record. One of another format is planned again.
KEY = "footfall_course"


class StoredCourse(NamedTuple):
    own_print: str  # of what this rig was asked to do
    crowd_print: str  # of what all were asked to do
    rows: Array  # (frames, 4) place and heading
    first: float  # the frame of the first row, from the scene's first
    is_steered: bool
    line: Array  # (points, 3) that it walks in place of its path; there may be none
    middle: Array  # (3,) of its party, or empty
    path: str  # the name of the path that it was given
    notes: tuple[str, ...]


def stored_course(armature: Any) -> StoredCourse | None:
    record = armature.get(KEY)
    if record is None or record.get("format") != FORMAT:
        return None
    rows, line, middle = (np.array(record.get(name, ()), float) for name in ("rows", "line", "middle"))
    facts = json.loads(record["facts"])
    facts["notes"] = tuple(facts["notes"])
    return StoredCourse(rows=rows.reshape(-1, 4), line=line.reshape(-1, 3), middle=middle, **facts)


def store_course(undo: ExitStack, armature: Any, course: StoredCourse) -> None:
    if KEY in armature:
        undo.callback(armature.__setitem__, KEY, armature[KEY].to_dict())
    else:
        undo.callback(armature.pop, KEY)
    facts = course._asdict()
    arrays = {name: facts.pop(name).ravel().tolist() for name in ("rows", "line", "middle")}
    armature[KEY] = {
        "format": FORMAT,
        "facts": json.dumps(facts),
        **{name: each for name, each in arrays.items() if each},
    }
