"""What the user adds to a generated creature, a drawn path or a footprint outlives Footfall's changes to it."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene.shot.curves import read_line
from support import rigs
from support.control_rigs import constrain
from support.shots import link

pytestmark = pytest.mark.usefixtures("scene")


def _repaint(skin):
    skin.data.materials.append(bpy.data.materials.new("Rust"))
    skin.data.polygons[0].material_index = len(skin.data.materials) - 1


WORK = {
    "UV map": lambda skin: skin.data.uv_layers.new(name="Mine"),
    "Paint": lambda skin: skin.data.color_attributes.new("Paint", "BYTE_COLOR", "POINT"),
    "materials": _repaint,
    "weights": lambda skin: skin.vertex_groups.new(name="Mask").add([0, 1], 1, "REPLACE"),
}


def _work(skin):
    mesh = skin.data
    groups = [[each.group for each in vertex.groups] for vertex in mesh.vertices]
    return sorted(mesh.attributes.keys()), mesh.materials[:], [face.material_index for face in mesh.polygons], groups


def _points(skin):
    return np.array([vertex.co for vertex in skin.data.vertices])


@pytest.mark.parametrize("kind", WORK)
def test_work_on_a_creatures_mesh_survives_a_new_size_and_stops_new_legs(kind):
    rig = api.add_creature(legs=4)
    WORK[kind](skin := rig.children[0])
    work, points = _work(skin), _points(skin)
    api.rebuild_creature(rig, size=2)
    assert _work(skin) == work
    assert np.allclose(_points(skin), 2 * points, atol=1e-5)
    with pytest.raises(FootfallError, match=kind):
        api.rebuild_creature(rig, legs=6)
    assert (_work(skin), len(api.anatomy_of(rig).legs)) == (work, 4)


def test_a_rebuilt_creature_is_as_a_new_one_with_what_the_user_added():
    rig = api.add_creature(legs=4)
    twin = rig.copy()
    bpy.context.scene.collection.objects.link(twin)
    rig.data.collections.new("Mine").assign(rig.data.bones["head"])
    rig.children[0].data["note"] = "kept"
    api.rebuild_creature(rig, legs=6)
    new = api.add_creature(legs=6)
    assert {bone.name: bone.tail_local[:] for bone in rig.data.bones} == {
        bone.name: pytest.approx(bone.tail_local[:], abs=1e-5) for bone in new.data.bones
    }
    assert np.allclose(_points(rig.children[0]), _points(new.children[0]))
    assert (rig.data.collections["Mine"].bones.keys(), rig.children[0].data["note"]) == (["head"], "kept")
    assert len(api.anatomy_of(twin).legs) == 4
    constrain(rig.pose.bones[api.anatomy_of(rig).legs[2].bones[0]], "LIMIT_ROTATION", None)
    with pytest.raises(FootfallError, match="constraint"):
        api.rebuild_creature(rig, legs=2)


def test_a_path_that_is_drawn_again_keeps_its_keys_and_looks():
    rig = rigs.humanoid()
    path = api.draw_path(rig, [(0, -6, 0)])
    path.location.x, path.data.bevel_depth = 1, 0.1
    path.data.keyframe_insert("eval_time", frame=1)
    keys = path.data.animation_data.action
    assert api.draw_path(rig, [(3, -3, 0)]) == path
    assert (path.data.animation_data.action, path.data.bevel_depth) == (keys, pytest.approx(0.1))
    assert read_line(path, 30).points[-1] == pytest.approx((3, -3, 0), abs=1e-4)


def test_a_path_with_shape_keys_is_left_beside_the_new_one():
    rig = rigs.humanoid()
    path = api.draw_path(rig, [(0, -6, 0)])
    path.shape_key_add()
    assert api.draw_path(rig, [(3, -3, 0)]) != path
    assert read_line(path, 30).points[-1] == pytest.approx((0, -6, 0), abs=1e-4)


def test_a_footprint_that_carries_something_is_not_deleted():
    rig = rigs.humanoid()
    api.draw_path(rig, [(0, -4, 0)])
    api.bake(rig)
    dust = link("Dust", parent=api.show_footprints(rig)[-1])
    api.clear_footprints(rig)
    assert (dust.parent is not None, len(bpy.data.objects)) == (True, 5)
