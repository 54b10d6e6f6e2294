"""The options of one pose bone or constraint, in the model's terms."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.controls.model import Constraint
from ...core.math import Array
from ...core.math.channels import from_channels
from ..keys.tracks import path_of, rotation_property
from ..ownership.leftovers import Pose


def hand_basis(bone: Any, by_hand: Pose) -> Array | None:
    """Return the bone's channels as a matrix, if they were posed by hand."""
    if not by_hand:
        return None
    location, rotation = (
        by_hand.get(path_of(bone.name, name)) for name in ("location", rotation_property(bone.rotation_mode))
    )
    if not (location or rotation):
        return None
    basis = np.eye(4)
    basis[:3, 3] = location or 0
    if rotation:
        basis[:3, :3] = from_channels(np.array(rotation), bone.rotation_mode)
    return basis


def ik_chain(owner: Any, ik: Any) -> list[str]:
    """Return the bones that an IK constraint moves, first to last."""
    bones = [owner, *owner.parent_recursive][0 if ik.use_tail else 1 :][: ik.chain_count or None]
    return [bone.name for bone in reversed(bones)]


def ik_weights_of(bone: Any) -> tuple[float, ...]:
    turns = [0.0 if getattr(bone, f"lock_ik_{x}") else 1 - getattr(bone, f"ik_stiffness_{x}") for x in "xyz"]
    return (*turns, bone.ik_stretch**2)


def with_copy_options(owner: Any, each: Any, base: Constraint) -> Constraint:
    mix = getattr(each, "mix_mode", "BEFORE" if base.kind == "COPY_LOCATION" and each.use_offset else "REPLACE")
    base = base._replace(
        local=each.owner_space == "LOCAL",
        reorient=each.target_space == "LOCAL_OWNER_ORIENT",
        from_rest=each.owner_space == "LOCAL_WITH_PARENT" and each.target_space.startswith("LOCAL"),
        target_from_rest=each.target_space == "LOCAL_WITH_PARENT",
        mix=mix if mix == "REPLACE" else "AFTER" if mix.startswith("AFTER") else "BEFORE",
        order=euler_order(owner),
    )
    if base.kind == "COPY_TRANSFORMS":
        return base
    return base._replace(
        axes=(each.use_x, each.use_y, each.use_z), inverted=(each.invert_x, each.invert_y, each.invert_z)
    )


def euler_order(owner: Any) -> str:
    return owner.rotation_mode if len(owner.rotation_mode) == 3 else "XYZ"
