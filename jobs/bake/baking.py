"""Baking: prepare a clip, write it, and report on it."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bpy.types import Action, Object

from ...core.analysis.quality import Fault
from ...core.clip import Clip, Quality
from ...core.settings import Settings
from ...core.work import Work, finish, with_progress
from ...scene.clips.draft import Prepared
from ...scene.clips.transaction import Written, write_clips
from ...scene.controls.checking import Obstacle
from ...scene.shot.frame_rate import change_frame_rate
from ...scene.state import all_or_nothing
from ..shot.acting import note_arrivals
from ..shot.routes import remember
from .goals import delete_unused_ways, finding_ways
from .guarding import guarded
from .preparing import PREPARED, preparing
from .request import checked_rate, read_request


@dataclass(frozen=True, eq=False)
class BakeResult:
    action: Action
    quality: Quality
    warnings: tuple[str, ...]
    clip: Clip
    settings: Settings
    obstacles: tuple[Obstacle, ...] = ()  # what could not be driven; `clean_copy` is the way round it
    faults: tuple[Fault, ...] = ()  # the figures of `quality` that are poor, each with its part and frame
    armature: Object | None = None


def bake(armature: Object, *, preset: Any = None, fps: float | None = None, **settings: Any) -> BakeResult:
    """Bake a clip onto the armature and play it, as the active action or in its NLA strip. A failure changes nothing.

    `settings` are those of the settings reference, and the objects `path`, `terrain`, `no_step`, `face_target`,
    `look_at`, `left_hand` and `right_hand`. They override the preset, which overrides what is stored on the armature.
    Keys on settings override all. None makes a setting automatic.
    `fps` becomes the scene's frame rate, and the scene's animation is stretched to last as long as before.
    `example` is an action, its name or a list of them, whose manner the walk takes. With `example_file`, which is a
    file, a folder or a list of them, it names clips there. `example_frames` are the first and last to learn from.
    `goal` is an object or a point to find the way to, as `go_to` does.
    With `keep_loop`, a route whose name a loop has gets "Route" added to it.
    """
    return finish(bake_steps(armature, preset=preset, fps=fps, **settings))


def bake_steps(armature: Object, **keywords: Any) -> Generator[float, None, BakeResult]:
    """`bake` in steps: yields progress from 0 to 1 and returns the result. Closing it early changes nothing."""
    return guarded(_baking(armature, keywords))


def _baking(armature: Object, keywords: dict[str, Any]) -> Generator[float, None, BakeResult]:
    goal, scenery = keywords.pop("goal", None), keywords.pop("scenery", False)
    with at_frame_rate(keywords.get("fps")) as warnings, all_or_nothing() as undo:
        if goal is not None:
            request = read_request(armature, **{name: each for name, each in keywords.items() if name != "keep_loop"})
            (way,) = yield from with_progress(finding_ways(undo, [request], goal, scenery), 0, 0)
            warnings += way.warnings
            keywords.pop("path", None)
        prepared = yield from preparing(armature, **keywords)
        (result,) = yield from commit_steps([prepared], warnings)
    if goal is not None:
        delete_unused_ways()
    return result


@contextmanager
def at_frame_rate(fps: float | None) -> Iterator[list[str]]:
    """Give the scene this frame rate, unless the block fails. Yields warnings.

    The rate changes before anything is read, so that a second bake reads the same frames as the first.
    """
    with all_or_nothing() as undo:
        yield [] if fps is None else change_frame_rate(undo, checked_rate(fps))


def prepare(armature: Object, **keywords: Any) -> Prepared:
    """Do all of `bake` that changes nothing."""
    return finish(preparing(armature, **keywords))


def commit(prepared: Prepared) -> BakeResult:
    return finish(committing([prepared]))[0]


def rewrite(prepared: Prepared) -> BakeResult:
    """`commit` without checking the evaluated rig: quick enough to follow a slider."""
    return finish(committing([prepared], check=False))[0]


def commit_steps(clips: Sequence[Prepared], warnings: Sequence[str]) -> Generator[float, None, list[BakeResult]]:
    """`committing` as the last steps of a bake."""
    return with_progress(committing(clips, warnings=warnings), PREPARED, 1)


def committing(
    clips: Sequence[Prepared], *, check: bool = True, warnings: Sequence[str] = ()
) -> Work[list[BakeResult]]:
    """Write every clip, or none. Each rig is left playing its last one. The first clip gets the `warnings`."""

    def note() -> None:
        for each in clips:
            remember(each.armature, each.clip, each.draft.first_frame)
            note_arrivals(each.draft.path if check else None, each.clip, each.draft.first_frame)

    written = yield from write_clips(clips, check, note)
    written[0] = written[0]._replace(warnings=(*warnings, *written[0].warnings))
    return list(map(_result, written))


def _result(written: Written) -> BakeResult:
    prepared, action, verdict, of_scene = written
    clip = prepared.clip
    warnings = [*map(str, verdict.obstacles), *prepared.warnings]
    warnings += [
        *verdict.assessment.warnings(prepared.draft.first_frame, advice=not prepared.draft.original),
        *of_scene,
    ]
    faults, armature = verdict.assessment.faults, prepared.armature
    return BakeResult(
        action, verdict.quality, tuple(warnings), clip, prepared.settings, verdict.obstacles, faults, armature
    )
