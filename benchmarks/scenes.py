"""The rigs, paths, terrain and crowds that are timed."""

import json
from pathlib import Path

import bpy
import numpy as np

from footfall.core.creature import CreatureSettings, design
from footfall.jobs.bake.baking import prepare
from footfall.jobs.rig.anatomy import character_of
from footfall.jobs.shot.routes import forget_clips
from footfall.scene import files
from footfall.scene.generated.course import add_path
from footfall.scene.generated.creature import build_creature
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.keys.records import stamp_of
from footfall.scene.rig.reading import forget_skeletons, prominence

SHARED = Path(__file__).resolve().parents[2] / "shared"
_SPAN = 7.0  # leg lengths of uneven ground on a course
_CELL = 0.06  # leg lengths between the vertices of rocks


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


def platforms(count, length, endless=False):
    """A row of this many platforms along -Y, each of which bobs in its own time: once, or again and again."""
    row, depth = bpy.data.collections.new("Platforms"), length / count
    bpy.context.scene.collection.children.link(row)
    for number in range(count):
        mesh = bpy.data.meshes.new("Platform")
        mesh.from_pydata([(-2, 0, 0), (-2, -depth, 0), (2, -depth, 0), (2, 0, 0)], [], [range(4)])
        row.objects.link(platform := bpy.data.objects.new("Platform", mesh))
        platform.location.y = 1 - number * depth
        for frame, platform.location.z in ((1, 0), (60 + number, 0.02), (200 + number, 0)):
            platform.keyframe_insert("location", index=2, frame=frame)
        if endless:
            fcurves_of(platform.animation_data.action)[0].modifiers.new("CYCLES")
    bpy.context.view_layer.update()
    return row


def shared_rigs():
    """By file name, each artist's rig that has legs: its file and one of its hips. A clone has none."""
    return {
        label["file"]: (labels.with_name(label["file"]), label["legs"][0]["bones"][0])
        for labels in (SHARED / folder / "rigs.json" for folder in ("rigs", "hard_rigs"))
        for label in (json.loads(labels.read_text(encoding="utf-8")) if labels.exists() else ())
        if label["legs"]
    }


def shared_rig(name):
    file, hip = shared_rigs()[name]
    files.load(file)
    return max((obj for obj in bpy.context.scene.objects if obj.pose and hip in obj.data.bones), key=prominence)


def course(rig, kind):
    """The keywords of a straight walk over "level" ground, "stairs" or "rocks", which are sized to the rig."""
    character = character_of(rig)
    reach = np.linalg.norm(character.homes[:, :2], axis=1).max() / character.leg_length
    start, wide = reach + 0.6, reach + 2.2

    def placed(points):
        return character.origin + character.leg_length * np.array(points) @ character.axes.T

    path = add_path("Path", placed([(0, 0, 0), (2 * start + _SPAN, 0, 0)]))
    if kind == "level":
        return {"path": path}
    xs, ys, heights = _stairs(wide) if kind == "stairs" else _rocks(wide)
    xs, ys = (np.r_[axis[0] - 30, axis, axis[-1] + 30] for axis in (xs + start, ys))
    points = np.stack([*np.meshgrid(xs, ys, indexing="ij"), np.pad(heights, 1, mode="edge")], -1)
    corners = np.arange(len(xs) * len(ys)).reshape(len(xs), -1)[:-1, :-1].reshape(-1, 1)
    faces = corners + np.array([0, len(ys), len(ys) + 1, 1])
    mesh = bpy.data.meshes.new(kind)
    mesh.from_pydata(placed(points.reshape(-1, 3)), [], faces.tolist())
    bpy.context.scene.collection.objects.link(ground := bpy.data.objects.new(kind, mesh))
    return {"path": path, "terrain": ground}


def _stairs(wide, rise=0.17, tread=0.35):
    """Five steps up, a landing and five down."""
    up = np.array([(step * tread + 1e-4 * top, (step + top) * rise) for step in range(5) for top in (0, 1)])
    xs, heights = np.vstack([up, up[::-1] * (-1, 1) + (_SPAN, 0)]).T
    return xs, np.array([-wide, wide]), np.column_stack([heights, heights])


def _rocks(wide):
    random, xs, ys = np.random.default_rng(0), np.arange(0, _SPAN, _CELL), np.arange(-wide, wide, _CELL)
    heights = np.zeros((len(xs), len(ys)))
    for _ in range(int(2.5 * _SPAN * wide)):
        x, y, size, tall = random.uniform((0.5, -wide, 0.15, 0.25), (_SPAN - 0.5, wide, 0.4, 0.45))
        heights = np.maximum(heights, tall * size * (1 - ((xs[:, None] - x) ** 2 + (ys - y) ** 2) / size**2))
    return xs, ys, heights
