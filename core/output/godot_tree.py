"""A Godot AnimationTree for a set of clips, as the resources of a .tscn file."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

from ..settings.full_set import WAYS

Clips = Mapping[str, Mapping[str, Any]]  # sidecar entries by name
JUMP = ("JumpStart", "Fall", "Land")
_CROSSFADE = 0.12  # seconds; tuned
_IN_LINE = math.radians(10)  # loops this near to one line make triangles too thin to rely on; tuned


class Raw(str):
    """Text that is in Godot's syntax already."""


def literal(value: Any) -> str:
    if isinstance(value, Raw):
        return value
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(round(value, 6) if isinstance(value, float) else value, ensure_ascii=False)


def vector(*parts: float) -> Raw:
    return Raw(f"Vector{len(parts)}({', '.join(literal(float(part)) for part in parts)})")


def section(head: str, properties: Mapping[str, Any]) -> str:
    return "\n".join([f"[{head}]", *(f"{name} = {literal(value)}" for name, value in properties.items())])


class Resources:
    def __init__(self) -> None:
        self.sections: list[str] = []

    def add(self, kind: str, properties: Mapping[str, Any]) -> Raw:
        number = len(self.sections) + 1
        self.sections.append(section(f'sub_resource type="{kind}" id="{number}"', properties))
        return Raw(f'SubResource("{number}")')


def velocity(clip: Mapping[str, Any]) -> tuple[float, float]:
    """Return a loop's velocity to the left and ahead."""
    way = math.radians(clip["direction"])
    return clip["speed"] * math.sin(way), clip["speed"] * math.cos(way)


def travels(clip: Mapping[str, Any]) -> bool:
    return bool(clip["loop"] and clip["speed"] > 0)


def gait_rings(clips: Clips) -> list[list[Mapping[str, Any]]]:
    """Return each gait's loops from forward round to the left. Where a gait lacks one, it has the slower gait's.

    A name says which gait a loop belongs to. The way that it goes is its own, whatever it is called.
    """

    def by_direction(gait: str) -> dict[int, Mapping[str, Any]]:
        loops = [clips[gait + way] for way in (*WAYS, "") if gait + way in clips]
        return {round(clip["direction"]) % 360: clip for clip in loops if travels(clip)}

    rings, ring = [], by_direction("Strafe")
    for gait in ("Walk", "Run", "Sprint"):
        if own := by_direction(gait):
            ring |= own
            rings.append([ring[direction] for direction in sorted(ring)])
    return rings


def take_off(jump: Mapping[str, Any]) -> float:
    return float(max(spans[0][1] for spans in jump["contacts"].values() if spans))


def state_machine(resources: Resources, clips: Clips) -> Raw:
    states = {"Ground": _ground(resources, clips)}
    if set(JUMP) <= clips.keys():
        states |= {name: _animation(resources, clips[name]) for name in JUMP}
        lift = take_off(clips["JumpStart"])
        timeline = {"timeline_length": clips["JumpStart"]["seconds"] - lift, "stretch_time_scale": False}
        states["Leap"] = _animation(
            resources, clips["JumpStart"], use_custom_timeline=True, start_offset=lift, **timeline
        )
    properties: dict[str, Any] = {}
    for place, (name, node) in enumerate(states.items()):
        properties |= {
            f"states/{name}/node": node,
            f"states/{name}/position": vector(400 + 180 * place, 100 + 90 * (place % 2)),
        }
    by_themselves = {("JumpStart", "Fall"), ("Leap", "Fall")}
    transitions: list[Any] = []
    for pair in permutations(states, 2):
        if pair in by_themselves:
            kind: dict[str, Any] = {"switch_mode": 2, "advance_mode": 2}  # at the end, automatically
        elif pair[0] in ("Ground", "Land") or pair[1] in ("Ground", "Land"):
            kind = {"xfade_time": _CROSSFADE}
        else:
            continue
        transitions += [*pair, resources.add("AnimationNodeStateMachineTransition", kind)]
    return resources.add("AnimationNodeStateMachine", {**properties, "transitions": transitions})


def _ground(resources: Resources, clips: Clips) -> Raw:
    """Return the blend of the loops. Each lasts 1 there, and one time scale sets their cadence."""
    nodes = {"Move": _move(resources, clips)}
    links: list[Any] = []

    def add(name: str, kind: str, inputs: Sequence[str]) -> None:
        nodes[name] = resources.add(kind, {} if kind == "AnimationNodeTimeScale" else {"sync": True})
        for port, source in enumerate(inputs):
            links.extend([Raw(f'&"{name}"'), port, Raw(f'&"{source}"')])

    last = "Move"
    if {"CrouchIdle", "CrouchWalk"} <= clips.keys():
        speed = clips["CrouchWalk"]["speed"]
        crouched = [(clips["CrouchIdle"], 0.0), (clips["CrouchWalk"], speed)]
        nodes["Crouched"] = _space(resources, "1D", crouched, {"min_space": 0.0, "max_space": speed})
        add("Crouch", "AnimationNodeBlend2", [last, "Crouched"])
        last = "Crouch"
    if {"TurnLeft", "TurnRight"} <= clips.keys():
        nodes |= {name: _loop(resources, clips[name]) for name in ("TurnLeft", "TurnRight")}
        add("Turn", "AnimationNodeBlend3", ["TurnRight", last, "TurnLeft"])
        last = "Turn"
    add("Cadence", "AnimationNodeTimeScale", [last])
    properties: dict[str, Any] = {"nodes/output/position": vector(220 * len(nodes), 100)}
    for place, (name, node) in enumerate(nodes.items()):
        properties |= {
            f"nodes/{name}/node": node,
            f"nodes/{name}/position": vector(220 * place, 100 + 180 * (place % 2)),
        }
    links += [Raw('&"output"'), 0, Raw('&"Cadence"')]
    return resources.add("AnimationNodeBlendTree", {**properties, "node_connections": links})


def _move(resources: Resources, clips: Clips) -> Raw:
    """Return the blend space in which each loop is at its velocity."""
    # Two points in one place would make a triangle with no area.
    points = {vector(*velocity(clip)): clip for ring in gait_rings(clips) for clip in ring}
    fastest = max(points.values(), key=lambda clip: clip["speed"])
    most, (left, ahead) = fastest["speed"], velocity(fastest)
    standing = [vector(0, 0)]
    angles = [math.radians(clip["direction"] - fastest["direction"]) for clip in points.values()]
    if all(abs(math.sin(angle)) < math.sin(_IN_LINE) for angle in angles):
        # Godot blends inside triangles, and plays nothing if the points make none. The script stays on the line.
        standing += [vector(ahead, -left), vector(-ahead, left)]
    points = dict.fromkeys(standing, clips["Idle"]) | points
    limits = {"min_space": vector(-most, -most), "max_space": vector(most, most), "x_label": "left", "y_label": "ahead"}
    return _space(resources, "2D", [(clip, place) for place, clip in points.items()], limits)


def _space(
    resources: Resources, kind: str, points: Sequence[tuple[Mapping[str, Any], Any]], more: Mapping[str, Any]
) -> Raw:
    properties: dict[str, Any] = {}
    for number, (clip, place) in enumerate(points):
        properties |= {f"blend_point_{number}/node": _loop(resources, clip), f"blend_point_{number}/pos": place}
    return resources.add(f"AnimationNodeBlendSpace{kind}", {**properties, **more, "sync": True})


def _loop(resources: Resources, clip: Mapping[str, Any]) -> Raw:
    return _animation(
        resources, clip, use_custom_timeline=True, timeline_length=1.0, stretch_time_scale=True, loop_mode=1
    )


def _animation(resources: Resources, clip: Mapping[str, Any], **more: Any) -> Raw:
    return resources.add("AnimationNodeAnimation", {"animation": Raw("&" + literal(clip["engine_name"])), **more})
