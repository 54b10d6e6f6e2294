"""The .footfall.json holds enough to play the clips, under the names that each engine gives them."""

import json

import bpy
import jsonschema
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.output.sidecar import SCHEMA
from footfall.scene import files
from footfall.scene.ownership.actions import assign
from support import rigs
from support.exports import read_in_three, read_in_ufbx, sidecar

pytestmark = pytest.mark.usefixtures("scene")


def by_name(result):
    return {clip["name"]: clip for clip in sidecar(result)["clips"]}


def test_a_start_in_place_moved_by_its_travel_keeps_its_feet_planted(tmp_path):
    rig = rigs.humanoid()
    api.bake_set(rig, ["Walk", "Start", "Stop", {"name": "Arc", "turn_rate": 40}])
    result = api.export(rig, tmp_path / "hero.glb", mesh=False)
    jsonschema.validate(sidecar(result), json.loads(SCHEMA.read_text()))
    (walk, start, stop, arc), (seen,) = by_name(result).values(), read_in_three(result.files[0])
    toes = np.array(seen["clips"]["Start"]["joints"])[:, seen["bones"].index("toe.L"), 2] + start["travel"]["forward"]
    for down, up in start["contacts"]["L"]:
        flat = toes[round(30 * (0.7 * down + 0.3 * up)) : round(30 * (0.3 * down + 0.7 * up)) + 1]
        assert np.ptp(flat) < 0.01
    speeds = [start["entry_speed"], start["exit_speed"], stop["entry_speed"], stop["exit_speed"]]
    assert speeds == pytest.approx([0, walk["speed"], walk["speed"], 0], abs=0.03)
    ends = [arc["travel"][curve][-1] / arc["seconds"] for curve in ("distance", "turn")]
    assert ends == pytest.approx([arc["speed"], 40], rel=0.02)
    assert start["footsteps"][0]["time"] > 0
    assert stop["footsteps"][0] == walk["footsteps"][0] == {"leg": "L", "time": 0}
    assert len(walk["footsteps"]) == 2


@pytest.mark.parametrize(
    ("engine", "foot"),
    [("godot", "rig_foot.L"), ("unreal", "foot_L"), ("web", "rigfootL"), ("unity", "rig:foot.L")],
)
def test_bones_are_given_as_the_engine_spells_them(tmp_path, engine, foot):
    rig = rigs.humanoid()
    for bone in rig.data.bones:
        bone.name = f"rig:{bone.name}"
    api.bake(rig)
    data = sidecar(api.export(rig, tmp_path / "hero.glb", engine=engine, mesh=False))
    assert (data["legs"][0]["foot"], data["legs"][0]["engine_foot"]) == ("rig:foot.L", foot)
    assert data.get("root_track") == ("Armature/Skeleton3D:rig_root" if engine == "godot" else None)


def test_godot_gets_no_name_that_it_would_change_or_take_for_a_hint(tmp_path):
    rig = rigs.humanoid()
    api.bake_set(rig, [{"name": "LoopStart", "motion": "start"}, {"name": "Walk 1.5/s"}, {"name": "Walk_Cycle"}])
    clips = by_name(api.export(rig, tmp_path / "hero.glb", engine="godot", mesh=False)).values()
    assert [clip["animation"] for clip in clips] == ["OnceLoopStart", "Walk 1_5_s-loop", "WalkCycle-loop"]
    assert [clip["engine_name"] for clip in clips] == ["OnceLoopStart", "Walk 1_5_s", "WalkCycle"]


def test_unitys_clip_files_gather_on_one_model_and_leave_the_games_own_alone(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig)
    model, clip, _ = api.export(rig, tmp_path / "hero.fbx", engine="unity", file_per_clip=True).files
    assert (model.name, clip.name) == ("hero.fbx", "hero@Walk.fbx")
    whole, alone = read_in_ufbx(model, clip)
    assert (whole["takes"], alone["takes"], len(whole["nodes"]) - len(alone["nodes"])) == ([], ["Walk"], 1)
    bpy.ops.export_scene.fbx(filepath=str(model), bake_anim=False)
    content = model.read_bytes()
    api.export(rig, model, engine="unity", file_per_clip=True)
    assert model.read_bytes() == content


def test_the_size_is_told_and_a_scale_that_spoils_the_timing_is_warned_of(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig)
    plain, small = (api.export(rig, tmp_path / "hero.glb", mesh=False, export_scale=scale) for scale in (1.1, 0.2))
    assert f"{0.2 * max(vertex.co.z for vertex in rig.children[0].data.vertices):.3g} m tall" in small.notes[0]
    assert plain.warnings == ()
    assert "too slowly" in small.warnings[0]


def test_other_actions_are_analysed_and_can_be_overruled(tmp_path):
    rig = rigs.humanoid()
    made = api.bake_set(rig, ["Walk", "Start"])
    speed = made[0].clip.speed
    files.load(api.export(rig, tmp_path / "theirs.glb").files[0])
    rig = bpy.data.objects["Armature"]
    walk = next(action for action in bpy.data.actions if action.name.startswith("Walk"))
    walk.use_frame_range, walk.frame_end = True, walk.curve_frame_range[1] - 1  # as artists leave a loop
    assign(rig, None)
    api.bake(rig)
    result = api.export(rig, tmp_path / "hero.glb", other_actions=True, mesh=False)
    clips = by_name(result)
    assert (clips["Walk_2"]["loop"], clips["Start"]["loop"]) == (True, False)
    assert clips["Walk_2"]["speed"] == pytest.approx(speed, rel=0.05)
    assert clips["Walk_2"]["seconds"] == pytest.approx(made[0].clip.seconds)
    assert len(clips["Walk_2"]["footsteps"]) == 2
    assert any("Two clips are named 'Walk'" in warning for warning in result.warnings)
    clips = by_name(api.export(rig, tmp_path / "again.glb", other_actions=True, loops="start", one_shots="Walk_2"))
    assert (clips["Walk_2"]["loop"], clips["Start"]["loop"]) == (False, True)
    with pytest.raises(FootfallError, match="'Dance' is not among"):
        api.export(rig, tmp_path / "hero.glb", other_actions=True, loops="Dance")
