"""A leg's skin, as the ground and the other legs meet it. A leg's parts are its segments, and last its foot."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, length, reject, unit
from ..math.curves import at
from .anatomy.tree import distance_to_segment
from .character import Character, per_character
from .leg_model import LegModel
from .samples import Samples, sample_skin, samples_on

# All tuned. Lengths are in leg lengths.
_SPACING = 0.035  # between the points that stand for a leg's skin, near its sole
_MOST_SAMPLES = 50  # besides the extremes of each part
_MOST_VERTICES = 1000  # of a leg, in a close look
_SOLID_SHARE = 0.2  # of a bone's skin, that is within its girth; flesh and cloth beyond that may brush
_GUIDE_SPACING = 0.17  # from any sample to the one whose ground stands for its own
_LOW = 0.22  # over the floor; a leg whose upper skin stands lower than this is slung low
_THICK = 0.15  # from its bones to its upper skin
_UNDERFOOT = 0.04  # over the floor; skin that is lower is part of the sole, whichever bone it follows
_NEAR_SOLE = 0.3  # skin that is nearer to the sole goes with the foot, and so does that near the hip with the trunk


@dataclass(frozen=True, eq=False)
class LegSkin:
    samples: Samples
    bones: list[int]  # the leg's own, and then any others that move its samples
    carriers: Array  # the places among those of the samples' bones
    sole_carriers: Array  # the same for the sole's probes
    parts: Array  # (bones,) the part that each rides on, or -1
    shares: Array  # (samples, parts)
    sole_shares: Array  # (probes, parts)
    heights: Array  # (samples,) over the sole, standing
    guides: Array  # (samples,) for each, one of a few samples that is near it and on the same part
    girths: Array  # (segments,) the radius within which each is solid
    on_foot: Array  # (samples,) bool; a leg with no foot bone stands on all of its end
    upper: Array  # (samples,) bool: it rises when the hip does
    is_slung_low: bool  # as a frog's folded leg is, or one in heavy armour
    is_thick: bool  # so that a step or a slope meets it when it folds


def leg_parts(character: Character, leg: LegModel) -> Array:
    """Return the part of a leg that each bone rides on (bones,), or -1."""
    parts, parents = np.full(len(character.parents) + 1, -1), _parents(character)
    parts[leg.bones] = np.searchsorted([*leg.starts, leg.sole.foot], range(len(leg.bones)), "right") - 1
    while (riding := (parts < 0) & (parts[parents] >= 0)).any():
        parts[riding] = parts[parents[riding]]
    return parts[:-1]


@per_character
def _parents(character: Character) -> Array:
    return np.array([*character.parents, -1])


@per_character
def leg_skins(character: Character) -> list[LegSkin]:
    return [_leg_skin(character, place) for place in range(len(character.legs))]


@per_character
def whole_skins(character: Character) -> list[Samples]:
    """Return each leg's vertices, for a close look at a few frames. Those of a dense mesh are thinned out."""
    skins = []
    for leg, few in zip(character.legs, leg_skins(character), strict=True):
        own = character.skeleton.vertices_of(np.flatnonzero(leg_parts(character, leg) >= 0).tolist())
        own = own[:: 1 + len(own) // _MOST_VERTICES]
        at_rest, standing = character.skeleton.skin.part(own), character.posture.points[own]
        skins.append(Samples.of(character, at_rest, standing) if len(own) else few.samples)
    return skins


@per_character
def stray_levers(character: Character) -> Array:
    """Return how far the skin of other legs moves (legs,) for each radian that a leg twists, through stray weights."""
    levers, skins = np.zeros(len(character.legs)), leg_skins(character)
    for place, (leg, own) in enumerate(zip(character.legs, skins, strict=True)):
        for other in (skin.samples for skin in skins if skin is not own):
            aside = length(reject(other.standing - leg.hip, unit(leg.joints[-1] - leg.hip)))
            levers[place] = max(levers[place], (aside * (other.weights @ np.isin(other.bones, leg.bones))).max())
    return levers


def _leg_skin(character: Character, place: int) -> LegSkin:
    leg, size = character.legs[place], character.leg_length
    firsts, parts = [*leg.starts, leg.sole.foot], leg_parts(character, leg)
    pieces = [np.flatnonzero(parts == part).tolist() for part in range(len(firsts))]
    if leg.sole.skinned:
        samples = sample_skin(character, pieces, _SPACING, _MOST_SAMPLES, sole=leg.sole.middle)
    else:
        points = np.vstack([character.posture.heads[leg.bones], leg.sole.probes.points + leg.sole.middle])
        samples = samples_on(character, [*leg.bones, *leg.sole.probes.bones[:, 0]], points)
    sole_bones = character.sole_probes.bones[place].tolist()
    bones = list(dict.fromkeys([*leg.bones, *samples.bones, *sole_bones]))
    shares = samples.weights @ np.equal.outer(parts[samples.bones], range(len(firsts)))
    girths = []
    for piece, top, bottom in zip(pieces, leg.joints, leg.joints[1:], strict=False):
        skin = reject(character.posture.skin_of(piece) - top, unit(bottom - top))
        girths.append(at(np.sort(length(skin)), _SOLID_SHARE * (len(skin) - 1)) if len(skin) else 0.0)
    near_sole, near_hip = (length(samples.standing - end) < _NEAR_SOLE * size for end in (leg.sole.middle, leg.hip))
    on_end = (shares[:, -2] > 0.5) & ~character.has_foot[place]
    on_rim = length(samples.standing - leg.sole.middle) <= length(leg.sole.probes.points).max()
    heights = samples.standing[:, 2] - leg.sole.middle[2]
    on_foot = (shares[:, -1] > 0.5) | (near_sole & on_rim & (on_end | (heights < _UNDERFOOT * size)))
    on_thigh = (shares[:, 0] > 0.5) & character.has_knee[place]  # a guard on it may hang down beside the foot
    upper = ~(on_foot | on_end | (near_sole & ~on_thigh) | near_hip)
    is_low = bool((heights[upper] < _LOW * size).any())
    from_bones = distance_to_segment(samples.standing[upper, None], leg.joints[:-1], leg.joints[1:])
    return LegSkin(
        samples,
        bones,
        np.array([bones.index(bone) for bone in samples.bones]),
        np.array([bones.index(bone) for bone in sole_bones]),
        parts[bones],
        shares,
        character.sole_probes.offsets[place, 3::4].T @ np.equal.outer(parts[sole_bones], range(len(firsts))),
        heights,
        _guides(samples.standing / size, shares.argmax(1)),
        np.array(girths),
        on_foot,
        upper,
        is_low,
        bool((from_bones.min(1) > _THICK * size).any()),
    )


def _guides(points: Array, parts: Array) -> Array:
    chosen, guides, nearest = 0, np.zeros(len(points), int), np.full(len(points), np.inf)
    while nearest[chosen] > _GUIDE_SPACING:
        apart = length(points - points[chosen]) + (parts != parts[chosen])
        guides[apart < nearest] = chosen
        chosen = int((nearest := np.minimum(nearest, apart)).argmax())
    return guides
