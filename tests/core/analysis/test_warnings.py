"""Each fault is reported with its part, its frame and a setting that exists."""

import re

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.math import X, Z, axis_angle
from footfall.core.pose import touching
from footfall.core.settings import Settings
from footfall.core.settings.declare import specs
from support import motion, rigs
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
LABELS = {spec.label for spec in specs(Settings).values()}


class Spoilt:
    """A good walk, to be spoilt on one frame."""

    def __init__(self, kind):
        self.clip = api.bake(getattr(rigs, kind)(), root_motion=True).clip
        self.rotations, self.heads = self.clip.rotations.copy(), self.clip.heads.copy()
        self.skeleton, self.size = self.clip.character.skeleton, self.clip.character.leg_length
        assert self.assessed().faults == ()

    def family(self, name):
        return self.skeleton.family(self.skeleton.index[name])

    def assessed(self):
        return self.clip.assess(self.rotations, self.heads)

    def warning(self, figure):
        """The fault's value and warning, for a clip that starts on frame 101."""
        found = self.assessed()
        (pair,) = (pair for pair in zip(found.faults, found.warnings(101)) if pair[0].figure == figure)
        assert pair[0].value == pytest.approx(getattr(found.quality, figure))
        assert_names_a_setting(pair[1])
        return pair[0].value, pair[1]


def assert_names_a_setting(warning):
    advice = warning.split(". ", 1)[1]
    assert any(label in advice for label in LABELS), advice


def test_a_flip():
    walk = Spoilt("humanoid")
    shin = walk.skeleton.index["shin.R"]
    walk.rotations[7, shin] = axis_angle(Z, np.radians(120)) @ walk.rotations[7, shin]
    degrees, warning = walk.warning("flip")
    assert degrees == pytest.approx(120, abs=10)
    assert re.match("At frame 10[78] bone 'shin.R' of leg R flips", warning)


def test_a_foot_that_leaves_its_leg():
    walk = Spoilt("quadruped")
    walk.heads[5, walk.family("hind_paw.L")] += 0.1 * walk.size * Z
    gap, warning = walk.warning("tear")
    assert gap == pytest.approx(10)
    assert warning.startswith("At frame 106 bone 'hind_paw.L' of leg L2 leaves the rest of its leg by 10.0%")


def test_legs_that_pass_through_each_other():
    walk = Spoilt("humanoid")
    walk.heads[9, walk.family("shin.L")] = walk.heads[9, walk.family("shin.R")]
    assert re.match("At frame 1(09|10) leg L and leg R pass through each other", walk.warning("crossing")[1])


def test_legs_that_cross_between_two_frames():
    walk = Spoilt("humanoid")
    left, right = walk.family("shin.L"), walk.family("shin.R")
    walk.heads[9, left] = walk.heads[9, right] - 0.2 * walk.size * X
    walk.heads[10, left] = walk.heads[10, right] + 0.2 * walk.size * X
    assert "leg L and leg R pass through each other" in walk.warning("crossing")[1]


@pytest.mark.parametrize(
    ("kind", "bone", "part", "setting"),
    [
        ("quadruped", "head", "the head", "Head"),
        ("quadruped", "tail4", "the tail", "Tail"),
        ("humanoid", "hand.R", "the right arm", "Arms"),
        ("humanoid", "hips", "the body", "Crouch"),
    ],
)
def test_skin_under_the_floor(kind, bone, part, setting):
    walk = Spoilt(kind)
    walk.heads[12, walk.skeleton.index[bone], 2] = -0.3 * walk.size
    depth, warning = walk.warning("under")
    assert depth > 10
    assert warning.startswith(f"At frame 113 bone '{bone}' of {part} goes {depth:.0f}%")
    assert setting in warning.split(". ", 1)[1]


def test_a_bake_names_the_scene_frame_on_which_the_head_is_in_the_terrain(scene):
    walker, scene.frame_start = Subject("humanoid"), 50
    level = bpy.data.collections.new("Level")
    level.objects.link(walker.solids([(-3, 0), (9, 0)]))
    level.objects.link(walker.box((0, -2, 1.85), (4, 0.8, 1)))
    (warning,) = api.bake(walker.rig, path=walker.straight(4), terrain=level).warnings
    frame = int(re.match(r"At frame (\d+) bone '\w+' of the head goes", warning)[1])
    assert -motion.heads(walker.rig, ["head"])[frame - 50, 0, 1] / walker.size == pytest.approx(2, abs=0.5)
    assert_names_a_setting(warning)


def test_a_leg_in_the_ground_is_found_in_any_stretch_of_a_long_clip(monkeypatch):
    walker = Subject("humanoid")
    clip = api.bake(walker.rig, path=walker.straight(5), terrain=walker.solids([(-3, 0), (2, 0), (9, 1)])).clip
    skeleton, heads = clip.character.skeleton, clip.heads.copy()
    foot = skeleton.family(skeleton.index["foot.L"])
    frame = 60 + int(heads[60:90, foot[0], 2].argmin())
    heads[frame, foot, 2] -= 0.1 * walker.size
    at_once = clip.assess(clip.rotations, heads)
    monkeypatch.setattr(touching, "_FRAMES_AT_ONCE", 50)
    assert clip.assess(clip.rotations, heads).quality.sink == pytest.approx(at_once.quality.sink)
    assert ("sink", frame) in [(each.figure, each.frame) for each in at_once.faults]


@pytest.mark.parametrize("seed", range(5))
def test_every_graze_gets_a_close_look_however_deep_the_others_are(seed):
    rng = np.random.default_rng(seed)
    depths = np.full((25, 30), -0.1)
    depths[:, 10:14] = rng.uniform(0.006, 0.008, (25, 4)) * rng.choice([1, 10], (25, 1))
    assert touching._deepest_moments(depths.ravel(), 30).tolist() == (30 * np.arange(25) + depths.argmax(1)).tolist()
