"""The viewport overlay. It shows while the sidebar's Footfall tab is open."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..api.clips import playing_clip
from ..api.shots import last_clip, last_first_frame
from ..core.clip import Clip
from ..core.math import Array
from ..properties.session import memory_of
from ..properties.tables import active_row
from ..properties.view import view_of
from ..properties.visible import shown_rig, uncovered_span
from . import marks
from .colours import WHITE, Colour, faded, leg_colour
from .diagram import draw_diagram
from .herd import crowd_lines
from .pen import Box, draw_segments, draw_words, segments_of, ui_scale

_TEXT_SIZE = 13  # Pixels before interface scaling. This is a little larger than the sidebar's text.
_LINE = 15.0  # Pixels from one line of that text to the next.
_LETTER = 7.2  # Pixels for a letter of that text. This is above the mean, so that a line is never wider than planned.
_MARGIN = 7.0  # Pixels that keep a label clear of its point and of the sidebar.
_MOST_LETTERS = 56  # Letters in a line. A longer line is hard to read over a scene.
_MOST_DROPS = 5  # Times its own height that a label may move down. Farther off, its point is hard to find.
_handles: list[Any] = []


def lines_of(rig: Object, sidebar: Any) -> list[marks.Lines]:
    view, clip, lines = view_of(rig), _route(rig), []
    if clip and sidebar.show_probes:
        lines.append(marks.probe_lines(clip))
    if clip and sidebar.show_steps:
        lines.append(marks.step_lines(clip))
    if crowd := memory_of(rig).crowd:
        lines += crowd_lines(crowd, bpy.context.scene.frame_current - bpy.context.scene.frame_start)
    if len(stroke := memory_of(rig).stroke) > 1:
        lines.append(marks.Lines.joined([(segments_of(np.array(stroke)), WHITE)], 3.0))
    if view.anatomy and sidebar.show_legs:
        chains = marks.leg_joints(rig, view)
        parts: list[Any] = [(segments_of(chain), leg_colour(leg)) for leg, chain in enumerate(chains)]
        lines.append(marks.Lines.joined([*parts, (marks.forward_arrow(rig, view, chains), faded(WHITE, 0.9))], 2.5))
        lines.append(marks.Lines.joined([parts[active_row("legs", len(parts))]], 4.5))
    return lines


def labels_of(rig: Object, sidebar: Any) -> list[marks.Label]:
    anatomy, clip = view_of(rig).anatomy, _route(rig)
    labels = marks.problem_labels(clip) if clip and sidebar.show_steps else []
    if anatomy:
        states = _states(rig, len(anatomy.legs)) if sidebar.show_states else None
        labels += marks.leg_labels(anatomy, marks.leg_joints(rig, view_of(rig)), sidebar.show_legs, states)
    return labels


def _route(rig: Object) -> Clip | None:
    clip = last_clip(rig)
    return clip if clip and clip.plan.trace else None


def _states(rig: Object, legs: int) -> Array | None:
    clip, name = last_clip(rig), playing_clip(rig)
    if clip is None or name is None or clip.states.shape[1] != legs:
        return None
    frame = bpy.context.scene.frame_current - last_first_frame(rig)
    return clip.states[frame % (len(clip.states) - 1) if clip.loop else min(max(frame, 0), len(clip.states) - 1)]


def _draw_in_world() -> None:
    if rig := shown_rig(bpy.context):
        for lines in lines_of(rig, bpy.context.scene.footfall):
            draw_segments(lines.segments, lines.colours, lines.width)


def lay_out(
    labels: Sequence[tuple[marks.Label, float, float]], left: float, right: float, scale: float
) -> list[tuple[str, float, float, Colour]]:
    """Return each line of text and its place in pixels, for labels that belong to the given points on the screen.

    Text wraps and stays between `left` and `right`. A label that would cover another moves down, or is left out.
    """
    line, letter, margin = _LINE * scale, _LETTER * scale, _MARGIN * scale
    letters = min(int((right - left - 2 * margin) / letter), _MOST_LETTERS)
    taken: list[Box] = []
    lines = []
    for label, x, y in labels:
        if letters < 1 or not left <= x <= right:
            continue
        rows = textwrap.wrap(label.text, letters)
        width, height = letter * max(map(len, rows), default=0), line * len(rows)
        start = min(x + margin, right - margin - width)
        beside = [(low, high) for first, low, last, high in taken if first < start + width and start < last]
        for top in (round(y) - drop * line for drop in range(_MOST_DROPS * len(rows))):
            if all(top <= low or high <= top - height for low, high in beside):
                taken.append((start, top - height, start + width, top))
                lines += [(row, start, top - line * (place + 1), label.colour) for place, row in enumerate(rows)]
                break
    return lines


def _draw_labels(context: Any, labels: list[marks.Label]) -> None:
    spots = [location_3d_to_region_2d(context.region, context.region_data, each.position.tolist()) for each in labels]
    in_view = [(label, spot.x, spot.y) for label, spot in zip(labels, spots) if spot is not None]
    for text, x, y, colour in lay_out(in_view, *uncovered_span(context), ui_scale()):
        draw_words(text, x, y, colour, _TEXT_SIZE)


def _draw_on_screen() -> None:
    context: Any = bpy.context
    if rig := shown_rig(context):
        _draw_labels(context, labels_of(rig, context.scene.footfall))
        draw_diagram(context, rig)


def register() -> None:
    for draw, stage in ((_draw_in_world, "POST_VIEW"), (_draw_on_screen, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    marks.forget_marks()
