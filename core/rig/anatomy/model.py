"""Which bone plays which part. Bones are named, so that this can be stored and corrected."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Side = Literal["L", "R", "C"]
Knee = Literal["forward", "backward", "out", "up"]
Point = tuple[float, float, float]
Chain = tuple[str, ...]
FLAWS = ("foot", "hip", "spare", "twin", "across")  # the kinds of doubt that are plain to see in a walk


@dataclass(frozen=True)
class Leg:
    name: str  # unique: "L" and "R" on a biped, otherwise "L1", "R1", "L2"... from the front
    side: Side
    bones: Chain  # deforming bones from hip to toe, with in-line twist bones and a detached foot
    girdle: str | None = None  # a shoulder blade or hip bone that carries this leg alone
    foot: str | None = None  # the first bone that lies on the ground; None for a pointed leg
    knee: Knee = "forward"  # where the first bending joint points
    sole_offset: float = 0.0  # lowers the sole, in leg lengths


@dataclass(frozen=True)
class Limb:
    """An arm or a wing."""

    side: Side
    bones: Chain  # from the upper arm to the hand, without the collar bone or fingers


@dataclass(frozen=True)
class Doubt:
    """A close call of detection, which the user can have read the other way."""

    # What the bones were taken for, what was guessed, or what the posed rig showed to be wrong.
    kind: Literal["leg", "not_leg", "knee", "forward", "foot", "hip", "spare", "twin", "across"]
    taken: str  # the reading that was taken, as a sentence
    other: str  # what the other reading does, as a button's label
    chains: tuple[Chain, ...] = ()


@dataclass(frozen=True)
class Anatomy:
    legs: tuple[Leg, ...]  # front to back, left before right
    forward: Point  # level unit vector, world space
    ground: float  # world height of the floor
    body: str  # the lowest bone that carries the trunk and the hips; may be the top bone
    root: str | None = None  # a bone above the body that can carry the travel
    spine: Chain = ()  # trunk bones after the body, from the pelvis to the chest
    neck: Chain = ()  # between the chest and the head
    head: str | None = None
    arms: tuple[Limb, ...] = ()
    wings: tuple[Limb, ...] = ()
    tails: tuple[Chain, ...] = ()  # each from base to tip
    # The user's own standing pose: per bone, the world-space 4x4 move from rest, as 16 floats by rows.
    standing: dict[str, tuple[float, ...]] = field(default_factory=dict, hash=False)
    notes: tuple[str, ...] = ()  # worth telling the user
    doubts: tuple[Doubt, ...] = ()
