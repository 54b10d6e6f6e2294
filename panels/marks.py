"""What the viewport overlay shows, as coloured segments and labels in world space. No drawing happens here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..core.clip import Clip, LegState
from ..core.math import Array, Z, cross, rotate, unit
from ..core.math.curves import bezier
from ..core.plan.ways.bodies import on_map
from ..core.rig.anatomy.model import Anatomy
from ..properties.view import View
from .colours import PROBLEM, WHITE, Colour, faded, leg_colour
from .pen import crosses, segments_of

_MOST_PROBLEMS = 12  # More labels than this would hide the scene.
_ARC = np.linspace(0, 1, 13)  # Shares of a curve at which it is drawn. Twelve pieces look smooth.
_RING = np.stack([np.cos(_ARC * 2 * np.pi), np.sin(_ARC * 2 * np.pi), 0 * _ARC], -1)
_RAY: Colour = (0.8, 0.8, 0.8, 0.5)
_VALID: Colour = (0.3, 1.0, 0.4, 1.0)


@dataclass(frozen=True, eq=False)
class Lines:
    segments: Array  # The shape is (n, 2, 3).
    colours: Array  # The shape is (n, 4).
    width: float

    @staticmethod
    def joined(parts: Sequence[tuple[Array, Colour | Array]], width: float) -> Lines:
        segments = [np.zeros((0, 2, 3)), *(each for each, _ in parts)]
        colours = [np.zeros((0, 4)), *(np.broadcast_to(colour, (len(each), 4)) for each, colour in parts)]
        return Lines(np.concatenate(segments), np.concatenate(colours), width)


@dataclass(frozen=True, eq=False)
class Label:
    text: str
    position: Array
    colour: Colour


def leg_joints(rig: Object, view: View) -> list[Array]:
    """Each leg's joints and tip as the rig is posed now, (joints, 3)."""
    world, chains = np.array(rig.matrix_world), []
    bones = rig.data.edit_bones if rig.data.is_editmode else rig.pose.bones
    for index, leg in enumerate(view.anatomy.legs if view.anatomy else ()):
        found = [bone for name in leg.bones if (bone := bones.get(name))]
        points = [bone.head for bone in found]
        if len(found) == len(leg.bones) and view.character and (rest := rig.data.bones.get(leg.bones[-1])):
            tip = view.placement.inverted_safe() @ Vector(view.tips[index].tolist())
            points.append(found[-1].matrix @ rest.matrix_local.inverted_safe() @ tip)
        chains.append(np.array(points, float).reshape(-1, 3) @ world[:3, :3].T + world[:3, 3])
    return chains


def forward_arrow(rig: Object, view: View, chains: list[Array]) -> Array:
    """Segments on the ground under the hips. They turn with the body."""
    character = view.character
    if character is None or character.anatomy.body not in rig.pose.bones or not all(map(len, chains)):
        return np.zeros((0, 2, 3))
    carrier = rig.pose.bones.get(character.anatomy.root or "") or rig.pose.bones[character.anatomy.body]
    posed = rig.matrix_world @ carrier.matrix @ carrier.bone.matrix_local.inverted() @ view.placement.inverted_safe()
    forward = unit(np.array(posed.to_3x3()) @ character.axes[:, 0])
    up = unit(np.array(posed.to_3x3()) @ Z)
    start = np.mean([chain[0] for chain in chains], axis=0) - up * character.hip_height
    size = character.leg_length
    tip = start + forward * (character.homes[:, 0].max() - character.hips[:, 0].mean() + 0.9 * size)
    barb, back = cross(up, forward) * 0.1 * size, tip - forward * 0.18 * size
    return np.array([[start, tip], [tip, back + barb], [tip, back - barb]])


@lru_cache(maxsize=1)
def step_lines(clip: Clip) -> Lines:
    """The outline of every footprint, and the arc of the swing that arrives at it."""
    steps, trace, parts = clip.plan.steps, clip.plan.trace, []
    for leg, sole in enumerate(each.sole.outline for each in clip.character.legs):
        own = np.flatnonzero(steps.leg == leg)
        size = clip.character.leg_length
        sole = sole[np.argsort(np.angle(on_map(sole - sole.mean(axis=0))))]  # Its points come in no order.
        outline = np.vstack([sole, sole[:1]]) if np.ptp(sole, axis=0).max() > 0.05 * size else 0.03 * size * _RING
        prints = steps.position[own, None] + rotate(steps.rotation[own, None], outline)
        arcs = bezier(
            steps.position[own[:-1], None], steps.controls[own[1:], None], steps.position[own[1:], None], _ARC
        )
        for lines, bad, alpha in ((prints, trace.bad_steps[own], 1.0), (arcs, trace.bad_swings[own[1:]], 0.55)):
            colours = np.where(bad[:, None], PROBLEM, faded(leg_colour(leg), alpha))
            parts.append((segments_of(lines), np.repeat(colours, lines.shape[1] - 1, axis=0)))
    spots = np.array([problem.position for problem in trace.problems]).reshape(-1, 3)
    return Lines.joined([*parts, (crosses(spots, 0.12 * clip.character.leg_length), PROBLEM)], 1.6)


@lru_cache(maxsize=1)
def probe_lines(clip: Clip) -> Lines:
    """The rays down from each home position, and the spiral's samples where a ray found no foothold."""
    trace = clip.plan.trace
    samples = crosses(trace.samples, 0.012 * clip.character.leg_length)
    parts = [
        (trace.rays, np.where(trace.ray_valid[:, None], _RAY, faded(PROBLEM, 0.7))),
        (samples, np.repeat(np.where(trace.sample_valid[:, None], _VALID, faded(PROBLEM, 0.6)), 3, axis=0)),
    ]
    return Lines.joined(parts, 1.0)


def problem_labels(clip: Clip) -> list[Label]:
    return [Label(each.message, each.position, PROBLEM) for each in clip.plan.trace.problems[:_MOST_PROBLEMS]]


def leg_labels(anatomy: Anatomy, chains: list[Array], named: bool, states: Array | None) -> list[Label]:
    labels = []
    for leg, (each, chain) in enumerate(zip(anatomy.legs, chains)):
        words = [each.name] if named else []
        if states is not None:
            words.append(LegState(states[leg]).name.replace("_", " ").lower())
        if words and len(chain):
            labels.append(Label(": ".join(words), chain[-1], WHITE))
    return labels


def forget_marks() -> None:
    step_lines.cache_clear()
    probe_lines.cache_clear()
