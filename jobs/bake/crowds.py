"""The courses of rigs that are baked together: read once, planned once, and kept with the rigs."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math import Array, length
from ...core.math.ground import LevelGround
from ...core.plan.crowd.members import Course, Member
from ...core.plan.crowd.passages import Passage, closest_meetings, gaps_to
from ...core.plan.crowd.planning import plan_crowd
from ...core.plan.guides import Guide, Line, ObjectMotion, Route
from ...core.plan.plan import Plan
from ...core.plan.walker import make_walker
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.keys import OF_OBJECTS
from ...core.work import Work, finish
from ...scene.clips.stale import input_prints
from ...scene.ownership.given_motion import GivenMotion
from ...scene.recent import held
from ...scene.rig.herds import copy_record, herd_of
from ...scene.shot.courses import StoredCourse, store_course, stored_course
from ...scene.shot.footprints import read_edits
from ...scene.stored_settings import route_inputs
from ..rig.herds import values_of
from ..shot.bystanders import read_bystanders
from ..shot.routes import read_route
from ..shot.terrain import Company, objects_of
from .request import Request
from .staging import Staged, planning

_SURROUNDINGS = 12.0  # Leg lengths round all paths, within which another character may come to matter. Tuned.
_BESIDE_A_PARTY = 9.5  # Leg lengths round its members that are surveyed. Only the time depends on this and the next.
_WIDEST_PARTY = 5.0  # Leg lengths of radius, times the root of its number. Members farther apart go separately.
_GRAZE = 0.1  # Leg lengths that two outlines may overlap before the bodies within them do. Tuned.
# A course is planned again when one of these settings changes.
_OF_THE_WAY = (
    *("speed", "stride", "cycle_time", "gait", "direction", "motion", "formation", "begin", "end", "distance"),
    *("facing", "facing_angle", "slope_limit", "jump", "longest_jump", "climb"),
)


class Crowd(NamedTuple):
    staged: list[Staged]  # each with the guide that it is to follow
    members: list[Member]
    passages: list[Passage]
    bystanders: dict[str, Passage]


class SharedRoutes:
    """Stands in for `read_route`, and reads a path and its terrain only once for all the rigs that have them."""

    def __init__(self, rigs: Sequence[Object], requests: Sequence[Request] = ()) -> None:
        self._own, self._known, self._requests = frozenset(objects_of(rigs)), dict[Any, Route](), requests

    def _company(self, path: Object | None, size: float) -> Company:
        """Ray trees are built for the whole breadth of a party at once. Rays are slower in trees that were added to."""
        starts = np.array(
            [each.character.origin[:2] for each in self._requests if path and each.objects["path"] == path]
        )
        if len(starts) < 2:
            return Company(self._own)
        radius = float(length(starts - starts.mean(axis=0)).max())
        return Company(self._own, min(radius, _WIDEST_PARTY * size * len(starts) ** 0.5) + _BESIDE_A_PARTY * size)

    def __call__(
        self, armature: Object, character: Character, settings: Settings, fps: float, given: GivenMotion, **objects: Any
    ) -> Work[Route]:
        key = settings.speed is None, *objects.values()
        if given.deck or (route := self._known.get(key)) is None:
            route = yield from read_route(
                armature,
                character,
                settings,
                fps,
                given=given,
                company=self._company(objects["path"], character.leg_length),
                **objects,
            )
            if not (route.motion or given.deck) and objects["path"] != armature:
                self._known[key] = route
            return route
        ground = LevelGround(float(character.origin[2])) if isinstance(route.ground, LevelGround) else route.ground
        return replace(route, ground=ground, edits=read_edits(armature))


def has_company(armature: Object) -> bool:
    """Return whether a rig is in a herd or was baked in a crowd, so that a bake of it alone must heed the others."""
    return copy_record(armature) is not None or stored_course(armature) is not None


def among_the_others(staged: Staged) -> Work[Staged]:
    """Return one rig of a crowd with its course. It keeps the one that it has, unless that no longer fits."""
    crowd = yield from planning_together(None, [staged])
    return replace(crowd.staged[0], notes=crowd.staged[0].notes + meeting_warnings(crowd, crowd.passages)[0])


def planning_together(
    undo: ExitStack | None, staged: Sequence[Staged], left_alone: Sequence[Object] = ()
) -> Work[Crowd]:
    """Return the rigs with their courses. With `undo` those are saved with the rigs, for later bakes to use."""
    rigs, staged = [each.request.armature for each in staged], _with_inputs(staged)
    stored = [stored_course(rig) for rig in rigs]
    members = yield from _members(staged, stored, left_alone)
    area = _area(members)
    if undo is None:
        bystanders = held(("bystanders", rigs[0].session_uid), lambda: finish(read_bystanders(rigs, area)))
    else:
        bystanders = yield from read_bystanders(rigs, area)
    # Whoever shares a member's place from the start is its rider, its double or its other rig.
    starts = [each.standing() for each in members]
    bystanders = {
        name: each
        for name, each in sorted(bystanders.items())
        if gaps_to(each, starts, np.zeros(1)).min() > -each.body.radius
    }
    own_prints = list(map(_own_print, staged, members))
    paces = np.array([(each.speed, each.walker.settings.seed) for each in members])
    crowd_print = _digest(own_prints, paces, *(each.points for each in bystanders.values()))
    plans: dict[tuple[int, Guide | None], Plan] = {}

    def plan(number: int, guide: Guide) -> Work[Plan]:
        own = staged[number].route
        key = number, None if own and guide is own.guide else guide
        try:
            plans[key] = yield from planning(replace(staged[number], guide=key[1]))
        except FootfallError as error:
            raise error if undo is None else type(error)(f"'{rigs[number].name}': {error}") from None
        return plans[key]

    known = [_course(member, each) for member, each in zip(members, stored, strict=True) if each]
    is_current = [each and each.own_print for each in stored] == own_prints
    if undo is None:
        is_current = is_current and not _overlaps([known[0].passage, *bystanders.values()], 1)
    else:
        is_current = is_current and all(each and each.crowd_print == crowd_print for each in stored)
    courses = known if is_current else (yield from plan_crowd(members, list(bystanders.values()), plan))
    for each, course, own_print in zip(staged, courses, own_prints, strict=True) if undo and not is_current else ():
        if each.route:
            assert undo
            store_course(undo, each.request.armature, _stored(each, course, own_print, crowd_print))
    staged = [
        replace(each, guide=course.guide, plan=plans.get((number, course.guide)), notes=each.notes + course.notes)
        for number, (each, course) in enumerate(zip(staged, courses, strict=True))
    ]
    return Crowd(staged, members, [each.passage for each in courses], bystanders)


def meeting_warnings(crowd: Crowd, passages: Sequence[Passage]) -> list[tuple[str, ...]]:
    """Return for each member what to say if, on these passages, it goes through another."""
    names = [*(each.request.armature.name for each in crowd.staged), *crowd.bystanders]
    found: list[list[tuple[int, str]]] = [[] for _ in names]
    for (one, other), (_, frame) in _overlaps([*passages, *crowd.bystanders.values()], len(passages)).items():
        found[one].append((frame, names[other]))
        found[other].append((frame, names[one]))
    return [
        tuple(
            f"At frame {member.scene_start + frame} it overlaps '{name}'. "
            "Move them apart at the start, give them more room, or give one of them more time."
            for frame, name in sorted(own)[:1] * bool(member.route)
        )
        for member, own in zip(crowd.members, found, strict=False)
    ]


def _overlaps(passages: Sequence[Passage], count: int) -> dict[tuple[int, int], tuple[float, int]]:
    return closest_meetings(passages, count, np.array([-_GRAZE * each.body.leg_length for each in passages]))


def _with_inputs(staged: Sequence[Staged]) -> list[Staged]:
    known: dict[Any, dict[str, Any]] = {}
    taken = []
    for each in staged:
        if each.objects:
            objects, rig = each.objects | each.request.direction.inputs(), each.request.armature
            key = *objects.values(), *each.given.carriers(), rig if each.given.deck or rig in objects.values() else None
            if key not in known:
                known[key] = input_prints(each.given, objects)
            each = replace(each, inputs=known[key])
        taken.append(each)
    return taken


def _members(
    staged: Sequence[Staged], stored: Sequence[StoredCourse | None], left_alone: Sequence[Object]
) -> Work[list[Member]]:
    paths = [each.objects and each.objects["path"] for each in staged]
    counts = Counter(path for path, each in zip(paths, staged, strict=True) if path != each.request.armature)
    members = []
    for each, path, course in zip(staged, paths, stored, strict=True):
        yield
        rig, middle = each.request.armature, None
        if path and path != rig and counts[path] == 1:
            if course and len(course.middle) and course.path == path.name:
                middle = course.middle
            elif (copy := copy_record(rig)) and route_inputs(copy.leader).get("path") == path:
                middle = np.mean([np.array(other.matrix_world.translation) for other in herd_of(rig)], axis=0)
            elif any(each.request.keywords.get("path", values_of(other).get("path")) == path for other in left_alone):
                middle = each.request.character.origin
        is_shared = bool(path) and path != rig and (counts[path] > 1 or middle is not None)
        try:
            walker = make_walker(each.style, each.request.fps, each.route, each.keys)
        except FootfallError as error:
            raise error if len(staged) == 1 else type(error)(f"'{rig.name}': {error}") from None
        members.append(
            Member(walker, each.route, bpy.context.scene.frame_start, paths.index(path) if is_shared else None, middle)
        )
    return members


def _area(members: Sequence[Member]) -> Array:
    """Return a box (2, 2) round all that the members may walk over."""
    starts = np.array([each.walker.character.origin[:2] for each in members])
    guides = {each.route.guide for each in members if each.route}
    points = np.nan_to_num(
        np.vstack([starts, *(each.points[:, :2] for each in guides if isinstance(each, Line | ObjectMotion))])
    )
    room = _SURROUNDINGS * max(each.body.leg_length for each in members) + np.ptp(starts, axis=0).max()
    is_open_ended = not all(isinstance(each, Line | ObjectMotion) for each in guides)
    return (
        np.array([points.min(axis=0) - room, points.max(axis=0) + room]) + np.array([[-1e30], [1e30]]) * is_open_ended
    )


def _own_print(staged: Staged, member: Member) -> str:
    """Return a text that changes with what the rig was asked to do, but not with its manner."""
    character, guide = staged.request.character, staged.route.guide if staged.route else None
    sources = staged.inputs["sources"] if staged.inputs else ()
    return _digest(
        [
            (key, record["still"], record["moving"])
            for key, _, _, record in sources
            if not key.startswith(tuple(OF_OBJECTS))
        ],
        [getattr(staged.settings, name) for name in _OF_THE_WAY],
        (member.scene_start, member.sharing is None, staged.request.fps),
        np.array([*character.origin / character.leg_length, *character.axes[:, 0]]),
        getattr(guide, "points", None),
        member.keyed_speeds,
    )


def _digest(*parts: Any) -> str:
    """Numbers are rounded, since two machines of a farm may differ in the last digits."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update((np.round(part, 3) + 0.0).tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:16]


def _stored(staged: Staged, course: Course, own_print: str, crowd_print: str) -> StoredCourse:
    passage, path = course.passage, staged.objects and staged.objects["path"]
    return StoredCourse(
        own_print,
        crowd_print,
        np.column_stack([passage.points, passage.headings]),
        passage.first,
        getattr(course.guide, "steered", False),
        getattr(course.guide, "points", np.zeros(0)) if not getattr(course.guide, "steered", False) else np.zeros(0),
        np.zeros(0) if course.middle is None else course.middle,
        path.name if path else "",
        course.notes,
    )


def _course(member: Member, stored: StoredCourse) -> Course:
    passage, guide = Passage(member.body, stored.rows[:, :3], stored.rows[:, 3], stored.first), None
    own: Any = member.route and member.route.guide
    if stored.is_steered:
        guide = member.following(passage)
    elif len(stored.line) and hasattr(own, "points"):
        guide = replace(own, points=stored.line, **({"closed": False} if isinstance(own, Line) else {}))
    return Course(passage, guide, stored.middle if len(stored.middle) else None, stored.notes)
