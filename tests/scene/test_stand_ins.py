"""Meshes that are not the character, rigs that cannot show a walk exactly, and the clean copy that stands in."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from footfall.scene.rig.reading import read_skeleton
from footfall.scene.stored_settings import store_values
from support import control_rigs, measure, motion, rigs
from support.addon import sidebar  # noqa: F401
from support.command import succeeds
from support.skeletons import ARM, LEG, ROOT, TORSO

pytestmark = pytest.mark.usefixtures("scene")
LEGS = rigs.LEGS["humanoid"]


def thicker_copy(rig, collection=None):
    """Another skin on the rig, which reaches 0.1 lower."""
    copy = rig.children[0].copy()
    copy.data = copy.data.copy()
    copy.location.z -= 0.1
    (collection or bpy.context.scene.collection).objects.link(copy)
    bpy.context.view_layer.update()
    return copy


@pytest.mark.parametrize("way", ["render", "viewport", "eye", "excluded"])
def test_a_hidden_spare_mesh_does_not_set_the_floor(scene, way):
    rig, spares = rigs.humanoid(), bpy.data.collections.new("Spares")
    scene.collection.children.link(spares)
    spare = thicker_copy(rig, spares)
    assert api.anatomy_of(rig).ground == pytest.approx(-0.1)
    spare.hide_render, spare.hide_viewport = way == "render", way == "viewport"
    spare.hide_set(way == "eye")
    bpy.context.view_layer.layer_collection.children[0].exclude = way == "excluded"
    assert api.anatomy_of(rig).ground == pytest.approx(0)


def test_a_hidden_mesh_counts_where_there_is_no_other():
    rig = rigs.humanoid()
    rig.children[0].hide_set(True)
    assert len(read_skeleton(rig).skin.points) == len(rig.children[0].data.vertices)


def test_a_cage_gives_its_weights_but_not_its_floor():
    rig = rigs.humanoid()
    body = rig.children[0]
    cage = thicker_copy(rig)
    body.vertex_groups.clear()
    body.modifiers.clear()
    body.modifiers.new("Cage", "MESH_DEFORM").object = cage
    anatomy = api.detect(rig)
    assert (anatomy.ground, len(anatomy.legs), anatomy.notes) == (pytest.approx(0), 2, ())


def test_a_prop_on_the_root_goes_with_the_hand_that_holds_it():
    prop = rigs.chain("torch", "root", [(-0.78, 0, 1.43), (-0.78, -0.3, 1.43)], 0.02)
    rig = rigs.build("Person", [*ROOT, *TORSO, *rigs.mirrored([*LEG, *ARM]), *prop])
    api.bake(rig)
    gaps = np.diff(motion.heads(rig, ["hand.R", "torch"]), axis=1)
    assert np.linalg.norm(gaps, axis=-1) == pytest.approx(0.06, abs=1e-3)


def test_arms_with_a_dependency_cycle_hang_with_straight_wrists():
    rig = control_rigs.with_ik_arms_and_a_cycle()
    assert not api.bake(rig).obstacles
    axes = motion.matrices(rig, ["forearm.L", "hand.L"])[..., :3, 1]
    assert (axes[:, 0] * axes[:, 1]).sum(1).min() > np.cos(np.radians(35))


@pytest.mark.parametrize("build", [rigs.humanoid, rigs.quadruped, control_rigs.with_ik])
def test_an_unevenly_scaled_rig_is_walked_and_told_of(build):
    rig = build()
    rig.scale = 1.05, 0.95, 1.1
    legs = [leg.bones for leg in api.detect(rig).legs]
    result = api.bake(rig, root_motion=True)
    score = measure.score(rig, legs)
    assert max(score.slide, score.sink) < 1.5
    assert "scaled unevenly" in result.warnings[0]
    copy = api.clean_copy(rig)
    assert not api.bake(copy, root_motion=True).warnings
    measure.assert_good_walk(measure.score(copy, legs))


def uneven():
    rigs.humanoid().scale = 1, 0.8, 1.3


@pytest.mark.parametrize("build", [control_rigs.with_a_tethered_foot, uneven])
def test_the_command_exports_a_clean_copy_of_what_it_cannot_drive(tmp_path, build):
    build()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    done = succeeds("bake", tmp_path / "a.blend", "-o", tmp_path / "a.glb", "--root-motion")
    assert "baked on a clean copy" in done.err
    files.load(tmp_path / "a.glb")
    measure.assert_good_walk(measure.score(next(o for o in bpy.data.objects if o.type == "ARMATURE"), LEGS))


@pytest.mark.usefixtures("sidebar")
def test_one_click_bakes_a_clean_copy_with_the_same_settings():
    rig = control_rigs.with_a_tethered_foot()
    store_values(rig, root_motion=True, name="Stroll")
    bpy.ops.footfall.bake_clean_copy()
    copy = bpy.context.view_layer.objects.active
    assert (copy.animation_data.action.name, copy.visible_get(), rig.visible_get()) == ("Stroll", True, False)
    measure.assert_good_walk(measure.score(copy, LEGS))
