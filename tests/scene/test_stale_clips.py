"""A clip that no longer fits its rig or its route is named, and none is left out of an export in silence."""

import json

import bpy
import pytest

from footfall import api
from footfall.properties.session import stale_clips
from footfall.scene import files
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.generated.course import add_path
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import assign, own_clips
from support import control_rigs, rigs
from support.addon import add, sidebar  # noqa: F401
from support.shots import link, slab


def stale(rig):
    bpy.context.view_layer.update()
    return " ".join(stale_warnings(rig, own_clips(rig)))


def _apply_scale(rig):
    rig.scale = 2, 2, 2
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.transform_apply(location=False, rotation=False)


def _edit(name, value):
    def edit(rig):
        bpy.ops.object.mode_set(mode="EDIT")
        setattr(rig.data.edit_bones["shin.L"], name, value)
        bpy.ops.object.mode_set(mode="OBJECT")

    return edit


def _rename_legs(rig):
    for name in sum(rigs.LEGS["humanoid"], []):  # noqa: RUF017
        rig.data.bones[name].name = name.replace(".", "_")


RIG_CHANGES = {
    "scale has been applied": _apply_scale,
    "rest pose of bone 'shin.L'": _edit("roll", 1.0),
    "rest pose of bone": _edit("head", (0.1, -0.1, 0.5)),
    "has been renamed": _rename_legs,
    "rotation mode of bone 'shin.L'": lambda rig: setattr(rig.pose.bones["shin.L"], "rotation_mode", "XYZ"),
    "rotation mode of bone 'hips'": lambda rig: setattr(rig.pose.bones["hips"], "rotation_mode", "ZXY"),
    "scale of the root bone": lambda rig: setattr(rig.pose.bones["root"], "scale", (2, 2, 2)),
}


@pytest.mark.parametrize("change", RIG_CHANGES)
def test_a_change_to_the_rig_is_named_at_export_until_the_next_bake(scene, tmp_path, change):
    rig = rigs.humanoid()
    rig.pose.bones["hips"].rotation_mode = "XYZ"
    api.bake_set(rig, ["Walk", "Run"], root_motion=True)
    RIG_CHANGES[change](rig)
    warnings = api.export(rig, tmp_path / "a.glb").warnings
    assert any("'Run'" in each and change in each for each in warnings), warnings
    assert len(json.loads((tmp_path / "a.footfall.json").read_text())["clips"]) == 2
    api.bake_set(rig, ["Walk", "Run"], root_motion=True)
    assert (stale(rig), len(bpy.data.actions)) == ("", 2)


def test_harmless_changes_leave_a_loop_fresh(scene):
    rig = rigs.humanoid()
    api.bake(rig, root_motion=True)
    rig.name, rig.location, rig.scale = "Hero", (3, 1, 0), (2, 2, 2)
    _rename_legs(rig)
    control_rigs.add_bones(rig, [("socket", "head", (0, 0, 2), (0, 0, 2.1), 0)])
    assert stale(rig) == ""


def test_a_target_may_be_renamed_but_not_deleted(scene):
    rig = control_rigs.with_empties()
    api.bake(rig)
    bpy.data.objects["Target.R"].name = "Foot"
    assert not stale(rig)
    bpy.data.objects.remove(bpy.data.objects["Target.L"])
    assert "target objects" in stale(rig)


ROUTE_CHANGES = [
    ("its path 'Path'", lambda found: setattr(found["Path"].location, "x", 1)),
    ("its path 'Path'", lambda found: setattr(found["Path"].data.splines[0].points[1].co, "x", 1)),
    ("its path 'Path'", lambda found: api.key_speed(found["Path"], 2, 1)),
    ("its terrain 'Floor'", lambda found: setattr(found["Floor"].data.vertices[0].co, "z", 1)),
    ("its terrain 'Floor'", lambda found: setattr(found["Set"].location, "z", 1)),
    ("its terrain 'Floor'", lambda found: setattr(found["Floor"].modifiers[0], "strength", 0.3)),
    ("its face target 'Look'", lambda found: found["Look"].keyframe_insert("location", frame=15)),
    ("the rig has been moved", lambda found: setattr(found["Humanoid"].location, "x", 1)),
]


@pytest.mark.parametrize(("message", "change"), ROUTE_CHANGES)
def test_a_change_to_the_route_is_named(scene, tmp_path, message, change):
    floor, look = slab("Floor"), link("Look", keys={1: (0, -9, 0), 30: (1, -9, 0)})
    floor.parent, floor.modifiers.new("Raise", "DISPLACE").strength = link("Set"), 0.01
    api.bake(rigs.humanoid(), path=add_path("Path", [(0, 0, 0), (0, -1, 0)]), terrain=floor, face_target=look)
    scene.frame_set(17)
    files.save(tmp_path / "shot.blend")
    files.load(tmp_path / "shot.blend")
    rig = bpy.data.objects["Humanoid"]
    assert stale(rig) == ""
    change(bpy.data.objects)
    assert f"'Walk' is out of date: {message}" in stale(rig)


def test_a_retimed_parent_is_named(scene):
    rig = rigs.humanoid()
    rig.parent = mover = link("Mover", keys={1: (0, 0, 0), 40: (0, -1, 0)})
    api.bake(rig)
    scene.frame_set(20)
    assert stale(rig) == ""
    fcurves_of(mover.animation_data.action)[1].keyframe_points[1].co.x = 60
    assert "'Mover' has moved or changed" in stale(rig)


def test_edited_keys_of_the_rigs_own_motion_are_named(scene):
    rig = rigs.humanoid()
    for frame, rig.location.y in ((1, 0), (40, -1)):
        rig.keyframe_insert("location", index=1, frame=frame)
    action = api.bake(rig, path=rig).action
    api.bake(rig, name="Still", fps=60)
    assert stale(rig) == ""
    next(each for each in fcurves_of(action) if each.data_path == "location").keyframe_points[1].co.y = -2
    assert "'Walk' is out of date: the keys that move the rig" in stale(rig)


def test_the_sidebar_notices_a_change_and_the_bake_that_mends_it(sidebar):  # noqa: F811
    rig = add(2)
    bpy.ops.footfall.bake()
    assert stale_clips(rig) == ()
    rig.pose.bones["shin.L"].rotation_mode = "XYZ"
    bpy.context.view_layer.update()
    assert "rotation mode" in stale_clips(rig)[0]
    bpy.ops.footfall.bake()
    bpy.context.view_layer.update()
    assert stale_clips(rig) == ()


def test_actions_that_are_left_out_are_named_and_can_be_included(scene, tmp_path):
    rig = rigs.humanoid()
    polished = api.bake(rig).action
    polished.pose_markers.new("dust")
    api.bake(rig).action.copy().name = "Limp"
    warnings = api.export(rig, tmp_path / "a.glb").warnings
    assert [each.split(",")[0] for each in warnings] == [
        f"The action '{name}' is left out" for name in ("Walk", "Limp")
    ]
    assert not api.export(rig, tmp_path / "a.glb", other_actions=True).warnings
    assert len(json.loads((tmp_path / "a.footfall.json").read_text())["clips"]) == 3

    twin = rig.copy()
    scene.collection.objects.link(twin)
    run = api.bake(twin, name="Run", gait="run").action
    assign(twin, polished)
    assert own_clips(twin) == {"Run": run}
    assert "baked for another rig" in api.export(twin, tmp_path / "b.glb").warnings[0]
