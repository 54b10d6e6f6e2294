"""From a rig at rest to a creature that stands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...errors import FootfallError
from ...math import Array, X, Y, Z, axis_angle, length, look_rotation, unit
from ..anatomy.feet import guess_knee, leg_size
from ..anatomy.model import Anatomy
from ..character import Character
from ..leg_model import shape_limb
from ..skeleton import Skeleton
from .figure import Figure, LegShape
from .posture import Posture, carriers, world_posture
from .soles import find_sole, spare_toes
from .striding import squared_up

_GRAVITY = 9.81
_RECENT: list[Character] = []


def stand(skeleton: Skeleton, anatomy: Anatomy) -> Character:
    """The creature standing still. The last few are kept."""
    for character in _RECENT:
        if character.skeleton is skeleton and (character.anatomy is anatomy or character.anatomy == anatomy):
            return character
    _RECENT[:] = [_stand(skeleton, anatomy), *_RECENT[:3]]
    return _RECENT[0]


def _stand(skeleton: Skeleton, anatomy: Anatomy) -> Character:
    if not anatomy.legs:
        raise FootfallError("The rig has no legs. Select a leg's bones and use Add Leg.")
    axes = look_rotation(np.array(anatomy.forward, float), Z)
    chains = [[skeleton.index[name] for name in leg.bones] for leg in anatomy.legs]
    posture = squared_up(skeleton, anatomy, world_posture(skeleton, anatomy).moved(axes.T, -Z * anatomy.ground))
    sizes = np.array([leg_size(posture.heads[chain], posture.points_of(skeleton, chain)) for chain in chains])
    if sizes.min() < 1e-9:
        name = anatomy.legs[int(sizes.argmin())].name
        raise FootfallError(f"Leg {name} has no length. Remove it from the list or give it other bones.")
    posture, standing, notes = _level(skeleton, posture, chains, sizes)

    parents = skeleton.parents.copy()
    for leg, size in zip(anatomy.legs, sizes.tolist(), strict=True):
        toes = spare_toes(skeleton, posture, leg, size)
        parents[list(toes)] = list(toes.values())
    webbed = skeleton if (parents == skeleton.parents).all() else replace(skeleton, parents=parents)
    legs = _legs(webbed, anatomy, posture, sizes, standing)
    sides = np.array([{"L": 1, "R": -1, "C": 0}[leg.side] for leg in anatomy.legs])
    belly = _belly(skeleton, anatomy, posture, chains)
    homes, floor = _homes(legs, sides, standing, belly)
    centre = np.append(homes[:, :2].mean(0), floor)
    if anatomy.root is not None:  # engines turn a character about its root
        root = posture.heads[skeleton.index[anatomy.root], :2]
        centre[:2] = root if length(root - centre[:2]) < 0.25 * sizes.mean() else centre[:2]
    posture, homes = posture.moved(np.eye(3), -centre), (homes - centre) * (1, 1, 0)
    legs = tuple(leg.moved(-centre) for leg in legs)
    if belly < floor - 0.02 * sizes.mean():
        notes.append("The body reaches lower than the legs, so it drags. Pose it standing and use Use Current Pose.")

    hips = np.array([leg.limb.joints[0] for leg in legs])
    top = max(posture.heads[skeleton.deforms, 2].max(initial=0), posture.points[:, 2].max(initial=0), hips[:, 2].max())
    figure = Figure(posture, carriers(webbed, anatomy, posture), legs, float(top), belly - floor, tuple(notes))
    hip_height = max(float(hips[:, 2].mean()), 0.05 * float(sizes.mean()))
    return Character(
        skeleton=skeleton,
        anatomy=anatomy,
        origin=axes @ (centre * (1, 1, 0)) + Z * anatomy.ground,
        axes=axes,
        leg_length=float(sizes.mean()),
        hip_height=hip_height,
        gravity=_gravity(max(hip_height, 0.55 * float(sizes.mean()))),
        sprawl=float(figure.sprawled.mean()),
        sides=sides,
        ranks=np.array([np.count_nonzero(sides[:leg] == side) for leg, side in enumerate(sides)]),
        hips=hips,
        homes=homes,
        reaches=figure.longest + length(figure.pivots[0]),
        ranges=_ranges(figure, hips, homes),
        soles=tuple(leg.sole.outline for leg in legs),
        feet=tuple(leg.sole.hull for leg in legs),
        figure=figure,
    )


def _gravity(height: float) -> float:
    """Files come in any unit, so time is set as for an animal of a believable size."""
    metres = height / 100 if height > 8 else height
    return _GRAVITY * height / min(max(metres, 0.42), 1.15)


def _level(
    skeleton: Skeleton, posture: Posture, chains: list[list[int]], sizes: Array
) -> tuple[Posture, Array, list[str]]:
    """The posture, pitched if it hangs in the air; which legs stand in it; and what to tell the user."""
    clouds = [posture.points_of(skeleton, chain) for chain in chains]
    hips = posture.heads[[chain[0] for chain in chains]]
    lowest = np.array([cloud[cloud[:, 2].argmin()] for cloud in clouds])
    spans = np.array([length(cloud - hip).max() for cloud, hip in zip(clouds, hips, strict=True)])
    splayed = (spans > 0.93 * sizes) & (hips[:, 2] - lowest[:, 2] < 0.3 * sizes)
    if splayed.any() or len(chains) < 3 or np.ptp(lowest[:, 2]) < 0.2 * sizes.mean():
        return posture, ~splayed, []
    along = lowest[:, 0] - lowest[:, 0].mean()
    slope = along @ lowest[:, 2] / max(along @ along, 1e-12)
    if np.ptp(lowest[:, 2] - slope * along) < 0.6 * np.ptp(lowest[:, 2]):
        pitch = axis_angle(Y, np.clip(np.arctan(slope), -1.0, 1.0))
        posture = posture.moved(pitch, hips.mean(0) - pitch @ hips.mean(0))
    note = (
        "The rest pose does not stand: its feet are at different heights, so the standing pose is a guess. "
        "Pose the rig standing and use Use Current Pose."
    )
    return posture, np.zeros(len(chains), bool), [note]


def _legs(skeleton: Skeleton, anatomy: Anatomy, posture: Posture, sizes: Array, stand: Array) -> tuple[LegShape, ...]:
    shapes = []
    for leg, size, standing in zip(anatomy.legs, sizes.tolist(), stand.tolist(), strict=True):
        sole = find_sole(skeleton, posture, leg, size, standing)
        corrected = leg.knee != guess_knee(skeleton, leg.bones, anatomy.forward)
        limb = shape_limb(skeleton, posture, leg, sole, size, corrected, biped=len(sizes) == 2)
        girdle = skeleton.index[leg.girdle] if leg.girdle else None
        bones = [skeleton.index[name] for name in leg.bones]
        loose = skeleton.connected is None or not skeleton.connected[bones[0]]
        shapes.append(LegShape(bones, girdle, size, leg.knee in ("out", "up"), sole, limb, loose))
    return tuple(shapes)


def _belly(skeleton: Skeleton, anatomy: Anatomy, posture: Posture, chains: list[list[int]]) -> float:
    """Height of the lowest part that is neither leg, arm nor tail."""
    limbs = [chain[0] for chain in anatomy.tails] + [limb.bones[0] for limb in anatomy.arms + anatomy.wings]
    loose = skeleton.family(*(bone for chain in chains for bone in chain), *(skeleton.index[name] for name in limbs))
    trunk = sorted(set(skeleton.family(skeleton.index[anatomy.body])) - set(loose))
    hips = posture.heads[[chain[0] for chain in chains], 2]
    return float(posture.points[skeleton.vertices_of(trunk), 2].min(initial=hips.min()))


def _homes(legs: tuple[LegShape, ...], sides: Array, standing: Array, belly: float) -> tuple[Array, float]:
    """Where each sole stands (legs, 3), and the floor's height in the posture."""
    homes = np.array([leg.sole.middle for leg in legs])
    hips = np.array([leg.limb.joints[0] for leg in legs])
    size = float(np.mean([leg.size for leg in legs]))
    ahead = float(homes[:, 0].mean())
    if standing.any():
        floor = float(np.quantile(homes[standing, 2], 0.5, method="lower"))
        if all(leg.sprawled for leg in legs) or belly - floor < 0.1 * size:
            floor = min(floor, max(belly - 0.1 * size, floor - 0.1 * size))  # rise off the belly to walk
        squat = max((0.55 * leg.limb.longest - leg.limb.chord for leg in legs if not leg.sprawled), default=0)
        floor -= max(squat, 0)
    else:
        depth = min(leg.limb.longest * (0.33 if leg.sprawled else 0.7) - leg.limb.joints[0, 2] for leg in legs)
        floor = max(min(-depth, belly - 0.12 * size), -depth - 0.2 * size)
    for home, hip, leg, side, stands in zip(homes, hips, legs, sides, standing, strict=True):
        away = (home - hip) * (1, 1, 0)
        if leg.sprawled:
            room = np.sqrt(max(leg.limb.easy**2 - (hip[2] - floor) ** 2, 0)) - (0.2 if stands else 0.3) * leg.size
            room = max(room, 0.25 * leg.size) + length((leg.sole.middle - leg.sole.ankle)[:2])
            home[:] = hip + unit(away, side * Y + 1e-3 * X) * (min(length(away), room) if stands else room)
            cramped = 0.48 * leg.limb.longest - leg.limb.chord  # a sitting frog's legs have to open first
            home[:] += unit((leg.sole.ankle - hip) * (0.5, 1, 0), side * Y) * 1.3 * max(cramped, 0) * stands
        elif len(legs) == 2:
            width = max(abs(hip[1] - hips[:, 1].mean()) * 1.15, 0.6 * np.ptp(leg.sole.hull[:, 1]), 0.1 * leg.size)
            home[1] = hips[:, 1].mean() + np.clip(home[1] - hips[:, 1].mean(), -width, width)
            home[0] = ahead  # a rig modelled in mid-stride walks evenly
        elif not stands:  # legs that dangle in a bunch spread out to stand
            along = (hip[0] - hips[:, 0].mean()) / max(np.ptp(hips[:, 0]), 1e-9)
            home[:] = hip + leg.limb.longest * np.array([0.45 * along, 0.45 * side, 0])
        else:
            home[0] += 0.6 * (0.02 * leg.size - away[0])
    if all(leg.sprawled for leg in legs) and np.ptp(hips[:, 0]) < 0.6 * size:
        for side in (-1, 1):
            homes[sides == side] = _fanned(hips[sides == side], homes[sides == side])
    return homes, floor


def _fanned(hips: Array, homes: Array) -> Array:
    """One side's feet, spread between the first and the last, so that neighbours have room to step."""
    if len(homes) < 3:
        return homes
    away = (homes - hips) @ (1, 1j, 0)
    # A leg that points sideways sweeps the widest angle, so it gets the most room.
    first, last = np.log(np.tan(np.clip(np.abs(np.angle(away[[0, -1]])), 0.3, 2.8) / 2))
    angles = 2 * np.arctan(np.exp(np.linspace(first, last, len(away)))) * np.sign(away.imag.sum())
    away[1:-1] = (np.abs(away) * np.exp(1j * angles))[1:-1]
    return np.column_stack([hips[:, 0] + away.real, hips[:, 1] + away.imag, homes[:, 2]])


def _ranges(figure: Figure, hips: Array, homes: Array) -> Array:
    ankles = homes + figure.pivots[0] - hips
    room = np.sqrt(np.maximum(figure.easy**2 - ankles[:, 2] ** 2, 0)) - length(ankles[:, :2])
    return np.where(figure.sprawled, np.clip(room, 0.2 * figure.sizes, 0.35 * figure.sizes), 0.4 * hips[:, 2])
