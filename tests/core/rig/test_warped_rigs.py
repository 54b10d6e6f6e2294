"""Every kind of rig, at seeded proportions, sizes and headings, is read rightly and walks well with no settings."""

import os

import numpy as np
import pytest

from footfall import api
from footfall.core.math import Z, axis_angle
from support import hard_skeletons, measure, rigs, skeletons

DESIGNS = (*skeletons.BILATERAL, *hard_skeletons.LEGGED)
SEEDS = range(int(os.environ.get("FOOTFALL_WARPS", "1")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("design", DESIGNS)
def test_a_warped_rig_walks_well(scene, design, seed):
    rng = np.random.default_rng([seed, DESIGNS.index(design)])
    bones, legs = design()
    rig = rigs.build("Rig", hard_skeletons.warped(bones, rng))
    rig.rotation_euler.z, rig.scale = rng.uniform(0, 7), [10 ** rng.uniform(-1, 2)] * 3
    scene.view_layers[0].update()
    assert [list(leg.bones) for leg in api.detect(rig).legs] == legs
    api.bake(rig, root_motion=True)
    measure.assert_good_walk(measure.score(rig, legs), forward=axis_angle(Z, rig.rotation_euler.z) @ (0, -1, 0))
