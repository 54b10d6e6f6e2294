"""The Herd panel, and the preview of a crowd's paths in the viewport."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Context

from ..api import herd_of
from ..api.herds import leader_of
from ..core.plan.crowd.passages import Passage
from ..core.plan.ways.bodies import in_space, on_map
from ..operators.baking import selected_rigs
from ..properties.herd import HERD
from ..properties.session import memory_of
from ..properties.tables import WALK
from ..properties.view import View
from .colours import faded, leg_colour
from .marks import Lines
from .pen import segments_of
from .shot import draw_way_buttons
from .widgets import RigPanel, draw_fields, draw_text, draw_warning, in_groups

_MOST_POINTS = 120  # Points on one path's line, so that a large herd is still drawn quickly.
_MOST_NOTES = 3  # Warnings of a plan that the panel shows.
_CAP = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 7))  # These places go round the front end of a body.
_LIFT = 0.05  # Leg lengths above the ground at which the preview is drawn.


class FOOTFALL_PT_herd(RigPanel):
    bl_label = "Herd"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout, leader, is_herd = self.layout, leader_of(rig), len(herd_of(rig)) > 1
        is_crowd = is_herd or len(selected_rigs(context)) > 1
        if is_herd:
            draw_fields(layout, rig, HERD)
        else:
            draw_text(layout, "Copy this rig into a herd, whose members keep out of each other's way.")
            row = layout.row()
            row.scale_y = 1.3
            row.operator("footfall.add_herd", icon="COMMUNITY")
        if leader != rig:
            draw_text(layout, f"This copy follows '{leader.name}', except in what you set on it.")
            layout.operator("footfall.select_leader", icon="RESTRICT_SELECT_OFF")
        else:
            draw_fields(layout, rig, WALK, in_groups(WALK, "herd"))
        if is_herd and leader == rig:
            draw_way_buttons(layout)
        if is_crowd:
            column = layout.column(align=True)
            column.operator("footfall.preview_paths", icon="CURVE_PATH")
            if is_herd:
                column.operator("footfall.bake_herd", icon="PLAY")
            column.operator("footfall.export_herd", icon="EXPORT")
        for note in memory_of(rig).crowd_notes[:_MOST_NOTES]:
            draw_warning(layout, note)


def crowd_lines(passages: tuple[Passage, ...], frame: float) -> list[Lines]:
    """Return each one's path, and its outline where it is on this frame, counted from the scene's first."""
    outlines = []
    for number, each in enumerate(passages):
        (point, heading), body = each.on(np.array(frame)), each.body
        # The nose is drawn to a point, to show which way it faces.
        front = body.front + body.radius * (_CAP * (1 + 0.4 * (_CAP.real > 0.99)))
        ring = np.concatenate([front, body.back - body.radius * _CAP, front[:1]])
        places = on_map(point) + ring * np.exp(1j * heading)
        outlines.append((segments_of(in_space(places, point[2] + _LIFT * body.leg_length)), leg_colour(number)))
    return [_path_lines(passages), Lines.joined(outlines, 3.0)]


@lru_cache(maxsize=1)
def _path_lines(passages: tuple[Passage, ...]) -> Lines:
    parts = []
    for number, each in enumerate(passages):
        points = each.on(np.linspace(each.first, each.last, _MOST_POINTS))[0] + (0, 0, _LIFT * each.body.leg_length)
        parts.append((segments_of(points), faded(leg_colour(number), 0.6)))
    return Lines.joined(parts, 1.5)


CLASSES = (FOOTFALL_PT_herd,)
