"""How a living body carries its head, tail and wings. All figures are tuned."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, length, smoothstep, unit
from ...rig.character import Character
from ...rig.neck import Neck
from ...rig.tails import Tail
from ...settings.keys import FrameSettings
from ..exaggeration import boldness, stubbiness
from ..rhythm import Rhythm
from ..shapes import tail_spread, tail_wave
from ..style import HeadPose, TailPose
from .builds import stoutness, stub_share
from .height import heaviness
from .trunk import thrust

_HEAD_JOLT = 0.015  # leg lengths of the body's bob that give the head its full nod
_WING_JOLT = 0.04  # leg lengths of the body's bob that give a wing its full flap

_FALL_NOD = 1.2  # degrees that the head nods as the body falls
_FALL_LAG = 0.06  # cycles by which that nod follows the fall
_STEP_NOD = 0.7  # degrees that the head nods at each walking step
_STEP_LAG = 0.9  # radians by which that nod follows the step
_STUBBY_NOD = 1.0  # share added to both nods on short legs under a big head
_BOLD_NOD = 0.9  # share added to a biped's nods, at a boldness of 1
_HEAD_TILT = 5  # degrees that a stylised head rocks from side to side then
_TILT_LAG = 1.9  # radians by which that follows the step
_INSECT_NOD = 9  # degrees that an insect's head dips at each step, at a boldness of 1
_INSECT_TURN = 14  # degrees that it casts from side to side then
_HEAVY_NOD = 1.5  # share added to both nods at a heaviness of 1
_NECK_NOD = 1.2  # a level neck droops by this times the head's nod
_HEAD_DROOP = 0.4  # the head pitches by this share of the neck's droop
_FORELEG_NOD = 8.5  # degrees; a level neck is lowest as each foreleg bears most
_FORELEG_SMOOTHING = 0.12  # cycles over which the forelegs' load is smoothed for that nod
_GALLOP_NOD = 2  # degrees of that nod in a run; it is less, since the whole trunk pitches
_PECK = 9  # degrees that a bird's neck thrusts at each step
_NECK_SLOPES = (0.1, 0.65, 0.9)  # the upward part of a neck's direction in the posture
_WALKING_NECK = (-13, -3, 7)  # degrees that an animal lowers such a neck to walk; a level one comes up
_RUNNING_NECK = 8  # degrees that it lowers any neck in a run
_CROUCH_NECK = 28  # degrees that a level neck is lowered at a crouch of 1
_WEARY_NECK = 20  # degrees that it is lowered at an energy of -1
_LIVELY_NECK = -10  # degrees at an energy of 1, which raises it
_WEARY_HEAD = 12  # degrees that the head hangs at an energy of -1
_HEAVY_NECK = 8  # degrees that a level neck is lowered at a heaviness of 1
_SPRAWLED_NECK = 0.3  # share of the neck's nod and posture that a sprawled creature has

_FEATHERED_TAIL = 0.25  # share of the motion that a bird's tail has
_LEVELLING = 1.0  # share of its upward angle that a bird's tail, or a biped's long one, gives up under way
_WAG = 10  # degrees each way at the tip, walking
_RUNNING_WAG = 0.4  # share of that wag which is left in a run
_IDLE_WAG = 6  # degrees each way at the tip, twice a breath
_IDLE_WAG_LAG = 1.7  # radians by which the tip follows the base in that wag
_MOVING_TAIL_LIFT = 44  # degrees that a hanging tail rises under way
_RUNNING_TAIL_LIFT = 16  # degrees more in a run
_LIVELY_TAIL = 22  # degrees that the tail rises at an energy of 1
_CROUCH_TAIL = -18  # degrees at a crouch of 1, which lowers it
_ROOM_TO_DROOP = (-0.7, -0.1)  # the upward part of a tail's direction, over which it gets room to be lowered
_LONG_TAIL = 1.5  # leg lengths; a longer tail is heavy, and so is one that a sprawled body drags
_HEAVY_TAIL = 0.5  # share of the motion that a heavy tail has
_SNAKING_BONES = (2, 5)  # over these counts of bones, a heavy tail comes to wind and not to wag
_SNAKING = 20  # degrees each way at the tip of such a tail, at the usual boldness
_SNAKING_LAG = 4.4  # radians by which its tip follows its base, which puts an S in it
_RIPPLE = 6  # degrees that it rises and falls at each step
_LIGHT_RIPPLE = 7  # the same for a light tail in a walk
_SAG = 16  # degrees by which one that was modelled straight sags from the rump and lifts at the tip
_SAG_CURVE = 4.9  # radians of that sine from base to tip
_ABDOMEN_BOUNCE = 6  # degrees that an insect's abdomen bobs at each step, at the usual boldness
_ABDOMEN_LAG = 2.0  # radians by which it follows the step
_STUB_STILLNESS = 0.7  # share of its motion that a stub goes without, since it would drag the rump with it
_PLAIN_TAIL = 0.6  # share of those motions that is left at a boldness of 0

_SAIL_FLAP = 7  # degrees that wings which are held up rise and fall with each step
_FLAP = 3  # degrees that folded wings move with the body's bob
_FLAP_LAG = 0.08  # cycles by which they follow it


def carry_head(character: Character, settings: FrameSettings, rhythm: Rhythm, neck: Neck, bob: Array) -> HeadPose:
    level = max(neck.direction[0], 0)
    falling = -rhythm.time.delayed(rhythm.wobble(bob), _FALL_LAG) / (_HEAD_JOLT * character.leg_length)
    stepping = np.cos(2 * rhythm.beat - _STEP_LAG) * rhythm.activity * (1 - rhythm.running)
    heavy = heaviness(character, rhythm)
    bold = boldness(character, settings.exaggeration) * rhythm.activity
    gain = _STUBBY_NOD * stubbiness(character, settings.exaggeration) + _BOLD_NOD * bold * character.is_biped
    nod = (_FALL_NOD * np.tanh(falling) + _STEP_NOD * stepping) * (1 + gain + _HEAVY_NOD * heavy)
    nod += _INSECT_NOD * bold * stepping * character.is_insect
    rocking = bold * np.cos(rhythm.beat - _TILT_LAG) * (1 - rhythm.running) * DEGREE
    upright = 1 + (_SPRAWLED_NECK - 1) * character.sprawl
    droop = level * _NECK_NOD * nod * upright
    if not character.is_biped:
        bearing = (np.sin(np.pi * rhythm.stance_share) ** 2 * rhythm.stepping)[:, character.backbone.rows[0]].sum(1)
        bearing = rhythm.wobble(rhythm.time.smooth(bearing, _FORELEG_SMOOTHING))
        droop += (
            2
            * level
            * bearing
            * (_FORELEG_NOD + (_GALLOP_NOD - _FORELEG_NOD) * rhythm.running)
            * (1 - character.sprawl)
        )
    pecking = _PECK * thrust(character, rhythm)

    weary, lively = np.maximum(-settings.energy, 0), np.maximum(settings.energy, 0)
    mood = _CROUCH_NECK * settings.crouch + _WEARY_NECK * weary + _LIVELY_NECK * lively + _HEAVY_NECK * heavy
    # A carriage that the user posed, or that the rig's own clips have, is not raised.
    walking = float(np.interp(neck.direction[2], _NECK_SLOPES, _WALKING_NECK))
    walking = min(walking, 0) / 2 if character.posture.posed[neck.bones].any() else walking
    walking = max(walking, walking * (1 - stoutness(character)))  # a cow or a bear plods with its head low
    eager = walking * (rhythm.activity - rhythm.running) + _RUNNING_NECK * rhythm.running
    eager *= (not character.is_biped) * (1 - character.sprawl)
    hung = level * ((mood + settings.lean) * upright + eager)
    carriage = (_WEARY_HEAD * weary + _HEAD_DROOP * hung) * DEGREE, hung * DEGREE
    tilt, turn = -_HEAD_TILT * rocking * character.stylised, _INSECT_TURN * rocking * character.is_insect
    return HeadPose((nod + _HEAD_DROOP * droop) * DEGREE, (droop + pecking) * DEGREE, carriage, tilt, turn)


def sway_tail(character: Character, settings: FrameSettings, rhythm: Rhythm, tail: Tail) -> TailPose:
    """One wave runs down the tail in each cycle. The tail's spring adds the body's bob."""
    along, upward, upright = tail.along, unit(tail.reach)[2], 1 - character.sprawl
    is_heavy = tail.massive or length(tail.reach) > _LONG_TAIL * character.leg_length or character.sprawl > 0.5
    spread, freedom = tail_spread(tail), _FEATHERED_TAIL if character.is_bird else _HEAVY_TAIL if is_heavy else 1.0
    idling = np.sin(2 * rhythm.breath[:, None] - _IDLE_WAG_LAG * along) + np.sin(_IDLE_WAG_LAG * along)
    wag = _WAG * tail_wave(rhythm, tail) * (1 + (_RUNNING_WAG - 1) * rhythm.running[:, None])
    vigour = ((_PLAIN_TAIL + boldness(character, settings.exaggeration)) * rhythm.activity)[:, None]
    winding = float(smoothstep(len(along), *_SNAKING_BONES)) * (
        is_heavy and not (character.is_bird or character.is_insect)
    )
    wave = rhythm.beat[:, None] - _SNAKING_LAG * along
    wag += (_SNAKING / freedom * vigour * np.sin(wave) * spread * (1 - rhythm.running[:, None] / 2) - wag) * winding
    wag += _IDLE_WAG * idling * spread
    supple = winding * bool(character.wings)  # a dinosaur's stays level, and a crocodile's drags
    rippling = _RIPPLE * winding * (1 + supple) / 2 + _LIGHT_RIPPLE * (freedom == 1) * (1 - rhythm.running[:, None])
    lift = rippling * np.sin(wave + rhythm.beat[:, None]) * spread
    lift += _ABDOMEN_BOUNCE * np.cos(2 * rhythm.beat[:, None] - _ABDOMEN_LAG - along) * character.is_insect
    if character.is_insect:  # an abdomen swings from its root
        wag += _WAG * vigour * np.sin(rhythm.beat[:, None] - _ABDOMEN_LAG) * (1 - spread)
    raised = rhythm.activity * (_MOVING_TAIL_LIFT + _RUNNING_TAIL_LIFT * rhythm.running) * max(-upward, 0) * upright
    raised *= not tail.under_way
    mood = (_LIVELY_TAIL * settings.energy + _CROUCH_TAIL * settings.crouch) * upright * (not character.is_biped)
    mood *= np.where(mood > 0, 1, smoothstep(upward, *_ROOM_TO_DROOP))
    carriage = (raised + mood)[:, None] * spread * DEGREE
    carriage = carriage - _SAG * DEGREE * supple * np.sin(_SAG_CURVE * along) * (tail.laid_out and not tail.droop.any())
    # A counterweight is carried level.
    if not tail.under_way and (character.is_bird or (character.is_biped and is_heavy)):
        carriage = carriage - _LEVELLING * np.arcsin(max(upward, 0)) * rhythm.activity[:, None]
    free = 1 - _STUB_STILLNESS * stub_share(character, tail)
    return TailPose(free * freedom * wag * DEGREE, free * lift * vigour * DEGREE, free * carriage, free * freedom)


def flap_wings(character: Character, rhythm: Rhythm, bob: Array) -> Array:
    flap = _FLAP * _jolt(character, rhythm, bob)
    if any(wing.is_sail for wing in character.wings):
        flap = flap + _SAIL_FLAP * np.cos(2 * rhythm.beat) * rhythm.activity
    return DEGREE * rhythm.time.delayed(flap, _FLAP_LAG)


def _jolt(character: Character, rhythm: Rhythm, bob: Array) -> Array:
    """The body's bob, from -1 to 1."""
    return np.tanh(rhythm.wobble(bob) / (_WING_JOLT * character.leg_length))
