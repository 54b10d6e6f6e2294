"""Many rigs at once, each with a walk of its own, and none in another's way."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.errors import FootfallError, SettingError
from ...core.plan.crowd.members import Course
from ...core.plan.crowd.planning import passage_of
from ...core.settings.declare import shown
from ...core.settings.limits import check_crowd, check_job
from ...core.settings.presets import layered
from ...core.work import Work, finish, with_progress
from ...scene.clips.draft import Prepared
from ...scene.keys.layers import is_clip, played_actions
from ...scene.rig.herds import copy_record
from ...scene.rig.reading import require_armature
from ...scene.rig.skin import weights_read_once
from ...scene.state import all_or_nothing, on_frame
from ...scene.terrain.moving import upright_frame
from ..examples.memory import forget_actions
from ..rig.herds import values_of, variation
from .baking import BakeResult, at_frame_rate, commit_steps
from .crowds import Crowd, SharedRoutes, meeting_warnings, planning_together
from .goals import Way, delete_unused_ways, finding_ways
from .guarding import guarded
from .locks import locked_frame
from .preparing import PREPARED, preparing
from .presets import preset_values
from .request import read_request
from .staging import Staged, staging

# The share of the progress bar that is full after each stage. All are tuned.
_READ = 0.1  # Every rig is read.
_STEERED = 0.2  # The crowd's courses are planned.
_PLANNED = 0.25  # Share of the rest that planning the footsteps takes.


def bake_many(armatures: Iterable[Object], seed: int | None = 0, **settings: Any) -> list[BakeResult]:
    """Bake every armature, or none if one fails. They keep out of each other's way. Keywords are those of `bake`.

    `seed` gives each rig its own phase and character, the same each time. With None, nothing is varied.
    Those with one path, or one `goal`, start where they stand and move together.
    `share=(2, 4)` bakes only the second of four parts of the crowd, on the courses of the whole.
    A rig that is locked, or a herd's copy that is animated by hand, is left alone and has no result.
    """
    return finish(bake_many_steps(armatures, seed, **settings))


def bake_many_steps(
    armatures: Iterable[Object], seed: int | None = 0, **settings: Any
) -> Generator[float, None, list[BakeResult]]:
    """`bake_many` in steps: yields progress from 0 to 1 and returns the results. Closing it early changes nothing."""
    return guarded(_baking(armatures, seed, settings))


def plan_many(armatures: Iterable[Object], seed: int | None = 0, **settings: Any) -> dict[Object, Course]:
    """Plan where each rig goes, as `bake_many` would, and save that with the rigs. No clip is made.

    Returns each rig's course: its `notes`, and a `passage` with its `points` and `headings` on every frame.
    A later bake of the same shot walks just those.
    """
    return finish(plan_many_steps(armatures, seed, **settings))


def plan_many_steps(
    armatures: Iterable[Object], seed: int | None = 0, **settings: Any
) -> Generator[float, None, dict[Object, Course]]:
    """`plan_many` in steps."""

    def steps() -> Generator[float, None, dict[Object, Course]]:
        with at_frame_rate(settings.get("fps")), all_or_nothing() as undo:
            crowd = yield from _planning(undo, *_to_bake(armatures), seed, settings, (0.5, 1))
            if not crowd.members:
                raise FootfallError("None of them has anywhere to go. Give them a path, a goal or a terrain.")
        delete_unused_ways()
        rows = zip(crowd.staged, crowd.passages, meeting_warnings(crowd, crowd.passages), strict=True)
        return {each.request.armature: Course(passage, notes=each.notes + said) for each, passage, said in rows}

    return guarded(steps())


def _baking(
    armatures: Iterable[Object], seed: int | None, settings: dict[str, Any]
) -> Generator[float, None, list[BakeResult]]:
    rigs, left_alone = _to_bake(armatures)
    first, step = _checked_share(settings.pop("share", None), len(rigs))
    with at_frame_rate(settings.get("fps")) as warnings, all_or_nothing() as undo:
        crowd = yield from _planning(undo, rigs, left_alone, seed, settings, (_READ, _STEERED))
        numbers = range(first, len(rigs), step)
        staged = [crowd.staged[number] for number in numbers]
        jobs = [(f"'{each.request.armature.name}'", each.request.armature, dict[str, Any]()) for each in staged]
        prepared = dict(zip(numbers, (yield from prepare_together(jobs, staged, _STEERED)), strict=True))
        if crowd.members:  # The footsteps may have changed a course, as at a dead end.
            walked = [
                replace(passage_of(member, prepared[number].clip.plan), body=member.outline)
                if number in prepared
                else crowd.passages[number]
                for number, member in enumerate(crowd.members)
            ]
            said = meeting_warnings(crowd, walked)
            prepared = {
                number: replace(each, warnings=each.warnings + said[number]) for number, each in prepared.items()
            }
        by_rig = {each.armature: each for each in prepared.values()}
        results = yield from commit_steps([by_rig[rig] for rig in rigs if rig in by_rig], warnings)
    if settings.get("goal") is not None:
        delete_unused_ways()
    return results


def _to_bake(armatures: Iterable[Object]) -> tuple[list[Object], list[Object]]:
    """Return the rigs to bake, and those to leave alone."""
    rigs = list(dict.fromkeys(armatures))
    if not rigs:
        raise FootfallError("There is no armature to bake. Select one or more.")
    for rig in rigs:
        require_armature(rig)
    check_crowd(len(rigs))
    if not (free := [rig for rig in rigs if not _is_left_alone(rig)]):
        raise FootfallError("Every one of these rigs is locked or animated by hand. Bake one by itself to change it.")
    return free, [rig for rig in rigs if rig not in free]


def _is_left_alone(armature: Object) -> bool:
    """A herd's copies are made with no animation, so any that is not a clip is the user's."""
    played = played_actions(armature)
    is_by_hand = copy_record(armature) is not None and bool(played) and not any(map(is_clip, played))
    return is_by_hand or locked_frame(armature) is not None


def _checked_share(share: Any, count: int) -> tuple[int, int]:
    """Return the number of the share's first rig, and the step to its next."""
    if share is None:
        return 0, 1
    is_pair = isinstance(share, tuple | list) and len(share) == 2 and all(type(each) is int for each in share)
    if not is_pair or not 1 <= share[0] <= share[1]:
        raise SettingError(f"'share' must be which part and of how many, such as (2, 4), not {shown(share)}.")
    if share[1] > count:
        raise SettingError(f"{count} rigs cannot be split into {share[1]} shares. Use {count} or fewer.")
    return share[0] - 1, share[1]


def _planning(
    undo: ExitStack,
    rigs: Sequence[Object],
    left_alone: Sequence[Object],
    seed: int | None,
    settings: Mapping[str, Any],
    marks: tuple[float, float],
) -> Generator[float, None, Crowd]:
    """Return the crowd, in the order of its names. Progress is at the first of `marks` once the rigs are read."""
    keywords, rigs = dict(settings), sorted(rigs, key=lambda rig: rig.name)  # The order of selection does not matter.
    goal, keep_loop = keywords.pop("goal", None), keywords.pop("keep_loop", False)
    scenery = keywords.pop("scenery", False)
    requests, frames = [], []
    for rig in rigs:
        forget_actions(rig)
    with weights_read_once():
        for place, rig in enumerate(rigs):
            with _blamed(f"'{rig.name}'"):
                frames.append((yield from with_progress(upright_frame(rig), *[marks[0] * place / len(rigs)] * 2)))
                with on_frame(frames[-1]):
                    own = keywords if seed is None else varied(rig, seed, place, keywords)
                    requests.append(read_request(rig, relearn=False, **own))
            yield marks[0] * (place + 1) / len(rigs)

    def steering() -> Work[Crowd]:
        ways: Sequence[Way | None] = [None] * len(rigs)
        if goal is not None:
            ways = yield from finding_ways(undo, requests, goal, scenery)
        read, staged = SharedRoutes(rigs, requests), list[Staged]()
        for request, way, frame in zip(requests, ways, frames, strict=True):
            if way:
                found = {"path": way.path, "terrain": values_of(request.armature).get("terrain")}
                request = replace(request, objects=request.objects | found)
            with _blamed(f"'{request.armature.name}'"), on_frame(frame):
                each = yield from staging(request, keep_loop, read)
            # What holds for a whole party is said once.
            staged.append(replace(each, notes=way.warnings) if way and ways.index(way) == len(staged) else each)
            yield
        if not any(each.route for each in staged):
            return Crowd(staged, [], [], {})
        with on_frame(frames[0]):
            return (yield from planning_together(undo, staged, left_alone))

    return (yield from with_progress(steering(), *marks))


def prepare_together(
    jobs: Sequence[tuple[str, Object, Mapping[str, Any]]], staged: Sequence[Staged] = (), begun: float = 0.0
) -> Generator[float, None, list[Prepared]]:
    """Prepare clips, each given as a label for its errors, a rig and the keywords of `bake`, or else as `staged`.

    All are planned before any is posed, so that a job that is too large as a whole is refused early.
    Yields progress, from `begun` on.
    """
    sizes: list[int] = []
    started, planned = [], begun + _PLANNED * (PREPARED - begun)
    for _, rig, _ in () if staged else jobs:
        forget_actions(rig)
    for number, (label, rig, keywords) in enumerate(jobs):
        steps = preparing(rig, sizes, staged[number] if staged else None, relearn=False, **keywords)
        started.append((label, steps))
        with _blamed(label), all_or_nothing() as undo:
            undo.callback(steps.close)
            while len(sizes) < len(started):
                yield begun + (planned - begun) * (number + next(steps)) / len(jobs)
        check_job(sizes, is_crowd=bool(staged))
        yield begun + (planned - begun) * len(started) / len(jobs)
    prepared: list[Prepared] = []
    for label, steps in started:
        with _blamed(label), closing(steps):
            try:
                while True:
                    yield planned + (PREPARED - planned) * (len(prepared) + next(steps)) / len(jobs)
            except StopIteration as stop:
                prepared.append(stop.value)
        yield planned + (PREPARED - planned) * len(prepared) / len(jobs)
    return prepared


@contextmanager
def _blamed(label: str) -> Iterator[None]:
    try:
        yield
    except FootfallError as error:
        raise type(error)(f"{label}: {error}") from error


def varied(armature: Object, seed: int, place: int, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords of `bake` for one member of a crowd: its own settings, moved a little."""
    preset = preset_values(keywords["preset"], 1.0) if keywords.get("preset") else {}
    return {**keywords, **variation(layered(values_of(armature), preset, keywords), seed, place)}
