"""A Skeleton is the rig at rest, in world space, as Blender evaluates it."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene.rig.reading import read_skeleton
from footfall.scene.rig.skin import skinned_meshes
from support import rigs


def evaluated_rest_points(rig):
    rig.data.pose_position = "REST"
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [mesh.evaluated_get(graph) for mesh in skinned_meshes(rig)]
    points = np.array([mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices])
    rig.data.pose_position = "POSE"
    return points


def add_cube(parent, bone=None):
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0.1, 0.2, 0.3))
    cube = bpy.context.object
    cube.parent = parent
    if bone:
        cube.parent_type, cube.parent_bone = "BONE", bone
    return cube


@pytest.mark.parametrize("scale", [(0.01,) * 3, (100,) * 3, (-2, 2, 2)])
def test_a_posed_and_parented_rig_is_read_at_rest(scene, scale):
    rig = rigs.humanoid()
    hat = add_cube(rig, "head")
    add_cube(hat)
    add_cube(rig)  # follows the object, not a bone
    rig.parent = holder = bpy.data.objects.new("Holder", None)
    scene.collection.objects.link(holder)
    holder.location, holder.rotation_euler.z, rig.scale = (1, 2, 3), 0.7, scale
    rig.pose.bones["spine"].rotation_quaternion = (0.9, 0.4, 0, 0)

    skeleton = read_skeleton(rig)
    assert len(skinned_meshes(rig)) == 3
    assert skeleton.skin.points == pytest.approx(evaluated_rest_points(rig), abs=1e-4)
    assert len(skeleton.vertices_of([skeleton.index["head"]])) == 24 + 2 * 8
    assert skeleton.skin.weights.sum(1) == pytest.approx(1)
    for bone in rig.data.bones:
        assert skeleton.heads[skeleton.index[bone.name]] == pytest.approx(rig.matrix_world @ bone.head_local, abs=1e-4)
    assert np.linalg.det(skeleton.axes) == pytest.approx(1)
    assert api.detect(rig).forward == pytest.approx((math.sin(0.7), -math.cos(0.7), 0), abs=1e-4)


def test_the_mirrored_half_belongs_to_the_other_leg(scene):
    rig = rigs.humanoid()
    skin = rig.children[0]
    for group in skin.vertex_groups:
        if group.name.endswith(".R"):
            group.remove(range(len(skin.data.vertices)))
    skin.modifiers.new("Mirror", "MIRROR")
    skin.modifiers.move(1, 0)
    rig.pose.bones["thigh.R"].rotation_quaternion = (0.9, 0.4, 0, 0)

    skeleton = read_skeleton(rig)
    left, right = (skeleton.skin.points[skeleton.vertices_of([skeleton.index[f"toe.{side}"]])] for side in "LR")
    assert len(left) and right == pytest.approx(left * (-1, 1, 1))
    assert all(modifier.show_viewport for modifier in skin.modifiers)


def test_ik_limits_and_locks(scene):
    rig = rigs.humanoid()
    shin = rig.pose.bones["shin.L"]
    shin.use_ik_limit_x, shin.ik_min_x, shin.ik_max_x, shin.lock_ik_z = True, -0.25, 2, True
    skeleton = read_skeleton(rig)
    assert skeleton.limits[skeleton.index["shin.L"]].tolist() == [[-0.25, 2], [-np.inf, np.inf], [0, 0]]
    assert np.isinf(skeleton.limits[skeleton.index["shin.R"]]).all()


def test_deforming_bones_are_parented_as_the_bones_they_copy(scene):
    bones = [*rigs.chain("root", None, [(0, 0, 0), (0, 0.3, 0)], 0)]
    drivers = rigs.chain("a b c", "root", [(0, 0, 1), (0, 0, 0.6), (0, 0.1, 0.2), (0, 0, 0)], 0)
    copies = [(f"skin_{name}", None, head, tail, 0.1, 0.1) for name, _, head, tail, *_ in drivers]
    rig = rigs.build("Rig", [*bones, *drivers, *reversed(copies)])
    for name in "abc":
        constraint = rig.pose.bones[f"skin_{name}"].constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.subtarget = rig, name
    skeleton = read_skeleton(rig)
    assert skeleton.names == ("root", "skin_a", "skin_b", "skin_c")
    assert skeleton.parents.tolist() == [-1, 0, 1, 2]


def edit_a_bone(rig):
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["head"].tail.z += 0.1  # and stay in Edit mode


EDITS = {
    "move": lambda rig: setattr(rig, "location", (1, 0, 0)),
    "rename": lambda rig: setattr(rig.data.bones["head"], "name", 'k"o\\pf 头'),
    "deform": lambda rig: setattr(rig.data.bones["head"], "use_deform", False),
    "limit": lambda rig: setattr(rig.pose.bones["head"], "lock_ik_x", True),
    "sculpt": lambda rig: rig.children[0].data.transform(Matrix.Scale(1.1, 4)),
    "paint": lambda rig: rig.children[0].vertex_groups["head"].add(range(100), 1, "REPLACE"),
    "unbind": lambda rig: rig.children[0].modifiers.clear(),
    "subdivide": lambda rig: rig.children[0].modifiers.new("Smooth", "SUBSURF"),
    "edit": edit_a_bone,
}


@pytest.mark.parametrize("edit", EDITS)
def test_only_real_changes_give_a_new_skeleton(scene, edit):
    rig = rigs.humanoid()
    before = read_skeleton(rig)
    rig.pose.bones["spine"].location.x = 1
    scene.frame_set(5)
    assert read_skeleton(rig) is before
    assert read_skeleton(rig, thorough=True) is before
    EDITS[edit](rig)
    assert read_skeleton(rig) is not before


def test_a_thorough_read_sees_one_repainted_vertex(scene):
    rig = rigs.humanoid()
    read_skeleton(rig)
    rig.children[0].vertex_groups["head"].add([1], 0.5, "REPLACE")
    skeleton = read_skeleton(rig, thorough=True)
    assert skeleton.index["head"] in skeleton.skin.bones[1]


def test_an_impossible_scale_is_explained(scene):
    rig = rigs.humanoid()
    rig.scale = 0, 0, 0
    with pytest.raises(FootfallError, match="scaled to nothing"):
        read_skeleton(rig)


def test_what_is_not_a_rig_is_explained(scene):
    deleted = rigs.humanoid()
    skin = deleted.children[0]
    bpy.data.objects.remove(deleted)
    boneless = bpy.data.objects.new("Bare", bpy.data.armatures.new("Bare"))
    for thing, message in ((None, "Nothing"), (skin, "is not one"), (deleted, "deleted"), (boneless, "no bones")):
        with pytest.raises(FootfallError, match=message):
            api.detect(thing)
