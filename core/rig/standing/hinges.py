"""A leg from hip to ankle as a chain of hinges, and how it folds."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, X, Y, Z, any_perpendicular, cross, dot, length, path_length, reject, unit
from ..anatomy.feet import IN_LINE
from ..anatomy.knees import CLEAR_BEND, lead_joint
from ..anatomy.model import Leg
from ..anatomy.names import hints
from ..anatomy.tree import distance_to_segment
from ..leg_model import FootKind, LegKind, LegModel, Sole
from ..posture import Posture
from .folding import STRAIGHTEST, bend_sides, fold_poses, hinge_limits

# All tuned.
_SHOE_SLIDE = 0.14  # leg lengths that an upright leg with a knee may slide at its hip, as over a boneless shoe
_LONG_SHOE = 0.6  # shin lengths; a boneless shoe that sticks out farther keeps the joint above it stiff
_UPTURNED = 0.5  # rise over run from the end of the leg; skin that lies lower is the toe of such a shoe
_SLOPING_WRIST = 28 * DEGREE  # a foreleg's last joint is a wrist if it stands bent by less than this
_WRIST_GIVE = 35 * DEGREE  # how far a wrist bends back under load, as a galloping dog's does
_LAID_OUT = 0.965  # chord over length; a sprawled leg that is straighter was modelled laid out
_STRAIGHT = 0.98  # chord over length; in a sprawled leg that is straighter, every free joint bends
_OPPOSED = 0.5  # a knee points against the wanted direction if their cosine is below minus this
_ACROSS = 0.5  # a bone's own hinge axis is used only if its cosine with the leg's chord is below this
_LEANING = 0.6  # a sprawled leg's hinge axis is levelled if its vertical part is below this
_STUB = 0.06  # leg lengths; a joint that is this near to the one before, or to the ankle, does not bend
_COLLAR = 0.13  # leg lengths; a first bone that is shorter may be a collar bone
_COLLAR_SHARE = 0.4  # such a bone is also shorter than this share of the next
_MID_LEG = 0.13  # leg lengths; a biped's one knee is this near to the middle of the leg
_OFF_LINE = 0.05  # leg lengths; its other joints only twist if they are this near to the thigh or the shin
_OUT_AND_UP = 0.5  # a knee that points 'out' also points up by this much
_UP_AND_OUT = 0.2  # a knee that points 'up' also points out by this much
_CLEAR_PLANE = 0.07  # share of the chord; joints that are farther from it show the leg's plane
_BOWED = 1.5  # an upright leg's joints set its plane if they lie this many times as far aside as ahead


def measure_leg(posture: Posture, leg: Leg, sole: Sole, size: float, corrected: bool, biped: bool) -> LegModel:
    """Return the leg's model. `corrected` says that the user chose another knee direction than the rig shows."""
    skeleton = posture.skeleton
    bones = [skeleton.index[name] for name in leg.bones[: sole.foot]]
    points = np.vstack([posture.heads[bones], sole.middle + sole.ankle])
    locked = (skeleton.limits[bones] == 0).all((1, 2))
    twists = np.array([hints(name, "twist") for name in leg.bones[: sole.foot]])
    starts = _segments(points, locked | twists, size, arched=leg.knee in ("out", "up"))
    if biped and leg.knee == "forward" and len(starts) > 2:
        starts = _one_knee(points, starts, size)
    if (
        sole.foot == len(leg.bones)
        and leg.knee == "forward"
        and _shoe(sole) > _LONG_SHOE * length(points[-1] - points[-2])
    ):
        starts = starts[:-1] or starts  # bending this knee would only drive the shoe's toe into the floor
    joints = points[[*starts, -1]]
    hinged = [bones[start] for start in starts]
    axes = posture.turns[hinged] @ skeleton.axes[hinged]
    laid_out = leg.knee == "up" and bool(length(joints[-1] - joints[0]) > _LAID_OUT * path_length(joints))
    frame, wanted = _plane(joints, leg, _own_hinge(axes[1:], skeleton.limits[hinged][1:]), laid_out)
    flat = np.diff(joints, axis=0) @ frame
    lengths, angles = np.hypot(flat[:, 0], flat[:, 1]), np.diff(np.arctan2(flat[:, 1], flat[:, 0]), prepend=0)
    angles = (angles + np.pi) % (2 * np.pi) - np.pi

    hinge, sides = frame[:, 2], bend_sides(angles[1:], leg)
    is_pillar = leg.knee in ("forward", "backward") and len(sides) > 0 and lead_joint(angles[1:]) == 0
    if is_pillar and not corrected and not posture.posed[bones].any() and dot(frame[:, 1], wanted) < -_OPPOSED:
        sides[0] = -sides[0]  # it rests a little the wrong way
        sides[1:] = np.where(np.abs(angles[2:]) < CLEAR_BEND, -sides[1:], sides[1:])
    elif corrected and dot(frame[:, 1], wanted) < -_OPPOSED:
        sides = -sides
    elif corrected:
        hinge = cross(frame[:, 0], wanted)
    elif leg.knee == "up" and abs(hinge[2]) < _LEANING:  # knees that lean would knock into their neighbours
        level = unit(cross(Z, frame[:, 0]), hinge)
        hinge = level * np.sign(dot(level, hinge))
    start = np.append(angles[0], np.abs(angles[1:]) * sides)
    if laid_out:  # its kinks say nothing about how it folds, so it arches
        sides[:], start[1:] = -1, -STRAIGHTEST
    wrist = leg.knee == "backward" and len(sides) > 1 and abs(angles[-1]) < _SLOPING_WRIST
    wrist = wrist and lead_joint(angles[1:]) < len(sides) - 1
    if wrist:  # it folds against the elbow, also where it stands bent a little the other way
        sides[-1], start[-1] = -sides[-2], angles[-1]
    low, high = hinge_limits(skeleton, posture, hinged, axes, frame[:, 2], angles, start, sides, lengths)
    folds, longest, shortest, easy = fold_poses(lengths, np.clip(start, low, high), sides, low, high, leg, wrist)
    if wrist and sole.kind is FootKind.POINT:  # its last bone stands for the toes too, which bend back under load
        start[-1] = -sides[-1] * max(_WRIST_GIVE, abs(start[-1]))
        low, high = hinge_limits(skeleton, posture, hinged, axes, frame[:, 2], angles, start, sides, lengths)
    slides = [place for place in range(1, starts[1] if len(starts) > 1 else 0) if locked[place]]
    rod = slides[0] if slides and len(starts) == 2 else None
    sprawled = leg.knee in ("out", "up")
    can_slide = skeleton.connected is None or not skeleton.connected[bones[0]]
    if (
        (len(starts) == 1 or sole.kind is FootKind.SHOE) and leg.girdle and skeleton.connected is not None
    ):  # the girdle can move in its place
        can_slide = can_slide or not skeleton.connected[skeleton.index[leg.girdle]]
    if len(starts) == 1:
        kind = LegKind.STIFF if can_slide else LegKind.RIGID
    elif sole.kind is FootKind.SHOE and can_slide:
        kind = LegKind.STIFF
    else:
        kind = LegKind.HINGED if rod is None else LegKind.TELESCOPING
    return LegModel(
        name=leg.name,
        side={"L": 1, "R": -1, "C": 0}[leg.side],
        bones=[skeleton.index[name] for name in leg.bones],
        girdle=skeleton.index[leg.girdle] if leg.girdle else None,
        kind=kind,
        sprawled=sprawled,
        length=size,
        max_slide=can_slide * size * (1 if len(starts) == 1 else _SHOE_SLIDE * (not sprawled)),
        home=sole.middle,
        sole=sole,
        starts=starts,
        joints=joints,
        frame=frame,
        hinge=hinge,
        lengths=lengths,
        angles=angles,
        low=low,
        high=high,
        folds=folds,
        max_reach=longest,
        min_reach=shortest,
        easy_reach=easy,
        rod=rod,
    )


def _segments(points: Array, locked: Array, size: float, arched: bool) -> tuple[int, ...]:
    """Return the places of the hip and of the joints that bend: not twist joints, stubs or locked bones."""
    places = [0]
    for place in range(1, len(points) - 1):
        if min(length(points[place] - points[places[-1]]), length(points[-1] - points[place])) > _STUB * size:
            places.append(place)
    if not arched and len(places) > 2:  # a collar bone taken for part of the leg is too short to fold with it
        first, second = length(np.diff(points[places[:3]], axis=0))
        places = [0, *places[2:]] if first < min(_COLLAR * size, _COLLAR_SHARE * second) else places
    free = [place for place in places[1:] if not locked[place]] or places[1:]
    if not free:
        return (0,)
    ways = unit(np.diff(points[[0, *free, -1]], axis=0))
    bent = [place for place, cos in zip(free, dot(ways[:-1], ways[1:]), strict=True) if cos < np.cos(IN_LINE)]
    if arched and length(points[-1] - points[0]) > _STRAIGHT * path_length(points):
        return (0, *free)
    middle = (points[0] + points[-1]) / 2
    return (0, *(bent or [min(free, key=lambda place: length(points[place] - middle))]))


def _shoe(sole: Sole) -> float:
    """Return how far the sole sticks out ahead of the end of the leg."""
    ahead, _, up = sole.probes.points.T
    return float(ahead.max(where=up < _UPTURNED * ahead, initial=sole.outline[:, 0].max()))


def _one_knee(points: Array, starts: tuple[int, ...], size: float) -> tuple[int, ...]:
    """Return only the hip and the knee, if the other joints are twist joints that were placed by eye."""
    hip, ankle = points[0], points[-1]
    knee = min(starts[1:], key=lambda place: length(points[place] - (hip + ankle) / 2))
    off = np.minimum(*(distance_to_segment(points, points[knee], end) for end in (hip, ankle)))
    central = length(points[knee] - (hip + ankle) / 2) < _MID_LEG * size
    return (0, knee) if central and off.max() < _OFF_LINE * size else starts


def _own_hinge(axes: Array, limits: Array) -> Array | None:
    """Return the axis of the first bone that is locked on its other two."""
    for bone_axes, free in zip(axes, (limits != 0).any(-1), strict=True):
        if free.sum() == 1:
            return bone_axes[:, free.argmax()]
    return None


def _plane(joints: Array, leg: Leg, own_hinge: Array | None, laid_out: bool) -> tuple[Array, Array]:
    """Return the leg's frame, and the way that the anatomy says its knee points."""
    chord = joints[-1] - joints[0]
    along, out = unit(chord, -Z), Y * (-1 if leg.side == "R" else 1)
    spread = unit(chord * (1, 1, 0), out)
    ways = {"forward": X, "backward": -X, "out": out + _OUT_AND_UP * Z, "up": Z + _UP_AND_OUT * spread}
    wanted = unit(reject(ways[leg.knee], along), any_perpendicular(along))
    pole, offsets = wanted, reject(joints - joints[0], along)
    aside = np.abs(offsets @ cross(along, wanted)).max()
    if own_hinge is not None and abs(dot(own_hinge, along)) < _ACROSS:
        pole = unit(cross(own_hinge, along))
    elif (
        not laid_out
        and length(offsets).max() > _CLEAR_PLANE * length(chord)
        and (len(joints) == 3 or leg.knee in ("out", "up") or aside > _BOWED * np.abs(offsets @ wanted).max())
    ):
        pole = np.linalg.svd(offsets)[2][0]
    pole = pole if dot(pole, wanted) >= 0 else -pole
    segments = np.diff(joints, axis=0)
    bends = np.angle(np.exp(1j * np.diff(np.arctan2(segments @ pole, segments @ along))))
    if len(bends) and bends[lead_joint(bends)] > CLEAR_BEND and not laid_out:
        pole = -pole
    return np.column_stack([along, pole, cross(along, pole)]), wanted
