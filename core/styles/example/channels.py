"""The channels of a clip that are not poses, such as scales and custom properties. They play by phase like the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...math import Array
from ...rig.animation import Channel
from .tracks import closed, sampled

_RAMP = 0.5  # a channel that ends this share of its range from its start winds on, and has no seam to close. Tuned


@dataclass(frozen=True, eq=False)
class Channels:
    names: tuple[Channel, ...]
    values: Array  # (frames, channels, 1) over a cycle, without the frame that repeats the first

    @staticmethod
    def of(channels: Mapping[Channel, Array], frames: Array) -> Channels | None:
        """Return a cycle that has these frames of a clip's channels. One past the clip's last is its first."""
        if not channels:
            return None
        values = np.stack(list(channels.values()), 1)
        values = values[np.where(frames < len(values), frames, frames[0])]
        winds = np.abs(values[-1] - values[0]) > _RAMP * np.ptp(values, axis=0)
        values = np.where(winds | [name.stepped for name in channels], values, closed(values))
        return Channels(tuple(channels), values[:-1, :, None])

    def reversed(self) -> Channels:
        return replace(self, values=np.roll(self.values[::-1], 1, 0))

    def at(self, phases: Array | None) -> Array:
        """Return the values (frames or 1, channels) at phases (frames, 1), or for None their usual values."""
        track, stepped = self.values[..., 0], [name.stepped for name in self.names]
        if phases is None:
            return np.where(stepped, track[:1], track.mean(0))
        smooth = sampled(self.values, phases, np.arange(len(stepped)))[..., 0].clip(track.min(0), track.max(0))
        return np.where(stepped, track[np.rint(phases[:, 0] * len(track)).astype(int) % len(track)], smooth)


def mixed(parts: Sequence[tuple[Channels | None, Array, Array | None]]) -> dict[Channel, Array]:
    """Return each channel's values (frames,), from examples' channels with their weights (frames,) and phases.

    Where an example lacks a channel, that is at rest. A stepped channel follows the example that weighs most.
    """
    played = [dict(zip(own.names, own.at(phases).T, strict=True)) if own else {} for own, _, phases in parts]
    weights, found = np.array([weight for _, weight, _ in parts]), {}
    for name in {name[:2]: name for each in played for name in each}.values():
        given = [each.get(name, each.get(name._replace(stepped=not name.stepped))) for each in played]
        rest = next(each for each in given if each is not None).mean() if name.rest is None else name.rest
        values = np.array([np.broadcast_to(rest if each is None else each, weights.shape[1]) for each in given])
        found[name] = (
            np.take_along_axis(values, weights.argmax(0)[None], 0)[0] if name.stepped else (weights * values).sum(0)
        )
    return found
