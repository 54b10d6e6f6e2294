"""One cycle of a clip, learned so that it can be played anywhere and on any rig with as many legs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...gait.tables import gaits_for
from ...math import Array
from ...rig.character import Character
from .channels import Channels
from .tracks import Tracks


class ArmBones(NamedTuple):
    side: int
    shoulder: int
    elbow: int  # -1 where there is none
    hand: int


@dataclass(frozen=True, eq=False)
class Roles:
    """The rig that an example was learned on, standing in creature space. Lengths are in leg lengths."""

    names: tuple[str, ...]
    parents: list[int]
    heads: Array  # (bones, 3)
    trunk: list[int]  # from the body to the chest
    neck: list[int]  # the head last
    arms: list[ArmBones]
    tails: list[list[int]]
    hips: list[int]  # each leg's first bone
    girdles: list[int]  # -1 for a leg that has none
    sides: Array  # (legs,)
    homes: Array  # (legs, 3)
    pendulum: float
    beat: float  # seconds; the time that goes with that length under the creature's gravity

    @staticmethod
    def of(character: Character) -> Roles:
        size, anatomy = character.leg_length, character.anatomy
        return Roles(
            names=character.skeleton.names,
            parents=character.parents,
            heads=character.posture.heads / size,
            trunk=[character.skeleton.index[name] for name in dict.fromkeys((anatomy.body, *anatomy.spine))],
            neck=character.neck.bones if character.neck else [],
            arms=[
                ArmBones(arm.side, arm.shoulder, -1 if arm.elbow is None else arm.elbow, arm.hand)
                for arm in character.arms
            ],
            tails=[tail.bones for tail in character.tails],
            hips=[leg.bones[0] for leg in character.legs],
            girdles=[-1 if leg.girdle is None else leg.girdle for leg in character.legs],
            sides=character.sides,
            homes=character.homes / size,
            pendulum=character.pendulum / size,
            beat=float(np.sqrt(character.pendulum / character.gravity)),
        )


@dataclass(frozen=True, eq=False)
class Example:
    """Lengths are in leg lengths, in creature space."""

    name: str
    gait: str  # the name of the gait that it is most like, or "idle"
    roles: Roles
    seconds: float
    stride: float
    direction: float  # of travel, radians to the left of forward
    phases: Array  # (legs,) touchdown, as a share of the tracks' frames
    duties: Array  # (legs,)
    homes: Array  # (legs, 3) where each sole is in the middle of its stance
    tracks: Tracks
    own_legs: bool = True  # the tracks pose the legs too. On another rig only the feet carry over
    channels: Channels | None = None  # on its own rig only

    @property
    def is_idle(self) -> bool:
        return self.gait == "idle"

    @property
    def runs(self) -> bool:
        return not self.is_idle and gaits_for(self.roles.sides)[self.gait].has_flight

    @property
    def speed(self) -> float:
        return self.stride / self.seconds

    def reversed(self) -> Example:
        """Return it played backward, which is much how creatures walk backward."""
        tracks = Tracks(*(np.roll(track[::-1], 1, 0) for track in (self.tracks.bones, self.tracks.feet)))
        phases, channels = -(self.phases + self.duties) % 1, self.channels and self.channels.reversed()
        return replace(self, tracks=tracks, phases=phases, direction=self.direction + np.pi, channels=channels)
