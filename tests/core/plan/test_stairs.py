"""Ordinary stairs: every step on them is like the last."""

import numpy as np
import pytest

from footfall import api
from footfall.jobs.rig.anatomy import character_of
from footfall.scene.generated.course import add_path, build_course, extrude
from support import examples, motion, rigs
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
RISERS = 5


def _climb(subject, rise, run, start=2.0, **settings):
    """Bake up a flight, over a landing and down again."""
    up = [(start + step * run, (step + high) * rise) for step in range(RISERS) for high in (0, 1)]
    end = 2 * up[-1][0] + 1.5
    terrain = subject.solids([(-3, 0), *up, *[(end - x, z) for x, z in up[::-1]], (end + 3, 0)])
    result = api.bake(subject.rig, path=subject.straight(end - start + 2), terrain=terrain, fps=30, **settings)
    assert not result.warnings
    subject.assert_planted(terrain)
    return result


def _treads(subject, result, legs, rise):
    """The treads between floor and landing that these legs land on, in order, and the seconds when they do."""
    steps = result.clip.plan.steps
    order = [step for step in np.argsort(steps.land) if steps.leg[step] in legs]
    levels = np.rint(steps.position[order, 2] / subject.size / rise).astype(int)
    inner = (levels > 0) & (levels < RISERS)
    return levels[inner].tolist(), steps.land[order][inner]


@pytest.mark.parametrize(("run", "start"), [(0.28, 2.0), (0.24, 2.33)])
def test_a_person_takes_each_tread_with_one_foot_in_an_even_rhythm(run, start):
    subject = Subject("humanoid")
    result = _climb(subject, 0.16, run, start)
    levels, seconds = _treads(subject, result, (0, 1), 0.16)
    assert levels == [1, 2, 3, 4, 4, 3, 2, 1]
    beats = np.diff(seconds.reshape(2, -1))
    assert beats.max() < 1.15 * beats.min()
    assert result.quality.flip < 35

    anatomy = api.anatomy_of(subject.rig)
    lean = motion.pitches(subject.rig, [anatomy.head, anatomy.body])[:, 0] * -1
    assert lean[round(seconds[2] * 30)] > lean[round(seconds[6] * 30)] + 8


def test_a_dog_takes_stairs_without_a_patter():
    subject = Subject("quadruped")
    result = _climb(subject, 0.2, 0.45)
    for leg in range(4):
        levels, _ = _treads(subject, result, (leg,), 0.2)
        assert np.diff(levels[: len(levels) // 2]).min() > 0, "a paw never lands twice on one tread"
    assert result.quality.flip < 45


def test_short_forelegs_stay_planted_on_stairs_with_reactive_stepping():
    rig = rigs.load_shared("q_wolf.glb")
    course = build_course(api.bake(rig).clip.character.leg_length, ["stairs"])
    assert api.bake(rig, path=course.path, terrain=course.terrain, stepping="reactive", fps=15).warnings == ()


def test_a_biped_brings_both_feet_onto_each_tread_that_is_high_for_its_legs():
    subject = Subject("humanoid")
    levels, _ = _treads(subject, _climb(subject, 0.3, 0.4), (0, 1), 0.3)
    assert levels[:8] == [1, 1, 2, 2, 3, 3, 4, 4]


def _faults_on_a_steep_slope(example):
    rig = rigs.load_shared("kaykit_knight.glb")
    course = build_course(character_of(rig).leg_length, ["ramp"])
    return {fault.figure for fault in api.bake(rig, path=course.path, terrain=course.terrain, example=example).faults}


@pytest.mark.parametrize("example", [None, "Walking_A"])
def test_a_stubby_biped_takes_a_steep_slope_on_sound_legs_with_its_cape_clear(example):
    assert _faults_on_a_steep_slope(example) == set()


@pytest.mark.parametrize(
    ("name", "example"), [("kaykit_knight.glb", "Walking_A"), ("m2m_bird.glb", "Walk"), ("kenney_mini.glb", "walk")]
)
def test_short_legs_keep_their_ankles_under_their_hips_over_a_rise(name, example):
    rig = rigs.load_shared(name)
    size = character_of(rig).leg_length
    rise = [(3 + x, 0.2 * (1 - np.cos(x * np.pi / 2))) for x in np.linspace(0, 4, 40)]
    terrain = extrude("Terrain", [np.array([(-3, 0), *rise, (14, 0)])], size, 6)
    result = api.bake(
        rig, path=add_path("Path", np.array([(0, 0, 0), (0, -10 * size, 0)])), terrain=terrain, example=example
    )
    assert result.quality.flip < 70
    assert "flip" not in {fault.figure for fault in result.faults}


@pytest.mark.parametrize("from_example", [False, True])
def test_low_steps_do_not_drag_over_hills(from_example):
    dog = Subject("quadruped")
    shuffle = {"step_height": 0.02 * dog.size, "stride": 0.7 * dog.size}
    style = {"example": examples.artist_clip(dog.rig, **shuffle)} if from_example else shuffle
    course = build_course(dog.size, ["hills"])
    api.bake(dog.rig, path=course.path, terrain=course.terrain, **style)
    dog.assert_planted(course.terrain)


def test_folded_wings_clear_the_slope_behind_them():
    rig = rigs.load_shared("m2m_bird.glb")
    course = build_course(character_of(rig).leg_length, ["ramp"])
    assert api.bake(rig, path=course.path, terrain=course.terrain, example="Walk").quality.under < 3
