"""The visible ground along a drawn path, found by walking the path with rays."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.math import Array, Z, unit
from ...core.math.curves import arc_lengths, at, index_of
from ...core.math.moving_ground import GroundOfParts, RigidGround, moved_box
from ...core.rig.character import Character
from ...core.work import finish
from ..ownership.dependencies import changing
from ..ownership.movers import carriers_of
from ..shot.footprints import is_footprint
from .ground import read_grounds
from .recording import record

_SPACING = 0.1  # Leg lengths between rays, which is less than any tread. Tuned.
_BESIDE = 0.7  # Leg lengths beside the feet, which is as far as the search for a foothold goes.
_STEP = 0.5  # Leg lengths. What is higher above the ground is overhead, unless the stroke is on it. Tuned.
_LEDGE = 1.5  # Leg lengths. What is higher still is overhead, unless the stroke ends on it. Tuned.
_DROP = 3.0  # Leg lengths below the walk within which ground is looked for. Tuned.
_MOST_ROWS = 5_000  # Rows of rays along the path, so that a very long one stays quick. Tuned.
_MOST_LANES = 31  # Rays in each row, so that a very wide creature stays quick. Tuned.


def ground_along(
    knots: Array, character: Character, met: Collection[Object], leave_out: Collection[Object], climbs: bool
) -> set[Object]:
    """Return the objects to walk on along a line (n, 3) from the creature. `met` are those that the stroke touched."""
    size = character.leg_length
    spots, on_line = _spots(knots, character)
    boxes = {obj: box for obj, box in _visible_boxes().items() if obj not in leave_out and not _is_creature(obj)}
    low, high = spots.min(1)[:, :2], spots.max(1)[:, :2]
    passed = {obj: ((box[0, :2] <= high) & (box[1, :2] >= low)).all(1) for obj, box in boxes.items()}
    objects = sorted((obj for obj in boxes if passed[obj].any()), key=lambda obj: obj.name)
    grounds = finish(read_grounds("the ground along the path", [{obj} for obj in objects], np.stack([low, high], 1)))
    solid = {obj: ground for obj, ground in zip(objects, grounds, strict=True) if ground}
    met = {obj for obj in met if obj not in leave_out and not _is_creature(obj)}
    if not solid:
        return met
    parts = [RigidGround(each, np.eye(4)[None], 1) for each in solid.values()]
    whole = GroundOfParts(parts, [each.box[None] for each in solid.values()], 1, _SPACING * size)
    owners, floors, level = _walked(whole, spots, size)
    if not met and not (owners[: on_line.argmax() + 1] >= 0).any():  # It stands on nothing, so the floor is level.
        return set()
    stood_on = set(np.unique(owners).tolist())
    found = {obj for number, obj in enumerate(solid) if number in stood_on}
    overhead = {
        obj for obj in met & solid.keys() if boxes[obj][0, 2] > floors[passed[obj]].max() + _STEP * size and not climbs
    }
    middle = spots.shape[1] // 2
    holes = np.column_stack([spots[:, middle, :2], floors[:, middle]])[on_line & ~level[:, middle]]
    return found | (met - overhead) | _arriving(boxes.keys() - found, holes, size)


def still_scenery() -> set[Object]:
    """Return the visible objects with solid faces that do not move, and that are no part of any creature."""
    objects = {obj for obj in _visible_boxes() if not _is_creature(obj)}
    return objects - changing(objects)


def _spots(knots: Array, character: Character) -> tuple[Array, Array]:
    """Return rows of places (rows, lanes, 3) across the way and past its ends, and which rows are between the ends."""
    size, along = character.leg_length, arc_lengths(knots)
    ahead, aside = np.abs(character.homes[:, :2]).max(0) + _BESIDE * size
    stations = np.linspace(-ahead, along[-1] + ahead, min(int((along[-1] + 2 * ahead) / (_SPACING * size)), _MOST_ROWS))
    within = stations.clip(0, along[-1])
    places = index_of(along, within)
    ways = unit(np.diff(knots, axis=0) * (1, 1, 0), character.axes[:, 0])[
        np.minimum(places.astype(int), len(knots) - 2)
    ]
    middles = at(knots, places) + ways * (stations - within)[:, None]
    lanes = np.linspace(-aside, aside, min(2 * int(aside / (_SPACING * size)) + 1, _MOST_LANES))
    return middles[:, None] + np.cross(Z, ways)[:, None] * lanes[:, None], stations == within


def _walked(ground: GroundOfParts, spots: Array, size: float) -> tuple[Array, Array, Array]:
    """Return the parts under the spots, or -1; the height of the walk at each; and whether there is ground at that."""
    owners, floors, level = np.full((*spots.shape[:2], 2), -1), spots[..., 2].copy(), np.zeros(spots.shape[:2], bool)
    floor, step, middle = floors[0], _STEP * size, spots.shape[1] // 2
    for row, places in enumerate(spots):
        drawn = places[:, 2]
        tops = np.column_stack([floor + step, np.clip(drawn + _SPACING * size, floor + step, floor + _LEDGE * size)])
        origins = np.dstack([np.repeat(places[:, None, :2], 2, axis=1), tops])
        hits, parts = ground.cast_at_parts(origins, -Z, tops - np.minimum(floor, drawn)[:, None] + _DROP * size)
        heights = np.where(hits.found, hits.point[..., 2], -np.inf)
        # A higher surface is a ledge only if the stroke is on it. Over a gap the walk keeps its height.
        is_ledge = np.abs(heights[:, 1] - drawn) < step
        owners[row], height = np.where([True, False] | is_ledge[:, None], parts, -1), heights[:, 0]
        floors[row] = floor = np.maximum(np.where(is_ledge, heights[:, 1], height), np.minimum(floor, drawn))
        level[row] = heights.max(1) > floor - step
    # A stroke that ends high above the walk leads to another storey, as by a lift.
    above = np.logical_and.accumulate((spots[:, middle, 2] > floors[:, middle] + step)[::-1])[::-1]
    if above.any():
        hits, parts = ground.cast_at_parts(spots[above] + Z * step, -Z, 2 * step)
        owners[above, :, 1] = parts
    return owners, floors, level


def _arriving(objects: set[Object], holes: Array, size: float) -> set[Object]:
    """Return the platforms that come to any of these places (n, 3) during the scene."""
    scene, found = bpy.context.scene, set()
    movers = changing(objects) if len(holes) else set()
    for obj, recording in finish(record(movers, range(scene.frame_start, scene.frame_end + 1), 0, size))[0].items():
        boxes = recording.boxes
        for hole in holes:
            is_over = ((boxes[:, 0, :2] <= hole[:2]) & (boxes[:, 1, :2] >= hole[:2])).all(1)
            if (is_over & (np.abs(boxes[:, 1, 2] - hole[2]) < _STEP * size)).any():
                found.add(obj)
                break
    return found


def _visible_boxes() -> dict[Object, Array]:
    """Return a box (2, 3) round each object that shows solid faces, with its instances."""
    placed: dict[Any, list[tuple[Array, Array]]] = {}
    known: dict[int, Array] = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown: Any = instance.object
        if shown.type == "MESH":
            owner: Any = instance.parent if instance.is_instance else shown
            if (key := shown.data.as_pointer()) not in known:
                known[key] = np.array(shown.bound_box)[[0, 6]]
            placed.setdefault(owner.original, []).append((np.array(instance.matrix_world), known[key]))
    boxes = {}
    for obj, instances in placed.items():
        if obj.visible_get() and obj.display_type not in ("WIRE", "BOUNDS"):
            own = moved_box(*map(np.array, zip(*instances, strict=True)))
            boxes[obj] = np.array([own[:, 0].min(0), own[:, 1].max(0)])
    return boxes


def _is_creature(obj: Object) -> bool:
    """Return whether an object is skinned to an armature, is carried by one, or is a footprint."""
    return any(each.type == "ARMATURE" or each.find_armature() or is_footprint(each) for each in carriers_of([obj]))
