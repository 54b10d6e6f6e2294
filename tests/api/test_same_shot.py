"""A shot is the same shot: when it is baked again, opened elsewhere, or moved to another file or rig."""

import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from support import rigs
from support.examples import artist_clip
from support.poses import frames_of, played

pytestmark = pytest.mark.usefixtures("scene")


def take(rig, **keywords):
    return played(rig, frames_of(api.bake(rig, **keywords).action))


@pytest.mark.parametrize("name", ["Armature|Walk", "Walk_Quadruped", "walk"])
def test_a_bake_does_not_take_over_the_name_of_its_example(name):
    rig = rigs.quadruped()
    artist_clip(rig, crouch=0.3).name = name
    first = take(rig, example="Walk", speed=1.4, lean=10)
    assert take(rig, example="Walk", speed=1.4, lean=10) == pytest.approx(first, abs=1e-4)


def test_a_clip_that_gives_the_posture_is_not_written_over():
    rig = rigs.humanoid()
    api.bake(rig, lean=10)
    first = take(rig, posture="Walk", lean=10)
    assert take(rig, posture="Walk", lean=10) == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize("part", [None, (1, 33)])
def test_a_new_frame_rate_gives_the_same_keys_twice(part):
    files.set_frame_rate(24)
    rig = rigs.quadruped()
    api.store_examples(rig, artist_clip(rig, cycle_time=1.3), frames=part)
    first = take(rig, fps=30)
    assert len(first) == pytest.approx(1.3 * 30 + 1, abs=1)
    assert np.allclose(take(rig, fps=30), first, atol=1e-4)
