"""Jumps: the clip of one, and those on a route."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import SettingError
from support import measure, motion
from support.routes import Subject

KINDS = ["humanoid", "quadruped", "spider"]


@pytest.fixture(autouse=True)
def _thirty_frames_a_second():
    bpy.context.scene.render.fps = 30


def _hips(subject):
    return motion.heads(subject.rig, [leg[0] for leg in subject.legs]).mean(1)


def _fall(heights, flight, fps=30):
    """The downward acceleration on each frame of a flight."""
    return -np.diff(heights[int(np.ceil(flight.lift * fps)) : int(flight.land * fps) + 1], 2) * fps**2


@pytest.mark.parametrize("kind", KINDS)
def test_a_jump_crouches_flies_at_gravity_and_absorbs_its_landing(kind):
    subject = Subject(kind)
    size = subject.size
    result = api.bake(subject.rig, motion="jump", jump_height=0.6 * size, jump_distance=2 * size, root_motion=True)
    assert not result.warnings
    hips, (flight,) = _hips(subject), result.clip.plan.flights
    lift, land, heights = round(flight.lift * 30), round(flight.land * 30), hips[:, 2] - hips[0, 2]
    assert hips[-1] - hips[0] == pytest.approx((0, -2 * size, 0), abs=0.01 * size)
    assert heights.max() - heights[[lift, land]].mean() == pytest.approx(0.6 * size, rel=0.1)
    assert _fall(heights, flight) == pytest.approx(9.81, rel=0.02)
    assert max(heights[:lift].min(), heights[land:].min()) < -0.05 * size
    score = measure.score(subject.rig, subject.legs)
    assert max(score.slide, score.sink) <= 1.5
    assert not score.touching[:, lift + 1 : land - 1].any()


def test_a_jump_falls_at_the_scenes_gravity_unless_another_is_set():
    subject = Subject("humanoid")
    bpy.context.scene.gravity.z = -1.62
    for gravity, expected in ((None, 1.62), (20, 20)):
        result = api.bake(subject.rig, motion="jump", gravity=gravity, root_motion=True)
        assert _fall(_hips(subject)[:, 2], result.clip.plan.flights[0]) == pytest.approx(expected, rel=0.02)


def test_one_jump_cannot_follow_a_route():
    subject = Subject("humanoid")
    with pytest.raises(SettingError, match="turn on Jump"):
        api.bake(subject.rig, motion="jump", path=subject.straight(4))
