"""From a goal to a path: the way is found over the terrain, and becomes a curve that the rigs walk."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError, SettingError
from ...core.math import Array, length
from ...core.math.curves import arc_lengths, at, index_of
from ...core.plan.crowd.lanes import parties_of
from ...core.plan.crowd.parties import APART
from ...core.plan.ways.bodies import capsule_for_all, capsule_of
from ...core.plan.ways.finding import FoundWay, evenly, find_way
from ...core.settings.declare import shown
from ...core.work import Work, finish
from ...scene.clips.input_prints import path_print
from ...scene.generated.course import add_path
from ...scene.rig.herds import copy_record
from ...scene.shot.marks import marks_of
from ...scene.state import all_or_nothing, world_matrix
from ...scene.stored_settings import TEXT, route_inputs, store_values, stored_text, write_text
from ...scene.terrain.drawn import still_scenery
from ...scene.terrain.ground import DRAWN, members_of
from ..rig.herds import values_of
from ..shot.paths import has_chosen_terrain
from ..shot.routes import check_kinds
from ..shot.scenery import chosen_ground, ground_of
from .request import Request, read_request

_FOUND = "footfall_found"  # This custom property holds a way's print, so that one which was edited is never deleted.
# All tuned, in leg lengths.
_KNOT_SPACINGS = (4.0, 2.0, 1.0, 0.6)  # The first that follows the way closely enough is taken.
_OFF_THE_WAY = 0.1  # That a straight line between two knots may be.
_SHORTEST = 0.5  # A shorter way goes nowhere.


class Way(NamedTuple):
    path: Object
    warnings: tuple[str, ...]  # where it ends, if that is not at the goal


def go_to(armatures: Object | Iterable[Object], goal: Any, *, scenery: bool = False, **settings: Any) -> list[Way]:
    """Find the way to an object or a point, make a curve of it, and choose that as the path. Returns each rig's way.

    Rigs that stand together share one curve. Keywords are those of `bake`, and a `terrain` or `no_step` is chosen
    for the rigs too. With `scenery`, all that is visible and still is the terrain, unless the user has chosen one.
    """
    rigs = [armatures] if isinstance(armatures, Object) else list(dict.fromkeys(armatures))
    if not rigs:
        raise FootfallError("There is no armature to send there. Select one or more.")
    with all_or_nothing() as undo:
        ways = finish(finding_ways(undo, [read_request(rig, **settings) for rig in rigs], goal, scenery))
    delete_unused_ways()
    return ways


def finding_ways(undo: ExitStack, requests: Sequence[Request], goal: Any, scenery: bool = False) -> Work[list[Way]]:
    """`go_to` for rigs that have been read. Notes on `undo` how to take it back."""
    point, rigs = _point_of(goal), [each.armature for each in requests]
    if any(each.keywords.get("path") is not None for each in requests):
        raise SettingError("Give a goal or a path, not both. The way to a goal becomes the path.")
    bodies = [capsule_of(each.character, each.settings) for each in requests]
    starts = np.array([each.character.origin for each in requests])
    ways, seen = dict[Object, Way](), dict[Object, Any]()
    for party in parties_of(starts, bodies, APART):
        middle = starts[party].mean(axis=0)
        first = requests[min(party, key=lambda each: (float(length(starts[each] - middle)), rigs[each].name))]
        terrain, no_step = first.objects["terrain"], first.objects["no_step"]
        check_kinds(terrain=terrain, no_step=no_step)
        if scenery and "terrain" not in first.keywords and not has_chosen_terrain(values_of(first.armature)):
            visible = still_scenery() - (members_of(goal) if isinstance(goal, Object) else set())
            ground, stands = yield from ground_of(visible, rigs, first.character, no_step)
            seen |= dict.fromkeys(
                (rigs[each] for each in party), _collection(undo, first.armature, visible) if stands else None
            )
        else:
            ground = yield from chosen_ground(rigs, first.character, terrain, no_step)
        body = capsule_for_all([bodies[each] for each in party])
        found = yield from find_way(ground, first.character.origin, point, body)
        name = goal.name if isinstance(goal, Object) else ""
        way = _way(undo, found, body.leg_length, rigs[min(party)].name, name, bool(body.jump))
        ways |= dict.fromkeys((rigs[each] for each in party), way)
    # Leaders come first, so that a copy stores only what it does not get from its own.
    for request in sorted(requests, key=lambda each: copy_record(each.armature) is not None):
        rig, path = request.armature, ways[request.armature].path
        given: dict[str, Any] = {
            name: request.keywords[name] for name in ("terrain", "no_step") if name in request.keywords
        }
        given |= {"terrain": seen[rig]} if rig in seen else {}
        before, copy = route_inputs(rig), copy_record(rig)
        theirs = route_inputs(copy.leader) if copy else {}
        values = {name: None if each == theirs.get(name) else each for name, each in {"path": path, **given}.items()}
        undo.callback(write_text, rig, TEXT, stored_text(rig))
        undo.callback(store_values, rig, **{name: before.get(name) for name in values})
        store_values(rig, **values)
    return [ways[rig] for rig in rigs]


def delete_unused_ways() -> None:
    """Delete the ways to earlier goals that no rig has as its path any more, unless the user has worked on them."""
    objects: Any = bpy.context.scene.objects
    data: Any = bpy.data
    found = [obj for obj in objects if _FOUND in obj and not obj.library]
    users = data.user_map(subset=found) if found else {}
    for path in found:
        is_used = any(not isinstance(each, bpy.types.Scene | bpy.types.Collection) for each in users[path])
        if not (is_used or marks_of(path)) and path[_FOUND] == _print(path) and path.data.users == 1:
            bpy.data.batch_remove([path, path.data])


def _collection(undo: ExitStack, armature: Object, objects: set[Object]) -> bpy.types.Collection:
    """Return the visible ground as a terrain, which Draw Path and the next goal may choose afresh."""
    collection: Any = bpy.data.collections.new(f"{armature.name} Terrain")
    undo.callback(bpy.data.collections.remove, collection)
    for each in sorted(objects, key=lambda obj: obj.name):
        collection.objects.link(each)
    collection[DRAWN] = len(objects)
    return collection


def _print(path: Object) -> str:
    return str(path_print(path))


def _point_of(goal: Any) -> Array:
    try:
        point = world_matrix(goal)[:3, 3] if isinstance(goal, Object) else np.array(goal, float).reshape(3)
    except (TypeError, ValueError):
        point = np.full(3, np.nan)
    if not np.isfinite(point).all():
        raise SettingError(f"'goal' must be an object, or a place as three numbers, not {shown(goal)}.")
    return point


def _way(undo: ExitStack, found: FoundWay, size: float, rig: str, goal: str, jumps: bool) -> Way:
    x, y, z = found.points[-1].round(1) + 0.0
    goal = f"The goal '{goal}'" if goal else "The goal"
    verdict = (
        "cannot be reached" if found.searched_all else "cannot be reached over the ground that is near enough to search"
    )
    advice = "Move the goal or open a way" + ("." if jumps else ", or turn on Jump if a gap is in the way.")
    if arc_lengths(found.points)[-1] < _SHORTEST * size:
        if found.short:
            raise FootfallError(f"{goal} {verdict}, and the creature can get no nearer than it is. {advice}")
        raise FootfallError(f"{goal} is where the creature stands already. Move it, or the creature.")
    path: Any = add_path(f"{rig} Way", _knots(found.points, size), "BEZIER")
    undo.callback(bpy.data.batch_remove, [path, path.data])
    path[DRAWN], path.show_in_front = True, True
    path[_FOUND] = _print(path)
    warning = f"{goal} {verdict}. The way ends at ({x:g}, {y:g}, {z:g}), {found.short:.1f} units from it. {advice}"
    return Way(path, (warning,) * bool(found.short))


def _knots(points: Array, size: float) -> Array:
    """Return as few evenly spaced points as keep to the way, so that the curve is easy to edit."""
    along = arc_lengths(points * (1, 1, 0))
    for spacing in _KNOT_SPACINGS:
        knots = evenly(points, spacing * size)
        chords = at(knots, index_of(np.linspace(0, along[-1], len(knots)), along))
        if length((chords - points)[:, :2]).max() < _OFF_THE_WAY * size:
            break
    return knots
