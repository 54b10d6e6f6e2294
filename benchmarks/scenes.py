"""The rigs, paths, terrain and crowds that are timed."""

import bpy
import numpy as np

from footfall.core.creature import CreatureSettings, design
from footfall.jobs.bake.baking import prepare
from footfall.jobs.shot.routes import forget_clips
from footfall.scene import files
from footfall.scene.generated.course import add_path
from footfall.scene.generated.creature import build_creature
from footfall.scene.keys.records import stamp_of
from footfall.scene.rig.reading import forget_skeletons


def creature(legs):
    """A new scene with the generated creature, which here may have more legs than `add_creature` allows."""
    files.start_empty()
    return build_creature(design(CreatureSettings(legs=legs)), "Creature", 1.0)


def forget_bakes():
    """The next bake reads the rig and the terrain, finds the legs and makes its action, as a first one does."""
    forget_skeletons()
    forget_clips()
    bpy.data.batch_remove([action for action in bpy.data.actions if stamp_of(action)])


def winding_path(rig, frames):
    """A curve that takes this rig about so many frames to walk."""
    length = prepare(rig).clip.speed * frames / files.DEFAULT_FPS
    for _ in range(3):
        along = np.linspace(0, length, max(4, round(length / 4)))
        path = add_path("Path", np.column_stack([1.5 * (1 - np.cos(along / 4)), -along, 0 * along]), "BEZIER")
        length *= frames / len(prepare(rig, path=path).clip.heads)
    return path


def hills(path, triangles=1_000_000, width=None):
    """Rolling ground under the path. It is square, unless it has a `width`."""
    size, side = 1.2 * path.dimensions.y + 8, round((triangles / 2) ** 0.5) + 1
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=size, calc_uvs=False)
    vertices = bpy.context.object.data.vertices
    points = np.empty((len(vertices), 3), np.float32)
    vertices.foreach_get("co", points.ravel())
    points[:, 0] *= (width or size) / size
    points[:, 1] -= path.dimensions.y / 2
    points[:, 2] = 0.3 * np.sin(points[:, 0] / 2) + 0.3 * np.sin(points[:, 1] / 2)
    vertices.foreach_set("co", points.ravel())
    bpy.context.object.data.update()
    return bpy.context.object


def rigify_human():
    files.start_empty()
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    return metarig.data.rigify_target_rig


def tiles(triangles, linked=True):
    """A level of 100 flat tiles, whose first is under the origin. They share one mesh, or each has its own."""
    land, side = bpy.data.collections.new("Land"), int((triangles / 200) ** 0.5)
    bpy.context.scene.collection.children.link(land)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=20, calc_uvs=False)
    first = bpy.context.object
    for number in range(100):
        land.objects.link(tile := first.copy())
        tile.data = first.data if linked else first.data.copy()
        tile.location = (20 * (number % 10), 20 * (number // 10), 0)
    bpy.data.objects.remove(first)
    bpy.context.view_layer.update()
    return land


def crowd(rig, count):
    """Copies of the rig and its mesh in a row, playing what it plays."""
    copies = []
    for place in range(1, count + 1):
        other, skin = rig.copy(), rig.children[0].copy()
        other.data, other.location.x = rig.data.copy(), 3 * place
        skin.parent = skin.modifiers[0].object = other
        for obj in (other, skin):
            bpy.context.scene.collection.objects.link(obj)
        copies.append(other)
    bpy.context.view_layer.update()
    return copies


def moving_empty(frames):
    empty = bpy.data.objects.new("Leader", None)
    bpy.context.scene.collection.objects.link(empty)
    for frame, empty.location.y in ((1, 0), (frames, -0.03 * frames)):
        empty.keyframe_insert("location", frame=frame)
    return empty


def with_bones(rig, count):
    """The rig with strands of ten bones on its head, up to this many bones in all."""
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for number in range(count - len(bones)):
        parent = bones["head"] if number % 10 == 0 else bones[-1]
        bone = bones.new(f"strand{number}")
        bone.parent, bone.head = parent, parent.tail
        bone.tail = np.array(parent.tail) + 0.01 * np.array([np.cos(number // 10), np.sin(number // 10), 2])
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def with_vertices(rig, count):
    """The rig with its skin repeated, up to about this many vertices."""
    import bmesh  # it exists only once bpy is imported

    mesh, joined = rig.children[0].data, bmesh.new()
    for _ in range(round(count / len(mesh.vertices))):
        joined.from_mesh(mesh)
    joined.to_mesh(mesh)
    joined.free()
    return rig


def platforms(count, length):
    """A row of this many platforms along -Y, each of which bobs in its own time."""
    row, depth = bpy.data.collections.new("Platforms"), length / count
    bpy.context.scene.collection.children.link(row)
    for number in range(count):
        mesh = bpy.data.meshes.new("Platform")
        mesh.from_pydata([(-2, 0, 0), (-2, -depth, 0), (2, -depth, 0), (2, 0, 0)], [], [range(4)])
        row.objects.link(platform := bpy.data.objects.new("Platform", mesh))
        platform.location.y = 1 - number * depth
        for frame, platform.location.z in ((1, 0), (60 + number, 0.02), (200 + number, 0)):
            platform.keyframe_insert("location", index=2, frame=frame)
    bpy.context.view_layer.update()
    return row
