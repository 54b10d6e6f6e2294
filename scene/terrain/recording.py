"""Note where each object of a terrain is, and its shape, on every frame."""

from __future__ import annotations

import math
import zlib
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...core.math import Array, length
from ...core.math.moving_ground import moved, moved_box
from ...core.math.region import box_of
from ...core.settings import limits
from ...core.work import Work
from ..isolation import evaluator, scripts_follow_frames, updated_by_frames
from ..keys.motion import keyed_matrices
from ..ownership.dependencies import Aspect, Input, changing, inputs_of, last_change
from ..ownership.given_motion import spread_frames
from ..state import revealed
from .deforming import Shape
from .ground import corners_of, points_of, shown_meshes, triangles_of

STILL = 0.001  # Leg lengths. Ground that moves less cannot make a foot slide visibly. Tuned.
READ_AHEAD = 1.15  # Times a walk's length, since the walk may grow once more of the ground's motion is known. Tuned.
_FIRST_FRAMES = 250  # Frames that are read of a scene too long for the limit, until the walk's length is known. Tuned.
_LOOKS = 4  # Frames on which to see what scripts change. Each evaluates the whole scene. Tuned.
_NOTHING = Shape(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.int32))


@dataclass(eq=False)
class Recording:
    """One object on each frame."""

    now: Shape  # on the current frame
    moves: Array  # (frames, 4, 4) from where it is now
    boxes: Array  # (frames, 2, 3) round it
    travel: float = 0.0  # the farthest that its moves take it
    deforms: bool = False
    remade: bool = False  # its faces come and go
    vertices: int = 0  # at the most
    changed: dict[int, Shape] = field(default_factory=dict)  # on the frames where its moves do not tell all

    def changes(self, allowed: float) -> bool:
        """Return whether it differs between any of its frames, whatever it is on the current one."""
        if not self.deforms:
            return bool(np.ptp(self.boxes, axis=0).max() > allowed)
        first, *others = self.shapes()
        return any(
            each.triangles is not first.triangles or np.abs(each.points - first.points).max(initial=0) > allowed
            for each in others
        )

    def shapes(self) -> list[Shape]:
        return [
            self.changed.get(row) or Shape(moved(move, self.now.points).astype(np.float32), self.now.triangles)
            for row, move in enumerate(self.moves)
        ]


def record(
    members: set[Object], frames: Sequence[float], needed: int, leg_length: float
) -> Work[tuple[dict[Object, Recording], int | None]]:
    """Return the recordings of the objects that may move, and their number of frames; None if all are still.

    If all `frames` would pass the limit on ground that deforms, fewer are read, but no fewer than `needed`.
    The recordings end early if all the objects come to rest for good.
    """
    suspects = changing(members) | moved_by_scripts(members)
    if not suspects:
        return {}, None
    with revealed(suspects):
        reshaped = _reshaped(suspects, frames)
        reader, graph = _ShapeReader(), bpy.context.evaluated_depsgraph_get()
        shapes = reader.read(suspects, graph)
        objects = sorted(shapes.keys() | reshaped, key=lambda obj: obj.name)
        back = np.linalg.pinv(_matrices(objects, graph))
        frames = _affordable(frames, needed, sum(len(shapes[obj].points) for obj in reshaped & shapes.keys()))
        known = len(frames)
        if not (is_scripted := scripts_follow_frames()):
            frames = frames[: max(bisect_left(frames, last_change(suspects)) + 1, 2)]
        count, allowed = len(frames), STILL * leg_length
        moves = np.empty((len(objects), count, 4, 4))
        recordings = {
            obj: Recording(shapes.get(obj, _NOTHING), own, np.empty((count, 2, 3)))
            for obj, own in zip(objects, moves, strict=True)
        }
        played = []
        for number, obj in enumerate(objects):
            if obj in reshaped or is_scripted or (matrices := keyed_matrices(obj, frames)) is None:
                played.append(number)
            else:
                moves[number] = matrices @ back[number]
                yield
        changed_boxes: dict[Object, dict[int, Array]] = {obj: {} for obj in reshaped}
        held, objects, back = 0, [objects[number] for number in played], back[played]

        def note(row: int, graph: Depsgraph) -> None:
            nonlocal held
            moves[played, row] = _matrices(objects, graph) @ back
            shown = reader.read(reshaped, graph) if reshaped else {}
            for obj in reshaped:
                each, shape = recordings[obj], shown.get(obj, _NOTHING)
                if _differs(each, shape, row, allowed):
                    changed_boxes[obj][row] = box_of(shape.points)
                    # Past the limit the bake is refused, unless the walk keeps away from all that moves.
                    if (held := held + len(shape.points)) <= limits.MOST_MOVING_VERTICES:
                        each.changed[row] = shape

        if played:
            yield from _play(objects, frames, note)
    for obj, each in recordings.items():
        _measure(each, changed_boxes.get(obj, {}), allowed)
        yield
    return recordings, known


def _play(objects: Sequence[Object], frames: Sequence[float], note: Callable[[int, Depsgraph], None]) -> Work[None]:
    with evaluator(objects, len(frames)) as evaluate:
        # A simulation knows a frame only once it has been through those before it.
        for frame in range(bpy.context.scene.frame_start, math.ceil(frames[0])):
            evaluate(frame)
            yield
        for row, graph in enumerate(map(evaluate, frames)):
            note(row, graph)
            yield


def _affordable(frames: Sequence[float], needed: int, vertices: int) -> Sequence[float]:
    """Return the frames on which to read this many deforming vertices."""
    if vertices * len(frames) <= limits.MOST_MOVING_VERTICES:
        return frames
    wanted = round(READ_AHEAD * needed) or _FIRST_FRAMES
    return frames[: max(min(wanted, limits.MOST_MOVING_VERTICES // vertices), needed, 2)]


def moved_by_scripts(members: set[Object]) -> set[Object]:
    """Return the objects that somebody else's handler changes with the frame, and that nothing else does."""
    if not members or not scripts_follow_frames():
        return set()
    scene = bpy.context.scene
    with revealed(members):
        updated = updated_by_frames(spread_frames(scene.frame_start, scene.frame_end, _LOOKS))
    return ((members & updated.keys()) | changing(members, also=updated)) - changing(members)


def _reshaped(suspects: set[Object], frames: Sequence[float]) -> set[Object]:
    """Return the objects whose shape Blender works out anew on each frame."""
    scripted = scripts_follow_frames()
    updated = updated_by_frames(spread_frames(frames[0], frames[-1]) if scripted else [bpy.context.scene.frame_float])
    found = {obj for obj in suspects if updated.get(obj)}
    for obj in suspects - found:
        if obj.is_instancer or obj.instance_type != "NONE":  # Instances move with no change to their instancer.
            inputs = inputs_of([Input(obj, Aspect.SHAPE)], [Input(obj, Aspect.PLACE)])
            found |= {obj for each in inputs if each.block != obj and each.block in updated}
    return found


class _ShapeReader:
    def __init__(self) -> None:
        self._faces: dict[tuple[int, ...], Array] = {}  # by what each mesh's corners and vertices are

    def read(self, objects: Collection[Object], graph: Depsgraph) -> dict[Object, Shape]:
        """Return the shape of each object that has faces."""
        pieces: dict[Object, list[tuple[Array, tuple[int, int]]]] = {}
        for mesh, matrix, owner in shown_meshes(objects, graph):
            if (key := (zlib.crc32(corners_of(mesh).data), len(mesh.vertices))) not in self._faces:
                self._faces[key] = triangles_of(mesh)
            matrix = matrix.astype(np.float32)
            pieces.setdefault(owner, []).append((points_of(mesh) @ matrix[:3, :3].T + matrix[:3, 3], key))
        return {obj: self._joined(*zip(*own, strict=True)) for obj, own in pieces.items()}

    def _joined(self, clouds: Sequence[Array], keys: Sequence[tuple[int, int]]) -> Shape:
        if (whole := tuple(number for key in keys for number in key)) not in self._faces:
            firsts = np.cumsum([0, *map(len, clouds)], dtype=np.int32)
            self._faces[whole] = np.vstack([self._faces[key] + first for key, first in zip(keys, firsts, strict=False)])
        return Shape(np.vstack(clouds), self._faces[whole])


def _matrices(objects: Sequence[Object], graph: Depsgraph) -> Array:
    columns = np.empty((len(objects), 16), np.float32)
    for obj, own in zip(objects, columns, strict=True):  # Twice as quick as through a Matrix.
        cast(Any, obj.evaluated_get(graph)).path_resolve("matrix_world", False).foreach_get(own)
    return columns.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def _differs(recording: Recording, shape: Shape, row: int, allowed: float) -> bool:
    """Return whether a shape is other than the object's move makes it, and note that."""
    recording.vertices = max(recording.vertices, len(shape.points))
    if shape.triangles is not recording.now.triangles:
        recording.remade = recording.deforms = True
    elif not recording.deforms:
        move = recording.moves[row].astype(np.float32)
        gaps = recording.now.points @ move[:3, :3].T + move[:3, 3] - shape.points
        recording.deforms = bool(np.abs(gaps).max(initial=0) > allowed)
    return recording.deforms


def _measure(recording: Recording, changed_boxes: dict[int, Array], allowed: float) -> None:
    moves, box = recording.moves, box_of(recording.now.points)
    recording.vertices = max(recording.vertices, len(recording.now.points))
    recording.boxes[:] = box
    if len(recording.now.points):
        corners, turns = np.array([*product(*box.T)]), moves[:, :3, :3]
        stretch = np.abs(turns.swapaxes(1, 2) @ turns - np.eye(3)).max() / 2 * length(box[1] - box[0])
        recording.boxes[:] = moved_box(moves, box)
        recording.travel = float(length(corners @ turns.swapaxes(1, 2) + moves[:, None, :3, 3] - corners).max())
        recording.deforms |= bool(stretch > allowed)
    for row, own in changed_boxes.items():
        recording.boxes[row] = own
