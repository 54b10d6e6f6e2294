"""The largest jobs that Footfall takes on. Each is refused before anything is allocated."""

from __future__ import annotations

from ..errors import FootfallError

MOST_LEGS = 500
MOST_FRAMES = 100_000
MOST_KEYS = 50_000_000
_KEYS_PER_POSE = 4


def check_size(legs: int, bones: int, frames: float) -> None:
    if legs > MOST_LEGS:
        raise FootfallError(f"The rig has {legs} legs and the limit is {MOST_LEGS}. Remove some from the list.")
    if not frames <= MOST_FRAMES:
        raise FootfallError(
            f"The clip would last {frames:,.0f} frames and the limit is {MOST_FRAMES:,}. "
            "Raise the speed, shorten the route or lower the frame rate."
        )
    keys = bones * frames * _KEYS_PER_POSE
    if keys > MOST_KEYS:
        raise FootfallError(
            f"The clip would need {keys:,.0f} keys and the limit is {MOST_KEYS:,}. Bake the route in shorter parts."
        )
