"""A leg from hip to ankle as a chain of hinges, and how it folds."""

from __future__ import annotations

import numpy as np

from ...math import Array, X, Y, Z, any_perpendicular, cross, dot, length, path_length, reject, to_rotvec, unit
from ..anatomy.feet import IN_LINE
from ..anatomy.knees import CLEAR_BEND, lead_joint
from ..anatomy.model import Leg
from ..anatomy.names import hints
from ..anatomy.tree import distance_to_segment
from ..leg_model import FOLD_STEPS, FootKind, LegKind, LegModel, Sole, chords_of, fold_place
from ..posture import Posture
from ..skeleton import Skeleton

_SHOE_SLIDE = 0.14  # of its length, that a leg over a boneless shoe may draw into its hip
_STRAIGHTEST = np.radians(1.5)  # a knee never locks, so it keeps its side
_EASY_KNEE = np.radians(5)
_SLOPING_WRIST = np.radians(28)
_WRIST_GIVE = np.radians(35)  # a galloping dog's
_TIGHTEST = np.radians(160)


def measure_leg(posture: Posture, leg: Leg, sole: Sole, size: float, corrected: bool, biped: bool) -> LegModel:
    """`corrected` says that the user chose a knee direction other than the one that the rig shows."""
    skeleton = posture.skeleton
    bones = [skeleton.index[name] for name in leg.bones[: sole.foot]]
    points = np.vstack([posture.heads[bones], sole.middle + sole.ankle])
    locked = (skeleton.limits[bones] == 0).all((1, 2))
    twists = np.array([hints(name, "twist") for name in leg.bones[: sole.foot]])
    starts = _segments(points, locked | twists, size, arched=leg.knee in ("out", "up"))
    if biped and leg.knee == "forward" and len(starts) > 2:
        starts = _one_knee(points, starts, size)
    if sole.foot == len(leg.bones) and leg.knee == "forward" and _shoe(sole) > 0.6 * length(points[-1] - points[-2]):
        starts = starts[:-1] or starts  # bending this knee would only drive the shoe's toe into the floor
    joints = points[[*starts, -1]]
    hinged = [bones[start] for start in starts]
    axes = posture.turns[hinged] @ skeleton.axes[hinged]
    laid_out = leg.knee == "up" and bool(length(joints[-1] - joints[0]) > 0.965 * path_length(joints))
    frame, wanted = _plane(joints, leg, _own_hinge(axes[1:], skeleton.limits[hinged][1:]), laid_out)
    flat = np.diff(joints, axis=0) @ frame
    lengths, angles = np.hypot(flat[:, 0], flat[:, 1]), np.diff(np.arctan2(flat[:, 1], flat[:, 0]), prepend=0)
    angles = (angles + np.pi) % (2 * np.pi) - np.pi

    hinge, sides = frame[:, 2], _sides(angles[1:], leg)
    is_pillar = leg.knee in ("forward", "backward") and len(sides) > 0 and lead_joint(angles[1:]) == 0
    if is_pillar and not corrected and not posture.posed[bones].any() and dot(frame[:, 1], wanted) < -0.5:
        sides[0] = -sides[0]  # it rests a little the wrong way
        sides[1:] = np.where(np.abs(angles[2:]) < CLEAR_BEND, -sides[1:], sides[1:])
    elif corrected and dot(frame[:, 1], wanted) < -0.5:
        sides = -sides
    elif corrected:
        hinge = cross(frame[:, 0], wanted)
    elif leg.knee == "up" and abs(hinge[2]) < 0.6:  # knees that lean would knock into their neighbours
        level = unit(cross(Z, frame[:, 0]), hinge)
        hinge = level * np.sign(dot(level, hinge))
    start = np.append(angles[0], np.abs(angles[1:]) * sides)
    if laid_out:  # its kinks say nothing about how it folds, so it arches
        sides[:], start[1:] = -1, -_STRAIGHTEST
    wrist = leg.knee == "backward" and len(sides) > 1 and abs(angles[-1]) < _SLOPING_WRIST
    wrist = wrist and lead_joint(angles[1:]) < len(sides) - 1
    if wrist:  # it folds against the elbow, also where it stands bent a little the other way
        sides[-1], start[-1] = -sides[-2], angles[-1]
    low, high = _limits(skeleton, posture, hinged, axes, frame[:, 2], angles, start, sides)
    folds, longest, shortest, easy = _folds(lengths, np.clip(start, low, high), sides, low, high, leg, wrist)
    if wrist and sole.kind is FootKind.POINT:  # its last bone stands for the toes too, which bend back under load
        start[-1] = -sides[-1] * max(_WRIST_GIVE, abs(start[-1]))
        low, high = _limits(skeleton, posture, hinged, axes, frame[:, 2], angles, start, sides)
    slides = [place for place in range(1, starts[1] if len(starts) > 1 else 0) if locked[place]]
    rod = slides[0] if slides and len(starts) == 2 else None
    sprawled = leg.knee in ("out", "up")
    can_slide = skeleton.connected is None or not skeleton.connected[bones[0]]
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
    """Places of the hip and of the joints that bend: not twist joints, stubs or locked bones."""
    places = [0]
    for place in range(1, len(points) - 1):
        if min(length(points[place] - points[places[-1]]), length(points[-1] - points[place])) > 0.06 * size:
            places.append(place)
    if not arched and len(places) > 2:  # a collar bone taken for part of the leg is too short to fold with it
        first, second = length(np.diff(points[places[:3]], axis=0))
        places = [0, *places[2:]] if first < min(0.13 * size, 0.4 * second) else places
    free = [place for place in places[1:] if not locked[place]] or places[1:]
    if not free:
        return (0,)
    ways = unit(np.diff(points[[0, *free, -1]], axis=0))
    bent = [place for place, cos in zip(free, dot(ways[:-1], ways[1:]), strict=True) if cos < np.cos(IN_LINE)]
    if arched and length(points[-1] - points[0]) > 0.98 * path_length(points):
        return (0, *free)
    middle = (points[0] + points[-1]) / 2
    return (0, *(bent or [min(free, key=lambda place: length(points[place] - middle))]))


def _shoe(sole: Sole) -> float:
    """How far the sole sticks out ahead of the end of the leg."""
    return float(sole.outline[:, 0].max())


def _one_knee(points: Array, starts: tuple[int, ...], size: float) -> tuple[int, ...]:
    """A person's thigh and shin may each be split for twisting, at joints placed by eye and so a little off line."""
    hip, ankle = points[0], points[-1]
    knee = min(starts[1:], key=lambda place: length(points[place] - (hip + ankle) / 2))
    off = np.minimum(*(distance_to_segment(points, points[knee], end) for end in (hip, ankle)))
    central = length(points[knee] - (hip + ankle) / 2) < 0.13 * size
    return (0, knee) if central and off.max() < 0.05 * size else starts


def _own_hinge(axes: Array, limits: Array) -> Array | None:
    """The axis of the first bone that is locked on its other two."""
    for bone_axes, free in zip(axes, (limits != 0).any(-1), strict=True):
        if free.sum() == 1:
            return bone_axes[:, free.argmax()]
    return None


def _plane(joints: Array, leg: Leg, own_hinge: Array | None, laid_out: bool) -> tuple[Array, Array]:
    """The leg's frame, and the way that the anatomy says its knee points."""
    chord = joints[-1] - joints[0]
    along, out = unit(chord, -Z), Y * (-1 if leg.side == "R" else 1)
    spread = unit(chord * (1, 1, 0), out)
    hints = {"forward": X, "backward": -X, "out": out + 0.5 * Z, "up": Z + 0.2 * spread}
    wanted = unit(reject(hints[leg.knee], along), any_perpendicular(along))
    pole, offsets = wanted, reject(joints - joints[0], along)
    aside = np.abs(offsets @ cross(along, wanted)).max()
    if own_hinge is not None and abs(dot(own_hinge, along)) < 0.5:
        pole = unit(cross(own_hinge, along))
    elif (
        not laid_out
        and length(offsets).max() > 0.07 * length(chord)
        and (len(joints) == 3 or leg.knee in ("out", "up") or aside > 1.5 * np.abs(offsets @ wanted).max())
    ):
        pole = np.linalg.svd(offsets)[2][0]
    pole = pole if dot(pole, wanted) >= 0 else -pole
    segments = np.diff(joints, axis=0)
    bends = np.angle(np.exp(1j * np.diff(np.arctan2(segments @ pole, segments @ along))))
    if len(bends) and bends[lead_joint(bends)] > CLEAR_BEND and not laid_out:
        pole = -pole
    return np.column_stack([along, pole, cross(along, pole)]), wanted


def _sides(bends: Array, leg: Leg) -> Array:
    """The sign of each joint's bend. Nearly straight joints make an arch or a zigzag with their neighbours."""
    sides = np.where(np.abs(bends) >= CLEAR_BEND, np.sign(bends), 0)
    if not len(bends):
        return sides
    lead, pattern = lead_joint(bends), 1 if leg.knee in ("out", "up") else -1
    sides[lead] = sides[lead] or -1
    for joint in [*range(lead + 1, len(bends)), *range(lead - 1, -1, -1)]:
        neighbour = sides[joint - 1 if joint > lead else joint + 1]
        curved = len(bends) > 3 and abs(bends[joint]) > 4 * IN_LINE
        sides[joint] = sides[joint] or (np.sign(bends[joint]) if curved else pattern * neighbour)
    return sides


def _limits(
    skeleton: Skeleton,
    posture: Posture,
    bones: list[int],
    axes: Array,
    hinge: Array,
    angles: Array,
    start: Array,
    sides: Array,
) -> tuple[Array, Array]:
    """The bones' own IK limits about the hinge axis, inside those that keep the bend side."""
    tightest = np.maximum(_TIGHTEST, np.abs(angles[1:]))
    straightest = np.where(start[1:] * sides < 0, start[1:] * sides, _STRAIGHTEST)
    low = np.append(-np.inf, np.where(sides > 0, straightest, -tightest))
    high = np.append(np.inf, np.where(sides > 0, tightest, -straightest))
    for joint, bone in enumerate(bones):
        alignment = hinge @ axes[joint]
        axis = int(np.abs(alignment).argmax())
        own = np.sort(skeleton.limits[bone, axis] * np.sign(alignment[axis]))
        if not np.isfinite(own).any() or (own[0] == own[1] and len(bones) < 3):
            continue
        parent = skeleton.parents[bone]
        posed = to_rotvec(posture.turns[bone] @ posture.turns[parent].T) @ hinge if parent >= 0 else 0
        own = own + angles[joint] - posed
        low[joint], high[joint] = np.clip((low[joint], high[joint]), *own)
    return low, high


def _folds(
    lengths: Array, start: Array, sides: Array, low: Array, high: Array, leg: Leg, wrist: bool
) -> tuple[Array, float, float, float]:
    """Poses from straight to folded, with the longest, shortest and easy chords.

    Joints share a fold by how bent they stand, so a horse's straight knee stays straight under load.
    In the air it is the first to fold.
    """
    if len(lengths) == 1:
        return np.zeros((2, FOLD_STEPS, 1)), float(lengths[0]), float(lengths[0]), float(lengths[0])
    straight, tight = (np.append(0, np.where(sides * way > 0, low[1:], high[1:])) for way in (1, -1))
    start = np.append(0, start[1:])
    bends = np.append(0, np.maximum(start[1:] * sides, 0))
    loaded = (bends / max(bends.max(), 1e-9)) ** 0.7
    if bends.max() < CLEAR_BEND and leg.knee in ("out", "up"):
        loaded = np.append(0, np.where(np.cumsum(lengths)[:-1] < 0.15 * lengths.sum(), 0.05, 1))
    lifted = np.append(min(0.17 * lengths.sum() / lengths[-1], 1) * loaded[:-1], 1) if wrist else loaded
    share = np.linspace(0, 1, 120)[:, None]
    opening = straight + (start - straight) * share[:-1]
    paths = [np.vstack([opening, start + (tight - start) * share * each]) for each in (loaded, lifted)]
    spans = [np.minimum.accumulate(chords_of(lengths, path)) for path in paths]
    longest = float(spans[0][0])
    shortest = max(float(spans[0][-1]), 0.1 * longest)
    folds = np.empty((2, FOLD_STEPS, len(lengths)))
    for fold, path, span in zip(folds, paths, spans, strict=True):
        places, first = np.unique(fold_place(span, longest, min(shortest, span[-1])), return_index=True)
        wanted = longest - (longest - shortest) * np.linspace(0, 1, FOLD_STEPS) ** 2
        wanted = fold_place(wanted, longest, min(shortest, span[-1]))
        fold[:] = np.column_stack([np.interp(wanted, places, joint) for joint in path[first].T])
        fold[:, 0] = -np.angle((lengths * np.exp(1j * np.cumsum(fold, 1))).sum(1))
    relaxed = np.append(0, sides * np.maximum(0.45 * bends[1:], _EASY_KNEE * (loaded[1:] > 0.99)))
    relaxed = np.clip(np.where(bends > 0, relaxed, start), low, high)
    return folds, longest, shortest, min(float(chords_of(lengths, relaxed)), longest)
