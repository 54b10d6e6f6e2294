"""Whatever one style can do, all can, and so can a new one."""

import numpy as np
import pytest

from footfall import api
from footfall.core import styles
from footfall.core.settings import style as style_settings
from footfall.core.styles.style import Style
from footfall.scene.generated.course import build_course
from footfall.scene.ownership.actions import assign
from support import control_rigs, examples, measure, motion, rigs
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
every_style = pytest.mark.parametrize("style", [*styles.STYLES, "example", "waddle"])


class Waddle(Style):
    """The example in docs/code-map.md."""

    def sway(self, rhythm, backbone):
        sway = super().sway(rhythm, backbone)
        sway.carrying[..., 0] = 0.15 * rhythm.scissor @ backbone.follow
        return sway


@pytest.fixture(autouse=True)
def waddle(monkeypatch):
    monkeypatch.setitem(styles.STYLES, "waddle", Waddle)
    monkeypatch.setitem(style_settings.STYLES, "waddle", "Rolls from side to side")


def styled(rig, style):
    """The settings that choose a style. An example needs a clip to learn from."""
    return {"style": style, "example": examples.artist_clip(rig)} if style == "example" else {"style": style}


def test_no_style_is_left_out():
    assert set(every_style.args[1]) == set(style_settings.STYLES)


def test_a_new_style_is_one_small_class():
    rig = rigs.humanoid()
    result = api.bake(rig, style="waddle", root_motion=True)
    measure.assert_good_walk(measure.score(rig, rigs.LEGS["humanoid"], floor=0))
    assert result.warnings == ()
    left, right = motion.heads(rig, ["thigh.L", "thigh.R"]).swapaxes(0, 1)
    roll = np.degrees(np.arctan2((left - right)[:, 2], (left - right) @ motion.LEFT))
    assert motion.beats(roll) == 1
    assert np.ptp(roll) > 8


@every_style
@pytest.mark.parametrize(("kind", "stepping"), [("humanoid", "gait"), ("spider", "reactive")])
def test_it_follows_a_bend(style, kind, stepping):
    walker = Subject(kind)
    path = walker.path((0, 0), (0, -1.2), (1.2, -1.8), kind="BEZIER")
    clip = api.bake(walker.rig, path=path, stepping=stepping, fps=15, **styled(walker.rig, style)).clip
    assert clip.plan.trajectory.position[-1, :2] / walker.size == pytest.approx((1.2, -1.8), abs=0.05)
    walker.assert_planted()


@every_style
@pytest.mark.parametrize(("kind", "piece"), [("humanoid", "ramp"), ("quadruped", "stairs")])
def test_it_crosses_terrain(style, kind, piece):
    walker = Subject(kind)
    course = build_course(walker.size, [piece])
    clip = api.bake(walker.rig, path=course.path, terrain=course.terrain, fps=15, **styled(walker.rig, style)).clip
    assert clip.plan.trajectory.position[-1, 1] == pytest.approx(course.path.data.splines[0].points[-1].co.y)
    walker.assert_planted(course.terrain)


@every_style
def test_it_makes_a_set(style):
    rig = rigs.humanoid()
    results = api.bake_set(rig, root_motion=True, fps=20, **styled(rig, style))
    assert len(results) == 10
    for result in results:
        assign(rig, result.action)
        score = measure.score(rig, rigs.LEGS["humanoid"], floor=0, speed=0)
        assert result.settings.style == style
        assert not measure.faults_seen(score), result.action.name


@every_style
@pytest.mark.parametrize("build", ["with_ik", "with_reverse_foot"])
def test_it_drives_controls(style, build):
    rig = getattr(control_rigs, build)()
    result = api.bake(rig, root_motion=True, **styled(rig, style))
    score = measure.score(rig, rigs.LEGS["humanoid"], floor=0)
    assert not result.obstacles
    measure.assert_sound(score)
    assert score.stride > 0.3
