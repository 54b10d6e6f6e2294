"""Check a reading of a rig by posing it, and where it fails try the next likeliest."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import numpy as np

from ...errors import FootfallError, NoLegsError
from ..anatomy.clips import ReadWalks
from ..anatomy.detect import find_anatomy, lies_down
from ..anatomy.floating import floats
from ..anatomy.model import Anatomy
from ..anatomy.names import hints
from ..anatomy.validity import checked
from ..skeleton import Skeleton
from ..standing import stand
from .flaws import Flaw, flaws_of
from .upright import as_it_walks, is_on_edge, stood_up, with_legs_let_down

_MOST_READINGS = 16  # that are posed for one rig, since each takes some milliseconds. Tuned
_MOST_TURNED = 1000  # bones; a larger rig is not read again on each of its sides
_MOST_TOLD = 4  # flaws that the user is told of


def best_anatomy(skeleton: Skeleton, read_walks: ReadWalks = tuple) -> Anatomy:
    """Return the reading with the fewest flaws. Any that are left become doubts, each with a correction."""
    best = _first_reading(skeleton, cache(read_walks))
    flaws, tried = _flaws(skeleton, best) or [], {best}
    waiting = list(flaws)
    while waiting and len(tried) < _MOST_READINGS:
        for reading in _readings(skeleton, best, waiting.pop(0)):
            found = None if reading in tried else _flaws(skeleton, reading)
            tried.add(reading)
            if found is not None and _badness(found) < _badness(flaws):
                notes = (
                    note
                    for note in best.notes
                    if all(note != doubt.taken for doubt in set(best.doubts) - set(reading.doubts))
                )
                best, flaws, waiting = replace(reading, notes=tuple(notes)), found, list(found)
                break
    doubts = [flaw.doubt for flaw in flaws[:_MOST_TOLD]]
    return replace(best, notes=(*(doubt.taken for doubt in doubts), *best.notes), doubts=(*doubts, *best.doubts))


def _first_reading(skeleton: Skeleton, read_walks: ReadWalks) -> Anatomy:
    """Read the rest pose. Where that does not stand, the rig's own walk shows best what does."""
    if len(skeleton.names) > _MOST_TURNED:
        return find_anatomy(skeleton, read_walks)
    try:
        anatomy = find_anatomy(skeleton, read_walks)
    except NoLegsError:
        if (upright := as_it_walks(skeleton, read_walks) or stood_up(skeleton, by_name=True)) is None:
            raise
        return upright
    sides = [leg.side for leg in anatomy.legs]
    if len(sides) > 4 and not is_on_edge(skeleton, anatomy):
        return anatomy
    # A spider on its side may seem to stand on its lowest legs, and the pegs of a toy that lies down on floating feet.
    sprawls = len(sides) > 4 or all(leg.knee in ("out", "up") and leg.bones[1:] for leg in anatomy.legs)
    if sprawls or floats(skeleton, [[skeleton.index[name] for name in leg.bones] for leg in anatomy.legs]):
        upright = stood_up(skeleton, by_name=True)
        if upright and len(upright.legs) > (4 if sprawls else len(sides)):
            return upright
    if len(sides) > 4:
        return anatomy
    if len(sides) == 4 and (landed := with_legs_let_down(skeleton, anatomy)):
        prone = stood_up(skeleton, by_name=True) if lies_down(anatomy) else None  # a person, with arms at the sides
        return as_it_walks(skeleton, read_walks) or prone or landed
    if sides.count("L") == sides.count("R") > 0 and not lies_down(anatomy):
        walking = as_it_walks(skeleton, read_walks) if len(sides) == 2 and _is_long(skeleton, anatomy) else None
        return walking if walking and len(walking.legs) > 2 else anatomy
    by_name = len(sides) > 2 or (sides == ["C"] and not lies_down(anatomy))
    upright = as_it_walks(skeleton, read_walks) or stood_up(skeleton, by_name)
    named = sum(any(hints(name, "leg") for name in leg.bones) for leg in anatomy.legs)
    return upright if upright and len(upright.legs) >= named else anatomy  # a spider is not stood on two of its legs


def _is_long(skeleton: Skeleton, anatomy: Anatomy) -> bool:
    """Return whether a body is longer than it is tall, as that of a quadruped with two legs in the air is."""
    heads = skeleton.heads[skeleton.deforms]
    return bool(np.ptp(heads @ anatomy.forward) > np.ptp(heads[:, 2]))


def _flaws(skeleton: Skeleton, anatomy: Anatomy) -> list[Flaw] | None:
    """Return None for a reading that cannot even stand. A bake says why."""
    try:
        checked(skeleton, anatomy)
        return flaws_of(stand(skeleton, anatomy))
    except FootfallError:
        return None


def _readings(skeleton: Skeleton, anatomy: Anatomy, flaw: Flaw) -> list[Anatomy]:
    try:
        return flaw.readings(stand(skeleton, anatomy))
    except FootfallError:
        return []


def _badness(flaws: list[Flaw]) -> float:
    return sum(flaw.weight for flaw in flaws)
