"""Shape keys that move in a clip move in the file."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from footfall.scene.export.models import read_model
from footfall.scene.keys.fcurves import curves_by_slot
from support import rigs
from support.exports import read_in_three, scene_state

FRAMES = (4, 11, 19)


def values_shown(shift=0):
    (keys,) = (obj.data.shape_keys for obj in bpy.data.objects if obj.type == "MESH" and obj.data.shape_keys)
    rows = []
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame + shift)
        rows.append([keys.key_blocks[name].value for name in ("Bulge", "Blink", "Fat")])
    return np.array(rows)


@pytest.mark.parametrize("name", ["hero.glb", "hero.fbx"])
@pytest.mark.parametrize("skeleton", ["game", "original"])
def test_driven_and_keyed_shapes_are_exported_and_kept(scene, tmp_path, name, skeleton):
    rig = rigs.humanoid()
    rig.children[0].shape_key_add(name="Basis")
    bulge, blink, fat = (rig.children[0].shape_key_add(name=each, from_mix=False) for each in ("Bulge", "Blink", "Fat"))
    for place, block in enumerate((bulge, blink, fat)):
        block.data[place].co.x += 0.2
    fat.value = 0.5
    (driver := bulge.driver_add("value").driver).expression = "min(abs(var), 1)"
    (variable := driver.variables.new()).type = "TRANSFORMS"
    target = variable.targets[0]
    target.id, target.bone_target, target.transform_type, target.transform_space = rig, "shin.L", "ROT_X", "LOCAL_SPACE"
    for frame, blink.value in ((1, 0), (20, 1)):
        blink.keyframe_insert("value", frame=frame)
    api.bake(rig)
    wanted, before = values_shown(), scene_state()
    assert np.ptp(wanted, axis=0)[:2].min() > 0.1
    path = tmp_path / name
    assert api.export(rig, path, skeleton=skeleton).warnings == ()
    assert scene_state() == before
    api.export(rig, path, clips=[], skeleton=skeleton)  # the clip is carried over to a new model
    files.load(path)
    assert values_shown(shift=-(name == "hero.glb")) == pytest.approx(wanted, abs=1e-3)
    if name == "hero.glb":
        assert not read_in_three(path)[0]["errors"]


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="needs actions with slots")
def test_each_imported_clip_keeps_its_own_shapes(scene, tmp_path):
    rig = rigs.humanoid()
    rig.children[0].shape_key_add(name="Basis")
    (blink := rig.children[0].shape_key_add(name="Blink")).data[0].co.x += 0.2
    for name, value in (("Amble", 0.3), ("Stroll", 0.9)):
        api.bake(rig, name=name)
        for frame, blink.value in ((1, 0), (10, value)):
            blink.keyframe_insert("value", frame=frame)
        api.export(rig, tmp_path / "a.glb", clips=name)
    files.load(tmp_path / "a.glb")
    result = api.export(bpy.data.objects["Armature"], tmp_path / "b.glb", other_actions=True)
    model = read_model(result.files[0])
    peaks = {name: own["Blink"].max() for name in model.clips() for own in model.read_keys(name).shapes.values()}
    assert (peaks, result.warnings) == (pytest.approx({"Amble": 0.3, "Stroll": 0.9}, abs=1e-3), ())
    (stroll,) = (action for action in bpy.data.actions if action.name == "Stroll")
    for curve in (each for _, own in curves_by_slot(stroll) for each in own if "Blink" in each.data_path):
        curve.keyframe_points[-1].co.y = 1
    api.bake(bpy.data.objects["Armature"], name="Run")
    api.export(bpy.data.objects["Armature"], tmp_path / "a.glb")
    model = read_model(tmp_path / "a.glb")
    assert sorted(model.clips()) == ["Amble", "Run", "Stroll"]
    assert [own["Blink"].max() for own in model.read_keys("Stroll").shapes.values()] == [pytest.approx(1)]
