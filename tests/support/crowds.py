"""Levels for creatures to find their way in, and what a baked crowd is held to."""

import bpy
import numpy as np
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.scene.generated.course import add_path
from footfall.scene.generated.render import posed_points


def level(*boxes):
    """A collection of a floor and these boxes, each a centre and a size."""
    return solids(((0, -8, -0.5), (26, 34, 1)), *boxes)


def solids(*boxes):
    collection = bpy.data.collections.new("Level")
    bpy.context.scene.collection.children.link(collection)
    for centre, size in boxes:
        bpy.ops.mesh.primitive_cube_add(size=1)
        box = bpy.context.object
        box.data.transform(Matrix.Translation(centre) @ Matrix.Diagonal((*size, 1)))
        collection.objects.link(box)
    return collection


def wall_with(*doors, y=-4.0):
    """The boxes of a wall across the level, with doors that are each a place and a width."""
    ends = np.array([-14, *(x + side * width / 2 for x, width in doors for side in (-1, 1)), 14]).reshape(-1, 2)
    return [(((left + right) / 2, y, 1.5), (right - left, 0.2, 3)) for left, right in ends]


def hills():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=50, y_subdivisions=50, size=26)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = 0.6 * np.sin(vertex.co.x / 3) * np.cos(vertex.co.y / 3) + 0.4 * np.sin(vertex.co.y / 2)
    return bpy.context.object


def line(*points):
    return add_path("Path", np.array([(*point, 0.0) for point in points]))


def creature(legs, at=(0, 0), to=None, **options):
    """A creature that stands here, and faces along a straight path of its own if it has somewhere to go."""
    rig = api.add_creature(legs, **options)
    rig.location = (*at, 0)
    if to is not None:
        rig.rotation_euler.z = np.arctan2(to[1] - at[1], to[0] - at[0]) + np.pi / 2
    bpy.context.view_layer.update()
    if to is not None:
        api.draw_path(rig, [(*to, 0)])
    return rig


def last_frame(rigs):
    return round(max(rig.animation_data.action.frame_range[1] for rig in rigs))


def roots(rigs, frames):
    """(frames, rigs, 3) as Blender evaluates them."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([(rig.matrix_world @ rig.pose.bones["root"].head)[:] for rig in rigs])
    return np.array(rows)


def _tree(mesh):
    return BVHTree.FromPolygons(posed_points([mesh]).tolist(), [face.vertices[:] for face in mesh.data.polygons])


def touching(rigs, walls=(), step=8):
    """The frames on which one creature's skin cuts another's, or one of these objects."""
    meshes, found = [*(rig.children[0] for rig in rigs), *walls], []
    for frame in range(1, last_frame(rigs) + step, step):
        bpy.context.scene.frame_set(frame)
        boxes = np.array([(points.min(0), points.max(0)) for points in (posed_points([mesh]) for mesh in meshes)])
        near = np.triu(((boxes[:, None, 0] < boxes[:, 1]) & (boxes[:, None, 1] > boxes[:, 0])).all(-1), 1)[: len(rigs)]
        trees = {each: _tree(meshes[each]) for each in np.unique(np.nonzero(near))}
        found += [frame for one, other in zip(*np.nonzero(near)) if trees[one].overlap(trees[other])]
    return found


def assert_clean(results, walls=()):
    """Nobody touches anybody, feet stay planted, and no body jitters or spins."""
    assert [each.warnings for each in results if each.warnings] == []
    assert max(max(each.quality.slide, each.quality.sink) for each in results) <= 1.5
    assert touching([each.armature for each in results], walls) == []
    for each in results:
        ahead = each.clip.travel[:, :2, 0]
        headings = np.unwrap(np.arctan2(ahead[:, 1], ahead[:, 0]))
        assert np.ptp(headings) < 1.5 * np.pi
        assert np.abs(np.diff(headings, 2)).max() * each.clip.plan.fps**2 < 10
