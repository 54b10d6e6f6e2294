"""The three solvers, on seeded random chains."""

import numpy as np
import pytest

from footfall.core.math import ik

every_solver = pytest.mark.parametrize("solver", ik.SWEEPS)
any_length = pytest.mark.parametrize("bones", range(2, 9))


def free_chains(rng, count, bones):
    return ik.Chains(rng.uniform(0.7, 1.3, (count, bones)), *(np.full((count, bones), way * np.inf) for way in (-1, 1)))


def limited_chains(rng, count, bones):
    sides = rng.choice([-1, 1], (count, bones))
    limits = np.sort([sides * rng.uniform(0.02, 0.3, sides.shape), sides * rng.uniform(0.9, 2.2, sides.shape)], 0)
    limits[:, :, 0] = [[-1], [1]]
    return ik.Chains(rng.uniform(0.5, 1.5, (count, bones)), *limits)


@every_solver
@any_length
def test_a_straight_chain_reaches_targets_on_its_own_axis(solver, bones):
    """Pitfall 5: on the axis, at the hip and at full reach."""
    shares = np.array([0, 0.2, 0.5, 0.9, 0.999, 1, -0.5])
    chains = ik.Chains(np.ones((7, bones)), np.full((7, bones), -np.inf), np.full((7, bones), np.inf))
    targets = shares * bones + 0j
    solution = ik.solve(chains, np.zeros((7, bones)), targets, solver)
    assert solution.reached.all()
    assert np.abs(chains.ends(solution.angles) - targets).max() < 1e-4 * bones


@every_solver
@any_length
def test_targets_from_legal_poses_are_reached_from_a_cold_start(solver, bones):
    """Pitfall 6."""
    rng = np.random.default_rng(bones)
    chains = limited_chains(rng, 150, bones)
    targets = chains.ends(rng.uniform(chains.low, chains.high))
    solution = ik.solve(chains, np.zeros((150, bones)), targets, solver)
    assert (solution.angles >= chains.low).all()
    assert (solution.angles <= chains.high).all()
    assert (np.abs(chains.ends(solution.angles) - targets) / chains.lengths.sum(1)).max() < 1e-3


@every_solver
def test_a_target_out_of_reach_is_reported_and_pointed_at(solver):
    rng = np.random.default_rng(1)
    chains = free_chains(rng, 50, 4)
    reach = chains.lengths.sum(1)
    targets = 1.5 * reach * np.exp(1j * rng.uniform(-3, 3, 50))
    solution = ik.solve(chains, rng.uniform(-0.6, 0.6, (50, 4)), targets, solver)
    assert not solution.reached.any()
    assert solution.miss == pytest.approx(0.5 * reach, rel=0.01)


@every_solver
def test_two_bones_agree_with_the_law_of_cosines_and_keep_their_side(solver):
    rng = np.random.default_rng(2)
    upper, lower = rng.uniform(0.7, 1.3, (2, 100))
    bend = rng.uniform(0.1, 2.5, 100)
    distance = np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(bend))
    chains = ik.Chains(
        np.column_stack([upper, lower]), np.tile([-np.inf, -3], (100, 1)), np.tile([np.inf, -0.01], (100, 1))
    )
    solution = ik.solve(chains, np.tile([0, -0.3], (100, 1)), distance * np.exp(1j * rng.uniform(-1, 1, 100)), solver)
    assert solution.angles[:, 1] == pytest.approx(-bend, abs=2e-3)
    assert solver != "two-bone" or solution.sweeps.max() == 1
