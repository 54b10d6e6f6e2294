"""The clips that a path's marks play, and when a bake has reached each mark."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.clip import Clip
from ...core.errors import FootfallError
from ...core.plan.acts.programme import passing_frame
from ...core.plan.guides import Line, Mark, Route
from ...scene.shot.marks import clip_of, marks_of
from ...scene.shot.timeline import note_arrival
from ...scene.state import world_matrix
from ..examples.sources import Sources


def with_acts(route: Route, path: Object | None, sources: Sources) -> Route:
    """Return the route with each mark's clip learned, and fitted to the creature."""
    marks: dict[str, Any] = {mark.name: mark for mark in marks_of(path)}

    def acting(mark: Mark) -> Mark:
        if not (played := mark.name in marks and clip_of(marks[mark.name])):
            return mark
        try:
            return replace(mark, act=sources.act(*played), upper_body=bool(marks[mark.name].get("upper_body")))
        except FootfallError as error:
            raise type(error)(f"The mark '{mark.name}' cannot play its clip. {error}") from error

    guide = route.guide
    return (
        replace(route, guide=replace(guide, marks=tuple(map(acting, guide.marks))))
        if isinstance(guide, Line)
        else route
    )


def note_arrivals(path: Object | None, clip: Clip, first_frame: int) -> None:
    """Show on the timeline when a baked route is at each of its marks."""
    if path is None:
        return
    position, spans = clip.plan.trajectory.position[clip.plan.kept], {span.mark: span for span in clip.plan.spans}
    mark: Any
    for mark in marks_of(path):
        frame = passing_frame(position, world_matrix(mark)[:3, 3], mark.get("distance", 0), clip.character.leg_length)
        first, last, _ = spans.get(mark.name, (frame, frame, ""))
        note_arrival(path, mark, first_frame + first, round(last - first + mark.get("wait", 0) * clip.fps))
