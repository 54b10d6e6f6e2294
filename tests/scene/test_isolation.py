"""Sampling an object evaluates only what it depends on, and gives what the whole scene would."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.sampling import sample_parts
from support import control_rigs, rigs
from support.exports import scene_state
from support.routes import key, keyed_empty

pytestmark = pytest.mark.usefixtures("scene")
FRAMES = np.arange(1, 50, 0.75).tolist()


def as_played(obj):
    places = []
    for frame in FRAMES:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        places.append(np.array(obj.matrix_world))
    return np.array(places)


def driven(obj, expression, **target):
    driver = obj.driver_add("location", 2).driver
    driver.expression, variable = expression, driver.variables.new()
    variable.name, variable.type = "v", target.pop("type", "SINGLE_PROP")
    for name, value in target.items():
        setattr(variable.targets[0], name, value)


def by_parent(obj, scene):
    obj.parent = keyed_empty(1, {1: (0, 0, 0), 50: (0, 0, 3)})
    obj.parent.hide_viewport = True


def by_constraint(obj, scene):
    obj.constraints.new("COPY_LOCATION").target = keyed_empty(1, {1: (0, 0, 0), 50: (0, 0, 3)})


def by_driver(obj, scene):
    driven(obj, "v + frame / 50", id=keyed_empty(1, {1: (0, 0, 0), 50: (2, 0, 0)}), data_path="location.x")


def by_the_scenes_frame(obj, scene):
    driven(obj, "v / 10", id_type="SCENE", id=scene, data_path="frame_current")


def by_the_active_scene(obj, scene):
    key(scene, 1, {1: (0, 0, 0), 50: (3, 0, 0)}, "gravity")
    driven(obj, "v", type="CONTEXT_PROP", context_property="ACTIVE_SCENE", data_path="gravity[0]")


def by_a_handler(obj, scene):
    bpy.app.handlers.frame_change_pre.append(lambda *_: setattr(obj.location, "z", scene.frame_current / 10))


def by_physics(obj, scene):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.rigidbody.object_add()
    obj.parent = bpy.context.object
    for frame in range(1, 52):  # fills the cache
        scene.frame_set(frame)


@pytest.mark.parametrize(
    "move", [by_parent, by_constraint, by_driver, by_the_scenes_frame, by_the_active_scene, by_a_handler, by_physics]
)
def test_an_object_is_where_the_whole_scene_puts_it(scene, move):
    keyed_empty(1, {1: (0, 0, 0), 50: (1, 0, 0)})
    scene.collection.objects.link(obj := bpy.data.objects.new("Moved", None))
    move(obj, scene)
    scene.frame_set(1)
    sampled = sample_parts([(obj, "")], FRAMES)[:, 0]
    assert (scene.frame_current, len(bpy.data.scenes)) == (1, 1)
    assert np.ptp(sampled[:, 2, 3]) > 2
    assert sampled == pytest.approx(as_played(obj), abs=1e-5)


def test_a_bystander_is_not_evaluated_by_a_bake_or_an_export(scene, tmp_path):
    rig, leader, frames = rigs.humanoid(), keyed_empty(1, {1: (0, 0, 0), 60: (0, -2, 0)}), set()
    for _ in range(12):
        bystander = keyed_empty(1, {1: (0, 0, 0), 60: (1, 0, 0)})
    bpy.app.driver_namespace["seen"] = lambda frame: frames.add(frame) or 0
    driven(bystander, "seen(frame)")
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    scene.frame_set(2)
    assert 2 in frames
    frames.clear()
    api.bake(rig, path=leader, reduce_keys=True)
    api.export(rig, tmp_path / "walk.glb")
    assert frames <= {scene.frame_current}


@pytest.mark.parametrize("skeleton", ["game", "original"])
def test_an_export_from_a_crowd_is_the_same_file_and_keeps_unkeyed_edits(scene, tmp_path, skeleton):
    rig = control_rigs.with_empties()
    api.bake(rig, root_motion=True)
    rig.children[0].hide_viewport = True
    scene.frame_set(7)
    api.export(rig, tmp_path / "walk.glb", skeleton=skeleton)
    for _ in range(30):
        bystander = keyed_empty(1, {1: (0, 0, 0), 60: (1, 0, 0)})
    bpy.context.view_layer.update()
    bystander.location.y, rig.pose.bones["hips"].location.x = 5, 0.25
    bpy.context.view_layer.update()
    before = scene_state()
    api.export(rig, tmp_path / "crowd" / "walk.glb", skeleton=skeleton)
    assert (tmp_path / "crowd" / "walk.glb").read_bytes() == (tmp_path / "walk.glb").read_bytes()
    bpy.context.view_layer.update()
    assert (bystander.location.y, rig.pose.bones["hips"].location.x) == (5, 0.25)
    assert scene_state() == before
