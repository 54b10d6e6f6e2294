"""The part of a leg that meets the ground, taken from its skin."""

from __future__ import annotations

import numpy as np

from ...math import Array, Z, length, outermost, reject, sphere_directions, unit
from ...math.skinning import Skin
from ..anatomy.feet import SOLE_DEPTH, shin_end
from ..anatomy.model import Leg
from ..leg_model import FootKind, Sole
from ..posture import Posture
from ..skeleton import Skeleton

# All tuned.
_LONG_SOLE = 0.12  # leg lengths; a sole with no bone that is longer is a shoe
_HEEL = 0.2  # leg lengths from the ankle, seen from above, within which the shin's skin may be part of the sole
_SPUR_WEIGHT = 0.25  # on the foot, from which low skin beyond that is part of it too
_WELT = 0.08  # leg lengths of a shoe's height that count as its underside
_UPPER = 0.2  # the same that count as the shoe, which has to fit on a tread even if its toe turns up
_TOES_ONWARD = 0.3  # cosine; toes that stray farther from the foot's heading have an end that was made up
_PROBE_SLACK = 0.002  # leg lengths by which the probes of a pointed leg may fall short of its skin
_BESIDE_FOOT = 0.12  # leg lengths; a spare toe's joint is this near to that of the leg's own foot or toe
_ON_FLOOR = 0.03  # leg lengths; a spare toe's skin comes this near to the floor
_TIP = 0.005  # leg lengths of a pointed leg's skin that are its very tip
_END = 0.15  # leg lengths of that skin that are its end
_CLUB = 0.12  # leg lengths; an end with a greater radius is blunt
_RIM = 0.35  # leg lengths from its tip, within which its skin may roll onto the floor
_RIM_SHARE = 0.55  # and at most this share of the last bone; skin nearer the joint may go down as the tip is raised
_TIP_BONES = 2  # only the last so many bones of a pointed leg carry its end
_STRAY_WEIGHT = 0.25  # on the bones of other limbs, from which skin is not that end's own
_AROUND_SOLE = 1.3  # times the sole's own radius; a blunt leg's end takes in at least this much skin
_BALL_HEIGHT = 0.55  # share of the ankle's height; a joint that is lower may be the ball of the foot
_LOW_BALL = 0.045  # leg lengths; so may a joint that is lower than this, however low the ankle is
_BALL_AHEAD = 0.01  # leg lengths; the ball is at least this far ahead of the ankle
_ROLLS = np.radians(np.arange(-60, 121, 7.5))  # the pitches through which a foot rolls in a step
_SOLE_CELL = 0.08  # leg lengths between the places on a sole where a stone may bear on it
_SOLE_CELLS = ((4, 2), (8, 6))  # the fewest and the most of those, along and across
_ALL_WAYS = sphere_directions(90)
_WAYS_DOWN = np.vstack([_ALL_WAYS[_ALL_WAYS[:, 2] < 0], np.column_stack([np.sin(_ROLLS), 0 * _ROLLS, -np.cos(_ROLLS)])])
_WAYS_ROUND = _ALL_WAYS[np.abs(_ALL_WAYS[:, 2]) < 0.15]


def spare_toes(skeleton: Skeleton, posture: Posture, leg: Leg, size: float) -> dict[int, int]:
    """Return the toes that hang beside the leg's own foot or toe bone, each with the bone to move with."""
    bones = [skeleton.index[name] for name in leg.bones]
    foot = leg.bones.index(leg.foot) if leg.foot in leg.bones[1:] else len(bones)
    floor = posture.points_of(bones)[:, 2].min()
    found = {}
    for place in range(foot, len(bones)):
        for toe in set(skeleton.children[bones[place - 1]]) - set(bones):
            family, head = skeleton.family(toe), posture.heads[toe]
            skin = posture.points[skeleton.vertices_of(family)]
            if (
                len(skin)
                and set(bones).isdisjoint(family)
                and length(head - posture.heads[bones[place]]) < _BESIDE_FOOT * size
            ):
                touches, ahead = skin[:, 2].min() < floor + _ON_FLOOR * size, skin[:, 0].mean() > head[0]
                if touches and (ahead or place == foot):
                    found[toe] = bones[place]
    return found


def find_sole(skeleton: Skeleton, posture: Posture, leg: Leg, size: float, standing: bool) -> Sole:
    """Measure a leg's sole. `standing` says that the leg's lowest point is the one to stand on."""
    bones = [skeleton.index[name] for name in leg.bones]
    foot = leg.bones.index(leg.foot) if leg.foot in leg.bones[1:] else len(bones)
    heels = _heel_on_shin(skeleton, posture, bones, foot, size) if standing else []
    points, carriers, weights = _skin(skeleton, posture, bones[foot:] or bones, foot < len(bones), heels)
    points = points - Z * leg.sole_offset * size
    if foot == len(bones):
        own = carriers[:, 0] == bones[-1]
        middle, near = _point(posture.heads[bones], posture.tails[bones[-1]], points, size, standing, own)
        rim = min(_RIM * size, _RIM_SHARE * float(length(posture.heads[bones[-1]] - middle)))
        blunt = np.union1d(near, np.flatnonzero(length(points - middle) < rim))  # it rolls onto its rim
        if standing and leg.knee in ("forward", "backward"):  # and onto the toe of a shoe, however long
            high = max(rim, np.ptp(points[near, 0]) / 2)
            blunt = np.union1d(blunt, np.flatnonzero(points[:, 2] < middle[2] + high))
        near, blunt = (_moving_with_tip(skeleton, bones, part, carriers, weights) for part in (near, blunt))
        ways, slack = _WAYS_DOWN if standing else _ALL_WAYS, _PROBE_SLACK * size
        chosen = np.union1d(*(part[_fewest(points[part], ways, slack)] for part in (near, blunt)))
        ankle = heel = ball = tip = middle
        toe, sole = foot, _lowest(points[near], size) if standing else middle[None]
        hull = points[near] if standing else middle[None]
    else:
        ankle, sole, hull = posture.heads[bones[foot]], _lowest(points, size), points
        middle = np.append((sole.min(0) + sole.max(0))[:2] / 2, sole[:, 2].min())
        heel, tip = (np.array([end, middle[1], middle[2]]) for end in (sole[:, 0].min(), sole[:, 0].max()))
        toe = _toe(posture.heads[bones] - middle, foot, size)
        ball = posture.heads[bones[toe]] if toe < len(bones) else tip
        on_toe = np.isin(carriers[:, 0], skeleton.family(*bones[toe:]))
        parts = [part for part in (np.flatnonzero(on_toe), np.flatnonzero(~on_toe)) if len(part)]
        chosen = np.concatenate([part[outermost(points[part], _WAYS_DOWN)] for part in parts])
    is_shoe = foot == len(bones) and leg.knee in ("forward", "backward") and np.ptp(hull[:, 0]) > _LONG_SOLE * size
    if is_shoe:  # It rolls with its leg, so all of its underside comes to bear.
        sole = points[points[:, 2] < middle[2] + _WELT * size]
        hull = np.vstack([hull, points[points[:, 2] < middle[2] + _UPPER * size]])
    if is_shoe or foot < len(bones):
        chosen = np.union1d(chosen, _underside(points, points[chosen], middle[2], size))
    flat = (sole - middle) * (1, 1, 0)
    outline = flat[outermost(flat, _WAYS_ROUND)]
    hull = hull[outermost(hull, _ALL_WAYS)] - middle
    points, carriers, weights = points[chosen], carriers[chosen], weights[chosen]
    on_toes = (np.isin(carriers, skeleton.family(*bones[toe:])) * weights).sum(1)
    skinned = len(skeleton.vertices_of(skeleton.family(*bones[foot:] or bones))) > 0
    kind = FootKind.SOLE if foot < len(bones) else FootKind.SHOE if is_shoe else FootKind.POINT
    ankle, heel, ball, tip = (pivot - middle for pivot in (ankle, heel, ball, tip))
    probes = Skin(points - middle, carriers, weights)
    return Sole(kind, foot, toe, skinned, middle, ankle, heel, ball, tip, outline, hull, probes, on_toes)


def _underside(points: Array, rim: Array, floor: float, size: float) -> Array:
    """Return the indices of points that cover the underside of a foot, within the box round its `rim`."""
    low, extent = rim.min(0)[:2], np.ptp(rim, axis=0)[:2]
    counts = np.clip(np.rint(extent / (_SOLE_CELL * size)), *_SOLE_CELLS).astype(int)
    grid = low + (np.indices(counts).reshape(2, -1).T + 0.5) / counts * extent
    return np.asarray(length(points[:, None] - np.column_stack([grid, np.full(len(grid), floor)])).argmin(0))


def _heel_on_shin(skeleton: Skeleton, posture: Posture, bones: list[int], foot: int, size: float) -> list[int]:
    """Return the foot's vertices that follow the shin more, as a coarse heel on the floor or a spur just over it do."""
    family = skeleton.family(*bones[foot:])
    own, shin = skeleton.vertices_of(family), skeleton.own_vertices[bones[foot - 1]]
    if not len(own):
        return []
    heights = posture.points[shin, 2] - posture.points[own, 2].min()
    near = length((posture.points[shin] - posture.heads[bones[foot]])[:, :2]) < _HEEL * size
    on_foot = (np.isin(skeleton.skin.bones[shin], family) * skeleton.skin.weights[shin]).sum(1) > _SPUR_WEIGHT
    return list(shin[np.where(near, heights < SOLE_DEPTH * size, on_foot & (heights < _WELT * size))])


def _skin(
    skeleton: Skeleton, posture: Posture, bones: list[int], flat: bool, more: list[int]
) -> tuple[Array, Array, Array]:
    """Return points with their bones and weights. Without a mesh, joints stand in, with a heel under the ankle."""
    vertices = np.array([*skeleton.vertices_of(skeleton.family(*bones)), *more], int)
    if len(vertices):
        return posture.points[vertices], skeleton.skin.bones[vertices], skeleton.skin.weights[vertices]
    points, owners = np.vstack([posture.heads[bones], posture.tails[bones[-1]]]), [*bones, bones[-1]]
    if flat:
        # Importers make a last bone as long as the one before, so the toes must be that long too.
        floor, toes = points[:, 2].min(), points[-1] - points[-2]
        reach = length(toes)
        if len(bones) > 1:
            foot = points[-2] - points[0]
            is_made_up = unit(toes) @ unit(foot * (1, 1, 0)) < _TOES_ONWARD or unit(toes)[2] > _TOES_ONWARD
            toes, reach = foot * (1, 1, 0) if is_made_up else toes, max(reach, length(points[-2] - points[-3]))
            points = np.vstack([points[:-1], points[-2] if is_made_up else points[-1]])
            floor = points[:, 2].min()
        tip = points[-2] + unit(toes) * reach
        extra = [(*points[0, :2], floor), (*tip[:2], max(tip[2], floor))]
        points, owners = np.vstack([points, extra]), [*owners, bones[0], bones[-1]]
    return points, np.array(owners)[:, None], np.ones((len(points), 1))


def _point(joints: Array, tail: Array, points: Array, size: float, standing: bool, own: Array) -> tuple[Array, Array]:
    """Return the end of a pointed leg, and the indices of the skin around it. `own` marks the last bone's skin."""
    if standing:
        sole, end = _lowest(points, size), shin_end(joints, tail, points, size)
        return end, np.flatnonzero(length(points - end) < max(_END * size, _AROUND_SOLE * length(sole - end).max()))
    way = unit(joints[-1] - joints[0]) if len(joints) > 1 else unit(points.mean(0) - joints[0], -Z)
    if own.any() and _is_club(way, points[own], size):
        along = (points - joints[-1]) @ way
        return joints[-1] + way * along[own].max(), np.flatnonzero(along > along[own].max() - _END * size)
    along = points @ unit(points[length(points - joints[0]).argmax()] - joints[-1], -Z)
    return points[along > along.max() - _TIP * size].mean(0), np.flatnonzero(along > along.max() - _END * size)


def _is_club(way: Array, points: Array, size: float) -> bool:
    """Return whether a bone's skin is so thick at its far end that its farthest point is on a rim, and no tip."""
    along = points @ way
    end = reject(points[along > along.max() - _END * size], way)
    return bool(length(end - end.mean(0)).max() > _CLUB * size)


def _moving_with_tip(skeleton: Skeleton, bones: list[int], part: Array, carriers: Array, weights: Array) -> Array:
    """Return the points of `part` that a pointed leg's end carries.

    Raising the foot would not raise a thigh guard, and no foot can hold skin still that another leg drags along.
    """
    with_leg = np.isin(carriers[part], [*skeleton.family(*bones), *skeleton.above(bones)])
    on_tip = np.isin(carriers[part, 0], skeleton.family(*bones[1:][-_TIP_BONES:] or bones))
    own = part[on_tip & ((weights[part] * ~with_leg).sum(1) < _STRAY_WEIGHT)]
    return own if len(own) else part


def _lowest(points: Array, size: float) -> Array:
    return points[points[:, 2] <= points[:, 2].min() + SOLE_DEPTH * size]


def _toe(joints: Array, foot: int, size: float) -> int:
    """Return the place where the toes begin, or the number of joints if none does."""
    low = max(_BALL_HEIGHT * joints[foot, 2], _LOW_BALL * size)
    for place in range(foot + 1, len(joints)):
        if joints[place, 2] < low and joints[place, 0] > joints[foot, 0] + _BALL_AHEAD * size:
            return place
    return len(joints)


def _fewest(points: Array, ways: Array, slack: float) -> Array:
    """Return the lowest point, and as few others as come within `slack` of the outermost in every way."""
    reach = points @ ways.T
    chosen, farthest = [int(points[:, 2].argmin())], reach.max(0)
    short = farthest - reach[chosen[0]]
    while short.max() > slack:
        chosen.append(int(reach[:, short.argmax()].argmax()))
        short = np.minimum(short, farthest - reach[chosen[-1]])
    return np.array(chosen)
