"""What to key for a clip, given that the user's own keys may play beside it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.clip import Clip
from ...core.math import Array
from ...core.rig.character import Character
from ...core.work import Work
from ..controls.driving import Drive
from ..controls.plain import key_plain_rig
from ..controls.reading import is_plain
from ..controls.space import LocalClip, localize
from ..keys.records import bone_of
from ..keys.tracks import Keying
from ..ownership.given_motion import GivenMotion, Moving
from .channels import playable
from .squash import with_squash

_STILL = 1e-4  # A channel's own units. A location that changes less does not move its bone. Tuned.


class Keyed(NamedTuple):
    local: LocalClip
    drive: Drive | None  # for a rig with constraints
    keying: Keying


def keyed(
    given: GivenMotion, clip: Clip, placement: Array, moving: Moving, spared: Collection[int] = ()
) -> Work[Keyed]:
    """On a control rig, the bones in `spared` are left to the clip's channels."""
    armature = given.armature
    plain = is_plain(armature)
    # Where the example's own controls for a face or fingers can play, there is no need to solve for them.
    clip = clip if plain or (clip.channels is None and clip.own_bones is None) else clip.of_known_parts()
    local = localize(armature, clip, placement, moving, given.root)
    yield
    if drive := None if plain else Drive(given, local, spared, _roaming(clip)):
        yield from drive.solve()
    keying = drive.keying() if drive else key_plain_rig(armature, local)
    if clip.channels:
        posed = drive.bones if drive else clip.character.skeleton.index
        keying, scales = (keying, {}) if drive else with_squash(armature, local, keying, clip.channels)
        local = replace(local, clip=replace(clip, channels=playable(given, clip.channels, keying, posed) | scales))
    return Keyed(local, drive, keying)


def _roaming(clip: Clip) -> set[str] | None:
    """Return the bones that the clip's channels move from place to place, or None if it has no example's."""
    if clip.channels is None or clip.own_bones is not None:
        return None
    moving = (name.path for name, values in clip.channels.items() if np.ptp(values) > _STILL)
    return {bone_of(path) for path in moving if path.endswith(".location")}


def limb_chains(character: Character) -> list[list[int]]:
    """Return the bones of each arm, wing and tail."""
    anatomy = character.anatomy
    chains = [*(limb.bones for limb in (*anatomy.arms, *anatomy.wings)), *anatomy.tails]
    return [[character.skeleton.index[name] for name in chain] for chain in chains]


def limb_bones(character: Character) -> list[int]:
    """Return those bones and all that hangs from them."""
    return character.skeleton.family(*(bone for chain in limb_chains(character) for bone in chain))
