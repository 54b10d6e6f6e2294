"""How good any animation is, measured from its poses, and what to tell the user where it is poor."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from ..math import Array, least, length
from ..rig.animation import Animation
from ..rig.character import Character
from .contacts import TOUCH, Supports, slides, sole_heights, sole_points
from .joints import fastest_turn, leg_gaps, pops, tears, turns
from .skin import InGround
from .wording import describe_fault, part_of

# Where each fault starts to show, in percent of leg length. Tuned by looking at clips.
_LIMITS = {"slide": 1.5, "sink": 1.5, "overreach": 1.5, "seam": 0.05, "tear": 2.0, "under": 3.0, "crossing": 0.0}
_LEG_ROOM = 0.012  # leg lengths needed between the bones of two legs; legs that stand close need half of their own gap
_OWN_TURN = 1.2  # times the example's own turn of a bone, or the fastest turn if that is less, which is excused
_POP = 0.6  # share of the fastest turn; a turn that exceeds both of its neighbours by this much is a pop


@dataclass(frozen=True)
class Quality:
    """Worst cases over the clip. All but `flip` are in percent of leg length."""

    slide: float  # travel of a foot in one contact
    sink: float  # depth of a leg below the ground
    overreach: float  # distance by which a leg falls short of its foot
    seam: float  # difference between a loop's first and last pose
    tear: float = 0.0  # distance of a leg's joint from its socket
    under: float = 0.0  # depth of any other skin below the ground
    crossing: float = 0.0  # by how much the bones of two legs lack room to pass each other
    flip: float = 0.0  # degrees that a bone turns in one frame


@dataclass(frozen=True)
class Fault:
    figure: str  # the field of `Quality` that is poor
    value: float
    part: str
    frame: int  # from the clip's first
    complaint: str  # without the frame
    advice: str  # which of a bake's settings to change

    @property
    def message(self) -> str:
        return f"{self.complaint} {self.advice}"


@dataclass(frozen=True)
class Assessment:
    quality: Quality
    faults: tuple[Fault, ...]

    def warnings(self, first_frame: int, advice: bool = True) -> list[str]:
        return [
            f"At frame {first_frame + each.frame} {each.message if advice else each.complaint}" for each in self.faults
        ]


@dataclass(frozen=True, eq=False)
class Excused:
    """What an example has itself, and so no setting would change."""

    tear: float = 0.0  # the widest gap at a joint of a leg
    turns: Array | float = 0.0  # (bones,) the most degrees in a frame


NO_EXCUSE = Excused()
NOT_MEASURED = Assessment(Quality(*[np.nan] * len(fields(Quality))), ())


def assess(
    character: Character,
    animation: Animation,
    supports: Supports,
    skin: InGround,
    *,
    repeat: Array | None = None,
    shortfall: Array | None = None,
    own: Excused = NO_EXCUSE,
) -> Assessment:
    """Measure an animation that includes its travel.

    `repeat` (4, 4) takes a loop's first pose to where its last should be. `shortfall` (frames, legs) is how far each
    leg is known to fall short. What the artist's `own` clip has is no fault.
    """
    percent, legs = 100 / character.leg_length, np.array([leg.bones[-1] for leg in character.legs])
    on_legs = character.skeleton.family(*(bone for leg in character.legs for bone in leg.bones))
    soles = sole_points(character, animation)
    heights = sole_heights(soles, supports)
    lowest = least(heights)
    # A sole that is on its footprint is carried, if only by an edge between its probes.
    hover = np.minimum(lowest, least(heights + supports.bumps)) if np.any(supports.bumps) else lowest
    hover = np.minimum(hover, np.maximum(skin.leg_heights, 0))
    hover = np.where(supports.planted, hover, 0)
    # A foot that hovers over its place still should not slide. On moving ground nothing else can be followed.
    scraping = np.inf if supports.moving else skin.scraping
    touching = (
        heights
        <= (np.where(np.isinf(scraping) & supports.planted, lowest, 0).clip(0) + TOUCH * character.leg_length)[
            ..., None
        ]
    )
    depths, skinned = skin.depths, skin.bones
    is_leg = np.isin(skinned, on_legs)
    gaps, pairs, standing = leg_gaps(character, animation, _LEG_ROOM * character.leg_length)
    moving = _moving_bones(character)

    # Each figure's values (frames, columns), and the bone or the two that each column is about.
    lengths: dict[str, tuple[Array, Array | list[int]]] = {
        "slide": (slides(soles, supports, touching, repeat is not None, scraping), legs),
        "sink": (np.hstack([-lowest, depths[:, is_leg]]), np.append(legs, skinned[is_leg])),
        "overreach": (hover if shortfall is None else np.maximum(hover, shortfall), legs),
        "seam": (_seams(animation, moving, repeat), moving),
        "tear": tears(character, animation),
        "under": (depths[:, ~is_leg], skinned[~is_leg]),
        "crossing": (np.minimum(_LEG_ROOM * character.leg_length, standing / 2) - gaps, legs[pairs]),
    }
    figures, faults = {}, []
    for figure, (values, bones) in lengths.items():
        figures[figure] = float(values.max(initial=0)) * percent
        if figures[figure] > _LIMITS[figure] + own.tear * percent * (figure == "tear"):
            faults.append(_fault(character, figure, values * percent, np.array(bones), values))

    turning, fastest = turns(animation, moving), fastest_turn(animation.fps)
    severity = np.maximum(turning, pops(turning, repeat is not None) / _POP)
    severity *= turning > _OWN_TURN * np.minimum(np.broadcast_to(own.turns, len(character.parents))[moving], fastest)
    if severity.max(initial=0) > fastest:
        faults.append(_fault(character, "flip", turning, np.array(moving), severity))
    return Assessment(Quality(**figures, flip=float(turning.max(initial=0))), tuple(faults))


def _fault(character: Character, figure: str, values: Array, bones: Array, severity: Array) -> Fault:
    frame, column = (int(place) for place in np.unravel_index(severity.argmax(), severity.shape))
    parts = [part_of(character, bone) for bone in np.atleast_1d(bones[column]).tolist()]
    value = float(values[frame, column])
    return Fault(figure, value, " and ".join(part.name for part in parts), frame, *describe_fault(figure, value, parts))


def _moving_bones(character: Character) -> list[int]:
    """Return the bones that can be seen to move: the legs', and those with skin, or else all that deform."""
    skinned = character.skin_probes[0]
    seen = skinned if len(skinned) else np.flatnonzero(character.skeleton.deforms)
    return sorted({*seen.tolist(), *(bone for leg in character.legs for bone in leg.bones)})


def _seams(animation: Animation, bones: list[int], repeat: Array | None) -> Array:
    """Return how far each bone ends from where a loop needs it, as a row for the first frame."""
    if repeat is None:
        return np.zeros((1, len(bones)))
    return length(animation.heads[0, bones] @ repeat[:3, :3].T + repeat[:3, 3] - animation.heads[-1, bones])[None]
