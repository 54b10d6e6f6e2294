"""A route is planned in slices, and closing its steps stops the work."""

import threading

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core import work
from footfall.core.errors import FootfallError
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def job(scene, monkeypatch):
    monkeypatch.setattr(work, "_SLICE", 1e-6)
    walker = Subject("humanoid")
    return walker.rig, {"path": walker.straight(2), "terrain": walker.solids([(-2, 0), (5, 0.5)])}


def test_a_plan_can_be_stopped_in_its_middle_and_leaves_nothing_running(job):
    threads, steps = threading.active_count(), api.bake_steps(job[0], **job[1])
    progress = [next(steps) for _ in range(5)]  # the first is after reading the rig, and the rest are within the plan
    assert progress == sorted(set(progress))
    assert (max(progress) < 0.5, threading.active_count()) == (True, threads)
    steps.close()
    assert not bpy.data.actions


def test_slices_give_the_same_clip_and_the_same_errors(job):
    rig, inputs = job
    [sliced] = api.bake_many([rig], None, **inputs)
    assert np.array_equal(sliced.clip.heads, api.bake(rig, **inputs).clip.heads)
    with pytest.raises(FootfallError, match="there is no target"):
        list(api.bake_steps(rig, facing="target", **inputs))
