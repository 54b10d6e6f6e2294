"""The creature standing still, measured in creature space.

Creature space has its origin on the ground among the feet, X forward, Y left and Z up, in world units.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

from ..math import Array, length, outermost, smoothstep, sphere_directions
from ..math.skinning import Probes
from .anatomy.model import Anatomy
from .arms import Arm
from .backbone import Backbone
from .leg_group import LegGroup, group_legs
from .leg_model import FootKind, LegKind, LegModel
from .neck import Neck
from .posture import Posture
from .skeleton import Skeleton
from .tails import Tail
from .wings import Wing

# All tuned.
SPRAWLED_PENDULUM = 0.55  # leg lengths; the least that sets a creature's pace, however low its hips
_BULK_HEIGHT = 0.22  # leg lengths; skin that stands lower meets a riser or a rock beside the foot
_BULK_RADIUS = 0.4  # leg lengths from the sole; skin beyond that can swing clear
_PERSON_HIPS = 0.45  # body heights; a person's hips are at least this high
_STUBBY_HIPS = 0.28  # body heights; a big-headed figure's hips are this low
_BIG_HEAD = (0.19, 0.32)  # body heights from the head's joint to its crown, over which a figure comes to be stylised
_BULKY = (0.4, 0.65)  # leg lengths across a trunk, over which it comes to look heavy
_SPLAYED = (0.3, 0.55)  # hip heights from a hip to its foot, seen from above, over which legs come to be splayed
_BLADE_DROPS = (0.25, 0.1)  # leg lengths that a girdle hangs down, from a full shoulder blade to none
_STRAIGHT_LEG = 0.9  # a leg that stands at more than this share of its easy reach is straight
_RAY_HIPS = 1.5  # hip heights above the route at which rays start
_RAY_HEIGHTS = (0.45, 0.6)  # leg lengths; the range of that height
# The corners and the middles of the sides of a box, with the corners cut a little.
_RIM_SHAPE = np.array([(1, 0), (0.8, 1), (0, 1), (-0.8, 1), (-1, 0), (-0.8, -1), (0, -1), (0.8, -1)]) @ np.eye(2, 3)
_TIP = 0.06  # leg lengths of a pointed leg that count as its foot
_SKIN_DIRECTIONS = sphere_directions(64)  # the outermost vertex in each is kept as a probe of a bone's skin
Measure = TypeVar("Measure")


@dataclass(frozen=True, eq=False)
class Character:
    """Legs are in the anatomy's order. The properties that name no single leg are arrays with a row for each."""

    skeleton: Skeleton
    anatomy: Anatomy
    posture: Posture
    parents: list[int]  # what each bone rides on; see `posture.carriers`
    origin: Array  # (3,) creature space's origin in the world, where the rig rests
    axes: Array  # (3, 3) creature space to world, where the rig rests
    leg_length: float  # the mean
    hip_height: float
    height: float  # of the whole body
    belly: float  # clearance under the trunk
    gravity: float  # units per second squared, as the creature feels it whatever the file's units
    legs: tuple[LegModel, ...]
    backbone: Backbone
    stiff_backbone: Backbone  # for a trunk that is not to bend
    neck: Neck | None
    arms: tuple[Arm, ...]
    tails: tuple[Tail, ...]
    wings: tuple[Wing, ...]
    notes: tuple[str, ...]  # doubts worth telling the user

    @property
    def pendulum(self) -> float:
        """The length that sets the creature's pace: its hip height, unless it sprawls."""
        return max(self.hip_height, SPRAWLED_PENDULUM * self.leg_length)

    @property
    def is_biped(self) -> bool:
        """Also true of one leg."""
        return len(self.legs) <= 2

    @cached_property
    def sprawl(self) -> float:
        """0 with the legs under the body, 1 with them all spread."""
        return float(self.sprawled.mean())

    @cached_property
    def splay(self) -> float:
        """0 for a body that stands against gravity, and 1 for one whose feet stand so wide that it lies on a slope."""
        spread = float(length((self.homes - self.hips)[:, :2]).mean()) / self.hip_height
        return 1.0 if self.sprawl > 0.5 else float(smoothstep(spread, *_SPLAYED)) * (not self.is_biped)

    @cached_property
    def stubby(self) -> float:
        """0 for a person's proportions, 1 for a big-headed figure whose steps must be bigger to be seen."""
        head = self.posture.points_of(self.neck.bones[-1:]) if self.neck else self._trunk_skin
        height = min(head[:, 2].max(), self.height) if len(head) else self.height  # a spear makes nobody taller
        return float(smoothstep(self.hips[0, 2] / max(height, 1e-9), _PERSON_HIPS, _STUBBY_HIPS)) * self.is_biped

    @cached_property
    def stylised(self) -> float:
        """0 for real proportions, and 1 for a biped with a toy's: short legs, a big head or a massive trunk."""
        if not (self.neck and self.plantigrade):
            return self.stubby
        crown = self.posture.points_of(self.neck.bones[-1:])[:, 2].max()
        head = 1 - self.posture.heads[self.neck.bones[-1], 2] / max(crown, 1e-9)
        return max(self.stubby, self.bulk, float(smoothstep(head, *_BIG_HEAD)))

    @cached_property
    def bulk(self) -> float:
        """0 for a slim biped or any other creature, and 1 for a biped with a massive trunk."""
        skin = self._trunk_skin
        girth = float(np.ptp(skin[:, :2], axis=0).min()) / self.leg_length if len(skin) else 0.0
        return float(smoothstep(girth, *_BULKY)) * (1 - self.stubby) * (self.is_biped and not self.is_bird)

    @cached_property
    def _trunk_skin(self) -> Array:
        names = filter(None, (self.anatomy.body, *self.anatomy.spine, self.anatomy.head))
        return self.posture.skin_of([self.skeleton.index[name] for name in names])

    @cached_property
    def plantigrade(self) -> bool:
        """Walks on two nearly straight legs, heel first."""
        knees_ahead = all(len(leg.lengths) < 3 and leg.frame[0, 1] > -0.5 for leg in self.legs)
        return self.is_biped and knees_ahead and bool((self.chords > _STRAIGHT_LEG * self.easy_reach).any())

    @property
    def is_bird(self) -> bool:
        return self.is_biped and bool(self.wings) and not self.plantigrade

    @property
    def is_strider(self) -> bool:
        """A biped on folded legs that is no bird, such as a dinosaur or a walking machine."""
        return self.is_biped and not (self.wings or self.plantigrade or self.sprawl)

    @property
    def is_insect(self) -> bool:
        """Also true of spiders, crabs and the like."""
        return len(self.legs) > 4

    @cached_property
    def sides(self) -> Array:
        return np.array([leg.side for leg in self.legs])

    @cached_property
    def ranks(self) -> Array:
        """Place along its own side, 0 at the front."""
        return np.array([np.count_nonzero(self.sides[:place] == leg.side) for place, leg in enumerate(self.legs)])

    @cached_property
    def hips(self) -> Array:
        return np.array([leg.hip for leg in self.legs])

    @cached_property
    def homes(self) -> Array:
        return np.array([leg.home for leg in self.legs])

    @cached_property
    def leg_lengths(self) -> Array:
        return np.array([leg.length for leg in self.legs])

    @cached_property
    def sprawled(self) -> Array:
        return np.array([leg.sprawled for leg in self.legs])

    @cached_property
    def has_foot(self) -> Array:
        """Whether the foot has a bone of its own."""
        return np.array([leg.sole.kind is FootKind.SOLE for leg in self.legs])

    @cached_property
    def gliding(self) -> Array:
        """How far each foreleg's shoulder slides along the ribs for want of a shoulder blade, from 0 to 1."""
        free = np.array([leg.max_slide > 0 and leg.kind is LegKind.HINGED for leg in self.legs])
        return np.asarray(free * self.bladeless * (self.ranks == 0) * (len(self.legs) == 4))

    @cached_property
    def bladeless(self) -> Array:
        """1 for a leg with no girdle, or with one joint under a girdle too level to swing it. 0 under a full blade."""
        tops = [leg.hip[2] if leg.girdle is None else self.posture.heads[leg.girdle, 2] for leg in self.legs]
        needy = [leg.girdle is None or len(leg.lengths) < 3 for leg in self.legs]
        return np.asarray(smoothstep((tops - self.hips[:, 2]) / self.leg_length, *_BLADE_DROPS) * needy)

    @cached_property
    def has_knee(self) -> Array:
        return np.array([len(leg.lengths) > 1 for leg in self.legs])

    @cached_property
    def chords(self) -> Array:
        return np.array([leg.chord for leg in self.legs])

    @cached_property
    def min_reach(self) -> Array:
        return np.array([leg.min_reach for leg in self.legs])

    @cached_property
    def easy_reach(self) -> Array:
        return np.array([leg.easy_reach for leg in self.legs])

    @cached_property
    def max_reach(self) -> Array:
        return np.array([leg.max_reach for leg in self.legs])

    @cached_property
    def usable_reach(self) -> Array:
        """The reach beyond which the body comes down. That helps a sprawled leg little, so it stretches first."""
        return np.where(self.sprawled, (self.easy_reach + self.max_reach) / 2, self.easy_reach)

    @cached_property
    def sole_reach(self) -> Array:
        """The farthest that the middle of the sole can be from the hip."""
        return self.max_reach + length(self.ankles)

    @cached_property
    def pivots(self) -> Array:
        """Ankle, heel, ball and tip from the middle of each sole: (4, legs, 3)."""
        return np.stack([[leg.sole.ankle, leg.sole.heel, leg.sole.ball, leg.sole.tip] for leg in self.legs], 1)

    @property
    def ankles(self) -> Array:
        """From the middle of each sole."""
        return self.pivots[0]

    @cached_property
    def foot_sizes(self) -> Array:
        """Length and width."""
        return np.array([np.ptp(leg.sole.hull[:, :2], axis=0) for leg in self.legs])

    @cached_property
    def sole_rims(self) -> Array:
        """(legs, 8, 3) points round each sole, from its middle."""
        return _rims([leg.sole.outline for leg in self.legs])

    @cached_property
    def foot_rims(self) -> Array:
        """(legs, 8, 3) points round each whole foot, seen from above."""
        feet = []
        for sole in (leg.sole for leg in self.legs):
            own = (length(sole.hull) < _TIP * self.leg_length) | (sole.kind is not FootKind.POINT)
            feet.append(np.vstack([sole.hull[own], sole.outline]))
        return _rims(feet)

    @cached_property
    def bulk_rims(self) -> Array:
        """(legs, 8, 3) points round each foot, and round what else of its leg is near it and as low as a step."""
        bulks = []
        for leg, foot in zip(self.legs, self.foot_rims, strict=True):
            skin = self.posture.skin_of(self.skeleton.family(*leg.bones)) - leg.sole.middle
            low = (skin[:, 2] < _BULK_HEIGHT * self.leg_length) & (length(skin) < _BULK_RADIUS * self.leg_length)
            bulks.append(np.vstack([foot, skin[low]]))
        return _rims(bulks)

    @cached_property
    def ray_height(self) -> float:
        """Rays start this far above the route: over a step, but under a bridge."""
        return float(np.clip(_RAY_HIPS * self.hip_height, *np.multiply(_RAY_HEIGHTS, self.leg_length)))

    def leg_near(self, point: Array) -> int:
        """Return the leg whose hip is nearest to a point of the posture."""
        return int(length(self.hips - point).argmin())

    @cached_property
    def leg_groups(self) -> list[LegGroup]:
        return group_legs(self.legs)

    @cached_property
    def sole_points(self) -> tuple[Array, Array]:
        """The soles' probes from their middles (legs, probes, 3), and the share of each that follows the toes."""
        soles = [leg.sole for leg in self.legs]
        count = max(len(sole.on_toes) for sole in soles)
        points = np.array([np.resize(sole.probes.points, (count, 3)) for sole in soles])
        return points, np.array([np.resize(sole.on_toes, count) for sole in soles])

    @cached_property
    def sole_probes(self) -> Probes:
        """A group for each leg, at rest."""
        standing = [replace(leg.sole.probes, points=leg.sole.probes.points + leg.sole.middle) for leg in self.legs]
        return Probes.of([self.posture.at_rest(skin) for skin in standing], self.skeleton.heads)

    @cached_property
    def standing_sole_probes(self) -> Probes:
        """The same, for rotations from the posture."""
        return self.sole_probes.turned(self.posture.turns)

    @cached_property
    def measures(self) -> dict[Callable[[Character], Any], Any]:
        """What each function that is marked `per_character` gave."""
        return {}

    @cached_property
    def skin_probes(self) -> tuple[Array, Probes]:
        """The bones that have skin, and a group of outer vertices for each, at rest."""
        skin = self.skeleton.skin
        bones = np.flatnonzero([len(each) for each in self.skeleton.own_vertices])
        owned = [self.skeleton.own_vertices[bone] for bone in bones]
        groups = [skin.part(each[outermost(skin.points[each], _SKIN_DIRECTIONS)]) for each in owned]
        return bones, Probes.of(groups, self.skeleton.heads)


def per_character(measure: Callable[[Character], Measure]) -> Callable[[Character], Measure]:
    """Keep what is measured of a character with it. A herd's members take turns, so a small cache would lose it."""

    @wraps(measure)
    def measured(character: Character) -> Measure:
        if measure not in character.measures:
            character.measures[measure] = measure(character)
        return cast(Measure, character.measures[measure])

    return measured


def _rims(outlines: list[Array]) -> Array:
    low, high = (np.array([pick(points, axis=0) for points in outlines]) * [1, 1, 0] for pick in (np.min, np.max))
    return ((low + high)[:, None] + (high - low)[:, None] * _RIM_SHAPE) / 2
