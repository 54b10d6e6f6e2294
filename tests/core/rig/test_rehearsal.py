"""A wrong reading is seen when it is posed. It gives way to a better one, or else is told with its correction."""

from dataclasses import replace

import numpy as np
import pytest

from footfall import api
from footfall.core.rig import rehearsal
from footfall.core.rig.anatomy.corrections import with_forward, with_knee, with_leg
from footfall.core.rig.anatomy.detect import find_anatomy
from footfall.scene.rig.reading import read_skeleton
from support import measure, odd_skeletons, rigs, skeletons
from support.hard_skeletons import reparented
from support.odd_skeletons import SHANKS, person
from support.rigs import chain
from support.skeletons import HUMAN_LEGS, LEG

pytestmark = pytest.mark.usefixtures("scene")


def feet_left_out():
    foot = chain("foot", None, [(0.1, 0, 0.08), (0.1, -0.6, 0.03)], 0.04)

    def spoil(skeleton, anatomy):
        for side in "LR":
            anatomy = with_leg(skeleton, anatomy, (f"thigh.{side}", f"shin.{side}"))
        return anatomy

    return person([*SHANKS, *foot]), spoil, "foot"


def arms_as_legs():
    stub = chain("stub", "chest", [(0.2, 0, 1.4), (0.2, 0, 1.2)], 0.03)
    return person(arm=stub), lambda skeleton, anatomy: with_leg(skeleton, anatomy, ("stub.L",)), "spare"


def a_leg_twice():
    copy = [(f"ik_{name}", "hips" if parent == "hips" else f"ik_{parent}", *rest) for name, parent, *rest in LEG[:3]]
    bones = [*person(), *copy]
    return bones, lambda skeleton, anatomy: with_leg(skeleton, anatomy, ("ik_thigh", "ik_shin", "ik_foot")), "spare"


def one_knee_out():
    return person(), lambda skeleton, anatomy: with_knee(anatomy, "R", "out"), "twin"


def hip_bones_as_thighs():
    def spoil(skeleton, anatomy):
        legs = (replace(leg, bones=tuple(f"{n}.{leg.side}" for n in "abc"), girdle=None) for leg in anatomy.legs)
        return replace(anatomy, legs=tuple(legs))

    return odd_skeletons.hips_from_the_middle()[0], spoil, "hip"


def facing_sideways():
    return person(), lambda skeleton, anatomy: with_forward(skeleton, anatomy, (1, 0, 0)), "across"


WRONG = (feet_left_out, arms_as_legs, a_leg_twice, one_knee_out, hip_bones_as_thighs, facing_sideways)


def misread(monkeypatch, case):
    """A rig on which detection gives a wrong reading, with the right one and the kind of the flaw."""
    bones, spoil, kind = case()
    rig = rigs.build("Rig", bones)
    skeleton = read_skeleton(rig)
    right = rehearsal.best_anatomy(skeleton)
    monkeypatch.setattr(rehearsal, "find_anatomy", lambda skeleton, _: spoil(skeleton, right))
    return rig, right, kind


def outline(anatomy):
    return sorted(leg.bones for leg in anatomy.legs), {leg.knee for leg in anatomy.legs}, abs(anatomy.forward[1])


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_reading_gives_way_to_a_better_one(monkeypatch, case):
    rig, right, kind = misread(monkeypatch, case)
    found = api.detect(rig)
    assert outline(found) == outline(right)
    assert kind not in {doubt.kind for doubt in found.doubts}


@pytest.mark.parametrize("case", WRONG)
def test_a_flaw_that_is_left_is_told_and_one_click_corrects_it(monkeypatch, case):
    rig, right, kind = misread(monkeypatch, case)
    monkeypatch.setattr(rehearsal, "_MOST_READINGS", 1)
    doubt = api.anatomy_of(rig).doubts[0]
    assert doubt.kind == kind
    assert doubt.taken in api.bake(rig).warnings
    while [each for each in api.anatomy_of(rig).doubts if each.kind == kind]:
        api.take_other_reading(rig, 1)
    assert outline(api.anatomy_of(rig)) == outline(right)
    assert doubt.taken not in api.bake(rig).warnings


def test_a_rig_is_rehearsed_once(monkeypatch):
    rig, posed, flaws_of = rigs.humanoid(), [], rehearsal.flaws_of
    monkeypatch.setattr(rehearsal, "flaws_of", lambda character: posed.append(1) or flaws_of(character))
    for speed in (0.8, 1.2):
        api.bake(rig, speed=speed)
    assert len(posed) == 1


@pytest.mark.parametrize("seed", range(6))
def test_bones_that_lose_their_parents_at_random_are_joined_as_they_were(seed):
    bones, rng = person(), np.random.default_rng(seed)
    cut = {name: None for name, *_ in bones[1:] if rng.random() < 0.6 or name.startswith(("thigh", "clavicle"))}
    skeleton = read_skeleton(rig := rigs.build("Rig", reparented(bones, **cut)))
    assert [list(leg.bones) for leg in find_anatomy(skeleton).legs] == HUMAN_LEGS
    parents = {name: skeleton.names[parent] for name, parent in zip(skeleton.names, skeleton.parents) if parent >= 0}
    assert [parents[name] for name in ("head", "hand.L", "forearm.R")] == ["neck", "forearm.L", "upper_arm.R"]
    if not seed:
        api.bake(rig, root_motion=True)
        measure.assert_good_walk(measure.score(rig, skeletons.HUMAN_LEGS))
