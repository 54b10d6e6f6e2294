"""From a rig at rest to a creature that stands."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...errors import FootfallError
from ...math import TINY, Array, X, Y, Z, axis_angle, length, look_rotation
from ..anatomy.feet import is_laid_out, leg_size
from ..anatomy.floating import with_virtual_hips
from ..anatomy.knees import guess_knees
from ..anatomy.model import FLAWS, Anatomy
from ..arms import measure_arm
from ..backbone import measure_backbone
from ..binding import binding_notes, sole_notes
from ..character import SPRAWLED_PENDULUM, Character
from ..leg_model import LegModel
from ..neck import measure_neck
from ..posture import Posture, carriers, standing_of, world_posture
from ..riders import riders
from ..skeleton import Skeleton
from ..tails import measure_tail
from ..wings import measure_wing
from .hinges import measure_leg
from .homes import place_homes, turned_out
from .levelling import on_level_soles
from .soles import find_sole, spare_toes
from .striding import squared_up

EARTH_GRAVITY = 9.81  # metres a second squared
_FELT_HEIGHTS = (0.42, 1.15)  # metres; a creature moves in the time of one whose hip height is in this range. Tuned
_CENTIMETRES = 100  # in a metre
_GIANT = 6  # file units; hips up to this high are taken to be in metres. Tuned
_SMALL_IN_CENTIMETRES = 42  # file units; hips from this high are taken to be in centimetres. Tuned
# All tuned.
_ROOT_NEAR_FEET = 0.25  # leg lengths; a root this near to the middle of the feet is the creature's origin
_DRAGS = 0.02  # leg lengths; the user is told of a belly that is this far under the floor
_LOWEST_HIPS = 0.05  # leg lengths; lower hips count as this high, since much is divided by their height
_LAID_OUT = 0.93  # a leg that lies flat reaches at least this share of its length
_FLAT = 0.3  # such a leg also drops by less than this share of its length
_AT_HIP = 0.5  # share of its span; such a leg does not stand on skin that is nearer to its hip
_UNEVEN_FEET = 0.2  # leg lengths; a rest pose whose feet differ more in height does not stand
_EVENER = 0.6  # the body is pitched only if that leaves less than this share of the difference
_MOST_PITCH = 1.0  # radians; the limit of that pitch


@lru_cache(maxsize=4)
def stand(skeleton: Skeleton, anatomy: Anatomy) -> Character:
    """Return the creature standing still."""
    if not anatomy.legs:
        raise FootfallError("The rig has no legs. Select a leg's bones and click Add Leg.")
    skeleton, anatomy = _with_floating_feet(skeleton, anatomy)
    axes = look_rotation(np.array(anatomy.forward, float), Z)
    chains = [[skeleton.index[name] for name in leg.bones] for leg in anatomy.legs]
    posture = _with_parents(world_posture(skeleton, anatomy), riders(skeleton, anatomy))
    posture = squared_up(anatomy, posture.moved(axes.T, -Z * anatomy.ground))
    posture = on_level_soles(anatomy, posture)
    sizes = np.array([leg_size(posture.heads[chain], posture.points_of(chain)) for chain in chains])
    if sizes.min() < TINY:
        name = anatomy.legs[int(sizes.argmin())].name
        raise FootfallError(f"Leg {name} has no length. Remove it from the list or give it other bones.")
    leg_length = float(sizes.mean())
    posture, standing, notes = _level(posture, chains, sizes)

    notes = [
        *binding_notes(skeleton),
        *(doubt.taken for doubt in anatomy.doubts if doubt.kind in FLAWS),
        *notes,
    ]
    joined = _with_toes_joined(posture, anatomy, sizes)
    legs = _measure_legs(joined, anatomy, sizes, standing)
    notes += sole_notes(joined.skeleton, legs)
    belly = _belly(anatomy, posture, chains)
    homes, floor = place_homes(legs, standing, belly)
    centre = np.append(homes[:, :2].mean(0), floor)
    if anatomy.root is not None:  # engines turn a character about its root
        root = posture.heads[skeleton.index[anatomy.root], :2]
        centre[:2] = root if length(root - centre[:2]) < _ROOT_NEAR_FEET * leg_length else centre[:2]
    posture, homes = posture.moved(np.eye(3), -centre), (homes - centre) * (1, 1, 0)
    legs = tuple(replace(leg.moved(-centre), home=home) for leg, home in zip(legs, homes, strict=True))
    if len(legs) > 4:
        legs = tuple(
            leg if stands or leg.sprawled else turned_out(leg) for leg, stands in zip(legs, standing, strict=True)
        )
    if belly < floor - _DRAGS * leg_length:
        notes.append(
            "The body reaches lower than the legs, so it drags on the ground. "
            "Pose it standing and click Use Current Pose."
        )

    parents = carriers(replace(posture, skeleton=joined.skeleton), anatomy)
    holding = replace(posture, skeleton=replace(posture.skeleton, parents=np.array(parents)))  # loose props in hand
    hips = np.array([leg.hip[2] for leg in legs])
    hip_height = max(float(hips.mean()), _LOWEST_HIPS * leg_length)
    # A biped's tail is its counterweight, and stays up.
    tails_hang = len(legs) > 2 and 2 * sum(leg.sprawled for leg in legs) <= len(legs)
    return Character(
        skeleton=skeleton,
        anatomy=anatomy,
        posture=posture,
        parents=parents,
        origin=axes @ (centre * (1, 1, 0)) + Z * anatomy.ground,
        axes=axes,
        leg_length=leg_length,
        hip_height=hip_height,
        height=float(np.concatenate([posture.heads[skeleton.deforms, 2], posture.points[:, 2], hips]).max(initial=0)),
        belly=belly - floor,
        gravity=felt_gravity(max(hip_height, SPRAWLED_PENDULUM * leg_length)),
        legs=legs,
        backbone=measure_backbone(posture, anatomy, parents, legs, bends=True),
        stiff_backbone=measure_backbone(posture, anatomy, parents, legs, bends=False),
        neck=measure_neck(posture, anatomy),
        arms=tuple(measure_arm(holding, anatomy, legs, limb) for limb in anatomy.arms if limb.bones),
        tails=tuple(measure_tail(posture, parents, names, tails_hang) for names in anatomy.tails if names),
        wings=tuple(measure_wing(posture, anatomy, limb) for limb in anatomy.wings if limb.bones),
        notes=tuple(notes),
    )


def felt_gravity(height: float) -> float:
    """Files come in any unit, so time is set as for an animal of a believable size."""
    return EARTH_GRAVITY * height / float(np.clip(height / units_per_metre(height), *_FELT_HEIGHTS))


def units_per_metre(height: float) -> float:
    """Return 1, or 100 for hips so high that the file must be in centimetres, with a gradual change between."""
    return float(_CENTIMETRES ** np.interp(np.log(height), np.log([_GIANT, _SMALL_IN_CENTIMETRES]), (0, 1)))


def _level(posture: Posture, chains: list[list[int]], sizes: Array) -> tuple[Posture, Array, list[str]]:
    """Return the posture, pitched if it hangs in the air; which legs stand in it; and what to tell the user."""
    clouds = [posture.points_of(chain) for chain in chains]
    hips = posture.heads[[chain[0] for chain in chains]]
    lowest = np.array([cloud[cloud[:, 2].argmin()] for cloud in clouds])
    spans = np.array([length(cloud - hip).max() for cloud, hip in zip(clouds, hips, strict=True)])
    splayed = (spans > _LAID_OUT * sizes) & (hips[:, 2] - lowest[:, 2] < _FLAT * sizes)
    splayed |= [is_laid_out(posture.heads[chain], size) for chain, size in zip(chains, sizes, strict=True)]
    if len(chains) > 4:  # the lowest skin of a thin, flat leg may be a patch of belly at its hip
        splayed |= (length(lowest - hips) < _AT_HIP * spans) & (hips[:, 2] - lowest[:, 2] < _FLAT * sizes)
    if splayed.any() or len(chains) < 3 or np.ptp(lowest[:, 2]) < _UNEVEN_FEET * sizes.mean():
        return posture, ~splayed, []
    along = lowest[:, 0] - lowest[:, 0].mean()
    slope = along @ lowest[:, 2] / max(along @ along, TINY)
    if np.ptp(lowest[:, 2] - slope * along) < _EVENER * np.ptp(lowest[:, 2]):
        pitch = axis_angle(Y, np.clip(np.arctan(slope), -_MOST_PITCH, _MOST_PITCH))
        posture = posture.moved(pitch, hips.mean(0) - pitch @ hips.mean(0))
    note = (
        "The rest pose does not stand: its feet are at different heights, so the standing pose is a guess. "
        "Pose the rig standing and click Use Current Pose."
    )
    return posture, np.zeros(len(chains), bool), [note]


def _with_floating_feet(skeleton: Skeleton, anatomy: Anatomy) -> tuple[Skeleton, Anatomy]:
    """Return the rig with each floating foot as a leg with no knee. Its toes only ride on it."""
    chains = [[skeleton.index[name] for name in leg.bones] for leg in anatomy.legs]
    skeleton = with_virtual_hips(skeleton, chains, standing_of(skeleton, anatomy) if anatomy.standing else None)
    if skeleton.lifts is None:
        return skeleton, anatomy
    legs = (
        replace(leg, bones=leg.bones[:1], foot=None, knee="forward") if skeleton.lifts[chain[0]].any() else leg
        for leg, chain in zip(anatomy.legs, chains, strict=True)
    )
    return skeleton, replace(anatomy, legs=tuple(legs))


def _with_toes_joined(posture: Posture, anatomy: Anatomy, sizes: Array) -> Posture:
    """Return the posture with each spare toe hung from the bone that it should move with."""
    toes = (spare_toes(posture.skeleton, posture, *each) for each in zip(anatomy.legs, sizes.tolist(), strict=True))
    return _with_parents(posture, {toe: bone for each in toes for toe, bone in each.items()})


def _with_parents(posture: Posture, changes: dict[int, int]) -> Posture:
    parents = posture.skeleton.parents.copy()
    parents[list(changes)] = list(changes.values())
    return replace(posture, skeleton=replace(posture.skeleton, parents=parents)) if changes else posture


def _measure_legs(posture: Posture, anatomy: Anatomy, sizes: Array, standing: Array) -> tuple[LegModel, ...]:
    chains, skeleton = [leg.bones for leg in anatomy.legs], posture.skeleton
    if anatomy.standing:
        shown = guess_knees(skeleton, chains, anatomy.forward)
    else:
        skin = replace(skeleton.skin, points=posture.points)
        shown = guess_knees(replace(skeleton, heads=posture.heads, tails=posture.tails, skin=skin), chains, X)
    legs = []
    for leg, size, stands, knee in zip(anatomy.legs, sizes.tolist(), standing.tolist(), shown, strict=True):
        sole = find_sole(skeleton, posture, leg, size, stands)
        legs.append(measure_leg(posture, leg, sole, size, corrected=leg.knee != knee, biped=len(sizes) == 2))
    return tuple(legs)


def _belly(anatomy: Anatomy, posture: Posture, chains: list[list[int]]) -> float:
    """Return the height of the lowest part of the trunk."""
    skeleton = posture.skeleton
    limbs = [chain[0] for chain in anatomy.tails] + [limb.bones[0] for limb in anatomy.arms + anatomy.wings]
    limbs += anatomy.neck[:1]  # a grazing head can be raised
    loose = skeleton.family(*(bone for chain in chains for bone in chain), *(skeleton.index[name] for name in limbs))
    trunk = sorted(set(skeleton.family(skeleton.index[anatomy.body])) - set(loose))
    hips = posture.heads[[chain[0] for chain in chains], 2]
    return float(posture.points[skeleton.vertices_of(trunk), 2].min(initial=hips.min()))
