"""Lay a line on walls, ceilings and pipes, where down is towards the nearest surface."""

from __future__ import annotations

import numpy as np

from ...errors import FootfallError
from ...math import Array, X, Z, dot, length, look_rotation, reject, rotate, rotation_between, smoothstep, unit
from ...math.curves import arc_lengths, at, index_of
from ...math.filters import running_max, smooth
from ..walker import Walker
from .drape import Surface

# All tuned. Lengths are in leg lengths.
_FAR = 1e4  # to look for a surface, which is as good as no limit
_OFF_SURFACE = 0.01  # a point nearer than this does not show which side it is on
_CRAWL_STEP = 0.05  # of a line that feels its way ahead, short enough to turn a corner
_HOVER = 0.15  # over the surface, from where it feels, so that it meets a wall before the corner
_LINE_HEIGHT = 0.015  # of that line over the surface, so that its side is known
_EARLY_TURN = 1.5  # hip heights before a corner
_TILT_SPAN = 1.5  # of half the body's length, over which it tilts from one surface to the next
_ROUNDING_SPAN = 1.3  # of the same, over which its way is rounded at a corner
_OUTER_LIFT = 0.4  # of the depth to which rounding sinks the line into an edge
_SHORTER = 0.45  # the share that strides lose in a corner, where legs have less reach
_BENDS = (0.1, 0.8)  # radians in a leg length, over which they lose it


def project(walker: Walker, points: Array) -> tuple[Array, Array]:
    """Return the nearest surface point to each point of a line, and the normal on the line's side."""
    hits = walker.ground.nearest(points, _FAR * walker.leg_length)
    if not hits.found.all():
        raise FootfallError("The terrain is too far from the route. Draw the route near the surface to climb.")
    away = points - hits.point
    clear = hits.distance > _OFF_SURFACE * walker.leg_length
    normals = np.where(clear[:, None], unit(away), hits.normal)
    # The line may dip through the surface and the mesh may be flipped in places, so each normal
    # takes its side from the one before, turned as the line turns.
    ahead = unit(np.gradient(smooth(points, 2), axis=0), X)
    turns = rotation_between(ahead[:-1], ahead[1:])
    lefts = np.cross(normals, ahead)
    agree = dot(normals[1:], normals[:-1] + rotate(turns, normals[:-1])) + dot(lefts[1:], lefts[:-1])
    normals = normals * np.concatenate([[1], np.cumprod(np.where(agree < 0, -1, 1))])[:, None]
    votes = np.sign(dot(normals, away))[clear].sum()
    if clear.mean() < 0.5:
        votes = normals[0, 2] if abs(normals[0, 2]) > 0.5 else dot(normals, hits.normal).sum()
    return hits.point, normals if votes >= 0 else -normals


def crawl(walker: Walker, start: Array, ahead: Array, distance: float) -> Array:
    """Return points just off the surface, straight on from `start` over whatever comes."""
    step, hover = _CRAWL_STEP * walker.leg_length, _HOVER * walker.leg_length
    point, up, points, covered = start + Z * hover, None, [], 0.0
    # Round a thin pipe the surface passes more slowly than the point that hovers over it.
    for _ in range(4 * int(distance / step) + 2):
        surface = walker.ground.nearest(point[None], _FAR * walker.leg_length)
        new_up = unit(point - surface.point[0], Z)
        ahead = unit(reject(ahead, new_up), X) if up is None else rotation_between(up, new_up) @ ahead
        up, point = new_up, surface.point[0] + new_up * hover
        points.append(surface.point[0] + up * _LINE_HEIGHT * walker.leg_length)
        covered += float(length(points[-1] - points[-2])) if len(points) > 1 else 0.0
        if covered >= distance:
            break
        point = point + ahead * step
    return np.array(points)


def even_out(points: Array, normals: Array, spacing: float) -> tuple[Array, Array, Array]:
    """Return projected points respaced along the surface, their normals, and each old point's distance along it."""
    distances = arc_lengths(points)
    index = index_of(distances, np.arange(0, distances[-1] + spacing, spacing))
    return at(points, index), at(normals, index), distances


def cling(walker: Walker, points: Array, normals: Array, spacing: float) -> Surface:
    """Round off the corners of a line that lies on the surface, as far as the body needs."""
    long_body = walker.bendiness and walker.half_length > walker.leg_length
    # The higher the body rides, the sooner it meets the next wall. The gait clock cannot wait for a folded leg.
    early = _EARLY_TURN * walker.character.hip_height / spacing * (walker.settings.stepping == "gait" and not long_body)
    span = min(max(walker.half_length, 0.5 * walker.leg_length), walker.leg_length) / spacing + early
    ups = unit(smooth(normals, _TILT_SPAN * span + _ROUNDING_SPAN * early), Z)
    rounded = smooth(points, _ROUNDING_SPAN * span)
    # Rounding lifts the line out of a hollow corner, as it should, but sinks it into an outer one.
    sunk = np.maximum(dot(points - rounded, ups), 0)
    rounded = rounded + ups * (_OUTER_LIFT * smooth(sunk, 0.5 * span))[:, None]
    if long_body:
        # A long body is laid out by these frames, so they must agree with the line itself.
        ups = unit(reject(ups, unit(np.gradient(rounded, axis=0))), Z)
    bases = np.empty((len(points), 3, 3))
    bases[0] = rotation_between(Z, ups[0])
    for sample, turn in enumerate(rotation_between(ups[:-1], ups[1:])):
        bases[sample + 1] = turn @ bases[sample]
    bend = length(np.gradient(ups, spacing, axis=0)) * walker.leg_length
    stride_scale = smooth(1 - _SHORTER * smoothstep(running_max(bend, span), *_BENDS), span)
    return Surface(rounded, look_rotation(bases[..., 0], ups), np.zeros_like(points), stride_scale)
