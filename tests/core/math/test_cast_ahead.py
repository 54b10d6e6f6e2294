"""Rays that are cast ahead in batches give the answers of those cast one by one, on seeded inputs."""

import numpy as np
import pytest

from footfall.core.math import Z, axis_angle, carrying
from footfall.core.math.ground import Hits
from footfall.core.math.moving_ground import GroundOfParts, RigidGround
from footfall.core.math.soundings import Soundings
from footfall.core.work import finish

_FPS = 30


class Slabs:
    """Level surfaces, each a row of its first X, its last X and its height. Rays go straight down."""

    def __init__(self, slabs):
        self.slabs, self.casts = np.array(slabs), 0

    def cast(self, origins, directions, reach, time=0.0):
        self.casts += 1
        first, last, height = self.slabs.T
        x, drops = origins[..., :1], origins[..., 2:] - height
        drop = np.where((first <= x) & (x < last) & (drops >= 0), drops, np.inf).min(-1)
        found = drop <= reach
        points = origins - Z * np.where(found, drop, 0)[..., None]
        return Hits(np.where(found, drop, np.inf), points, np.broadcast_to(Z, origins.shape), found)

    def nearest(self, points, reach, time=0.0):
        return self.cast(points + Z * reach / 2, -Z, reach)


@pytest.mark.parametrize("seed", range(5))
def test_soundings_follow_steps_pits_and_low_bridges(seed):
    rng = np.random.default_rng(seed)
    edges, heights = np.cumsum(rng.uniform(0.5, 3, 21)) - 3, np.cumsum(rng.uniform(-0.4, 0.4, 20))
    floor = np.column_stack([edges[:-1], edges[1:], heights])
    ground = Slabs([*floor[rng.random(20) < 0.8], *(floor[::4] + Z * 0.7)])
    places = np.arange(0, 25, 0.05)[:, None, None] * (1, 0, 0) + np.array([(0, 0, 0), (0.2, 1, 0)])
    soundings, height = Soundings(ground, places, 0.5), heights[0]
    for sample, lanes in enumerate(places):
        tops, depth = height + rng.uniform(0.45, 0.55, 2), rng.uniform(1, 1.2)
        wanted = tops - ground.cast(lanes + np.outer(tops, Z), -Z, depth).distance
        assert [each.height for each in soundings.under(sample, tops.tolist(), depth)] == pytest.approx(wanted)
        height = wanted[0] if np.isfinite(wanted[0]) else height
    assert ground.casts < 1.5 * len(places)


@pytest.mark.parametrize("carried", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_platforms_carry_a_walk_as_they_do_frame_by_frame(seed, carried, monkeypatch):
    rng, times, parts, boxes = np.random.default_rng(seed), np.arange(200) / _FPS, [], []
    for first in range(-2, 10, 2):
        moves = np.tile(np.eye(4), (len(times), 1, 1))
        waves = np.sin(np.outer(times, rng.uniform(0.5, 3, 4)))
        moves[:, :3, :3], moves[:, :3, 3] = axis_angle(Z, 0.1 * waves[:, 3]), 0.2 * waves[:, :3]
        parts.append(RigidGround(Slabs([(first, first + 2, 0)]), moves, _FPS))
        boxes.append(np.array([[(first - 2, -9, -1), (first + 4, 9, 1)]], float))
    feelers = times[:, None, None] * (1, 0, 0) + np.array([(0, 0, 0), (0.4, 0, 0), (0, 0.2, 0)])
    walk = GroundOfParts(parts, boxes, _FPS, 0.01), np.eye(4), feelers, times, (0.0, 0.5, 3.0), carried
    batched = finish(carrying.carrying_moves(*walk))
    monkeypatch.setattr(carrying, "_RUN", 1)
    assert np.abs(batched - np.eye(4)).max() > 0.1
    assert batched == pytest.approx(finish(carrying.carrying_moves(*walk)), abs=1e-3)
