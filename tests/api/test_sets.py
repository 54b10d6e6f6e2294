"""The locomotion set: what each clip does, and the list that is saved with the rig."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.core.settings.sets import DEFAULT_SET
from footfall.jobs.bake import sets
from footfall.scene import files
from footfall.scene.clips import transaction
from footfall.scene.ownership.actions import assign, clip_record, own_clips
from footfall.scene.stored_settings import store_values
from support import measure, rigs
from support.exports import read_in_three, scene_state, sidecar

pytestmark = pytest.mark.usefixtures("scene")

NAMES = ["Idle", "Walk", "Run", "WalkBack", "StrafeLeft", "StrafeRight", "TurnLeft", "TurnRight", "Start", "Stop"]
WAYS = {"Walk": (0, -1), "Run": (0, -1), "WalkBack": (0, 1), "StrafeLeft": (1, 0), "StrafeRight": (-1, 0)}


@pytest.mark.parametrize(("kind", "root_motion"), [("humanoid", True), ("quadruped", True), ("spider", False)])
def test_the_ten_clips_go_where_their_names_say_and_join_up(tmp_path, kind, root_motion):
    rig = getattr(rigs, kind)()
    baked = dict(zip(NAMES, sets.bake_set(rig, root_motion=root_motion), strict=True))
    assert rig.animation_data.action == baked["Walk"].action
    result = api.export(rig, tmp_path / "hero.glb", mesh=False)
    facts = {clip["name"]: clip for clip in sidecar(result)["clips"]}
    assert list(facts) == NAMES
    assert [name for name in NAMES if not facts[name]["loop"]] == ["Start", "Stop"]

    for name, way in WAYS.items():
        assign(rig, baked[name].action)
        score = measure.score(rig, rigs.LEGS[kind], floor=0)
        assert max(score.slide, score.sink) <= 1, name
        assert score.seam <= 0.01, name
        assert score.velocity[:2] == pytest.approx(
            np.multiply(way, facts[name]["speed"]), abs=facts[name]["speed"] / 100
        )
    assert facts["Run"]["speed"] > 1.3 * facts["Walk"]["speed"]
    assert facts["TurnLeft"]["turn_rate"] == pytest.approx(-facts["TurnRight"]["turn_rate"])
    assert facts["TurnLeft"]["turn_rate"] > 10
    for name in ("Idle", "TurnLeft", "TurnRight", "Start", "Stop") if root_motion else ("Idle",):
        assign(rig, baked[name].action)
        score = measure.score(rig, rigs.LEGS[kind], floor=0, speed=0)
        assert max(score.slide, score.sink) <= 1, name
        assert (min(score.down) == 1) == (name == "Idle")

    def landing_at_0(clip):
        return {leg for leg, spans in clip["contacts"].items() if spans[0][0] == 0 and spans[-1][1] < clip["seconds"]}

    assert set.intersection(*(landing_at_0(facts[name]) for name in NAMES[1:8]))

    (seen,) = read_in_three(result.files[0])
    joints = {name: np.array(clip["joints"]) for name, clip in seen["clips"].items()}
    poses = {name: frames - frames[:, :1] for name, frames in joints.items()}
    near = 0.005 * score.leg_length
    for name, frame, other in (("Start", 0, "Idle"), ("Start", -1, "Walk"), ("Stop", 0, "Walk"), ("Stop", -1, "Idle")):
        assert np.abs(poses[name][frame] - poses[other][0]).max() < near, (name, other)
    if kind != "spider":
        bones = seen["bones"]
        for left, right in zip(rigs.LEGS[kind][::2], rigs.LEGS[kind][1::2]):
            for name in ("StrafeLeft", "StrafeRight"):
                across = [poses[name][:, [bones.index(bone) for bone in leg], 0] for leg in (left, right)]
                assert (across[0] - across[1]).min() > 0.05 * score.leg_length, f"legs cross in {name}"
    assert np.ptp(poses["Idle"], axis=0).max() > near
    for name in NAMES:
        assert joints[name][:, 0, 1] == pytest.approx(0, abs=1e-5), "the root left the ground"


def test_the_walks_pace_reaches_only_the_clips_that_it_suits():
    rig = rigs.humanoid()
    store_values(rig, speed=0.8)
    clips = ["Run", {"name": "Stroll"}, {"name": "Walk", "speed": 1.1, "cycle_time": 1}, "Start"]
    run, stroll, walk, start = sets.bake_set(rig, clips)
    assert run.clip.speed > 1.6
    assert (stroll.clip.speed, walk.clip.speed) == pytest.approx((0.8, 1.1), rel=0.02)
    assert (start.settings.speed, start.settings.cycle_time) == (1.1, 1)


def test_an_edited_list_is_saved_with_the_rig(tmp_path):
    rig = rigs.humanoid()
    assert sets.stored_set(rig) == list(DEFAULT_SET)
    sets.store_set(rig, ["idle", {"name": "Diagonal", "direction": 45}, {"name": "Arc", "turn_rate": 30}])
    files.save(tmp_path / "hero.blend")
    files.load(tmp_path / "hero.blend")
    rig = bpy.data.objects["Humanoid"]
    sets.bake_set(rig)
    records = {name: clip_record(action) for name, action in own_clips(rig).items()}
    assert list(records) == ["Idle", "Diagonal", "Arc"]
    assert (records["Diagonal"]["direction"], records["Arc"]["turn_rate"]) == pytest.approx((45, 30))
    sets.store_set(rig, None)
    assert sets.stored_set(rig) == list(DEFAULT_SET)


@pytest.mark.parametrize(
    ("clips", "message"),
    [
        ([], "1 to 200"),
        (["Jump"], "no clip named 'Jump'"),
        (["Walk", {"name": "Walk"}], "two clips named 'Walk'"),
        ([{"speed": 1}], "needs a name"),
        ([{"name": "Jog", "sped": 1}], "Clip 'Jog'.*'speed'"),
        (["Walk", {"name": "Trot", "gait": "trot"}], "Clip 'Trot'"),
    ],
)
def test_a_bad_list_is_named_and_bakes_nothing(clips, message):
    with pytest.raises(FootfallError, match=message):
        sets.bake_set(rigs.humanoid(), clips)
    assert not bpy.data.actions


def test_a_set_takes_no_path():
    rig = rigs.humanoid()
    with pytest.raises(SettingError, match="level floor"):
        sets.bake_set(rig, path=rig)


def test_a_set_that_fails_or_is_cancelled_part_way_changes_nothing(monkeypatch):
    rig = rigs.humanoid()
    api.bake(rig, speed=0.9)
    bpy.context.view_layer.update()
    before = scene_state()
    steps = sets.bake_set_steps(rig, ["Walk", "Run"])
    assert 0 < next(steps) < next(steps) < 1
    steps.close()
    assert scene_state() == before

    write = transaction.write_clip

    def fail_on_run(undo, draft, *rest):
        if draft.settings.name == "Run":
            raise MemoryError
        return write(undo, draft, *rest)

    monkeypatch.setattr(transaction, "write_clip", fail_on_run)
    with pytest.raises(MemoryError):
        sets.bake_set(rig, ["Idle", "Walk", "Run"])
    bpy.context.view_layer.update()
    assert scene_state() == before
