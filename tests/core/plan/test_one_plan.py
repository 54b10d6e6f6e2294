"""Loops and routes come from one planner, which asks the ground at the time of each step."""

from dataclasses import dataclass

import numpy as np
import pytest

from footfall import api
from footfall.core import styles
from footfall.core.math import Z
from footfall.core.math.ground import Hits, LevelGround
from footfall.core.pipeline import plan_walk
from footfall.core.plan.guides import Line, Route
from footfall.core.rig.standing import stand
from footfall.core.settings import Settings
from footfall.core.work import finish
from footfall.scene.rig.reading import read_skeleton
from support import rigs

pytestmark = pytest.mark.usefixtures("scene")
BUILT = {
    **{kind: getattr(rigs, kind) for kind in rigs.LEGS},
    "one bone": lambda: api.add_creature(4, bones=1),
    "three legs": lambda: api.add_creature(3),
    "twenty legs": lambda: api.add_creature(20),
}


def style_for(rig, **settings):
    return styles.style_of(stand(read_skeleton(rig), api.anatomy_of(rig)), Settings.of(**settings))


def straight(character, length, ground):
    return Route(Line(character.origin + np.outer([0, length], character.axes[:, 0])), ground)


def assert_same_stride(style):
    character, loop = style.character, finish(plan_walk(style, 30)).steps
    stride = np.linalg.norm(loop.position[1] - loop.position[0])
    steps = finish(plan_walk(style, 30, straight(character, 14 * stride, LevelGround(character.origin[2])))).steps
    strides = np.linalg.norm(np.diff(steps.position[steps.leg == 0], axis=0), axis=1)
    assert strides[4:-4] == pytest.approx(np.full(len(strides) - 8, stride), rel=0.04)
    assert len(strides) > 10


@pytest.mark.parametrize("kind", BUILT)
def test_a_straight_path_has_the_loops_stride(kind):
    rig = BUILT[kind]()
    for settings in ({"gait": "run"}, {"speed": 0.6}, *({"style": name} for name in styles.STYLES)):
        assert_same_stride(style_for(rig, **settings))


@pytest.mark.parametrize("name", rigs.shared_labels())
def test_a_shared_rig_has_the_loops_stride_on_a_straight_path(name):
    assert_same_stride(style_for(rigs.load_shared(name)))


@dataclass(frozen=True)
class Tide:
    """A level floor that rises steadily."""

    rate: float

    def cast(self, origins, directions, reach, time=0.0):
        rise = Z * self.rate * np.maximum(time, 0)[..., None]
        hits = LevelGround(0.0).cast(origins - rise, directions, reach)
        return Hits(hits.distance, hits.point + rise, hits.normal, hits.allowed)


@pytest.mark.parametrize("stepping", ["gait", "reactive"])
def test_each_foot_lands_on_the_ground_as_it_is_at_that_time(stepping):
    style, tide = style_for(rigs.spider(), stepping=stepping), Tide(0.01)
    steps = finish(plan_walk(style, 30, straight(style.character, 2.0, tide))).steps
    assert steps.position[:, 2].max() > 0.025
    assert steps.position[:, 2] == pytest.approx(tide.rate * np.maximum(steps.land, 0), abs=0.005)
