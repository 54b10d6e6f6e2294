"""The full set: its loops stay planted and in phase, and its one-shots join their neighbours."""

import numpy as np
import pytest

from footfall import api
from footfall.core.errors import SettingError
from footfall.core.settings.sets import DEFAULT_SET
from footfall.scene.ownership.actions import assign, clip_record
from support import measure, rigs
from support.command import clips_beside, succeeds
from support.exports import read_in_three, sidecar

pytestmark = pytest.mark.usefixtures("scene")
WAYS = ["", "ForwardLeft", "Left", "BackLeft", "Back", "BackRight", "Right", "ForwardRight"]


@pytest.mark.parametrize("kind", ["humanoid", "quadruped", "spider"])
def test_loops_are_planted_and_one_shots_join_them(tmp_path, kind):
    rig = getattr(rigs, kind)()
    baked = {result.settings.name: result for result in api.bake_set(rig, "full", root_motion=True)}
    result = api.export(rig, tmp_path / "hero.glb", mesh=False)
    clips = {clip["name"]: clip for clip in sidecar(result)["clips"]}
    assert {entry["name"] for entry in DEFAULT_SET} < clips.keys()
    for name in clips:
        if name not in ("JumpStart", "Fall", "Land"):
            assign(rig, baked[name].action)
            score = measure.score(rig, rigs.LEGS[kind], floor=0, speed=0)
            assert max(score.slide, score.sink) <= 1, name

    for gait in ("Walk", "Run"):
        ring = [clips[gait + way] for way in WAYS]
        assert [round(clip["direction"]) % 360 for clip in ring] == list(range(0, 360, 45))
        landings = [{step["leg"]: step["time"] / clip["seconds"] for step in clip["footsteps"]} for clip in ring]
        assert all(each == pytest.approx(landings[0], abs=0.04) for each in landings)
    assert clips["Sprint"]["speed"] > 1.3 * clips["Run"]["speed"] > 1.7 * clips["Walk"]["speed"]
    assert clips["TurnRight180"]["travel"]["turn"][-1] == pytest.approx(-180, abs=0.1)
    assert max(clips[name]["seconds"] for name in ("Start", "Stop", "RunStart", "RunStop")) <= 1.3
    assert ("RunToSprint" in clips) == (kind == "quadruped")
    assert (clips["Fall"]["loop"], clips["Fall"]["footsteps"], clips["Land"]["root_motion"]) == (True, [], False)

    (seen,) = read_in_three(result.files[0])

    def pose(name, key):
        joints = np.array(seen["clips"][name]["joints"][key])
        turn = np.radians(clips[name]["travel"]["turn"][key])
        level = (joints[:, 2] - joints[0, 2] + 1j * (joints[:, 0] - joints[0, 0])) * np.exp(-1j * turn)
        return np.column_stack([level.real, level.imag, joints[:, 1]])

    for name, clip in clips.items():
        for key, end in () if clip["loop"] else ((0, "from_clip"), (-1, "to_clip")):
            assert np.abs(pose(name, key) - pose(clip[end], 0)).max() < 0.002 * score.leg_length, (name, end)
            speed = clip["exit_speed" if key else "entry_speed"]
            assert speed == pytest.approx(clips[clip[end]]["speed"], abs=0.02 * clips["Run"]["speed"]), (name, end)
    assert pose("CrouchIdle", 0)[1, 2] < pose("Idle", 0)[1, 2] - 0.03 * score.leg_length


def test_a_gallop_leads_with_the_inside_leg():
    for result in api.bake_set(rigs.quadruped(), ["SprintArcLeft", "SprintArcRight"]):
        record = clip_record(result.action)
        times = dict(record["footsteps"])
        left_later = (times["L1"] - times["R1"]) / record["seconds"] % 1 < 0.5
        assert left_later == (record["turn_rate"] > 0)


@pytest.mark.parametrize("walk", [{}, {"speed": 1.0}, {"example": "Strut"}])
def test_one_speed_holds_in_every_direction(walk):
    names = ["Walk", "WalkLeft", "WalkBack", "Run", "RunBackRight"]
    api.bake(rig := rigs.humanoid(), name="Strut", preset="strut")
    speeds = [result.clip.speed for result in api.bake_set(rig, names, one_speed=True, **walk)]
    assert speeds == pytest.approx([speeds[0]] * 3 + [speeds[3]] * 2, rel=0.03)


@pytest.mark.parametrize("where", ["keywords", "clips"])
def test_each_gaits_family_follows_its_speed(where):
    rig, family = rigs.humanoid(), ["WalkBack", "CrouchWalk", "RunArcLeft", "RunBack", "SprintArcLeft", "RunJump"]
    usual = {each.settings.name: each.clip.speed for each in api.bake_set(rig, ["Walk", "Run", "WalkBack", "RunBack"])}
    if where == "keywords":
        baked = api.bake_set(rig, family, speed=1.0, run_speed=4.0, sprint_speed=5.0)
    else:
        api.store_set(rig, [{"name": "Walk", "speed": 1.0}, {"name": "Run", "gait": "run", "speed": 4.0}])
        baked = api.bake_set(rig, family)
    back = [usual[f"{gait}Back"] / usual[gait] for gait in ("Walk", "Run")]
    expected = [back[0], 0.65, 4, 4 * back[1], 5 if where == "keywords" else 6, 4]
    assert [each.clip.speed for each in baked] == pytest.approx(expected, rel=0.04)


def test_a_leap_flies_and_a_pivot_turns_as_far_as_they_are_asked():
    rig = rigs.humanoid()
    leap = api.bake(rig, motion="leap", jump_height=0.5).clip
    assert np.ptp(leap.travel[:, 2, 3]) == pytest.approx(0.5, rel=0.15)
    pivot = api.bake(rig, motion="pivot", turn_angle=-120).clip
    assert pivot.turn_rate * pivot.seconds == pytest.approx(-120, abs=0.1)
    for clip in ("Walk", "RunLeft"):
        with pytest.raises(SettingError, match="one clip at both ends"):
            api.bake(rig, motion="pivot", from_clip=clip, to_clip="Run" if clip == "Walk" else clip)


def test_a_long_back_winds_round_in_a_pivot_and_stays_off_the_floor_in_a_leap():
    rig = api.add_creature(24)
    pivot = api.bake(rig, motion="pivot", turn_angle=180)
    first, last = pivot.clip.plan.trajectory.home_rotations[..., 0][:, [0, -1]].swapaxes(0, 1)
    assert (first * last).sum(-1).min() < 0
    assert pivot.clip.turn_rate * pivot.clip.seconds == pytest.approx(180, abs=0.1)
    assert pivot.clip.seconds < 10
    assert not pivot.warnings
    assert not api.bake(rig, motion="leap").warnings


def test_a_slow_walk_still_starts_and_stops_in_time():
    for result in api.bake_set(rigs.quadruped(), ["Start", "Stop"], cycle_time=1.8):
        assert result.clip.seconds <= 1.3
        assert max(result.quality.slide, result.quality.sink) <= 1


def test_a_single_transition_joins_the_clips_that_it_names():
    rig = rigs.humanoid()
    api.store_set(rig, ["Walk", {"name": "Jog", "gait": "run", "speed": 2.2}])
    clip = api.bake(rig, name="Slow", motion="transition", from_clip="Jog", to_clip="Walk", speed=1.0).clip
    speeds = np.linalg.norm(np.diff(clip.travel[:, :3, 3], axis=0), axis=1) * clip.fps
    assert speeds[[0, -1]] == pytest.approx([2.2, 1.0], rel=0.03)
    for ends, message in (
        (("Idle", "Walk"), "travelling loop"),
        (("WalkLeft", "Run"), "same way"),
        (("X", "Run"), "'X'"),
    ):
        with pytest.raises(SettingError, match=message):
            api.bake(rig, motion="transition", from_clip=ends[0], to_clip=ends[1])


def test_the_command_bakes_the_full_set_from_an_example(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig, name="Strut", preset="strut")
    api.export(rig, tmp_path / "in.glb")
    succeeds("bake", tmp_path / "in.glb", "-o", tmp_path / "out.glb", "--set", "--clips", "full", "--example", "Strut")
    assert len(clips_beside(tmp_path / "out.glb")) == 52
