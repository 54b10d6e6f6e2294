"""What to key for a clip, given that the user's own keys may play beside it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ...core.clip import Clip
from ...core.math import Array
from ...core.rig.character import Character
from ..controls.driving import Drive
from ..controls.reading import is_plain
from ..keys.plain import key_plain_rig
from ..keys.space import LocalClip, Moving, localize
from ..keys.tracks import Keying
from ..ownership.given_motion import GivenMotion
from .channels import playable


class Keyed(NamedTuple):
    local: LocalClip
    drive: Drive | None  # for a rig with constraints
    keying: Keying


def keyed(given: GivenMotion, clip: Clip, placement: Array, moving: Moving, spared: Collection[int] = ()) -> Keyed:
    """On a control rig, the bones in `spared` are left to the clip's channels."""
    armature = given.armature
    plain = is_plain(armature)
    # Where the example's own controls for a face or fingers can play, there is no need to solve for them.
    clip = clip if plain or clip.channels is None else clip.of_known_parts()
    local = localize(armature, clip, placement, moving, given.root)
    drive = None if plain else Drive(given, local, spared)
    keying = drive.keying() if drive else key_plain_rig(armature, local)
    if clip.channels:
        posed = drive.bones if drive else clip.character.skeleton.index
        local = replace(local, clip=replace(clip, channels=playable(given, clip.channels, keying, posed)))
    return Keyed(local, drive, keying)


def limb_chains(character: Character) -> list[list[int]]:
    """Return the bones of each arm, wing and tail."""
    anatomy = character.anatomy
    chains = [*(limb.bones for limb in (*anatomy.arms, *anatomy.wings)), *anatomy.tails]
    return [[character.skeleton.index[name] for name in chain] for chain in chains]


def limb_bones(character: Character) -> list[int]:
    """Return those bones and all that hangs from them."""
    return character.skeleton.family(*(bone for chain in limb_chains(character) for bone in chain))
