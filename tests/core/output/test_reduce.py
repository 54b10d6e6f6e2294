"""Key reduction on seeded random curves."""

import numpy as np
import pytest

from footfall.core.math.curves import bezier
from footfall.core.output.reduce import fit_keys, reduce_keys


def misses(values, keys):
    played = values.copy()
    for key, (first, last) in enumerate(zip(keys.frames, keys.frames[1:])):
        inner = np.array([keys.handle_values[key, 1], keys.handle_values[key + 1, 0]])
        played[first : last + 1] = bezier(values[first], inner, values[last], np.linspace(0, 1, last - first + 1))
    return np.linalg.norm(played - values, axis=1)


@pytest.mark.parametrize("seed", range(12))
def test_keys_stay_in_tolerance_and_none_is_to_spare(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 200))
    values = np.sin(np.outer(np.arange(count), rng.uniform(0.05, 0.6, 3)) + rng.uniform(0, 6, 3))
    tolerance, kept = np.full(count, 10 ** rng.uniform(-3, -1.5)), rng.random(count) < 0.04
    keys = reduce_keys(values, tolerance, kept)
    assert {0, count - 1, *np.flatnonzero(kept)} <= set(keys.frames)
    assert (misses(values, keys) <= tolerance).all()
    for place, frame in enumerate(keys.frames[1:-1], 1):
        if not kept[frame] and keys.frames[place + 1] - keys.frames[place - 1] <= 16:
            assert (misses(values, fit_keys(values, np.delete(keys.frames, place))) > tolerance).any()
