"""Close calls of detection in words, and how to take the other reading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import SettingError
from ...math import Z, cross
from ..skeleton import Skeleton
from .corrections import with_flipped_knee, with_forward, with_knee, with_leg, with_lower_hip, without_leg
from .model import Anatomy, Chain, Doubt


def doubt_of_forward(forward: Sequence[float], reason: str) -> Doubt:
    x, y = (round(part, 2) + 0.0 for part in forward[:2])
    return Doubt("forward", f"{reason}, so ({x:.2f}, {y:.2f}, 0) is a guess.", "Turn Round")


def doubt_of_legs(chains: Sequence[Chain], taken: bool) -> Doubt:
    listed, what = _listed(chains), "Legs" if len(chains) > 1 else "Leg"
    if taken:
        return Doubt(
            "leg",
            f"Counted as {'legs' if len(chains) > 1 else 'a leg'}, but this may be wrong: {listed}.",
            f"Remove {what}",
            tuple(chains),
        )
    return Doubt("not_leg", f"Near the ground but not counted as legs: {listed}.", f"Add {what}", tuple(chains))


def doubt_of_knees(chains: Sequence[Chain], knee: str) -> Doubt:
    return Doubt(
        "knee",
        f"The knee seems to point {knee}, but this may be wrong: {_listed(chains)}.",
        "Flip Knees",
        tuple(chains),
    )


def _listed(chains: Sequence[Chain]) -> str:
    return ", ".join(f"'{chain[0]}'" for chain in chains)


def with_other_reading(skeleton: Skeleton, anatomy: Anatomy, number: int) -> Anatomy:
    """Return the anatomy as it would be had doubt `number`, counted from 1, gone the other way."""
    return with_correction(skeleton, anatomy, doubt_numbered(anatomy, number))


def with_correction(skeleton: Skeleton, anatomy: Anatomy, doubt: Doubt) -> Anatomy:
    """Return the anatomy with the correction that a doubt offers."""
    forward = np.array(anatomy.forward)
    if doubt.kind in ("forward", "across"):
        return with_forward(
            skeleton, anatomy, tuple((-forward if doubt.kind == "forward" else cross(Z, forward)) + 0.0)
        )
    if doubt.kind == "twin":
        twins = [leg for chain in doubt.chains for leg in anatomy.legs if chain[0] in leg.bones]
        return with_knee(anatomy, twins[0].name, twins[-1].knee) if twins else anatomy
    for chain in doubt.chains:
        leg = next((leg.name for leg in anatomy.legs if chain[0] in leg.bones), None)
        if doubt.kind in ("not_leg", "foot"):
            anatomy = with_leg(skeleton, anatomy, chain)
        elif leg is not None and doubt.kind == "hip":
            anatomy = with_lower_hip(skeleton, anatomy, leg)
        elif leg is not None:
            anatomy = (without_leg if doubt.kind in ("leg", "spare") else with_flipped_knee)(skeleton, anatomy, leg)
    return anatomy


def with_reading_kept(anatomy: Anatomy, number: int) -> Anatomy:
    """Return the anatomy without doubt `number`, counted from 1."""
    doubt = doubt_numbered(anatomy, number)
    notes = tuple(note for note in anatomy.notes if note != doubt.taken)
    return replace(anatomy, notes=notes, doubts=tuple(each for each in anatomy.doubts if each != doubt))


def doubt_numbered(anatomy: Anatomy, number: int) -> Doubt:
    if isinstance(number, bool) or not isinstance(number, int) or not 1 <= number <= len(anatomy.doubts):
        choice = f"Choose from 1 to {len(anatomy.doubts)}" if anatomy.doubts else "This rig has none"
        raise SettingError(f"There is no doubt {number!r}. {choice}; `footfall inspect` lists them.")
    return anatomy.doubts[number - 1]
