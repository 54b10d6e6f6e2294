"""A Godot character that is ready to steer: a scene that each export writes, and the user's own, which inherits it."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_LICENCE = "; SPDX-License-Identifier: MIT-0\n; You may use this file in any project, open or closed, with no credit."
_UPRIGHT = 0.6  # a body that is shorter and narrower than this share of its height gets a capsule; tuned
_BEVEL = 1.25  # the slope under a head or a tail; an edge that meets it must count as a wall and not as a floor
_OCTAGON = np.array([(0.4, 1), (1, 0.4), (1, -0.4), (0.4, -1), (-0.4, -1), (-1, -0.4), (-1, 0.4), (-0.4, 1)])


class _Raw(str):
    """Text that is in Godot's syntax already."""


def users_scene(name: str, base: str) -> str:
    """Return the text of a .tscn that only inherits the scene in the file `base`."""
    return _scene(
        f'[ext_resource type="PackedScene" path={_literal(base)} id="base"]',
        f'[node name={_literal(name)} instance=ExtResource("base")]',
    )


def base_scene(name: str, model: str, sidecar: str, data: Mapping[str, Any], clips: Sequence[Mapping[str, Any]]) -> str:
    """Return the text of a .tscn for the relative paths `model` and `sidecar`. `data` is the head of the sidecar."""
    body, skeleton = data["body"], f"Model/{data['root_track'].partition(':')[0]}"
    controller = {
        "safe_margin": 1e-3 * body["leg_length"],
        "script": _Raw('ExtResource("controller")'),
        "step_height": body["step_height"],
        "crouch_height": body["crouch_height"],
        "gravity": body["gravity"],
        "jump_height": body["jump_height"],
        "feet": _path(f"{skeleton}/Feet"),
    }
    tree = {"callback_mode_process": 2, "anim_player": _path("../Model/AnimationPlayer")}  # The script advances it.
    if any(clip["root_motion"] for clip in clips):
        tree["root_motion_track"] = _path(data["root_track"])
    shape, height = _collider(body)
    return _scene(
        f'[ext_resource type="PackedScene" path={_literal(model)} id="model"]',
        f'[ext_resource type="JSON" path={_literal(sidecar)} id="data"]',
        '[ext_resource type="Script" path="footfall_controller.gd" id="controller"]',
        '[ext_resource type="Script" path="footfall_foot_placement.gd" id="feet"]',
        shape,
        _section(f'node name={_literal(name)} type="CharacterBody3D" node_paths=PackedStringArray("feet")', controller),
        _section(
            'node name="Shape" type="CollisionShape3D" parent="."',
            {"position": _vector(0, height, 0), "shape": _Raw('SubResource("shape")')},
        ),
        _section('node name="Model" parent="." instance=ExtResource("model")', _standing(data)),
        _section(
            f'node name="Feet" type="SkeletonModifier3D" parent={_literal(skeleton)}',
            {"script": _Raw('ExtResource("feet")'), "data": _Raw('ExtResource("data")')},
        ),
        _section('node name="AnimationTree" type="AnimationTree" parent="."', tree),
        '[editable path="Model"]',
    )


def _collider(body: Mapping[str, Any]) -> tuple[str, float]:
    """Return the shape of the body above its step height, and how high its middle is."""
    box, base, step, height = body["box"], body["base"], body["step_height"], body["height"]
    if max(box["front"] + box["back"], 2 * box["side"]) < _UPRIGHT * height:
        tall = height - step
        sizes = {"radius": min(max(box.values()), tall / 2), "height": tall}
        return _section('sub_resource type="CapsuleShape3D" id="shape"', sizes), step + tall / 2
    # What sticks out beyond the feet is cut away below, so that it passes over stairs.
    shoulder = min(step + _BEVEL * max(box[way] - base[way] for way in box), height)
    points = [
        (left * ring["side"], level, ahead * ring["front" if ahead > 0 else "back"])
        for ring, level in ((base, step), (box, shoulder), (box, height))
        for left, ahead in _OCTAGON.tolist()
    ]
    numbers = ", ".join(_literal(part) for point in dict.fromkeys(points) for part in point)
    hull = {"points": _Raw(f"PackedVector3Array({numbers})")}
    return _section('sub_resource type="ConvexPolygonShape3D" id="shape"', hull), 0.0


def _standing(data: Mapping[str, Any]) -> dict[str, _Raw]:
    """Return the transform that stands the model on the body's origin, facing +Z."""
    x, _, z = data["forward"]
    place = -np.array([[z, 0, -x], [0, 1, 0], [x, 0, z]]) @ data["body"]["origin"]
    return {"position": _vector(*place), "rotation": _vector(0, -math.atan2(x, z), 0)}


def _scene(*sections: str) -> str:
    return "\n\n".join([_LICENCE, "[gd_scene format=3]", *sections]) + "\n"


def _section(head: str, properties: Mapping[str, Any]) -> str:
    return "\n".join([f"[{head}]", *(f"{name} = {_literal(value)}" for name, value in properties.items())])


def _literal(value: Any) -> str:
    if isinstance(value, _Raw):
        return value
    return json.dumps(round(value, 6) if isinstance(value, float) else value, ensure_ascii=False)


def _vector(*parts: float) -> _Raw:
    return _Raw(f"Vector3({', '.join(_literal(float(part)) for part in parts)})")


def _path(path: str) -> _Raw:
    return _Raw(f"NodePath({_literal(path)})")
