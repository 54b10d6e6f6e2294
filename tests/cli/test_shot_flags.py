"""Directing a shot from the command line."""

import bpy
import pytest

from footfall.scene import files
from support.command import footfall, succeeds
from support.routes import Subject
from support.shots import link


def test_keys_marks_a_look_and_a_polish_layer(scene, tmp_path):
    Subject("humanoid").straight(4)
    link("Bird").location = (9, -3, 1.6)
    files.save(tmp_path / "in.blend")
    words = "--path Path --look-at Bird --mark distance=2,frame=70,wait=1 --key crouch=0@40 --key Crouch=1@60"
    succeeds("bake", tmp_path / "in.blend", "-o", tmp_path / "out.blend", *words.split(), "--polish-layer")
    files.load(tmp_path / "out.blend")
    bpy.context.scene.frame_set(85)
    rig = bpy.data.objects["Humanoid"]
    assert rig.pose.bones["root"].head.y == pytest.approx(-2, abs=0.05)
    assert rig.pose.bones["hips"].head.z < 0.8
    assert abs(rig.pose.bones["head"].z_axis.x) > 0.9
    assert rig.animation_data.action_blend_type == "COMBINE"


@pytest.mark.parametrize(
    ("words", "message"),
    [("--key crouch=1", "SETTING=VALUE@FRAME"), ("--key crouch=9@1", "from 0 to 1"), ("--mark wiat=1", "'wait'")],
)
def test_a_bad_flag_is_refused_before_any_file_is_read(words, message):
    done = footfall("bake", "missing.blend", "-o", "out.blend", *words.split())
    assert done.status == 2
    assert message in done.err
