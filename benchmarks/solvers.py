"""FABRIK, CCD and the two-bone solution on the same chains and targets."""

import numpy as np
from timing import best_of, table

from footfall.core.math.ik import SWEEPS, Chains, solve

CHAINS = 8000
# Each case is the number of bones in a chain, and the target's distance as a share of the chain's length.
CASES = {"2 bones": (2, 0.9), "4 bones": (4, 0.9), "8 bones": (8, 0.9), "8 bones, nearly straight": (8, 0.995)}


def solver_table():
    rows = []
    for solver in SWEEPS:
        times, iterations, errors = zip(*(_measure(solver, *case) for case in CASES.values()))
        rows.append((solver, *times, f"{min(iterations):.0f} to {max(iterations):.0f}", f"{100 * max(errors):.4f}"))
    return table(("Solver", *CASES, "Iterations", "Worst error, % of length"), rows)


def _measure(solver, bones, reach):
    bends = np.ones((CHAINS, bones))
    low, high = 0 * bends, 2.6 * bends
    low[:, 0], high[:, 0] = -np.inf, np.inf
    chains, start = Chains(bends / bones, low, high), bends * 1.2 / bones
    targets = reach * np.exp(1j * np.random.default_rng(0).uniform(-1, 1, CHAINS))
    solution = solve(chains, start, targets, solver)
    return best_of(3, lambda: solve(chains, start, targets, solver)), solution.sweeps.mean(), solution.miss.max()
