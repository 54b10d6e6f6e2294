"""The exported character, steered through levels in three.js and, if it is installed, in Godot."""

import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from support import rigs
from support.exports import sidecar
from support.levels import RATE, floor, ground, play, ramp, require, stairs, trial

AHEAD, BACK, LEFT, STILL = [0, 0, 1], [0, 0, -1], [1, 0, 0], [0, 0, 0]
GAITS = ["Idle", "Walk", "Run", "Start", "Stop", "RunStart", "RunStop"]
MORE = ["TurnLeft", "TurnRight", "TurnLeft180", "TurnRight180", "RunArcLeft", "RunArcRight", "WalkLeft", "CrouchIdle"]
MORE += ["CrouchWalk", "CrouchWalkLeft", "JumpStart", "Fall", "Land", "RunJump", "RunPivotLeft", "RunPivotRight"]
ENGINES = ["web", "godot"]


def exported(engine, folder, kind, clips):
    """Return the data of the clips and of the body."""
    require(engine)
    files.start_empty()
    api.bake_set(rig := getattr(rigs, kind)(), clips, root_motion=kind != "spider")
    data = sidecar(api.export(rig, folder / "hero.glb", engine=engine, engine_setup=True, placement="origin"))
    return {clip["name"]: clip for clip in data["clips"]}, data["body"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", ["humanoid", "quadruped", "spider"])
def test_feet_meet_stairs_and_slopes(tmp_path, engine, kind):
    _, body = exported(engine, tmp_path, kind, GAITS)
    rise, tread = 0.16 * body["leg_length"], 0.3 * body["leg_length"]
    nose = (2 - tread, 0), (2 + 49 * tread, 50 * rise)
    courses = {
        "up": ([stairs(rise, tread)], 1),
        "down": ([stairs(-rise, tread)], 1),
        "unseen ramp": ([stairs(rise, tread, solid=False), ground((-5, 0), *nose, seen=False)], 2),
        "slope": ([ramp(-25)], 2),
        "bank": ([floor(bank=0.25)], 1),
    }
    start = [0.1, {"position": [0, 0.05, 2 - 1.5 * body["leg_length"] - body["base"]["front"]]}], [0.4, {}]
    trials = {
        name: trial(parts, *start, [3, {"direction": AHEAD, "pace": pace}], [1.5, {"direction": STILL}], [0.1, {}])
        for name, (parts, pace) in courses.items()
    }
    for name, (*_, going, _, standing) in play(engine, tmp_path, trials).items():
        assert going.moved[2] > 2 * body["leg_length"], name
        assert going.faults().max() <= 5 * courses[name][1], (name, going.faults())
        assert standing.faults().max() <= 5, (name, standing.faults())
        assert (standing.clips, standing.events) == (["Idle"], [])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_boot_with_no_ankle_stays_out_of_slopes_and_stairs(tmp_path, engine):
    _, body = exported(engine, tmp_path, "booted", ["Idle", "Walk"])
    courses = {"up": ramp(20), "down": ramp(-20), "stairs": stairs(-0.1, 0.3)}
    trials = {name: trial([part], [1.5, {"direction": AHEAD}], [3, {}]) for name, part in courses.items()}
    for name, (_, going) in play(engine, tmp_path, trials).items():
        assert going["position"][-1, 2] > 2 + body["leg_length"], name
        assert going.faults()[:2].max() <= 5, (name, going.faults())


@pytest.fixture(scope="module", params=ENGINES)
def person(request, tmp_path_factory):
    """The clips' data, and the stretches of each trial."""
    folder = tmp_path_factory.mktemp("person")
    clips, body = exported(request.param, folder, "humanoid", GAITS + MORE)
    low = (body["height"] + body["crouch_height"]) / 2
    tunnel = [floor(), ground((3, low), (1, low), (1, 4), seen=False)]
    run = {"direction": AHEAD, "pace": 2}
    trials = {
        "tap": trial([floor()], [0.15, run], [1, {"direction": STILL}]),
        "run": trial([floor()], [1.5, run], [1, {}], [1.5, {"direction": BACK}], [1, {"direction": LEFT}]),
        "stop": trial([floor()], [1.5, run], [1.5, {"direction": STILL}], [1.5, {"facing": BACK}]),
        "spin": trial([floor()], [1.3, {"turning": 1}]),
        "strafe": trial([floor()], [1.5, {"steering": [1, 0]}], [1.5, {"crouching": True}], [1, {"steering": [0, -1]}]),
        "jump": trial([floor()], [1.6, {"jump": [], "jump_height": 1}], [0.2, {"jump": []}], [0.6, run]),
        "leap": trial([floor()], [1.2, run], [2, {"jump": []}]),
        "kerb": trial([ground((-5, 0), (1, 0), (1, 0.2), (2, 0.2), (2, 0), (9, 0))], [3, {"direction": AHEAD}]),
        "ledge": trial([ground((-5, 0), (1, 0), (1, -2), (9, -2))], [2.5, {"direction": AHEAD}]),
        "wall": trial([ground((-5, 0), (2, 0), (2, 4), (3, 4))], [2, run], [0.5, {}]),
        "tunnel": trial(
            tunnel, [2, {"direction": AHEAD}], [1, {"crouching": True}], [0.5, {"crouching": False}], [3, {}]
        ),
        "lift": trial([floor(velocity=(0.6, 0.4, 0))], [1.5, {}], [1, {}]),
        "teleport": trial([floor()], [0.05, {"position": [20, 0, 0]}], [0.5, {}]),
        "plain": trial([floor()], [1, {"direction": AHEAD}], [1.5, {}]),
        "upper": trial([floor()], [1, {"direction": AHEAD}], [1.5, {"play": ["JumpStart", True]}]),
        "whole": trial([floor()], [2.5, {"play": ["TurnLeft180"]}]),
        "own": trial([stairs(0.1, 0.8)], [1, {}], [3, {}], own_controller=clips["Walk"]["speed"]),
        "keys": trial([floor()], [2, {"press": "W"}]),
    }
    return clips, play(request.param, folder, trials)


def test_it_answers_at_once_and_runs_without_a_hitch(person):
    clips, seen = person
    assert 0.02 < seen["tap"][1]["position"][-1, 2] < 0.25
    speeds = np.diff(seen["run"][1]["position"][:, 2]) * RATE
    assert speeds == pytest.approx(clips["Run"]["speed"], rel=0.002)
    assert np.abs(np.unwrap(seen["spin"][0]["yaw"])).max() > np.pi


def test_it_uses_the_starts_stops_turns_and_arcs(person):
    _, seen = person
    start, _, back, left = seen["run"]
    assert start.clips[0] == "RunStart" and left.clips[0].startswith("RunArc")
    assert [clip[:8] for clip in back.clips] == ["RunPivot", "Run"]
    assert (np.cos(back["yaw"][-1]), np.sin(left["yaw"][-1])) == pytest.approx((-1, 1), abs=0.001)
    _, stop, turn = seen["stop"]
    assert stop.clips == ["RunStop", "Idle"] and stop.moved[2] < 1.2
    assert turn.clips[0].endswith("180") and np.cos(turn["yaw"][-1]) < -0.999
    assert max(each.faults().max() for each in (*seen["run"], *seen["stop"], *seen["spin"])) <= 5


def test_it_strafes_only_where_it_has_loops(person):
    upright, crouched, back = person[1]["strafe"]
    assert (upright.clips[-1], crouched.clips[-1], back.clips[-1]) == ("WalkLeft", "CrouchWalkLeft", "CrouchIdle")
    assert upright.moved[0] > crouched.moved[0] > 0.3 and not crouched["yaw"].any() and abs(back.moved[2]) < 1e-3


def test_a_jump_leaves_at_once_and_is_as_high_as_it_is_set(person):
    standing, _, pushed = person[1]["jump"]
    heights = standing["position"][:, 1]
    assert heights[round(0.15 * RATE) - 1] > 0.01 and heights.max() == pytest.approx(1, abs=0.02)
    assert standing.clips[:3] == ["JumpStart", "Fall", "Land"]
    assert 0.1 < pushed.moved[2] < 0.5 and pushed["position"][:, 1].min() > 0
    assert person[1]["leap"][1].clips == ["RunJump", "Run"]


def test_it_steps_over_a_kerb_falls_off_a_ledge_and_stands_at_a_wall(person):
    (kerb,), (ledge,), (_, wall) = (person[1][name] for name in ("kerb", "ledge", "wall"))
    assert kerb.clips == ["Start", "Walk"] and kerb.moved[2] > 3 and kerb.faults().max() <= 5
    assert "Fall" in ledge.clips and ledge.moved[1] == pytest.approx(-2, abs=0.02)
    assert (wall.clips, wall.events) == (["Idle"], []) and 1.5 < wall.joints()[..., 2].max() < 2


def test_it_crouches_through_a_tunnel_and_stands_up_only_beyond(person):
    upright, entering, inside, beyond = person[1]["tunnel"]
    assert upright.frames[-1]["clip"] == "Idle" and upright["position"][-1, 2] < 1 < entering["position"][-1, 2]
    assert inside.clips == ["CrouchWalk"] and inside.joints()[..., 1].max() < upright.joints()[-1, :, 1].max() - 0.1
    assert beyond.clips[-1] == "Walk" and beyond["position"][-1, 2] > 3.5


def test_it_stands_still_on_a_platform_and_lets_go_on_a_teleport(person):
    lift, (arrival, after) = person[1]["lift"][1], person[1]["teleport"]
    assert lift.moved == pytest.approx([0.6, 0.4, 0], abs=0.02) and not lift.events
    assert np.ptp(lift.soles(0) - lift["position"][:, None], axis=0).max() < 0.005
    assert np.abs(arrival.soles(0)[-1] - [20, 0, 0]).max() < 0.4 and not after.events


def test_the_slot_plays_on_the_upper_body_or_the_whole(person):
    plain, upper, (whole,) = person[1]["plain"][1], person[1]["upper"][1], person[1]["whole"]
    assert upper.soles(0) == pytest.approx(plain.soles(0), abs=1e-3)
    apart = np.linalg.norm(upper.joints() - plain.joints(), axis=2).max(1)
    assert apart.max() > 0.2 > 0.01 > apart[-1] and "JumpStart" in upper.events
    assert whole.clips == ["TurnLeft180", "Idle"] and "TurnLeft180" in whole.events
    assert np.cos(whole["yaw"][-1]) < -0.999


def test_the_feet_work_with_another_controller(person):
    own = person[1]["own"][1]
    assert own.moved[1] > 0.25 and len(own.events) >= 5
    assert own.faults().max() <= 5


def test_a_key_steers_by_the_camera(person):
    (keys,) = person[1]["keys"]
    assert keys.moved[0] > 2 and np.sin(keys["yaw"][-1]) > 0.999
