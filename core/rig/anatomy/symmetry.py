"""The upright plane that mirrors one side of the creature onto the other."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...math import Array, X, Y, Z, cross, dot, length, reject, unit
from .names import named_side
from .tree import Tree

_MOST_CANDIDATES = 12  # planes between siblings that are scored
_MOST_SIBLINGS = 24  # children of one bone that are each compared with all the others
_MOST_SAMPLES = 200  # joints whose mirror images are sought, in scoring a plane
# All tuned.
ON_PLANE = 0.02  # share of the creature's size; a point that is this near to the plane is on it
_TIE = 0.03  # share of the points with a mirror image, within which planes fit equally
_BY_NAMES = 4.0  # among such planes, the points for one that parts the bones named left and right
_BY_FIT = 10.0  # the points for a perfect fit
_BY_LENGTH = 0.5  # the points for a plane that runs along a long body
_BY_SPRAWL = 2.0  # the points for a plane from which all the legs reach straight out
_BY_X = 0.1  # the points for a plane across X, as Blender's creatures have
_BY_AXIS = 0.02  # the points for a plane exactly across an axis
_AS_NAMED = 0.98  # a plane agrees with the names if its normal has this cosine with theirs
_LONG_BODY = 1.5  # length over width; a body with more is long
_SAME_REACH = 0.15  # share by which siblings may differ in length and still be twins
_LEVEL = 0.2  # the sine of the steepest slope between such twins
_SAME_DEGREES = 2  # proposed planes that are this many degrees apart count as one
_ROUNDING = 1e-3  # a smaller part of a unit normal is a rounding error
_SPECK = 1e-5  # share of the creature's size; a smaller distance is a rounding error
_ONE_WAY = X + 0.013 * Y  # along no likely plane, so that it picks one of each two opposite normals
_FLAT_PENALTY = 0.8  # how fast a plane's score falls as more than half of the joints lie in it


@dataclass(frozen=True)
class Mirror:
    normal: Array  # (3,) level; which way is left is not known yet
    offset: float
    fit: float = 0.0  # the share of the joints that have a mirror image

    def across(self, points: Array) -> Array:
        """Signed distances from the plane."""
        return points @ self.normal - self.offset

    def reflect(self, points: Array) -> Array:
        return points - 2 * self.across(points)[..., None] * self.normal

    @property
    def along(self) -> Array:
        """Forward or backward."""
        return cross(self.normal, Z)


def find_mirror(tree: Tree) -> Mirror:
    """Return the best plane. A radial body has several: then names choose, then length, then Blender's -Y."""
    points = np.vstack([tree.heads[tree.bones], tree.ends[[bone for bone in tree.bones if not tree.children[bone]]]])
    named = _named_normal(tree)
    mirrors = _candidates(tree)
    has_pairs = bool(mirrors)
    middle = (points.min(0) + points.max(0)) / 2
    for normal in (X, Y, _tidy(named), *(_tidy(np.append(axis, 0)) for axis in tree.level_axes.T)):
        if normal.any():
            offsets = (np.median(points @ normal), middle @ normal, tree.heads[tree.bones[0]] @ normal)
            mirrors += [Mirror(normal, float(offset)) for offset in offsets]
    distinct = {(*mirror.normal.round(4), round(mirror.offset / tree.size, 4)): mirror for mirror in reversed(mirrors)}
    mirrors = list(distinct.values())
    scores = [_score(mirror, points, tree.size, has_pairs) for mirror in mirrors]

    sprawls = _sprawls(tree)

    def preference(entry: tuple[Mirror, float]) -> float:
        mirror, score = entry
        lengthwise = np.ptp(points @ mirror.along) > _LONG_BODY * np.ptp(points @ mirror.normal)
        through_legs = _share_on(mirror, points, tree.size)
        square = np.abs(mirror.normal).max() == 1
        custom = _BY_X * abs(mirror.normal[0]) + _BY_AXIS * square
        as_named = abs(mirror.normal @ named) > _AS_NAMED
        custom += _BY_SPRAWL * (np.abs(sprawls @ mirror.normal) - np.abs(sprawls @ mirror.along)).sum()
        return float(_BY_NAMES * as_named + _BY_FIT * score - through_legs + _BY_LENGTH * lengthwise + custom)

    close = [entry for entry in zip(mirrors, scores, strict=True) if entry[1] >= max(scores) - _TIE]
    mirror, score = max(close, key=preference)
    return replace(mirror, fit=score)


def _sprawls(tree: Tree) -> Array:
    """Return (chains, 3) from the start to the end of each chain that comes down, as shares of all their lengths."""
    starts = [bone for bone in tree.bones if len(tree.children[tree.parents[bone]]) > 2]
    spans = (tree.ends[[tree.tips[bone] for bone in starts]] - tree.heads[starts]).reshape(-1, 3)
    spans = spans[spans[:, 2] < -_LEVEL * length(spans)]
    return spans / max(length(spans).sum(), _SPECK * tree.size)


def _candidates(tree: Tree) -> list[Mirror]:
    """Return planes between sibling branches of like shape, the most often proposed first."""
    votes: dict[tuple[float, ...], list[tuple[float, Mirror]]] = defaultdict(list)
    for siblings in tree.children.values():
        if len(siblings) < 2:
            continue
        reaches = np.array([tree.reaches[bone] for bone in siblings])
        middles = np.array([(tree.heads[bone] + tree.ends[tree.tips[bone]]) / 2 for bone in siblings])
        alike = (
            np.abs(reaches[:_MOST_SIBLINGS, None] - reaches)
            <= _SAME_REACH * reaches[:_MOST_SIBLINGS, None] + _SPECK * tree.size
        )
        for spots in (middles, tree.heads[siblings]):
            spans = spots - spots[:_MOST_SIBLINGS, None]
            level = np.abs(spans[..., 2]) < _LEVEL * length(spans) - _SPECK * tree.size
            firsts, seconds = np.nonzero(np.triu(alike & level))
            normals = _tidy(spans[firsts, seconds])
            offsets = dot(normals, spots[firsts] + spots[seconds]) / 2
            angles = np.degrees(np.arctan2(normals[:, 1], normals[:, 0]))
            from_top = (offsets - normals @ tree.heads[tree.bones[0]]) / tree.size
            keys = np.round([angles / _SAME_DEGREES, from_top / ON_PLANE]).T
            weights = reaches[firsts] + length(spans[firsts, seconds])
            for key, weight, normal, offset in zip(
                keys.tolist(), weights.tolist(), normals, offsets.tolist(), strict=True
            ):
                votes[tuple(key)].append((weight, Mirror(normal, offset)))
    ranked = sorted(votes.values(), key=lambda group: -sum(weight for weight, _ in group))
    return [max(group, key=lambda vote: vote[0])[1] for group in ranked[:_MOST_CANDIDATES]]


def _tidy(direction: Array) -> Array:
    """Return it level, of unit length, one way round, and exactly along an axis if within rounding of one."""
    normal = unit(reject(direction, Z))
    return unit(np.where(np.abs(normal) < _ROUNDING, 0, normal)) * np.where(normal @ _ONE_WAY > 0, 1, -1)[..., None]


def _score(mirror: Mirror, points: Array, size: float, has_pairs: bool) -> float:
    """Return the share of points that have a mirror image, 0 to 1."""
    centre = points.mean(0)
    images = mirror.reflect(points[:: len(points) // _MOST_SAMPLES + 1]) - centre
    points = points - centre
    squares = dot(images, images)[:, None] + dot(points, points) - 2 * images @ points.T
    misses = np.sqrt(np.maximum(squares.min(1), 0))
    # The plane that a T-pose lies in mirrors most points onto themselves, which shows little.
    flatness = max(_share_on(mirror, points + centre, size) - 0.5, 0) * has_pairs
    return float(np.mean(1 / (1 + (misses / (ON_PLANE * size)) ** 2))) * (1 - _FLAT_PENALTY * flatness)


def _share_on(mirror: Mirror, points: Array, size: float) -> float:
    return float(np.mean(np.abs(mirror.across(points)) < ON_PLANE * size))


def _named_normal(tree: Tree) -> Array:
    sides = np.array([named_side(tree.names[bone]) for bone in tree.bones])
    if not ((sides > 0).any() and (sides < 0).any()):
        return np.zeros(3)
    heads = tree.heads[tree.bones]
    return unit(reject(heads[sides > 0].mean(0) - heads[sides < 0].mean(0), Z))
