"""The foot lock on made-up soles: what it holds still, and that it comes to rest."""

import numpy as np
import pytest

from footfall.core.gait.footsteps import Contacts
from footfall.core.math.filters import Timeline
from footfall.core.pose.feet.lock import lock_feet

FRAMES = 12
STANDING = Contacts(
    **{name: np.zeros((FRAMES, 1), int) for name in Contacts.__dataclass_fields__}
    | {"down": np.ones((FRAMES, 1), bool)}
)


def locked(points):
    return points + lock_feet(Timeline(FRAMES, 30, 1.0, False), STANDING, points, slack=0.007)[..., None]


def flat_sole(rng):
    return np.tile(rng.uniform(-0.1, 0.1, (3, 8)) * [[1], [1], [0]], (FRAMES, 1, 1, 1))


@pytest.mark.parametrize("seed", range(8))
def test_a_sole_that_slips_and_sinks_is_held_on_the_ground(seed):
    rng = np.random.default_rng(seed)
    points = locked(flat_sole(rng) + rng.normal(0, 0.02, (FRAMES, 1, 3, 1)))
    assert np.abs(np.diff(points, axis=0)).max() < 1e-9
    assert np.abs(points[:, :, 2]).max() < 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_a_heel_that_the_shin_drags_does_not_pull_the_rest_of_the_sole_along(seed):
    rng = np.random.default_rng(seed)
    points = flat_sole(rng)
    points[:, 0, 0, 0] += np.arange(FRAMES) * rng.uniform(0.02, 0.04)
    points[:, 0, 2, 0] -= rng.uniform(0, 0.004, FRAMES)
    points = locked(points)
    assert np.abs(np.diff(points[:, :, :2, 1:], axis=0)).max() < 1e-9
    assert points[:, :, 2].min() > -1e-9
