"""The sidebar's fields and buttons, in real Blender."""

import json
import math

import bpy
import pytest

import footfall
from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.settings import Settings
from footfall.properties.derive import single_specs
from footfall.properties.session import memory_of
from footfall.scene import files
from footfall.scene.generated.course import build_course
from footfall.scene.rig.selected_bones import select_bones, selected_bones
from footfall.scene.stored_settings import store_values, stored_values
from support import measure, rigs
from support.addon import add, joints, moved, sidebar  # noqa: F401

pytestmark = pytest.mark.usefixtures("sidebar")
ops = bpy.ops.footfall


def fields():
    return bpy.context.scene.footfall


def pick(rig, *bones):
    bpy.ops.object.mode_set(mode="POSE")
    select_bones(rig, bones)


def test_two_clicks_give_a_walk():
    rig = add()
    assert ops.bake() == {"FINISHED"}
    measure.assert_good_walk(measure.score(rig, [leg.bones for leg in api.anatomy_of(rig).legs]))
    assert memory_of(rig).report.title.startswith("Walk:")


def test_creature_options_reach_the_generator():
    rig = add(legs=2, bones=3, arms="no", tail="yes", location=(2, 0, 0))
    anatomy = api.anatomy_of(rig)
    assert [len(leg.bones) for leg in anatomy.legs] == [3, 3]
    assert (len(anatomy.arms), len(anatomy.tails), rig.matrix_world.translation.x) == (0, 1, 2)


def test_buttons_say_why_they_cannot_run():
    with pytest.raises(RuntimeError, match="Select an armature"):
        ops.bake()
    rigs.humanoid()
    with pytest.raises(RuntimeError, match="Bake a clip first"):
        ops.export(filepath="walk.glb")
    with pytest.raises(RuntimeError, match="Pose or Edit mode"):
        ops.add_leg()


def test_a_refused_bake_says_why_and_changes_nothing():
    rig = rigs.humanoid()
    store_values(rig, gait="tripod")
    with pytest.raises(RuntimeError, match="does not fit 2 legs") as caught:
        ops.bake()
    assert "Traceback" not in str(caught.value)
    assert not bpy.data.actions
    assert "does not fit" in memory_of(rig).refusal


def test_the_skin_stands_for_its_rig():
    rig = rigs.quadruped()
    bpy.context.view_layer.objects.active = rig.children[0]
    ops.bake()
    assert rig.animation_data.action.name == "Walk"


def test_the_sidebar_stays_with_the_rig_while_its_path_is_edited():
    rig = rigs.humanoid()
    rig.footfall_path = path = build_course(0.9, ()).path
    ops.bake()
    before = joints(rig, [200])
    rig.select_set(False)
    path.select_set(True)
    bpy.context.view_layer.objects.active = path
    bpy.ops.object.mode_set(mode="EDIT")
    path.data.splines[0].points[-1].co.x += 1
    ops.bake()
    assert bpy.context.mode == "EDIT_CURVE"
    assert moved(joints(rig, [200]), before) > 0.5


def test_a_script_can_name_the_rig_through_the_context():
    first, second = rigs.humanoid("A"), rigs.humanoid("B")
    with bpy.context.temp_override(active_object=first):
        ops.bake()
    assert first.animation_data.action
    assert second.animation_data is None


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("add_creature", lambda rig: len(bpy.data.armatures) == 2),
        ("bake", lambda rig: len(bpy.data.actions) == 1),
        ("bake_set", lambda rig: len(bpy.data.actions) == 10),
        ("bake_selected", lambda rig: len(bpy.data.actions) == 1),
        ("remove_leg", lambda rig: len(api.anatomy_of(rig).legs) == 3),
        ("add_oscillator", lambda rig: "oscillators" in stored_values(rig)),
        ("clean_copy", lambda rig: len(bpy.data.armatures) == 2),
    ],
)
def test_each_button_is_one_undo_step(name, changed):
    rigs.quadruped()
    bpy.ops.ed.undo_push()
    assert getattr(ops, name)("EXEC_DEFAULT", True) == {"FINISHED"}
    assert changed(bpy.data.objects["Quadruped"])
    bpy.ops.ed.undo()
    assert not changed(bpy.data.objects["Quadruped"])
    assert not bpy.data.actions
    bpy.ops.ed.redo()
    assert changed(bpy.data.objects["Quadruped"])


def test_every_setting_has_a_field_that_stores_it():
    rig = rigs.quadruped()
    for name, spec in single_specs(Settings).items():
        field, now = fields().walk.bl_rna.properties[name], getattr(fields().walk, name)
        if spec.kind == "choice":
            other = next(choice for choice in spec.choices if choice != now)
        elif spec.kind in ("number", "integer"):
            span = min(field.soft_max, field.soft_min + 10) - field.soft_min
            other = type(now)(field.soft_min + 0.37 * span)
        else:
            other = {"switch": not now, "text": 'Прогулка "1"'}[spec.kind]
        setattr(fields().walk, name, other)
        assert list(stored_values(rig)) == [name]
        assert getattr(fields().walk, name) == (pytest.approx(other, 1e-4) if spec.kind == "number" else other)
        assert field.description
        ops.reset_setting(setting=name)
        assert stored_values(rig) == {}


def test_automatic_fields_show_what_a_bake_uses():
    rig = rigs.humanoid()
    walk, result = fields().walk, api.bake(rig)
    assert stored_values(rig) == {}
    assert (walk.speed, walk.cycle_time) == pytest.approx((result.clip.speed, result.clip.seconds), 1e-4)
    ops.hold_setting(setting="speed")
    assert stored_values(rig) == {"speed": pytest.approx(result.clip.speed, 1e-4)}
    walk.speed = 0
    assert stored_values(rig) == {}


def test_the_run_and_the_sprint_show_the_speeds_that_a_set_gives_them():
    rig, walk = rigs.humanoid(), fields().walk
    speeds = [each.clip.speed for each in api.bake_set(rig, ["Run", "Sprint"])]
    assert [walk.run_speed, walk.sprint_speed] == pytest.approx(speeds, 1e-3)
    ops.hold_setting(setting="gravity")
    assert walk.gravity == pytest.approx(9.81, 0.01)


def test_the_last_two_of_speed_stride_and_cycle_time_hold():
    rig, walk = rigs.humanoid(), fields().walk
    walk.speed, walk.stride = 1.0, 1.2
    assert walk.cycle_time == pytest.approx(1.2)
    walk.cycle_time = 0.8
    assert stored_values(rig) == {"stride": 1.2, "cycle_time": 0.8}
    assert walk.speed == pytest.approx(1.5)


def test_fields_are_in_blenders_units_and_offer_only_gaits_that_fit():
    rig, walk = rigs.humanoid(), fields().walk
    walk.lean, walk.clearance = math.radians(10), 5
    assert stored_values(rig) == {"lean": 10, "clearance": 0.05}
    with pytest.raises(TypeError, match="'sneak'"):
        walk.gait = "tripod"


def test_a_preset_replaces_the_manner_and_keeps_the_output():
    rig = rigs.humanoid()
    store_values(rig, limp=0.5, name="Hero", root_motion=True)
    ops.apply_preset(filepath="march")
    values = stored_values(rig)
    assert (values["name"], values["root_motion"], "limp" in values) == ("Hero", True, False)
    ops.bake()
    from_sidebar = joints(rig)
    ops.reset_settings()
    assert stored_values(rig) == {"name": "Hero", "root_motion": True}
    api.bake(rig, preset="march")
    assert moved(joints(rig), from_sidebar) < 1e-5


def test_settings_survive_a_reload_and_are_read_without_the_add_on(tmp_path):
    rig, course = rigs.quadruped(), build_course(0.6, ("hills",))
    fields().walk.gait, fields().export.engine = "trot", "godot"
    rig.footfall_path, rig.footfall_terrain = course.path, course.terrain
    files.save(tmp_path / "dog.blend")
    footfall.unregister()
    try:
        files.load(tmp_path / "dog.blend")
        values = stored_values(bpy.data.objects["Quadruped"])
        assert (values["gait"], values["path"].type, values["terrain"].type) == ("trot", "CURVE", "MESH")
    finally:
        footfall.register()
    assert (fields().walk.gait, fields().export.engine) == ("trot", "godot")


def test_settings_on_a_library_override_survive_a_reload(tmp_path):
    rigs.quadruped()
    files.save(tmp_path / "library.blend")
    files.start_empty()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Quadruped"]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.collection.objects.link(linked.objects[0])
    layer.objects.active = linked.objects[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    fields().walk.gait = "pace"
    files.save(tmp_path / "shot.blend")
    footfall.unregister()
    try:  # as the command line does
        files.load(tmp_path / "shot.blend")
        files.save(tmp_path / "baked.blend")
    finally:
        footfall.register()
    files.load(tmp_path / "baked.blend")
    assert stored_values(bpy.data.objects["Quadruped", None]) == {"gait": "pace"}


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "newer Footfall"), ("{", "damaged")])
def test_unreadable_settings_get_a_message_and_a_way_out(text, message):
    rig = rigs.humanoid()
    rig.footfall_stored = text
    with pytest.raises(FootfallError, match=message):
        api.bake(rig)
    ops.reset_settings()
    assert ops.bake() == {"FINISHED"}


def test_a_deleted_path_is_ignored():
    rig = rigs.humanoid()
    rig.footfall_path = path = build_course(1.0, ()).path
    bpy.context.scene.collection.objects.unlink(path)
    assert stored_values(rig) == {}


def test_legs_can_be_removed_and_added_and_keep_their_own_timing():
    rig = rigs.quadruped()
    front, _, hind, _ = api.anatomy_of(rig).legs
    ops.retime_leg(leg=hind.name, phase=40)
    ops.remove_leg(name=front.name)
    assert stored_values(rig)["leg_phases"] == {"L1": 40}
    pick(rig, *front.bones)
    ops.add_leg()
    assert api.anatomy_of(rig).legs[0].bones == front.bones
    assert stored_values(rig)["leg_phases"] == {"L2": 40}
    ops.detect_legs()
    assert not api.has_stored_anatomy(rig)


def test_every_part_of_the_anatomy_can_be_corrected():
    rig = rigs.humanoid()
    detected = api.anatomy_of(rig)
    fields().leg.knee, fields().leg.foot, fields().leg.name, fields().leg.sole_offset = "backward", "", "Port", 2
    fields().body.head, fields().body.root, fields().body.ground = "neck", "", -0.01
    anatomy = api.anatomy_of(rig)
    leg = anatomy.legs[0]
    assert (leg.name, leg.knee, leg.foot, leg.sole_offset) == ("Port", "backward", None, 0.02)
    assert (anatomy.head, anatomy.neck, anatomy.root, anatomy.ground) == ("neck", (), None, pytest.approx(-0.01))

    ops.select_part(part="arms", index=0)
    assert set(selected_bones(rig)) == set(detected.arms[0].bones)
    ops.assign_part(part="wings")
    assert (api.anatomy_of(rig).wings, api.anatomy_of(rig).arms) == (detected.arms[:1], detected.arms[1:])
    ops.remove_part(part="spine")
    assert api.anatomy_of(rig).spine == ()
    pick(rig, "spine")
    ops.assign_part(part="spine")
    assert api.anatomy_of(rig).spine == ("spine",)

    fields().body.forward = math.pi
    assert api.anatomy_of(rig).forward == pytest.approx((0, 1, 0), abs=1e-6)
    assert api.anatomy_of(rig).legs[0].bones == detected.legs[1].bones


def test_an_impossible_correction_is_explained_and_not_kept():
    rig = rigs.humanoid()
    fields().leg.foot = "head"
    assert "head" in memory_of(rig).refusal
    assert fields().leg.foot == "foot.L"


def test_the_current_pose_can_be_taken_and_forgotten():
    rig = rigs.quadruped()
    rig.pose.bones["neck"].rotation_quaternion = (0.97, 0.24, 0, 0)
    bpy.context.view_layer.update()
    ops.use_current_pose()
    assert api.anatomy_of(rig).standing
    ops.forget_pose()
    assert not api.anatomy_of(rig).standing


def test_an_oscillator_swings_the_selected_bone():
    rig = rigs.humanoid()
    ops.bake()
    plain = joints(rig)
    pick(rig, "neck", "head")
    ops.add_oscillator()
    fields().oscillator.amplitude = math.radians(25)
    assert stored_values(rig)["oscillators"] == [{"bone": "neck", "chain": 2, "amplitude": 25}]
    ops.bake()
    assert moved(joints(rig), plain) > 0.03
    ops.remove_oscillator()
    assert stored_values(rig) == {}


def test_the_set_is_tuned_baked_played_and_exported(tmp_path):
    rig = rigs.quadruped()
    api.store_set(rig, ["Idle", "Walk"])
    ops.add_clip(kind="ARC_LEFT")
    fields().clip.name, fields().clip.speed = "Curve", 0.5
    bpy.context.window_manager.footfall.active_clips = 0
    ops.remove_clip()
    ops.bake_set()
    ops.play_clip(name="Curve")
    assert rig.animation_data.action.name == "Curve"
    assert bpy.context.scene.frame_preview_end == rig.animation_data.action.frame_range[1] - 1
    fields().export.engine = "godot"
    ops.export(filepath=str(tmp_path / "dog.glb"))
    sidecar = json.loads((tmp_path / "dog.footfall.json").read_text())
    assert [clip["name"] for clip in sidecar["clips"]] == ["Walk", "Curve"]
    assert sidecar["clips"][1]["speed"] == pytest.approx(0.5, 0.03)
    assert any("Godot" in note for note in memory_of(rig).import_notes)


def test_selected_rigs_walk_out_of_step_and_the_same_for_one_seed():
    first, second = rigs.humanoid("A"), rigs.humanoid("B")
    first.select_set(True)
    ops.bake_selected(seed=3)
    walk = joints(first)
    assert moved(walk, joints(second)) > 0.1
    ops.bake_selected(seed=4)
    assert moved(walk, joints(first)) > 0.01
    ops.bake_selected(seed=3)
    assert moved(walk, joints(first)) < 1e-6


def test_footprints_are_edited_from_the_sidebar():
    rig = rigs.humanoid()
    rig.footfall_path = build_course(0.9, ()).path
    ops.bake()
    ops.show_footprints()
    before = joints(rig, range(1, 70, 5))
    footprint = api.shots.footprints_of(rig)[2]
    footprint.location.x += 0.08
    footprint.select_set(True)
    bpy.context.view_layer.objects.active = footprint
    ops.pin_footprints()
    ops.bake()
    assert moved(joints(rig, range(1, 70, 5)), before) > 0.06
    ops.clear_footprints()
    assert not api.shots.has_footprints(rig)
    ops.key_speed()
    assert rig.footfall_path["speed"] == pytest.approx(fields().walk.speed)
