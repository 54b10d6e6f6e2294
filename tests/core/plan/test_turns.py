"""Turns on the spot by an angle."""

import numpy as np
import pytest

from footfall import api
from support import poses
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
KINDS = ["humanoid", "quadruped", "spider"]


def _yaws(rig, action):
    """Degrees that the body has turned to the left on each frame."""
    body = poses.played(rig, poses.frames_of(action), [api.anatomy_of(rig).body])[:, 0, :3, :3]
    turns = body @ np.linalg.inv(body[0])
    return np.degrees(np.unwrap(np.arctan2(turns[:, 1, 0], turns[:, 0, 0])))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("angle", [135, -20])
def test_a_turn_ends_at_its_angle_on_planted_feet(kind, angle):
    subject = Subject(kind)
    result = api.bake(subject.rig, motion="turn", turn_angle=angle, root_motion=True)
    assert not result.warnings
    assert not result.clip.loop
    assert _yaws(subject.rig, result.action)[-1] == pytest.approx(angle, abs=0.5)
    subject.assert_planted()


def test_a_person_turns_a_corner_in_three_steps_from_the_inside_foot():
    subject = Subject("humanoid")
    for angle, order in ((90, "LRL"), (-90, "RLR")):
        markers = api.bake(subject.rig, turn_angle=angle).action.pose_markers
        lifts = sorted((each.frame, each.name[0]) for each in markers if each.name.endswith("up"))
        assert "".join(side for _, side in lifts)[:3] == order
        assert len([each for each in markers if each.name.endswith("down") and each.frame > 1]) == 3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("motion", [{"turn_angle": 180}, {"jump_distance": 1}])
def test_a_one_shot_begins_and_ends_on_the_idle_pose(kind, motion):
    subject = Subject(kind)
    api.bake(subject.rig, motion="idle")
    idle = poses.played(subject.rig, [1])[0, :, :3, 3]
    frames = poses.frames_of(api.bake(subject.rig, **motion).action)
    ends = poses.played(subject.rig, [frames[0], frames[-1]])[..., :3, 3]
    assert np.linalg.norm(ends - idle, axis=-1).max() < 0.01 * subject.size


@pytest.mark.parametrize(("kind", "corner"), [("humanoid", 3), ("humanoid", 3.6), ("quadruped", 3)])
def test_a_sharp_corner_is_turned_on_the_spot(kind, corner):
    subject = Subject(kind)
    result = api.bake(subject.rig, path=subject.path((0, 0), (0, -corner), (2, -corner)))
    assert not result.warnings
    subject.assert_planted()
    root = poses.played(subject.rig, poses.frames_of(result.action), ["root"])[:, 0]
    there = np.linalg.norm(root[:, :3, 3] / subject.size - (0, -corner, 0), axis=1) < 0.25
    turn = root[there][-1, :3, :3] @ np.linalg.inv(root[there][0, :3, :3])
    assert np.degrees(np.arctan2(turn[1, 0], turn[0, 0])) > 80
