"""Settings for creatures that move together, and for the copies that make a herd."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting
from .limits import MOST_IN_HERD

FORMATIONS = {
    "herd": "Loosely, each at its own pace and on its own line",
    "file": "One behind the other",
    "keep": "Each in the place that it has among the others at the start",
}


# fmt: off
@dataclass(frozen=True)
class CrowdSettings:
    formation: str = setting(
        "herd", "choice", "Formation", "How creatures that are baked together share one path", "herd",
        choices=FORMATIONS)


@dataclass(frozen=True)
class HerdSettings:
    count: int = setting(
        12, "integer", "Count", "How many there are, with the rig itself", "herd", low=1, high=MOST_IN_HERD)
    spread: float = setting(
        1.0, "number", "Spread", "How widely they stand. At 2 the herd is twice as wide", "herd", low=0.5, high=10)
    seed: int = setting(
        0, "integer", "Seed", "Picks each one's place, size, pace and character", "herd", low=0, high=2**31 - 1)
# fmt: on
