"""The three solvers, on legs as a bake solves them and on seeded random chains."""

import numpy as np
import pytest

from footfall.core.math import ik
from footfall.core.rig.anatomy.model import Anatomy, Leg
from footfall.core.rig.skeleton import Skeleton, Skin
from footfall.core.rig.standing import stand

every_solver = pytest.mark.parametrize("solver", ik.SWEEPS)
any_length = pytest.mark.parametrize("bones", range(2, 9))


def free_chains(rng, count, bones):
    return ik.Chains(rng.uniform(0.7, 1.3, (count, bones)), *(np.full((count, bones), way * np.inf) for way in (-1, 1)))


def standing_legs(bones, zigzag, limit=np.inf):
    """The two legs of a bare biped, as the poser solves them."""
    down = np.linspace(0, 1, bones + 1)
    joints = np.column_stack([0 * down, zigzag * (-1.0) ** np.arange(bones + 1) * (down % 1 > 0), 1 - down])
    points = [joints + (side, 0, 0) for side in (0.2, -0.2)]
    heads, tails = (
        np.vstack([(0, 0, z), *(each[part] for each in points)]) for z, part in ((1, np.s_[:-1]), (2, np.s_[1:]))
    )
    count, names = len(heads), tuple(map(str, range(len(heads))))
    parents = np.array([-1, 0, *range(1, bones), 0, *range(bones + 1, 2 * bones)])
    limits, axes = np.tile([-limit, limit], (count, 3, 1)), np.tile(np.eye(3), (count, 1, 1))
    skeleton = Skeleton(names, parents, heads, tails, axes, np.ones(count, bool), limits, Skin.empty())
    legs = Leg("L", "L", names[1 : bones + 1]), Leg("R", "R", names[bones + 1 :])
    (group,) = stand(skeleton, Anatomy(legs, (0, -1, 0), 0.0, "0")).leg_groups
    return group


def reach(group, distances, solver, tuck=0.0):
    """Solve from the leg's natural fold, as a bake does. Returns the chains and the solution."""
    distances = np.repeat(distances[:, None], 2, 1)
    chains = group.chains[np.tile([0, 1], len(distances))]
    start = group.natural_angles(distances, np.full(distances.shape, tuck)).reshape(distances.size, -1)
    return chains, ik.solve(chains, start, distances.ravel() + 0j, solver)


@every_solver
@any_length
def test_a_dead_straight_leg_reaches_targets_on_its_own_axis(solver, bones):
    group = standing_legs(bones, zigzag=0)
    distances = np.interp([0, 0.2, 0.5, 0.9, 0.999, 1], (0, 1), (group.min_reach[0], group.max_reach[0]))
    chains, solution = reach(group, distances, solver)
    assert np.abs(chains.ends(solution.angles) - distances.repeat(2)).max() < 1e-4


@every_solver
@any_length
def test_a_target_at_the_hip_folds_the_leg_as_far_as_it_goes(solver, bones):
    group = standing_legs(bones, zigzag=0)
    _, solution = reach(group, np.zeros(1), solver)
    assert solution.miss.max() <= group.min_reach[0] + 1e-4


@every_solver
@any_length
@pytest.mark.parametrize("tuck", [0, 0.5, 1])
def test_targets_that_jump_about_are_reached_inside_the_joints_limits(solver, bones, tuck):
    group = standing_legs(bones, zigzag=0.25 / bones, limit=0.9)
    distances = np.random.default_rng(bones).uniform(group.min_reach[0], group.max_reach[0], 75)
    chains, solution = reach(group, distances, solver, tuck)
    assert (solution.angles >= chains.low).all()
    assert (solution.angles <= chains.high).all()
    assert np.abs(chains.ends(solution.angles) - distances.repeat(2)).max() < 1e-3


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
