"""Lines, dots, boxes and words in the viewport."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.math import Array
from .colours import Colour

Box = tuple[float, float, float, float]  # The edges are left, bottom, right and top.
_FONT = 0  # This is the number of Blender's default font.
_gpu: Any = gpu  # The type stubs wrongly say that its functions return nothing.


def ui_scale() -> float:
    return bpy.context.preferences.system.ui_scale


def segments_of(lines: Array) -> Array:
    """Polylines (..., points, 3) as segments (n, 2, 3)."""
    return np.stack([lines[..., :-1, :], lines[..., 1:, :]], -2).reshape(-1, 2, 3)


def draw_segments(segments: Array, colours: Colour | Array, width: float) -> None:
    """`segments` is (n, 2, 3), with one colour or one for each."""
    if not len(segments):
        return
    shader = _gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    each = np.repeat(np.broadcast_to(colours, (len(segments), 4)), 2, axis=0)
    content: Any = {"pos": np.ascontiguousarray(segments, np.float32).reshape(-1, 3), "color": each.astype(np.float32)}
    batch = batch_for_shader(shader, "LINES", content)
    shader.bind()
    shader.uniform_float("viewportSize", _gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * ui_scale())
    gpu.state.blend_set("ALPHA")
    batch.draw(shader)
    gpu.state.blend_set("NONE")


def crosses(points: Array, size: float) -> Array:
    """Three short segments through each point, as (3 n, 2, 3)."""
    arms = np.eye(3)[:, None] * np.array([-size, size])[:, None]
    return (points[:, None, None] + arms).reshape(-1, 2, 3)


def draw_boxes(boxes: Sequence[tuple[Box, Colour]]) -> None:
    corners = [
        corner
        for (left, bottom, right, top), _ in boxes
        for corner in ((left, bottom), (right, bottom), (right, top), (left, bottom), (right, top), (left, top))
    ]
    shader = _gpu.shader.from_builtin("SMOOTH_COLOR")
    content: Any = {"pos": [(x, y, 0) for x, y in corners], "color": [colour for _, colour in boxes for _ in range(6)]}
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", content).draw(shader)
    gpu.state.blend_set("NONE")


def draw_words(text: str, x: float, y: float, colour: Colour, size: float = 11) -> None:
    blf.size(_FONT, size * ui_scale())
    blf.color(_FONT, *colour)
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 6, 0, 0, 0, 0.9)
    blf.shadow_offset(_FONT, 0, 0)
    blf.position(_FONT, round(x), round(y), 0)
    blf.draw(_FONT, text)
    blf.disable(_FONT, blf.SHADOW)
