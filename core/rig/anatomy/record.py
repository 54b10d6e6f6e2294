"""An anatomy as plain data, and its way back onto a rig that may since have been moved or edited."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...errors import FootfallError
from ...math import Array, Z, axis_angle, length
from ..skeleton import Skeleton
from .model import Anatomy, Chain, Doubt, Leg, Limb
from .validity import checked, parts_of

FORMAT = 1
AGAIN = "Click Detect Legs to start again."
_MOST_SAMPLED = 50  # bones that are compared to find how the rig has moved
_MOST_LISTED = 4  # deleted bones that a note names
_AS_GOOD = 1e-4  # share of the rig's size; a move that fits this nearly as well as the best one will do
_SAME_PLACE = 1e-3  # share of the rig's size; a bone that is this near to a stored place is the bone from there
_UNMOVED = 1e-9  # a move whose matrix differs less from the identity is no move
_UPRIGHT = 0.9  # the cosine of the tilt beyond which a rig has been tipped over. Tuned


def to_record(skeleton: Skeleton, anatomy: Anatomy, placement: Array) -> dict[str, Any]:
    """`placement` is the object's 4x4 world matrix. Each bone's head and tail are kept, to know it by."""
    bones = {name: skeleton.index[name] for name in (*dict(parts_of(anatomy)), *anatomy.standing)}
    parts = asdict(anatomy)
    doubts = parts.pop("doubts")
    return {
        "format": FORMAT,
        "anatomy": parts,
        "doubts": doubts,  # beside the anatomy, where the first release does not look
        "placement": placement.tolist(),
        "bones": {name: [skeleton.heads[bone].tolist(), skeleton.tails[bone].tolist()] for name, bone in bones.items()},
    }


def from_record(skeleton: Skeleton, record: dict[str, Any], placement: Array) -> Anatomy:
    """Return the stored anatomy on the rig as it is now. Repairs are listed in its notes."""
    try:
        if record["format"] > FORMAT:
            raise FootfallError(
                f"The legs were saved by a newer Footfall (format {record['format']}). Update Footfall, or click "
                "Detect Legs to start again."
            )
        anatomy = _parse(record["anatomy"])
        names, spots = list(record["bones"]), np.array(list(record["bones"].values()), float)
        move = _find_move(skeleton, names, spots, placement @ np.linalg.inv(np.array(record["placement"], float)))
        found = _find_bones(skeleton, names, _apply(move, spots))
        anatomy = _repaired(_moved(anatomy, move, spots[:, 0].mean(0)), found)
        try:
            return replace(checked(skeleton, anatomy), doubts=_doubts(skeleton, record.get("doubts", ())))
        except FootfallError as error:
            raise FootfallError(f"The saved legs no longer fit the rig. {error} Or click Detect Legs.") from None
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise FootfallError(f"The saved list of legs is damaged. {AGAIN}") from error


def _parse(data: dict[str, Any]) -> Anatomy:
    def limbs(rows: list[dict[str, Any]]) -> tuple[Limb, ...]:
        return tuple(Limb(row["side"], tuple(row["bones"])) for row in rows)

    return Anatomy(
        **{
            **data,
            **{key: tuple(data[key]) for key in ("forward", "spine", "neck", "notes")},
            "legs": tuple(Leg(**{**leg, "bones": tuple(leg["bones"])}) for leg in data["legs"]),
            "arms": limbs(data["arms"]),
            "wings": limbs(data["wings"]),
            "tails": tuple(map(tuple, data["tails"])),
            "standing": {bone: tuple(move) for bone, move in data["standing"].items()},
        }
    )


def _doubts(skeleton: Skeleton, rows: Sequence[dict[str, Any]]) -> tuple[Doubt, ...]:
    """Return the stored doubts whose bones are all still there."""
    doubts = (Doubt(**{**row, "chains": tuple(map(tuple, row["chains"]))}) for row in rows)
    return tuple(each for each in doubts if all(bone in skeleton.index for chain in each.chains for bone in chain))


def _apply(move: Array, points: Array) -> Array:
    return points @ move[:3, :3].T + move[:3, 3]


def _find_move(skeleton: Skeleton, names: list[str], spots: Array, object_move: Array) -> Array:
    """Return how the rig has moved in the world. Applying a transform changes the object's matrix and moves nothing."""
    moves = [object_move, np.eye(4)]
    kept = [row for row, name in enumerate(names) if name in skeleton.index]
    if len(kept) > 2:
        moves.append(_upright_fit(spots[kept, 0], skeleton.heads[[skeleton.index[names[row]] for row in kept]]))
    sample = spots[:: len(spots) // _MOST_SAMPLED + 1, 0]
    size = np.ptp(skeleton.heads, axis=0).max()
    misses = [np.median(length(_apply(move, sample)[:, None] - skeleton.heads).min(1)) for move in moves]
    return next(move for move, miss in zip(moves, misses, strict=True) if miss <= min(misses) + _AS_GOOD * size)


def _upright_fit(before: Array, after: Array) -> Array:
    """Return the turn about Z, even scale and shift that best carry one set of points (n, 3) to another."""
    old, new = before - before.mean(0), after - after.mean(0)
    angle = np.angle(np.vdot(old[:, 0] + 1j * old[:, 1], new[:, 0] + 1j * new[:, 1]))
    sizes = np.linalg.norm(old), np.linalg.norm(new)
    move = np.eye(4)
    move[:3, :3] = axis_angle(Z, angle) * (sizes[1] / sizes[0] if min(sizes) > 0 else 1)
    move[:3, 3] = after.mean(0) - move[:3, :3] @ before.mean(0)
    return move


def _find_bones(skeleton: Skeleton, names: list[str], spots: Array) -> dict[str, str | None]:
    """Return each stored name's bone today: the one in its old place, else the one of that name, else none."""
    now = np.stack([skeleton.heads, skeleton.tails], 1)
    slack = _SAME_PLACE * np.ptp(now.reshape(-1, 3), axis=0).max()
    found: dict[str, str | None] = {
        name: name
        for name, spot in zip(names, spots, strict=True)
        if name in skeleton.index and np.abs(now[skeleton.index[name]] - spot).max() < slack
    }
    taken = set(found)
    for name, spot in zip(names, spots, strict=True):
        if name not in found:
            there = (skeleton.names[bone] for bone in np.flatnonzero(np.abs(now - spot).max((1, 2)) < slack))
            if heir := next((other for other in there if other not in taken), None):
                found[name] = heir
                taken.add(heir)
    return {name: found.get(name, name if name in skeleton.index and name not in taken else None) for name in names}


def _moved(anatomy: Anatomy, move: Array, middle: Array) -> Anatomy:
    if np.allclose(move, np.eye(4), rtol=0, atol=_UNMOVED):
        return anatomy
    if move[2, 2] < _UPRIGHT * length(move[:3, 2]):
        raise FootfallError(f"The rig has been tipped over since its legs were saved. {AGAIN}")
    x, y, _ = move[:3, :3] @ anatomy.forward
    back = np.linalg.inv(move)
    anatomy = replace(
        anatomy,
        forward=(float(x), float(y), 0.0),
        ground=float(_apply(move, np.array([middle[0], middle[1], anatomy.ground]))[2]),
        standing={
            bone: tuple((move @ np.reshape(pose, (4, 4)) @ back).ravel().tolist())
            for bone, pose in anatomy.standing.items()
        },
    )
    if np.linalg.det(move) > 0:
        return anatomy
    other: dict[str, Any] = {"L": "R", "R": "L", "C": "C"}
    return replace(
        anatomy,
        legs=tuple(replace(leg, side=other[leg.side]) for leg in anatomy.legs),
        arms=tuple(replace(arm, side=other[arm.side]) for arm in anatomy.arms),
        wings=tuple(replace(wing, side=other[wing.side]) for wing in anatomy.wings),
    )


def _repaired(anatomy: Anatomy, found: dict[str, str | None]) -> Anatomy:
    def one(name: str | None) -> str | None:
        return None if name is None else found[name]

    def chain(names: Chain) -> Chain:
        return tuple(bone for name in names if (bone := found[name]))

    def limbs(rows: tuple[Limb, ...]) -> tuple[Limb, ...]:
        return tuple(replace(limb, bones=chain(limb.bones)) for limb in rows if chain(limb.bones))

    body = found[anatomy.body]
    if body is None:
        raise FootfallError(f"The body bone '{anatomy.body}' has been deleted. {AGAIN}")
    legs = [
        replace(
            leg,
            bones=chain(leg.bones),
            girdle=one(leg.girdle),
            foot=next(iter(chain(leg.bones[leg.bones.index(leg.foot) :])), None) if leg.foot else None,
        )
        for leg in anatomy.legs
        if chain(leg.bones)
    ]
    if not legs:
        raise FootfallError(f"The bones of every saved leg have been deleted. {AGAIN}")
    gone = [f"'{bone}' of {part}" for bone, part in parts_of(anatomy) if found[bone] is None]
    listed = ", ".join(gone[:_MOST_LISTED]) + (f" and {len(gone) - _MOST_LISTED} more" if gone[_MOST_LISTED:] else "")
    notes = (f"Deleted bones are left out: {listed}. Check the legs, or click Detect Legs.",) if gone else ()
    return replace(
        anatomy,
        legs=tuple(legs),
        body=body,
        root=one(anatomy.root),
        spine=chain(anatomy.spine),
        neck=chain(anatomy.neck),
        head=one(anatomy.head),
        arms=limbs(anatomy.arms),
        wings=limbs(anatomy.wings),
        tails=tuple(filter(None, map(chain, anatomy.tails))),
        standing={bone: move for name, move in anatomy.standing.items() if (bone := found[name])},
        notes=anatomy.notes + notes,
    )
