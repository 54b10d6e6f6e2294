"""The footfall diagram: a row of bars for each leg, over one cycle or along a route, with a playhead."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bpy.types import Context, Gizmo, GizmoGroup, Object

from ..api.clips import playing_clip, shown_action
from ..api.shots import last_first_frame
from ..core.clip import Clip
from ..core.gait.cycle import Cycle
from ..core.gait.diagram import bar_spans, route_window, stance_spans
from ..properties.session import active_rig
from ..properties.tables import WALK, active_row
from ..properties.view import view_of
from ..properties.visible import shown_diagram, shown_route
from .colours import WHITE, Colour, faded, leg_colour
from .pen import Box, draw_boxes, draw_words

_LEGIBLE = 10  # Pixels before interface scaling. A lower row has no room for its leg's name.
_ROOM_FOR_HINT = 240  # Pixels. The hint does not fit under a narrower diagram.
_BACKDROP: Colour = (0.08, 0.08, 0.08, 0.85)
_PLAYHEAD: Colour = (0.35, 0.6, 1.0, 1.0)


@dataclass(frozen=True)
class Bars:
    title: str
    spans: list[list[tuple[float, float]]]  # Each leg is down during these shares of the width.
    playhead: float | None
    can_drag: bool


def bars_of(context: Context, rig: Object, cycle: Cycle) -> Bars:
    route = shown_route(rig)
    if route and len(route.character.legs) == len(cycle.phases):
        return _route_bars(route, cycle, last_first_frame(rig), context.scene.frame_current_final)
    spans = [bar_spans(phase, duty) for phase, duty in zip(cycle.phases.tolist(), cycle.duties.tolist())]
    title = f"{cycle.gait.name.replace('-', ' ').title()}, {cycle.seconds:.2f} s"
    return Bars(title, spans, playhead(context, rig), can_drag=True)


def _route_bars(clip: Clip, cycle: Cycle, first_frame: int, frame: float) -> Bars:
    steps, now, lead_in = clip.plan.steps, (frame - first_frame) / clip.fps, clip.plan.kept.start / clip.fps
    start, end = route_window(clip.seconds, cycle.seconds, now)
    lands, lifts = steps.land - lead_in, steps.lift - lead_in
    spans = [
        stance_spans(lands[steps.leg == leg], lifts[steps.leg == leg], start, end)
        for leg in range(len(clip.character.legs))
    ]
    title = f"Steps on frames {first_frame + start * clip.fps:.0f} to {first_frame + end * clip.fps:.0f}"
    return Bars(title, spans, (now - start) / (end - start) if start <= now <= end else None, can_drag=False)


def draw_diagram(context: Context, rig: Object) -> None:
    shown = shown_diagram(context)
    anatomy = view_of(rig).anatomy
    if shown is None or anatomy is None:
        return
    diagram, bars = shown[0], bars_of(context, rig, shown[1])
    unit, right = diagram.scale, diagram.x_of(1)
    has_hint = bars.can_drag and diagram.width > _ROOM_FOR_HINT * unit
    bottom = diagram.bottom - (20 if has_hint else 8) * unit
    frame = (diagram.label_left - 8 * unit, bottom, right + 10 * unit, diagram.top + 24 * unit)
    boxes: list[tuple[Box, Colour]] = [(frame, _BACKDROP)]
    for quarter in range(5):
        x = diagram.x_of(quarter / 4)
        boxes.append(((x, diagram.bottom, x + 1, diagram.top), faded(WHITE, 0.18)))
    active, gap = active_row("legs", diagram.legs), 0.14 * diagram.row
    for leg, spans in enumerate(bars.spans):
        low, high = diagram.y_of(leg), diagram.y_of(leg - 1)
        if leg == active:
            boxes.append(((frame[0], low, frame[2], high), faded(WHITE, 0.1)))
        for start, end in spans:
            boxes.append(((diagram.x_of(start), low + gap, diagram.x_of(end), high - gap), leg_colour(leg)))
        if bars.can_drag:
            boxes.append(((diagram.x_of(end) - 3 * unit, low + gap, diagram.x_of(end), high - gap), WHITE))
    if bars.playhead is not None:
        x = diagram.x_of(bars.playhead)
        boxes.append(((x - unit, diagram.bottom - 4 * unit, x + unit, diagram.top + 4 * unit), _PLAYHEAD))
    draw_boxes(boxes)

    draw_words(bars.title, diagram.label_left, diagram.top + 8 * unit, WHITE)
    if has_hint:
        hint = "Drag a bar to move it, or its white end to stretch it"
        draw_words(hint, diagram.label_left, diagram.bottom - 15 * unit, faded(WHITE, 0.8), 10)
    for leg, each in enumerate(anatomy.legs):
        if diagram.row >= _LEGIBLE * unit or leg == active:
            draw_words(each.name[:4], diagram.label_left, diagram.y_of(leg) + diagram.row / 2 - 4 * unit, WHITE)


def playhead(context: Context, rig: Object) -> float | None:
    """How far through its cycle the clip is, if the diagram is that clip's."""
    action = shown_action(rig)
    if action is None or not action.use_cyclic or playing_clip(rig) != WALK.shown(view_of(rig), "name"):
        return None
    first, last = action.frame_range[:]
    return (context.scene.frame_current_final - first) / (last - first) % 1 if last > first else None


class FOOTFALL_GT_bars(Gizmo):
    """Catches the mouse over a bar, ahead of the active tool. The bars are drawn with the other overlays."""

    bl_idname = "FOOTFALL_GT_bars"

    def draw(self, context: Any) -> None:
        pass

    def test_select(self, context: Any, location: Any) -> int:
        rig = active_rig(context)
        shown = shown_diagram(context) if rig and not shown_route(rig) else None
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
