"""A Godot scene that is ready to steer: a CharacterBody3D with the model, an AnimationTree and Footfall's script."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from ..errors import FootfallError
from ..math import Array, length, unrotate
from ..rig.character import Character
from ..rig.leg_model import LegModel
from .godot_tree import (
    JUMP,
    Clips,
    Raw,
    Resources,
    gait_rings,
    literal,
    section,
    state_machine,
    take_off,
    travels,
    vector,
    velocity,
)
from .spelling import bone_name

SCRIPTS = ("footfall_character.gd", "footfall_feet.gd")
NEEDED = ("Idle", "Walk")  # the clips without which the scene cannot be made
_LICENCE = "; SPDX-License-Identifier: MIT-0\n; You may use this file in any project, open or closed, with no credit."
_GROUPS = (("CrouchIdle", "CrouchWalk"), ("TurnLeft", "TurnRight"), JUMP)  # each is played only if it is whole
_THINNEST = 0.15  # the capsule's least radius, as a share of the character's height; tuned


def godot_scene(
    model: str,
    name: str,
    data: Mapping[str, Any],
    clips: Clips,
    character: Character,
    to_file: Callable[[Array], Array],
    rooted: bool,
) -> str:
    """Return the text of a .tscn for the `model` file beside it.

    `data` is the head of the sidecar, and `to_file` takes world points to the model's space. `rooted` says that
    the root joint has the model's own axes, so that its motion can move the character.
    """
    if "Walk" not in clips or not travels(clips["Walk"]):
        raise FootfallError("The Godot scene needs Walk to be a loop with a speed. Bake a set first.")
    resources, scale = Resources(), data["scale"]
    partial = {name for group in _GROUPS if not set(group) <= clips.keys() for name in group}
    clips = {name: clip for name, clip in clips.items() if name not in partial}
    facts = {
        name: {key: clips[name][key] for key in ("speed", "seconds", "turn_rate")}
        for name in ("Idle", "CrouchWalk", "TurnLeft", "JumpStart")
        if name in clips
    }
    rings = gait_rings(clips)
    moving = [*chain(*rings), *([clips["CrouchWalk"]] if "CrouchWalk" in clips else [])]
    body = {
        "script": Raw('ExtResource("script")'),
        "gaits": [[vector(*velocity(clip), 1 / clip["seconds"]) for clip in ring] for ring in rings],
        "clips": facts,
        "legs": [_leg(character, leg, to_file) for leg in character.legs],
        "leg_length": character.leg_length * scale,
        "root_motion": rooted and all(clip["root_motion"] for clip in moving),
        "safe_margin": 1e-3 * character.leg_length * scale,
    }
    if "JumpStart" in clips:
        facts["JumpStart"]["take_off"] = take_off(clips["JumpStart"])
        body |= _flight(clips["JumpStart"], data["fps"])
    height = data["size"]["height"]
    radius = float(np.clip(length(character.homes).max() * scale, _THINNEST * height, height / 2))
    shape = resources.add("CapsuleShape3D", {"radius": radius, "height": height})
    tree = {
        "callback_mode_process": 2,  # the script advances it
        "tree_root": state_machine(resources, clips),
        "anim_player": Raw('NodePath("../Model/AnimationPlayer")'),
    }
    if any(clip["root_motion"] for clip in clips.values()):
        tree |= {"root_motion_track": Raw(f"NodePath({literal(data['root_track'])})"), "root_motion_local": True}
    sections = [
        _LICENCE,
        "[gd_scene format=3]",
        f'[ext_resource type="PackedScene" path={literal(model)} id="model"]',
        f'[ext_resource type="Script" path="{SCRIPTS[0]}" id="script"]',
        *resources.sections,
        section(f'node name={literal(name)} type="CharacterBody3D"', body),
        section(
            'node name="Shape" type="CollisionShape3D" parent="."',
            {"position": vector(0, height / 2, 0), "shape": shape},
        ),
        section(
            'node name="Model" parent="." instance=ExtResource("model")', _standing(data, to_file(character.origin))
        ),
        section('node name="AnimationTree" type="AnimationTree" parent="."', tree),
    ]
    return "\n\n".join(sections) + "\n"


def _standing(data: Mapping[str, Any], origin: Array) -> dict[str, Raw]:
    """Return the transform that stands the model on the body's origin, facing +Z."""
    x, _, z = data["forward"]
    place = -np.array([[z, 0, -x], [0, 1, 0], [x, 0, z]]) @ origin
    return {"position": vector(*place), "rotation": vector(0, -math.atan2(x, z), 0)}


def _flight(jump: Mapping[str, Any], fps: float) -> dict[str, float]:
    """Return the gravity and the launch that give the clip's own arc."""
    rise = jump["travel"]["up"][math.ceil(take_off(jump) * fps - 1e-3) :]
    if len(rise) < 3:
        return {}
    curve, speed, _ = np.polyfit(np.arange(len(rise)) / fps, rise, 2)
    return {"gravity": float(-2 * curve), "jump_speed": float(speed)}


def _leg(character: Character, leg: LegModel, to_file: Callable[[Array], Array]) -> dict[str, Any]:
    """Return what the foot lock needs: the leg's joints, and its sole's points at rest, each with its bone."""
    skeleton, posture, sole = character.skeleton, character.posture, leg.sole
    carriers = sole.probes.bones[:, 0]
    offsets = unrotate(posture.turns[carriers], sole.probes.points + sole.middle - posture.heads[carriers])

    def named(bone: int | None) -> str:
        return "" if bone is None else bone_name("godot", skeleton.names[bone])

    chord = leg.joints[-1] - leg.joints[0]
    bends = length(np.cross(leg.joints[1:-1] - leg.joints[0], chord))
    return {
        "name": leg.name,
        "hip": named(leg.bones[0]),
        "knee": named(leg.bones[leg.starts[1 + int(bends.argmax())]] if len(bends) else None),
        "foot": named(leg.bones[sole.foot] if sole.foot < len(leg.bones) else None),
        "points": [
            [named(bone), vector(*point)] for bone, point in zip(carriers, to_file(skeleton.heads[carriers] + offsets))
        ],
    }
