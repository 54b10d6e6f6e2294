"""Unreal's IK helper bones, which hang from the root and must be keyed to stay on their hands and feet."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..math import Array, length

_HELPER = re.compile(r"(?:.*:)?ik_(foot|hand)[_.](l|r|gun)", re.IGNORECASE)
_SAME_PLACE = 0.02  # share of the skeleton's size; a helper bone that is this near to a joint is at it


def helper_leaders(names: Sequence[str], heads: Array) -> dict[str, str]:
    """Return the bone that each helper follows: the one of the matching name, or else the one that it rests on."""
    plain = {name.rpartition(":")[2].lower().replace(".", "_"): name for name in names}
    limbs = [row for row, name in enumerate(names) if not name.rpartition(":")[2].lower().startswith("ik_")]
    leaders = {}
    for row, name in enumerate(names):
        if not (found := _HELPER.fullmatch(name)) or not limbs:
            continue
        gaps = length(heads[limbs] - heads[row])
        if named := plain.get(f"{found[1]}_{found[2]}".lower().replace("gun", "r")):
            leaders[name] = named
        elif gaps.min() < _SAME_PLACE * np.ptp(heads, axis=0).max():
            leaders[name] = names[limbs[int(gaps.argmin())]]
    return leaders
