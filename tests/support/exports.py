"""Outside readers for exported files, and a snapshot of everything that an export must leave alone."""

import json
import shutil
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import bpy
import numpy as np
import pytest

from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import clip_record, playing
from footfall.scene.sampling import sample_pose

NODE = Path(__file__).parents[1] / "node"
_KINDS = ("objects", "meshes", "armatures", "actions", "materials", "images", "scenes", "shape_keys", "collections")


def require_node_packages():
    if not shutil.which("node") or not (NODE / "node_modules").exists():
        pytest.skip("needs Node.js, and `npm install` in tests/node")


@cache
def _reader():
    """One Node.js serves all the tests, and ends with them."""
    return subprocess.Popen(["node", NODE / "read.mjs"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def read_in_three(*paths):
    """Per file: the validator's `errors`, `bones`, the number of `meshes`, and `clips` as three.js plays them."""
    require_node_packages()
    node = _reader()
    print(json.dumps([str(Path(path).absolute()) for path in paths]), file=node.stdin, flush=True)
    if not (answer := node.stdout.readline()):
        _reader.cache_clear()
        pytest.fail(f"three.js cannot read {paths}: its error is in the captured output")
    return json.loads(answer)


def read_in_ufbx(*paths):
    script = Path(__file__).with_name("read_fbx.py")
    return json.loads(subprocess.run([sys.executable, script, *paths], capture_output=True, check=True).stdout)


def y_up(points):
    return np.asarray(points)[..., [0, 2, 1]] * (1, 1, -1)


def joint_error(rig, action, seen, name):
    """How far three.js puts a joint from where Blender has it, at worst, in percent of leg length."""
    record = clip_record(action)
    with playing(rig, action):
        poses = sample_pose(rig, seen["bones"][1:], record["first_frame"] + np.arange(record["frames"]))
    gaps = np.array(seen["clips"][name]["joints"])[:, 1:] - y_up(poses[..., :3, 3])
    return 100 * np.linalg.norm(gaps, axis=-1).max() / record["leg_length"]


def sidecar(result):
    return json.loads(result.files[-1].read_text(encoding="utf-8"))


def folder_state(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def scene_state():
    context = bpy.context
    return {
        "data": {kind: [(each.name, each.users) for each in getattr(bpy.data, kind)] for kind in _KINDS},
        "scene": (context.scene.name, context.scene.frame_current, context.scene.render.fps, context.mode),
        "active": context.view_layer.objects.active,
        "objects": {obj.name: _object_state(obj) for obj in bpy.data.objects},
        "keys": {
            action.name: [[key.co[:] for key in curve.keyframe_points] for curve in fcurves_of(action)]
            for action in bpy.data.actions
        },
    }


def _object_state(obj):
    data = obj.animation_data
    return (
        obj.select_get(),
        obj.hide_viewport,
        np.round(obj.matrix_world, 6).tolist(),
        [(modifier.name, modifier.show_viewport) for modifier in obj.modifiers],
        obj.pose and (obj.data.pose_position, [np.round(bone.matrix_basis, 6).tolist() for bone in obj.pose.bones]),
        data and (data.action, data.use_nla, data.use_tweak_mode, [(t.name, t.mute) for t in data.nla_tracks]),
    )


def write_text_fbx(path):
    """Turn a binary FBX into the text form, which Blender cannot write."""

    def spelled(value):
        if isinstance(value, bytes):
            name, _, kind = value.decode().partition("\0\1")
            return f'"{kind}::{name}"' if kind else f'"{name}"'
        return str(value + 0)

    def text(element):
        label, values = element.id.decode(), element.props
        if set(element.props_type) & set(b"RC"):
            return ""
        if set(element.props_type) & set(b"dfilb"):
            return f"{label}: *{len(values[0])} {{\n a: {','.join(map(str, values[0]))}\n}}\n"
        inside = f" {{\n{''.join(map(text, element.elems))}}}" if element.elems or not values else ""
        return f"{label}: {', '.join(map(spelled, values))}{inside}\n"

    root, _ = import_module("io_scene_fbx.parse_fbx").parse(str(path))
    path.write_text("; FBX 7.4.0 project file\n" + "".join(map(text, root.elems)), encoding="utf-8")


def exported_joints(path, names):
    """Per clip of a glTF: where three.js has these joints (keys, joints, 3), in Blender's axes."""
    (seen,) = read_in_three(path)
    rows = [seen["bones"].index(name) for name in names]
    return {
        name: np.array(clip["joints"])[:, rows][..., [0, 2, 1]] * (1, -1, 1) for name, clip in seen["clips"].items()
    }
