"""Pieces of a production scene, and a snapshot of all in it that is the user's."""

import bpy
import numpy as np
from mathutils import Matrix

from footfall.scene.keys.fcurves import fcurves_of
from support.poses import keys_of


def link(name, data=None, keys=None, parent=None):
    """A new object, keyed at {frame: location}."""
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent = parent
    for frame, obj.location in (keys or {}).items():
        obj.keyframe_insert("location", frame=frame)
    if keys:
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return obj


def slab(name, keys=None, centre=(0, 0, 0), size=6):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(x * size, y * size, 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [range(4)])
    mesh.transform(Matrix.Translation(centre))
    return link(name, mesh, keys)


def push_down(obj, start=None, blend="REPLACE"):
    data = obj.animation_data
    action = data.action
    strip = data.nla_tracks.new().strips.new(action.name, start or round(action.frame_range[0]), action)
    strip.blend_type, data.action = blend, None
    return strip


def add_layer(rig, blend="COMBINE"):
    """A new active action that nods the head."""
    data = rig.animation_data_create()
    data.action, data.action_blend_type = None, blend
    head = rig.pose.bones["head"]
    for frame, head.rotation_quaternion in ((1, (1, 0, 0, 0)), (20, (0.96, 0.28, 0, 0))):
        head.keyframe_insert("rotation_quaternion", frame=frame)
    return data.action


def strips_of(obj):
    names = ("name", "action", "frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat")
    names += ("blend_type", "blend_in", "mute")
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return [
        (track.name, track.mute, *(getattr(each, name) for name in names)) for track in tracks for each in track.strips
    ]


def _pose(obj):
    bones = [np.round(bone.matrix, 4).tolist() for bone in obj.pose.bones] if obj.pose else None
    return np.round(obj.matrix_world, 4).tolist(), bones


def their_state(rig, own_actions):
    """What no bake of this rig may change, on the current frame. `own_actions` are left out."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    layer.update()
    state = {
        "range": (scene.frame_start, scene.frame_end, scene.frame_current, scene.render.fps, scene.render.fps_base),
        "markers": [(marker.name, marker.frame) for marker in scene.timeline_markers],
        "selection": (layer.objects.active, set(layer.objects.selected), bpy.context.mode),
        "objects": sorted(bpy.data.objects.keys()),
        "strips of the rig": [strip for strip in strips_of(rig) if strip[3] not in own_actions],
        "constraints": [(each.name, each.mute, each.influence) for bone in rig.pose.bones for each in bone.constraints],
    }
    for action in set(bpy.data.actions) - set(own_actions):
        markers = [(marker.name, marker.frame) for marker in action.pose_markers]
        state["action", action.name] = keys_of(action), markers, [each.mute for each in fcurves_of(action)]
    for obj in scene.objects:
        if obj != rig and obj.parent != rig:
            state["object", obj.name] = _pose(obj), getattr(obj.animation_data, "action", None), strips_of(obj)
    return state


def their_motion(rig, frames=(1, 13, 40, 90)):
    """Every other object, and the rig's own object, over time. This overwrites unkeyed edits."""
    scene, found = bpy.context.scene, {}
    now = scene.frame_current
    for frame in frames:
        scene.frame_set(frame)
        found[frame] = {obj.name: _pose(obj)[: 1 if obj == rig else 2] for obj in scene.objects}
    scene.frame_set(now)
    return found


def append(path, *names):
    """Append these objects from a .blend as File > Append does, and return the armature among them."""
    before = set(bpy.data.objects)
    bpy.ops.wm.append(directory=f"{path}/Object/", files=[{"name": name} for name in names])
    return next(obj for obj in set(bpy.data.objects) - before if obj.pose)
