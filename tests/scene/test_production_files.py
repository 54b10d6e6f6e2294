"""Files as they come from a production: objects hidden away in collections, and paths relative to the .blend."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import SettingError
from footfall.scene import files
from support import measure, rigs
from support.routes import keyed_empty

WAYS_TO_HIDE = ["disabled", "disabled collection", "excluded collection"]


def hide_and_reopen(objects, how, file):
    """Blender has not evaluated a hidden object since the file was opened."""
    collection = bpy.data.collections.new("Hidden")
    bpy.context.scene.collection.children.link(collection)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
        obj.hide_viewport = how == "disabled"
    collection.hide_viewport = how == "disabled collection"
    bpy.context.view_layer.layer_collection.children["Hidden"].exclude = how == "excluded collection"
    files.save(file)
    files.load(file)


def visibility():
    return {obj.name: (obj.hide_viewport, obj.visible_get(), obj.users_collection[:]) for obj in bpy.data.objects}


@pytest.mark.parametrize("how", WAYS_TO_HIDE)
def test_a_hidden_rig_exports_its_walk_where_it_stands(scene, tmp_path, how):
    rig = rigs.humanoid("Hero")
    rig.location, rig.rotation_euler.z, rig.scale = (1, 2, 0), np.pi / 2, (2, 2, 2)
    legs = [list(leg.bones) for leg in api.detect(rig).legs]
    hide_and_reopen([rig, *rig.children], how, tmp_path / "hero.blend")
    before = visibility()
    api.bake(bpy.data.objects["Hero"], root_motion=True, fps=30)
    api.export(bpy.data.objects["Hero"], tmp_path / "hero.glb")
    assert visibility() == before

    files.load(tmp_path / "hero.glb")
    imported = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    measure.assert_good_walk(measure.score(imported, legs), forward=(1, 0, 0))


@pytest.mark.parametrize("how", WAYS_TO_HIDE)
def test_hidden_paths_and_targets_are_followed(scene, tmp_path, how):
    rigs.humanoid("Hero")
    bpy.ops.curve.primitive_nurbs_path_add(radius=0.5, location=(5, 3, 0))
    curve = bpy.context.object
    bpy.ops.object.empty_add(location=(5, 100, 0))
    target, leader = bpy.context.object, keyed_empty(1.0, {1: (0, 0, 0), 40: (0, -1, 0)})
    curve.name, target.name, leader.name = "Curve", "Target", "Leader"
    hide_and_reopen([curve, target, leader], how, tmp_path / "shot.blend")
    objects, before = bpy.data.objects, visibility()

    def left_to_right_and_middle(**inputs):
        bpy.context.scene.frame_set(int(api.bake(objects["Hero"], **inputs).action.frame_range[1]))
        left, right = (np.array(objects["Hero"].pose.bones[f"thigh.{side}"].head)[:2] for side in "LR")
        return (right - left) / np.linalg.norm(right - left), (left + right) / 2

    across, middle = left_to_right_and_middle(path=objects["Curve"], face_target=objects["Target"])
    assert across == pytest.approx((1, 0), abs=0.05)
    assert middle == pytest.approx((6, 3), abs=0.1)
    assert left_to_right_and_middle(path=objects["Leader"])[1] == pytest.approx((0, -1), abs=0.1)
    assert visibility() == before


def test_time_stretching_does_not_reach_the_export(scene, tmp_path):
    rig = rigs.humanoid()
    scene.render.frame_map_new = 200
    api.bake(rig, root_motion=True, fps=30)
    api.export(rig, tmp_path / "hero.glb")
    assert scene.render.frame_map_new == 200

    files.load(tmp_path / "hero.glb")
    imported = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    measure.assert_good_walk(measure.score(imported, rigs.LEGS["humanoid"]))


def test_file_names_may_be_relative_to_the_blend(scene, tmp_path):
    rig = rigs.humanoid()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert api.save_preset("//mine.json", {"gait": "run"}, 1.0) == tmp_path / "mine.json"
    assert api.bake(rig, preset="//mine.json").settings.gait == "run"
    api.export(rig, "//game/hero.glb")
    assert (tmp_path / "game" / "hero.glb").is_file()
    with pytest.raises(SettingError, match="'preset' must be a name or the path"):
        api.bake(rig, preset={"gait": "run"})


def test_reactive_stepping_without_a_route_is_reported(scene):
    rig = rigs.spider()
    assert "needs a path or a terrain" in " ".join(api.bake(rig, stepping="reactive").warnings)
    assert not api.bake(rig).warnings
