"""The courses of a whole crowd, planned at once.

Those with times to keep come first, and only bend their paths. Then the rest are steered among them. A creature that
meets nobody keeps its own path as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...errors import FootfallError
from ...math import Array
from ...math.ground import Ground
from ...work import Work
from ..guides import Ahead, Guide, Line
from ..plan import Plan
from ..ways.bodies import capsule_for_all
from ..ways.survey import Survey, cells_along, read_survey
from .detours import detour
from .lanes import parties_of
from .members import Course, Member
from .movers import Mover
from .parties import APART, Party
from .passages import Passage, closest_meetings
from .steering import steer
from .throng import COMFORT

# Both are tuned.
_DETOURS = 4  # times that each timed walk may be bent
_LEEWAY = 4.0  # leg lengths beside a path of its own, that are surveyed for a creature

Planner = Callable[[int, Guide], Work[Plan]]  # plans the steps of the member with this number, along a guide


def plan_crowd(members: Sequence[Member], bystanders: Sequence[Passage], plan: Planner) -> Work[list[Course]]:
    """Return a course for each member, on which it keeps clear of the others and of the bystanders."""
    parties, courses, free = _parties(members), dict[int, Course](), set[int]()

    def walk(number: int, guide: Guide | None = None, middle: Array | None = None) -> Work[Plan]:
        member = members[number]
        assert member.route
        planned = yield from plan(number, guide or member.route.guide)
        courses[number] = Course(passage_of(member, planned), guide, middle)
        return planned

    for number, member in enumerate(members):
        if member.route is None:
            courses[number] = Course(member.standing())
        elif member.sharing is not None and member.walker.climbs:
            yield from walk(number, *_beside_the_path(member, members))
        elif member.sharing is None and _is_free(member, (yield from walk(number))):
            free.add(number)
    meeting = _meeting(courses, bystanders)
    ways = []
    for party in parties.values():
        ways.append((yield from party.way()))
    areas = [(party.members, way, party.breadth) for party, way in zip(parties.values(), ways, strict=True)]
    for number in sorted(each for each in meeting if members[each].route):
        areas.append(([members[number]], courses[number].passage.points, _LEEWAY * members[number].body.leg_length))
    surveys = yield from _surveys(areas, must=bool(parties))

    laid = []
    for (numbers, party), way in zip(parties.items(), ways, strict=True):
        lanes, notes = yield from party.lanes(way, surveys.get(party.ground))
        leader = int(np.argmax([each.slot for each in lanes])) if party.is_led else None
        if leader is not None:
            yield from walk(numbers[leader], party.leading(leader, lanes[leader]), party.middle)
        laid.append((numbers, party, lanes, notes, leader))
    for _ in range(_DETOURS):
        fixed = {number: course for number, course in courses.items() if number not in free}
        for number in sorted(_meeting(fixed, bystanders), reverse=True):
            others = [*(courses[other].passage for other in fixed if other != number), *bystanders]
            if bent := _bent(members[number], courses[number], others, surveys.get(members[number].walker.ground)):
                yield from walk(number, bent, courses[number].middle)

    movers: dict[int, Mover] = {}
    for number in sorted(free & _meeting(courses, bystanders)):
        passage, member = courses[number].passage, members[number]
        movers[number] = member.mover(passage.points, passage.headings[0], survey=surveys.get(member.walker.ground))
    for numbers, party, lanes, notes, leader in laid:
        led_by = None if leader is None else (leader, courses[numbers[leader]].passage)
        for place, mover in party.movers(lanes, surveys.get(party.ground), led_by).items():
            movers[numbers[place]] = mover
            courses[numbers[place]] = Course(members[numbers[place]].standing(), None, party.middle, notes[place])
    if movers:
        others = [*(course.passage for number, course in sorted(courses.items()) if number not in movers), *bystanders]
        walker = members[min(movers)].walker
        steered = yield from steer(list(movers.values()), others, walker.fps, walker.settings.seed)
        for number, (passage, short) in zip(movers, steered, strict=True):
            note = f"Others block its way, so it stops {short:.1f} units short. Give them more room, or other paths."
            said = courses[number].notes + (note,) * (short > 0)
            courses[number] = Course(passage, members[number].following(passage), courses[number].middle, said)
    return [courses[number] for number in range(len(members))]


def passage_of(member: Member, plan: Plan) -> Passage:
    """Return where the body is during the clip that a plan makes."""
    if plan.first_frame is None:
        return member.standing()
    whole, kept = Passage.along(member.body, plan.trajectory), slice(plan.kept.start, plan.kept.stop)
    return Passage(member.body, whole.points[kept], whole.headings[kept], plan.first_frame - member.scene_start)


def _parties(members: Sequence[Member]) -> dict[tuple[int, ...], Party]:
    """Return the parties by the numbers of their members."""
    sharers: dict[int, list[int]] = {}
    for number, member in enumerate(members):
        if member.sharing is not None and not member.walker.climbs:
            sharers.setdefault(member.sharing, []).append(number)
    groups = [
        tuple(numbers[place] for place in places)
        for numbers in sharers.values()
        for places in parties_of(
            np.array([members[each].walker.character.origin for each in numbers]),
            [members[each].body for each in numbers],
            APART,
        )
    ]
    return {numbers: Party(count, [members[each] for each in numbers]) for count, numbers in enumerate(groups)}


def _beside_the_path(member: Member, members: Sequence[Member]) -> tuple[Guide, Array]:
    """Return the shared path moved over to one that climbs, which has no floor to be steered on, and their middle."""
    guide = member.route and member.route.guide
    assert guide and not isinstance(guide, Ahead)
    starts = [each.walker.character.origin for each in members if each.sharing == member.sharing]
    middle = np.mean(starts, axis=0) if member.middle is None else member.middle
    return replace(guide, points=guide.points + member.walker.character.origin - middle), middle


def _is_free(member: Member, plan: Plan) -> bool:
    """Return whether nothing ties a walk to its times or its footprints, so that it may be steered."""
    route, walker = member.route, member.walker
    assert route
    is_plain = isinstance(route.guide, Ahead) or (isinstance(route.guide, Line) and not route.guide.marks)
    is_tied = (
        member.keyed_speeds is not None or route.edits or plan.flights or plan.riding or walker.climbs or route.locked
    )
    goes = np.ptp(plan.trajectory.position, axis=0).max() > walker.leg_length
    return bool(is_plain and goes and not is_tied and walker.settings.motion == "cycle")


def _meeting(courses: dict[int, Course], bystanders: Sequence[Passage]) -> set[int]:
    """Return the numbers of those that come too near to anybody."""
    numbers, passages = list(courses), [*(each.passage for each in courses.values()), *bystanders]
    within = np.array([COMFORT / 2 * each.body.leg_length for each in passages])
    pairs = closest_meetings(passages, len(numbers), within) if numbers else {}
    return {numbers[each] for pair in pairs for each in pair if each < len(numbers)}


def _bent(member: Member, course: Course, others: Sequence[Passage], survey: Survey | None) -> Line | None:
    guide = course.guide or (member.route and member.route.guide)
    if not isinstance(guide, Line) or member.walker.climbs:
        return None
    pins = np.array([each.position for each in guide.marks])
    points = detour(guide.points if course.guide else member.line, pins, course.passage, others, survey)
    return None if points is None else replace(guide, points=points, closed=False)


def _surveys(areas: Sequence[tuple[Sequence[Member], Array, float]], must: bool) -> Work[dict[Ground, Survey]]:
    """Return one survey for each ground that is not a level floor. Each area is some members, a line and a reach."""
    surveys = {}
    for ground in dict.fromkeys(some[0].walker.ground for some, *_ in areas if not some[0].walker.level):
        own = [area for area in areas if area[0][0].walker.ground == ground]
        body = capsule_for_all([each.body for some, *_ in own for each in some])
        cells = cells_along([line for _, line, _ in own], max(reach for *_, reach in own), body)
        if cells is not None:
            surveys[ground] = yield from read_survey(ground, cells, float(own[0][1][0, 2]), body)
        elif must:
            raise FootfallError(
                "The herd would cover more ground than can be planned at once. Shorten the path, or lower the spread."
            )
    return surveys
