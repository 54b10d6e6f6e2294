"""The footfall diagram: a bar for each leg over one cycle, with a playhead."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Context, Gizmo, GizmoGroup, Object

from ..api.live import playing_clip
from ..api.routes import last_clip
from ..core.gait.cycle import Cycle
from ..core.gait.diagram import bar_spans
from ..properties.session import active_rig
from ..properties.tables import WALK, active_row
from ..properties.view import view_of
from ..properties.visible import shown_diagram
from ..scene.actions import active_action
from .colours import WHITE, Colour, faded, leg_colour
from .pen import Box, draw_boxes, draw_words

_LEGIBLE = 10  # the lowest row that has room for its name


def draw_diagram(context: Context, rig: Object) -> None:
    shown = shown_diagram(context)
    anatomy = view_of(rig).anatomy
    if shown is None or anatomy is None:
        return
    diagram, cycle = shown
    unit, right = diagram.scale, diagram.x_of(1)
    frame = (diagram.label_left - 8 * unit, diagram.bottom - 20 * unit, right + 10 * unit, diagram.top + 24 * unit)
    boxes: list[tuple[Box, Colour]] = [(frame, (0.08, 0.08, 0.08, 0.78))]
    for quarter in range(5):
        x = diagram.x_of(quarter / 4)
        boxes.append(((x, diagram.bottom, x + 1, diagram.top), faded(WHITE, 0.18)))
    active, gap = active_row("legs", diagram.legs), 0.14 * diagram.row
    for leg, (phase, duty) in enumerate(zip(cycle.phases.tolist(), cycle.duties.tolist())):
        low, high = diagram.y_of(leg), diagram.y_of(leg - 1)
        if leg == active:
            boxes.append(((frame[0], low, frame[2], high), faded(WHITE, 0.1)))
        for start, end in bar_spans(phase, duty):
            boxes.append(
                ((diagram.x_of(start), low + gap, diagram.x_of(end), high - gap), faded(leg_colour(leg), 0.85))
            )
        boxes.append(((diagram.x_of(end) - 3 * unit, low + gap, diagram.x_of(end), high - gap), WHITE))
    if (share := playhead(context, rig, cycle)) is not None:
        x = diagram.x_of(share)
        boxes.append(((x - unit, diagram.bottom - 4 * unit, x + unit, diagram.top + 4 * unit), (0.35, 0.6, 1.0, 1.0)))
    draw_boxes(boxes)

    title = f"{cycle.gait.name.replace('-', ' ').title()}, {cycle.seconds:.2f} s"
    draw_words(title, diagram.label_left, diagram.top + 8 * unit, WHITE)
    hint = "Drag a bar to move it, or its white end to stretch it"
    if diagram.width > 240 * unit:
        draw_words(hint, diagram.label_left, diagram.bottom - 15 * unit, faded(WHITE, 0.55), 10)
    for leg, each in enumerate(anatomy.legs):
        if diagram.row >= _LEGIBLE * unit or leg == active:
            middle = diagram.y_of(leg) + diagram.row / 2 - 4 * unit
            draw_words(each.name[:4], diagram.label_left, middle, leg_colour(leg))


def playhead(context: Context, rig: Object, cycle: Cycle) -> float | None:
    """How far through a cycle the clip is, if the diagram is that clip's."""
    action = active_action(rig)
    if action is None or playing_clip(rig) != WALK.shown(view_of(rig), "name"):
        return None
    first, last = action.frame_range[:]
    elapsed, clip = context.scene.frame_current_final - first, last_clip(rig)
    if action.use_cyclic and last > first:
        return elapsed / (last - first) % 1
    if clip is None:
        return None
    # On a route the tempo changes, so count from one landing of the first leg to its next.
    landings = clip.plan.steps.land[(clip.plan.steps.leg == 0) & np.isfinite(clip.plan.steps.land)]
    seconds = elapsed / clip.fps + clip.plan.kept.start / clip.fps
    if len(landings) < 2 or not landings[0] <= seconds <= landings[-1]:
        return None
    return float(cycle.phases[0] + np.interp(seconds, landings, np.arange(len(landings)))) % 1


class FOOTFALL_GT_bars(Gizmo):
    """Catches the mouse over a bar, ahead of the active tool. The bars are drawn with the other overlays."""

    bl_idname = "FOOTFALL_GT_bars"

    def draw(self, context: Any) -> None:
        pass

    def test_select(self, context: Any, location: Any) -> int:
        shown = shown_diagram(context)
        return 0 if shown and shown[0].grab(location[0], location[1], shown[1].phases, shown[1].duties) else -1


class FOOTFALL_GGT_diagram(GizmoGroup):
    bl_idname = "FOOTFALL_GGT_diagram"
    bl_label = "Footfall Diagram"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_rig(context) is not None

    def setup(self, context: Any) -> None:
        bars = self.gizmos.new(FOOTFALL_GT_bars.bl_idname)
        bars.target_set_operator("footfall.retime_leg")
        bars.use_tooltip = False


CLASSES = (FOOTFALL_GT_bars, FOOTFALL_GGT_diagram)
