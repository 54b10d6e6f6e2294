"""Linear systems along time, in which each frame's unknowns depend on those of the frames on both sides."""

from __future__ import annotations

import numpy as np

from .vectors import Array, Values

_FEW = 70  # unknowns, up to which the whole matrix is quicker to solve than its blocks. Measured


class SmoothSteps:
    """Least squares for small steps (rows, freedoms) that change little from a row to the next."""

    def __init__(self, costs: Array, joined: Array, smoothing: float) -> None:
        """`joined` (rows - 1,) is False before a gap, where steps fade to nothing over about `smoothing` rows."""
        blocks = costs[:, :, None] * np.eye(costs.shape[1])
        self._diagonal, self._right = blocks * (1 + 2 * smoothing**2), np.zeros(costs.shape)
        self._coupling = np.zeros(blocks.shape)
        self._coupling[:-1] = -np.minimum(blocks[1:], blocks[:-1]) * smoothing**2 * joined[:, None, None]

    def ask(self, rows: Array, slopes: Array, change: Array, cost: float, later: Array | None = None) -> None:
        """Ask that `slopes` (n, freedoms) times these rows' steps, plus `later` times the next rows', be `change`."""
        np.add.at(self._diagonal, rows, cost * slopes[:, :, None] * slopes[:, None])
        np.add.at(self._right, rows, cost * slopes * change[:, None])
        if later is not None:
            self.ask(rows + 1, later, change, cost)
            np.add.at(self._coupling, rows, cost * slopes[:, :, None] * later[:, None])

    def ask_of_all(self, slopes: Array, change: Array, costs: Array) -> None:
        """Ask that on each row a point with these `slopes` (rows, freedoms, 3) move by `change` (rows, 3)."""
        self._diagonal += costs[:, None, None] * slopes @ slopes.swapaxes(1, 2)
        self._right += costs[:, None] * (slopes @ change[..., None])[..., 0]

    def solve(self) -> Array:
        return solve_tridiagonal(self._diagonal, self._coupling, self._right)


class EvenSteps:
    """Least squares for steps (frames, freedoms) that bring some vectors' second differences to wanted values."""

    def __init__(self, costs: Array, wanted: Array) -> None:
        """Each freedom has a cost for a step that differs from the one `wanted`."""
        self._diagonal, self._right = costs[:, :, None] * np.eye(costs.shape[1]), costs * wanted

    def ask(self, frames: Array, slopes: Array, change: Array, costs: Values) -> None:
        """Ask that `slopes` (n, freedoms) times these frames' steps be `change`."""
        weighted = slopes * np.reshape(costs, (-1, 1))
        np.add.at(self._diagonal, frames, weighted[:, :, None] * slopes[:, None])
        np.add.at(self._right, frames, weighted * change[:, None])

    def solve(self, frames: Array, slopes: Array, change: Array, costs: Array) -> Array:
        """Return the steps on `frames`, which follow each other in time.

        Vectors with `slopes` (frames, n, freedoms, 3) are to gain `change` (frames, n, 3) in their second difference,
        at `costs` (frames, n).
        """
        count, size = len(frames), self._right.shape[1]
        bands, right = np.zeros((3, count + count % 2, size, size)), np.zeros((count + count % 2, size))
        bands[0], bands[0, :count], right[:count] = np.eye(size), self._diagonal[frames], self._right[frames]
        roots = np.sqrt(costs[frames[1:-1]])[..., None]
        terms = [
            (share * roots[..., None] * slopes[frames[at : count - 2 + at]]).swapaxes(1, 2).reshape(count - 2, size, -1)
            for at, share in enumerate((1, -2, 1))
        ]
        for at, term in enumerate(terms):
            right[at : count - 2 + at] += (term @ (roots * change[frames[1:-1]]).reshape(count - 2, -1, 1))[..., 0]
            for apart, later in enumerate(terms[at:]):
                bands[apart, at : count - 2 + at] += term @ later.swapaxes(1, 2)
        # Two frames make one row, so that each row depends only on its neighbours.
        (own, near, far), (next_own, next_near, next_far) = bands[:, ::2], bands[:, 1::2]
        diagonal = np.block([[own, near], [near.swapaxes(1, 2), next_own]])
        coupling = np.block([[far, 0 * far], [next_near, next_far]])
        return solve_tridiagonal(diagonal, coupling, right.reshape(-1, 2 * size)).reshape(-1, size)[:count]


def solve_tridiagonal(diagonal: Array, coupling: Array, right: Array) -> Array:
    """Solve a symmetric system of blocks (n, d, d) for `right` (n, d). `coupling[i]` joins row i to i + 1.

    Each round takes out every second row (cyclic reduction), so that numpy works on many rows at once.
    """
    count, size = right.shape
    if count == 1 or right.size <= _FEW:
        whole, rows = np.zeros((count, size, count, size)), np.arange(count)
        whole[rows, :, rows], whole[rows[:-1], :, rows[1:]] = diagonal, coupling[:-1]
        whole[rows[1:], :, rows[:-1]] = coupling[:-1].swapaxes(1, 2)
        return np.linalg.solve(whole.reshape(right.size, -1), right.ravel()).reshape(count, size)
    odd, even = count // 2, (count + 1) // 2
    before, after = coupling[: count - 1 : 2], coupling[1::2].copy()
    after[even - 1 :] = 0
    known = np.concatenate([before.swapaxes(1, 2), after, right[1::2, :, None]], 2)
    solved = np.linalg.solve(diagonal[1::2], known)
    from_next, from_last = before @ solved, (after.swapaxes(1, 2) @ solved)[: even - 1]
    blocks, joins, rest = diagonal[::2].copy(), np.zeros((even, size, size)), right[::2].copy()
    blocks[:odd] -= from_next[..., :size]
    blocks[1:] -= from_last[..., size:-1]
    joins[:odd] = -from_next[..., size:-1]
    rest[:odd] -= from_next[..., -1]
    rest[1:] -= from_last[..., -1]
    answer = np.zeros((count + 1, size))
    answer[:count:2] = solve_tridiagonal(blocks, joins, rest)
    neighbours = np.hstack([answer[: count - 1 : 2], answer[2::2]])
    answer[1:count:2] = solved[..., -1] - (solved[..., :-1] @ neighbours[..., None])[..., 0]
    return answer[:count]
