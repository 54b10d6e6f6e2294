"""The quick ways through many frames give what the plain ways give."""

import numpy as np
import pytest

from footfall.core.analysis import joints
from footfall.core.math import cos_and_sin, from_rotvec, least, rotate
from footfall.core.math.filters import padded, smooth
from footfall.core.math.skinning import Probes, Skin


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("radius", [1.5, 7, 40.3, 200])
@pytest.mark.parametrize("count", [2, 32, 65, 500])
def test_smoothing_is_a_convolution_with_a_bell(count, radius, loop):
    values, reach = np.random.default_rng(count).normal(size=(count, 2)), int(np.ceil(radius)) - 1
    values[-1] = values[0 if loop else -1]
    bell = 1 + np.cos(np.pi / radius * np.arange(-reach, reach + 1))
    wanted = [np.convolve(column, bell / bell.sum(), "valid") for column in padded(values, reach, loop).T]
    np.testing.assert_allclose(smooth(values, radius, loop).T, wanted, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_no_skin_under_a_floor_is_passed_over(seed):
    random = np.random.default_rng(seed)
    rest = random.normal(size=(12, 3)) * 2
    groups = [
        Skin(rest[bone] + random.normal(size=(9, 3)) / 3, np.tile([bone, bone - 1], (9, 1)), np.full((9, 2), 0.5))
        for bone in range(1, 12)
    ]
    probes = Probes.of(groups, rest)
    rotations, heads = from_rotvec(random.normal(size=(30, 12, 3)) / 9), rest + random.normal(size=(30, 12, 3)) / 9
    wanted = probes.skinned(rotations[:, probes.bones], heads[:, probes.bones])[:, :, 2].min(-1)
    floor = float(np.median(wanted))
    low, heights = probes.lowest(rotations, heads, floor)
    found = np.full(wanted.shape, np.inf)
    found[:, low] = heights
    assert len(low) < len(groups)
    np.testing.assert_allclose(np.minimum(found, floor), np.minimum(wanted, floor), atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_no_near_pair_of_bones_is_passed_over(seed):
    random = np.random.default_rng(seed)
    heads = random.normal(size=(160, 3)) + np.cumsum(random.normal(size=(6, 160, 3)) / 4, 0)
    bones, within = np.arange(160).reshape(-1, 2, 2), 0.2
    found, wanted = joints._least_gaps(heads, bones, 30, within), joints._passing_gaps(heads[:, bones], 30, within)
    assert (wanted < within).any()
    np.testing.assert_allclose(np.minimum(found, within), np.minimum(wanted, within))


def test_many_cosines_and_sines_hold_at_every_half_turn():
    angles = np.pi * np.linspace(-4, 4, 4001)
    np.testing.assert_allclose(cos_and_sin(angles), (np.cos(angles), np.sin(angles)), rtol=0, atol=1e-15)


def test_long_arrays_are_rotated_and_reduced_as_short_ones_are():
    random = np.random.default_rng(0)
    rotations, vectors = from_rotvec(random.normal(size=(400, 5, 3))), random.normal(size=(5, 3))
    np.testing.assert_allclose(rotate(rotations, vectors), (rotations @ vectors[..., None])[..., 0], atol=1e-12)
    np.testing.assert_array_equal(least(rotations[:, :, 2]), rotations[:, :, 2].min(-1))
