"""How a living body rises and falls: it vaults over its feet in a walk, and springs off them in a run."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...gait.cycle import spared_leg
from ...math import Array, Values, length, smoothstep
from ...math.curves import bump, soft_limit
from ...rig.character import Character
from ...settings.keys import FrameSettings
from ..exaggeration import boldness, leg_boldness, stubbiness
from ..rhythm import Rhythm
from ..shapes import spring_bob, upright_rise
from .backs import chest_drop, rump_drop
from .builds import scuttles


@dataclass(frozen=True)
class Bob:
    vault: float  # share of the rise and fall of a body on straight legs
    most: float  # leg lengths from trough to crest; beyond that the legs bend
    bold: float  # added to that at a boldness of 1; tuned


_BIPED = Bob(vault=0.55, most=0.055, bold=0.07)  # people's hips travel 3 to 5 cm
_MANY_LEGS = Bob(vault=0.45, most=0.04, bold=0.02)  # tuned

# Tuned against people's mean joint angles at this Froude number (Schwartz et al. 2008).
_WALKING_FROUDE = 0.185  # the speed at which those people walked
_KNEE_GIVE = 0.016  # share of its length by which a straight leg shortens as it takes the weight
_LANDING_BEND = 0.005  # the same as it lands; a knee that met the ground dead straight would snap into its give
_GIVE_DEEPEST = 0.18  # share of the stance at which the give is deepest
_GIVE_OVER = 0.6  # share of the stance at which it is over

# Tuned.
_MOST_GIVE = 1.6  # a fast walk has at most this times the knee's give
_LANDING_REACH = 0.988  # share of an animal leg's full reach at touchdown and lift-off; a straight one would jerk
_ENERGETIC_BOUNCE = 0.35  # share added to the bounce at an energy of 1
_HEAVY_BOUNCE = 0.25  # share added to the bounce at a weight of 1
_HEAVY_DROP = 0.06  # leg lengths that the body sinks onto each foot that lands, at a heaviness of 1
_STUBBY_DROP = 0.13  # leg lengths that a stubby body sinks so
_BOLD_DROP = 0.06  # leg lengths that a person sinks so into the down pose, at a boldness of 1
_SIDESTEP_GIVE = 0.05  # leg lengths that a biped sinks onto soft knees to go sideways
_SIDESTEP_DROP = 0.05  # leg lengths more as each foot lands
_TALL = 0.7  # four upright legs walk taller by this share of how far the straightest can straighten
_MOST_TALL = 0.05  # leg lengths; the limit of that
_MOST_REGAINED = 0.1  # leg lengths that a row may rise instead, over feet that were brought in
_MOST_DROP = 0.14  # leg lengths; the limit of the drop onto a foot
_DROP_BELLY = 0.3  # the drop also takes at most this share of the room under the trunk
_KNEELESS_DROP = 0.8  # share of those limits that is left for legs with no knees
_DROP_DEEPEST = 0.2  # share of the stance at which the drop is deepest
_DROP_OVER = 0.62  # share of the stance at which it is over
_DROP_SMOOTHING = 0.04  # cycles; in a quick step the whole drop would come in one frame
_DROP_CHANGE = 0.5  # cycles over which the drop follows the pace, so that no step loses it halfway
_BIRD_RISE = 0.9  # a bird walks taller by this share of how far its legs can straighten
_STRIDER_RISE = 0.5  # the same for any other biped on folded legs
_STRIDER_DROP = 0.07  # leg lengths that such a biped sinks onto each foot that lands
_SLUNG_HIPS = 0.2  # share of their reach, down to which a spider or a beetle lets its hips down between its knees
_SLUNG_BELLY = 0.11  # leg lengths that it keeps under its belly
_MOST_SLUNG = 0.1  # leg lengths that it comes down at most
_BULK_WEIGHT = 0.7  # a massive trunk looks as heavy as this much of the Weight slider
_SWING_SHORTFALL = 0.5  # leg lengths that a running leg in the air may fall short before the body comes down for it
_LIMP_DIP = 0.06  # leg lengths that the hips dip while the lame leg bears them
_VAULT_SMOOTHING = 0.1  # cycles over which the rise and fall of a walk is smoothed


def leg_reach(character: Character, rhythm: Rhythm) -> Array:
    reach, share = character.usable_reach, rhythm.stance_share
    bending = rhythm.stepping & character.has_knee
    if character.plantigrade:
        effort = rhythm.velocity[:, :1] ** 2 / (_WALKING_FROUDE * character.gravity * character.hip_height)
        taking = smoothstep(share, 0, _GIVE_DEEPEST) * smoothstep(share, _GIVE_OVER, _GIVE_DEEPEST) * bending
        landing = _LANDING_BEND * smoothstep(share, _GIVE_DEEPEST, 0) * bending
        return reach * (1 - (_KNEE_GIVE * taking + landing) * np.minimum(effort, _MOST_GIVE))
    ends = (2 * share - 1) ** 2 * bending * rhythm.activity[:, None]
    shortfall = _SWING_SHORTFALL * bump(rhythm.contacts.swing) * rhythm.running[:, None] * character.leg_lengths
    return reach + shortfall - np.maximum(reach - _LANDING_REACH * character.max_reach, 0) * ends


def bob(character: Character, settings: FrameSettings, rhythm: Rhythm) -> Array:
    across, activity = character.backbone.across, rhythm.activity
    support = rhythm.load + 1e-3
    drop = ((support * rhythm.ahead**2) @ across) / (support @ across) / 2  # of a hip over a slanting leg
    heights = -rhythm.time.smooth(drop, _VAULT_SMOOTHING) * _table(character).vault
    for side in (1, -1):
        lame, limp = spared_leg(character, side), np.maximum(side * settings.limp, 0)
        heights -= _LIMP_DIP * np.outer(limp * rhythm.load[:, lame], across[lame] > 0)
    heights -= _drop(character, rhythm)[:, None] * rhythm.time.smooth(impact(rhythm), _DROP_SMOOTHING) @ across * 2
    heights -= _SIDESTEP_GIVE * sidestepping(character, rhythm)[:, None]
    heights += _walking_tall(character)
    heights *= character.leg_length * activity[:, None]
    springing = np.maximum(activity * rhythm.gait.hopping, rhythm.running)
    if springing.any():
        heights += (spring_bob(character, rhythm) - heights) * springing[:, None]
    return (
        upright_rise(character)
        + _perched_rise(character)
        - _slung_drop(character)
        - _levelling_drop(character, rhythm)
        + heights * _bounce(settings)[:, None]
    )


def ride(character: Character, settings: FrameSettings, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
    """Straight legs would have the body vault further than animals do. They bend instead."""
    trough, crest = (sign * rhythm.time.envelope(sign * vaulting, rhythm.bob_span) for sign in (-1, 1))
    most = _table(character).most + _drop(character, rhythm) + _LIMP_DIP * np.abs(settings.limp)
    most = most + _table(character).bold * boldness(character, settings.exaggeration)
    most = (most * character.leg_length * _bounce(settings))[:, None]
    walking = trough + (vaulting - trough) * np.minimum(
        most / np.maximum(crest - trough, 1e-9 * character.leg_length), 1
    )
    return walking + (level - walking) * np.maximum(rhythm.gait.hopping, rhythm.running)[:, None]


def heaviness(character: Character, rhythm: Rhythm) -> Array:
    """Return how heavy the creature looks (frames,), from 0 to 1: by the Weight slider, and by its own bulk."""
    return np.clip(rhythm.settings.weight + _BULK_WEIGHT * character.bulk, 0, 1)


def impact(rhythm: Rhythm) -> Array:
    """Return how far each leg is into taking the weight as it lands (frames, legs), from 0 to 1."""
    share = rhythm.stance_share
    taking = smoothstep(share, 0, _DROP_DEEPEST) * smoothstep(share, _DROP_OVER, _DROP_DEEPEST)
    return taking * rhythm.stepping * (rhythm.activity - rhythm.running)[:, None]


def sidestepping(character: Character, rhythm: Rhythm) -> Array:
    """Return how far a biped is walking sideways (frames,), from 0 to 1."""
    return sideways_share(rhythm) ** 2 * (rhythm.activity - rhythm.running) * character.plantigrade


def sideways_share(rhythm: Rhythm) -> Array:
    """Return the share of the speed that is to the left (frames,)."""
    return np.asarray(rhythm.velocity[:, 1] / (np.hypot(*rhythm.velocity[:, :2].T) + 1e-9 * rhythm.cycle.speed + 1e-12))


def _walking_tall(character: Character) -> Values:
    """Return the leg lengths by which each row of an animal's hips rises to walk on long legs."""
    if len(character.legs) != 4 or character.sprawl:
        return 0.0
    slack = (character.easy_reach - character.chords).min() / character.leg_length
    # A leg whose foot was brought in under its hip would fold tighter than it was built to.
    brought = character.chords - length(character.homes + character.ankles - character.hips)
    brought = np.clip(brought / character.leg_length, 0, _MOST_REGAINED) @ character.backbone.across
    return np.asarray(np.maximum(np.clip(_TALL * slack, 0, _MOST_TALL), brought))


def _perched_rise(character: Character) -> float:
    """A biped that is modelled with its legs drawn up walks taller."""
    share = _BIRD_RISE * character.is_bird + _STRIDER_RISE * character.is_strider
    return share * float((character.easy_reach - character.chords).min())


def _slung_drop(character: Character) -> float:
    """A spider that is modelled on stilts hangs its body between its knees."""
    if not scuttles(character) or character.sprawl < 1:
        return 0.0
    stilts = (character.hips[:, 2] - character.ankles[:, 2] - _SLUNG_HIPS * character.max_reach).min()
    room = character.belly - _SLUNG_BELLY * character.leg_length
    return float(np.clip(min(stilts, room), 0, _MOST_SLUNG * character.leg_length))


def _levelling_drop(character: Character, rhythm: Rhythm) -> Values:
    """Return how far the fore and the hind row come down (frames, 2) to level a back that was modelled sloping."""
    chest, rump = chest_drop(character), rump_drop(character)
    return np.outer(rhythm.activity - rhythm.running, (chest, 0)) + (0, rump) if chest or rump else 0.0


def _drop(character: Character, rhythm: Rhythm) -> Array:
    slider, pace = (
        rhythm.settings.exaggeration,
        length(rhythm.velocity) / np.sqrt(character.gravity * character.pendulum),
    )
    drop = _HEAVY_DROP * heaviness(character, rhythm) + _STUBBY_DROP * stubbiness(character, slider)
    drop += _BOLD_DROP * leg_boldness(character, slider, pace) * character.plantigrade
    drop += _SIDESTEP_DROP * sidestepping(character, rhythm) + _STRIDER_DROP * character.is_strider
    room = min(_MOST_DROP, _DROP_BELLY * max(character.belly, 0) / character.leg_length) * (
        1 if character.has_knee.all() else _KNEELESS_DROP
    )
    drop = rhythm.time.smooth(drop, _DROP_CHANGE)
    return soft_limit(drop * (1 - character.sprawl / 2), room / np.maximum(_bounce(rhythm.settings), 1))


def _table(character: Character) -> Bob:
    return _BIPED if character.is_biped else _MANY_LEGS


def _bounce(settings: FrameSettings) -> Array:
    return settings.bounce * (1 + _ENERGETIC_BOUNCE * settings.energy + _HEAVY_BOUNCE * settings.weight)
