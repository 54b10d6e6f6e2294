"""The viewport overlay. It shows while the sidebar's Footfall tab is open."""

from __future__ import annotations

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
from ..properties.visible import shown_rig
from . import marks
from .colours import WHITE, faded, leg_colour
from .diagram import draw_diagram
from .pen import draw_segments, draw_words, segments_of, ui_scale

_LINE = 14.0  # pixels
_handles: list[Any] = []


def lines_of(rig: Object, sidebar: Any) -> list[marks.Lines]:
    view, clip, lines = view_of(rig), _route(rig), []
    if clip and sidebar.show_probes:
        lines.append(marks.probe_lines(clip))
    if clip and sidebar.show_steps:
        lines.append(marks.step_lines(clip))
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
    labels = marks.problem_labels(clip, last_first_frame(rig)) if clip and sidebar.show_steps else []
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


def _draw_labels(context: Any, labels: list[marks.Label]) -> None:
    """A label that would cover another moves down a line or a few, or is left out."""
    line, placed = _LINE * ui_scale(), list[tuple[float, float, float]]()
    for label in labels:
        spot = location_3d_to_region_2d(context.region, context.region_data, label.position.tolist())
        if spot is None:
            continue
        left, right = spot.x + line / 2, spot.x + line / 2 + 0.55 * line * len(label.text)
        beside = [y for start, end, y in placed if start < right and left < end]
        for height in (spot.y - drop * line for drop in range(1, 6)):
            if all(abs(height - other) > 0.95 * line for other in beside):
                placed.append((left, right, height))
                draw_words(label.text, left, height, label.colour, 13)
                break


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
