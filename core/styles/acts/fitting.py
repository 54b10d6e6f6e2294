"""Fit an act to a creature and its frame rate, and a turn to an angle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...math import Array, Z, length, nearest_rotation, rotation_between, to_quaternion
from ...math.curves import arc_lengths, ease_in
from ...rig.character import Character
from ..example.model import Roles
from ..example.retargeting import is_same_rig, require_same_legs, retargeted
from ..example.tracks import continuous, posed
from .model import ANKLE, FOOT, Act

_GETTING_UNDER_WAY = 0.4  # seconds in which a clip that begins under way gets up to its speed from a stand. Tuned
_UPRIGHT = 80  # percentile of the hips' heights, above which a clip shows how its rig stands. Tuned
_MIRRORED_BONE = np.array([1, -1, 1, -1, 1, -1, 1])  # the signs of a row of `Act.bones`, from left to right
_MIRRORED_FOOT = np.array([1, -1, 1, 1, -1, 1, -1])  # the same for `Act.feet`


@lru_cache(maxsize=16)
def fitted_act(character: Character, act: Act) -> Act:
    """Return the act as this creature plays it."""
    source, target = act.roles, Roles.of(character)
    fps = act.fps * source.beat / target.beat
    if is_same_rig(source, target):
        return replace(act, roles=target, fps=fps)
    require_same_legs(source, target, f"The clip '{act.name}'", "a clip")
    scale = target.pendulum / source.pendulum
    turns, heads = posed(source.parents, source.heads, act.bones)
    hips = heads[:, source.hips]
    standing = act.down.sum(1) == act.down.sum(1).max()
    usual = standing & (hips[..., 2].mean(1) >= np.percentile(hips[standing, :, 2].mean(1), _UPRIGHT))
    bones = retargeted(character, source, turns, heads, usual)

    # Each foot goes from its own hip as its partner does, and lies flat where its partner usually does.
    size, feet, foot_turns = character.leg_length, act.feet.copy(), act.foot_turns
    own_hips = posed(character.parents, target.heads, bones)[1][:, target.hips]
    for leg, down in enumerate(act.down.T):
        rows = down & usual if (down & usual).any() else usual
        flat = nearest_rotation(foot_turns[rows, leg].mean(0))
        foot_turns[:, leg] = foot_turns[:, leg] @ rotation_between(flat[2], Z).T
        chords = (act.feet[:, leg, ANKLE] - hips[:, leg]) * scale
        stance = character.homes[leg] + character.ankles[leg] - character.hips[leg]
        shift = stance / size - np.append((source.homes[leg] - source.heads[source.hips[leg]])[:2] * scale, 0)
        shift[0] -= character.ankles[leg, 0] / size * character.is_biped
        feet[:, leg, ANKLE] = own_hips[:, leg] + chords + shift
        feet[:, leg, 2] += character.ankles[leg, 2] / size - np.median(feet[rows, leg, 2])
    rolling = (character.has_foot & character.is_biped)[:, None, None]
    feet[..., FOOT] = continuous(to_quaternion(np.where(rolling, foot_turns, np.eye(3))))
    path = act.path * (scale, scale, 1)
    return replace(act, roles=target, fps=fps, path=path, bones=bones, feet=feet, own_legs=False, channels=None)


def at_rate(act: Act, fps: float, from_a_stand: bool = False) -> Act:
    """Return the act with a pose on each frame at this rate. `from_a_stand`, one that begins under way eases in."""
    seconds = act.last / act.fps
    easing = min(_GETTING_UNDER_WAY, seconds) * (from_a_stand and act.moving_ends[0])
    times = np.linspace(0, seconds + easing / 2, max(round((seconds + easing / 2) * fps), 1) + 1)
    return replace(act.at((ease_in(times, easing) if easing else times) * act.fps), fps=fps)


def turn_for(acts: Sequence[Act], angle: float) -> Act | None:
    """Return the turn that is nearest to this one, mirrored if none goes that way."""
    turns = [act for act in acts if act.gait == "turn"]
    best = min(turns, key=lambda act: (act.turn * angle < 0, abs(np.log(abs(act.turn / angle)))), default=None)
    return _mirrored(best) if best is not None and best.turn * angle < 0 else best


def turned_on_the_spot(act: Act, angle: float) -> Act:
    """Return a turn by exactly this angle, which ends where it began."""
    covered = arc_lengths(act.path)
    path = act.path - np.outer(covered / covered[-1], act.path[-1] * (1, 1, 0))
    return replace(act, path=path * (1, 1, angle / act.turn))


@lru_cache(maxsize=4)
def _mirrored(act: Act) -> Act:
    twins, homes = _twins(act.roles), act.roles.homes
    legs = length(homes[:, None] * (1, -1, 1) - homes).argmin(1)
    return replace(
        act,
        path=act.path * (1, -1, -1),
        bones=act.bones[:, twins] * _MIRRORED_BONE,
        feet=act.feet[:, legs] * _MIRRORED_FOOT,
        down=act.down[:, legs],
        channels=None,
    )


def _twins(roles: Roles) -> Array:
    """Return each bone's mirror image: of the bones on its parent's, the one that lies and leads most nearly there."""
    parents, count = np.array(roles.parents), len(roles.parents)
    below, above = np.eye(count), parents.copy()
    while (above >= 0).any():
        below[above[above >= 0], np.flatnonzero(above >= 0)] = 1
        above = np.where(above >= 0, parents[above], -1)
    places = np.hstack([roles.heads, below @ roles.heads / below.sum(1, keepdims=True)])
    twins = np.append(np.arange(count), -1)
    for bone in np.argsort(below.sum(0), kind="stable").tolist():
        if len(kin := np.flatnonzero(parents == twins[parents[bone]])):
            twins[bone] = kin[length(places[kin] - places[bone] * np.tile((1, -1, 1), 2)).argmin()]
    return twins[:-1]
