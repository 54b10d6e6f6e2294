"""The grid of heights and the solver along time, against exact answers on seeded inputs."""

import numpy as np
import pytest

from footfall.core.math import Z, unit
from footfall.core.math.ground import Hits
from footfall.core.math.relief import Relief
from footfall.core.math.tridiagonal import solve_tridiagonal


class Decks:
    """Surfaces z = height(x, y), each with its slope along X, for rays straight down."""

    def __init__(self, *heights, slope=0.0):
        self.heights, self.normal, self.rays = heights, unit(np.array([-slope, 0, 1])), 0

    def cast(self, origins, directions, reach, time=0.0):
        self.rays += len(origins)
        drops = np.array([origins[:, 2] - height(*origins[:, :2].T) for height in self.heights])
        drop = np.where((drops >= 0) & (drops <= reach), drops, np.inf).min(0)
        found = np.isfinite(drop)
        return Hits(drop, origins - np.outer(np.where(found, drop, 0), Z), np.tile(self.normal, (len(drop), 1)), found)


@pytest.mark.parametrize("seed", range(3))
def test_a_slope_is_exact_however_high_the_rays_started_before(seed):
    rng = np.random.default_rng(seed)
    slope = rng.uniform(-0.8, 0.8)
    relief = Relief(ground := Decks(lambda x, y: slope * x, slope=slope), Z, 0.1, 2.5)
    points = rng.uniform(-1, 1, (5000, 3))
    above = points[:, 2] - slope * points[:, 0]
    relief.heights(points, points[:, 2] + 6)
    heights, normals = relief.heights(points, points[:, 2] + 1 - above)
    assert heights == pytest.approx(above)
    assert normals == pytest.approx(np.tile(ground.normal, (len(points), 1)))
    assert ground.rays < len(points) / 2


def test_a_bridge_and_the_floor_under_it_are_told_apart():
    relief = Relief(Decks(lambda x, y: 0 * x, lambda x, y: 0 * x + 1), Z, 0.1, 2.5)
    points = np.array([(0, 0, 0.1), (0, 0, 1.2)] * 2)
    assert relief.heights(points, points[:, 2] + 0.4)[0] == pytest.approx([0.1, 0.2] * 2)


def still(ground):
    ground.box = np.array([(-9, -9, -2), (9, 9, 2)])
    return ground


@pytest.mark.parametrize("seed", range(3))
def test_the_skyline_gives_the_same_heights_and_casts_no_ray_twice(seed):
    rng = np.random.default_rng(seed)
    slope = rng.uniform(-0.2, 0.2) * bool(seed)
    decks = lambda x, y: slope * x + 0.3 * (y > 0), lambda x, y: np.where(np.abs(x) < 0.5, slope * x + 1.5, -9)
    points, ground = rng.uniform(-3, 3, (4000, 3)) * (1, 1, 0.1), still(Decks(*decks, slope=slope))
    tops = np.where(rng.random(len(points)) < 0.5, 1.0, 1.8)  # under the bridge, or over it
    wanted = Relief(Decks(*decks, slope=slope), Z, 0.1, 2.5).heights(points, tops)
    first = Relief(ground, Z, 0.1, 2.5).heights(points, tops)
    assert np.column_stack(first) == pytest.approx(np.column_stack(wanted), abs=1e-5)
    ground.rays, in_the_open = 0, np.abs(points[:, 0]) > 0.7
    again = Relief(ground, Z, 0.1, 2.5).heights(points[in_the_open], tops[in_the_open])
    assert (again[0] == first[0][in_the_open]).all()
    assert not ground.rays


def test_what_one_bake_raises_is_not_kept_for_the_next():
    ground, point = still(Decks(lambda x, y: 0 * x)), np.array([(0, 0, 0.3)])
    assert Relief(ground, Z, 0.1, 2.5).raise_to(point, np.ones(1))[0] == pytest.approx([0])
    assert Relief(ground, Z, 0.1, 2.5).heights(point, np.ones(1))[0] == pytest.approx([0.3])


def test_the_way_out_of_a_riser_is_sideways():
    relief = Relief(Decks(lambda x, y: 0.5 * (x > 0.01)), Z, 0.025, 2.5)
    distances, ways = relief.distances(np.array([(0.02, 0, 0.1)]), np.ones(1))
    assert -0.06 < distances[0] < 0
    assert ways[0, 0] < -0.7


@pytest.mark.parametrize("count", [1, 2, 3, 8, 21])
def test_blocks_along_time_are_solved_as_the_whole_matrix_is(count):
    rng, size = np.random.default_rng(count), 4
    roots, coupling, right = (
        rng.normal(size=(count, size, size)),
        rng.normal(size=(count, size, size)),
        rng.normal(size=(count, size)),
    )
    diagonal = roots @ roots.swapaxes(1, 2) + 10 * np.eye(size)
    whole = np.zeros((count, size, count, size))
    for row in range(count):
        whole[row, :, row] = diagonal[row]
        if row:
            whole[row - 1, :, row], whole[row, :, row - 1] = coupling[row - 1], coupling[row - 1].T
    expected = np.linalg.solve(whole.reshape(count * size, -1), right.ravel())
    assert solve_tridiagonal(diagonal, coupling, right).ravel() == pytest.approx(expected)
