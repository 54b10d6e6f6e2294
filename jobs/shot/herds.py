"""Add Herd: copies of a rig, scattered over the ground round it."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math import Array, Z, axis_angle
from ...core.plan.crowd.scatter import Standpoint, scatter
from ...core.plan.ways.bodies import capsule_of, on_map
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.declare import build
from ...core.settings.herd import HerdSettings
from ...core.work import finish
from ...scene.keys.fcurves import fcurves_of, read_curve
from ...scene.keys.markers import baked_markers
from ...scene.keys.prints import keys_print
from ...scene.keys.records import KEY
from ...scene.ownership.clips import baked_for
from ...scene.ownership.duplicates import carry, character_objects, duplicate
from ...scene.rig.herds import Copy, copy_record, herd_of, leader_of, note_copy
from ...scene.rig.reading import require_armature
from ...scene.shot import courses
from ...scene.state import all_or_nothing, world_matrix
from ...scene.stored_settings import clear_stored, is_deleted, route_inputs, store_section, stored_section
from ...scene.terrain.ground import Source
from ..rig.anatomy import character_of
from .carrying import carried_things
from .routes import check_kinds
from .scenery import ground_round

SECTION = "herd"
_OF_THE_WALK = ("slope_limit", "jump", "longest_jump")  # These settings say where a body can stand.


def add_herd(
    armature: Object,
    count: int,
    seed: int | None = None,
    *,
    spread: float | None = None,
    terrain: Source | None = None,
    no_step: Source | None = None,
) -> list[Object]:
    """Make the rig the leader of a herd of `count`, and return all their armatures, the rig first.

    The copies share its meshes, and follow its anatomy and its settings. `seed`, at first 0, picks each one's place,
    size, pace and character. They stand on `terrain`, or on the rig's own, or else on what is visible under it.
    Called again, it adds or deletes copies, and scatters them anew if the seed or the spread has changed.
    """
    require_armature(armature)
    leader = leader_of(armature)
    if is_deleted(leader):
        raise FootfallError(
            f"The leader of this herd, '{leader.name}', has been deleted. Undo that to change the herd."
        )
    if bpy.context.mode not in ("OBJECT", "POSE") or leader.library or leader.override_library:
        raise FootfallError("A herd is added in Object mode, from a rig that is local to this file.")
    check_kinds(terrain=terrain, no_step=no_step)
    before = herd_options(leader)
    given = {name: value for name, value in (("seed", seed), ("spread", spread)) if value is not None}
    options = build(HerdSettings, {**before, **given, "count": count})
    character, copies = character_of(leader), herd_of(leader)[1:]
    kept, extra = copies[: options.count - 1], copies[options.count - 1 :]
    stay = kept if (before.get("seed"), before.get("spread")) == (options.seed, options.spread) else []
    used = {record.place for each in stay if (record := copy_record(each))}
    places = [place for place in range(1, options.count + len(used)) if place not in used][
        : options.count - 1 - len(stay)
    ]
    chosen = {**route_inputs(leader), **{k: v for k, v in (("terrain", terrain), ("no_step", no_step)) if v}}
    ground = finish(ground_round([leader, *copies], character, chosen.get("terrain"), chosen.get("no_step")))
    values = stored_section(leader, "settings")
    body = capsule_of(character, Settings.of(**{name: values.get(name) for name in _OF_THE_WALK}))
    taken = [_spot_of(character, leader, each) for each in (leader, *stay)]
    spots = finish(scatter(body, taken, places, options.spread, options.seed, ground))

    originals = character_objects(leader, carried_things())
    moved, matrices = kept[len(stay) :], [world_matrix(each) for each in originals]
    with all_or_nothing() as undo:
        collection = _collection(undo, leader, kept) if len(spots) > len(moved) else None
        for number, (place, spot) in enumerate(zip(places, spots, strict=True)):
            move = _move(character, spot)
            if number < len(moved):
                objects = _objects_of(moved[number])
                now = [np.array(each.matrix_world) for each in objects]
                carry(undo, objects, now, move @ matrices[0] @ np.linalg.inv(now[0]))
            else:
                assert collection
                carry(undo, objects := duplicate(undo, originals, collection), matrices, move)
                clear_stored(objects[0])
            objects[0].pop(courses.KEY, None)
            note_copy(objects[0], Copy(leader, place, options.seed, tuple(objects[1:])))
    _delete(extra)
    store_section(leader, SECTION, {"seed": options.seed, "spread": options.spread} if options.count > 1 else {})
    bpy.context.view_layer.update()
    return herd_of(leader)


def herd_options(armature: Object) -> dict[str, Any]:
    """Return the count, the spread and the seed of the rig's herd. Empty for a rig that is in none."""
    count = len(herd_of(armature))
    return {**stored_section(leader_of(armature), SECTION), "count": count} if count > 1 else {}


def _objects_of(copy: Object) -> list[Any]:
    record = copy_record(copy)
    return [copy, *(record.parts if record else ())]


def _spot_of(character: Character, leader: Object, rig: Object) -> Standpoint:
    move = world_matrix(rig) @ np.linalg.inv(world_matrix(leader))
    ahead = move[:3, :3] @ character.axes[:, 0]
    return Standpoint(
        move[:3, :3] @ character.origin + move[:3, 3], float(np.angle(on_map(ahead))), float(np.linalg.norm(ahead))
    )


def _move(character: Character, spot: Standpoint) -> Array:
    """Return the matrix (4, 4) that takes the leader to a spot."""
    move = np.eye(4)
    move[:3, :3] = spot.size * axis_angle(Z, np.array(spot.heading - np.angle(on_map(character.axes[:, 0]))))
    move[:3, 3] = spot.point - move[:3, :3] @ character.origin
    return move


def _collection(undo: ExitStack, leader: Object, copies: list[Object]) -> bpy.types.Collection:
    if copies:
        return copies[-1].users_collection[0]
    undo.callback(bpy.data.collections.remove, collection := bpy.data.collections.new(f"{leader.name} Herd"))
    bpy.context.scene.collection.children.link(collection)
    return collection


def _delete(copies: list[Object]) -> None:
    """Delete copies with their parts. Their clips stay in the file only while something else plays them."""
    collections = {each for copy in copies for each in copy.users_collection} - {bpy.context.scene.collection}
    clips = [action for copy in copies for action in baked_for(copy)]
    bpy.data.batch_remove(list({each for copy in copies for each in _objects_of(copy)}))
    bpy.data.batch_remove([each for each in clips if each.users <= each.use_fake_user and _is_as_baked(each)])
    bpy.data.batch_remove([each for each in collections if not each.all_objects and not each.children])


def _is_as_baked(action: Any) -> bool:
    curves = [read_curve(each) for each in fcurves_of(action)]
    return all(curves) and keys_print([*filter(None, curves)], baked_markers(action)) == action[KEY]["keys"]
