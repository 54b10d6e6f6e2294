"""FABRIK, CCD and the two-bone solution on the same chains and targets."""

import numpy as np
from timing import best_of, table

from footfall.core.math.ik import SWEEPS, Chains, solve

CHAINS = 8000


def solver_table():
    rows = []
    for bones in (2, 4, 8):
        bends = np.ones((CHAINS, bones))
        low, high = 0 * bends, 2.6 * bends
        low[:, 0], high[:, 0] = -np.inf, np.inf
        chains, start = Chains(bends / bones, low, high), bends * 1.2 / bones
        directions = np.exp(1j * np.random.default_rng(0).uniform(-1, 1, CHAINS))
        for reach in (0.7, 0.9, 0.995):
            rows += [
                (bones, f"{reach:.1%}", name, *_measure(chains, start, reach * directions, name)) for name in SWEEPS
            ]
    return table(("Bones", "Reach", "Solver", "Iterations", "ms (CPU)", "Worst error, % of length"), rows)


def _measure(chains, start, targets, solver):
    solution = solve(chains, start, targets, solver)
    time = best_of(3, lambda: solve(chains, start, targets, solver))
    return f"{solution.sweeps.mean():.1f}", time, f"{100 * solution.miss.max():.4f}"
