"""How a living trunk sways, rolls, turns and leans."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...gait.cycle import spared_leg
from ...math import DEGREE, Array, smoothstep
from ...math.curves import soft_limit
from ...rig.backbone import Backbone
from ...rig.character import Character
from ...settings.keys import FrameSettings
from ..exaggeration import boldness, stubbiness
from ..rhythm import Rhythm
from ..style import TrunkSway
from .builds import hunch, stilted, strutting
from .height import heaviness, impact, sidestepping, sideways_share


class ByGait(NamedTuple):
    walk: float
    run: float


@dataclass(frozen=True)
class Sway:
    """Angles are degrees, at a full stride or with all the weight on one side."""

    shift: ByGait  # not an angle: the share of the most sideways move
    roll: ByGait  # a row of hips rolls over the foot that bears the weight
    stride_roll: ByGait  # it also rolls toward the foot that leads
    yaw: ByGait  # it turns after its leading foot
    chest_roll: ByGait  # the chest rolls the other way from the hips
    chest_yaw: ByGait  # the chest turns the other way from the hips
    heavy_chest_roll: float = 0.0  # added at a weight of 1
    energetic_chest_yaw: float = 0.0  # added at an energy of 1


# All tuned.
_UPRIGHT = Sway(
    shift=ByGait(walk=1, run=0.3),
    roll=ByGait(walk=2.6, run=2.6),
    stride_roll=ByGait(walk=1.6, run=1.6),
    yaw=ByGait(walk=5.5, run=2.8),
    chest_roll=ByGait(walk=1, run=1),
    chest_yaw=ByGait(walk=7.5, run=11),
    heavy_chest_roll=-5,
    energetic_chest_yaw=2,
)
_BENDING = Sway(  # a back between rows of legs
    shift=ByGait(walk=1, run=0),
    roll=ByGait(walk=2.2, run=1.04),
    stride_roll=ByGait(walk=0, run=0),
    yaw=ByGait(walk=5.5, run=2.25),
    chest_roll=ByGait(walk=0, run=0),
    chest_yaw=ByGait(walk=2, run=2),
)
_RIGID = replace(_BENDING, roll=ByGait(walk=2.0, run=1.4))  # one bone that carries them all
_TRACK_SHIFT = 0.13  # a biped's body moves sideways by this share of the distance between its feet
_BIPED_SHIFT = 0.05  # leg lengths; the limit of that move
_MANY_LEGS_SHIFT = 0.012  # leg lengths that a body on several rows of legs moves sideways
_HEAVY_PELVIS = 0.5  # share added to the pelvis's roll and shift at a heaviness of 1
_HEAVY_SHIFT = 0.8  # share added again to the shift alone, at a heaviness of 1
_STUBBY_PELVIS = 0.4  # share added to the pelvis's roll and shift on a stubby body
_STUBBY_WADDLE = -4  # degrees that the chest rolls against the hips'
_BOLD_TWIST = 0.9  # share added to a walking biped's turn of the hips and the chest, at a boldness of 1
_BOLD_ROLL = 0.5  # the same for the roll and the shift of any pelvis
_SCUTTLE = (3.0, 3.0, 6.0)  # degrees that a rigid body on many legs rolls, pitches and yaws, at a boldness of 1
_SCUTTLE_LAG = 0.8  # radians by which its pitch follows each step
_SIDESTEP_HIPS = 20  # degrees that the hips open toward a sideways walk
_SIDESTEP_TWIST = 8  # degrees more and less as the feet part and close
_SIDESTEP_CHEST = 0.35  # share of that turn which the chest has
_SIDESTEP_TILT = 4  # degrees that the chest leans the way that it goes
_SIDESTEP_ROCK = 3  # degrees more and less as the weight goes from foot to foot
_SIDESTEP_LEAN = 7  # degrees that it leans forward, over the soft knees
_BEND_SECONDS = 0.22  # in a turn, the shoulders face where the hips will face this much later
_MOST_BEND = 30 * DEGREE  # the limit of that bend in the back
_BEND_FORESIGHT = 0.12  # cycles by which the shoulders start before the hips
_CHEST_LEAD = 0.75  # share of that bend by which an upright chest leads the hips
_BEND_SMOOTHING = 0.3  # cycles over which the turning rate is smoothed for the bend
_MOST_UNDULATION = 4.0  # times the yaw, added on a long sprawled body
_LONGEST_WAVING = 20.0  # leg lengths; a longer back waves less
_GALLOP_FLEX = 18 * DEGREE  # at each end of the back, with the feet gathered by a leg's length
_UNCURLING = 20 * DEGREE  # at each end of a back that was modelled jackknifed
_ARCH_BIAS = 0.28  # a back arches more than it hollows, so hollowing is cut by twice this share
_ARCH_ROUNDING = 0.2  # leg lengths of the feet's gathering, over which arching eases into hollowing
_LOAD_SMOOTHING = 0.1  # cycles over which the legs' loads and leads are smoothed
_LURCH_SMOOTHING = 0.2  # cycles over which the lurch of a limp or a hop is smoothed

# A biped's lean. The pace is the square root of the Froude number.
_PACE_LEAN = 6  # degrees forward at a pace of 1
_RUNNING_LEAN = 3  # degrees added to that in a run
_STUBBY_LEAN = -3  # degrees added to that on a stubby body
_BOLD_LEAN = 16  # degrees added to that in a walk, at a boldness of 1
_BOLD_DIP = 5  # degrees more in the down pose, at a boldness of 1
_SPRINT_LEAN = 12  # degrees more in a sprint
_SPRINT_PACES = (1.6, 2.3)  # over which a run becomes a sprint
_LIMP_LEAN = 12  # degrees forward while a lame leg bears the weight
_LIMP_LURCH = 12  # degrees sideways at the same time
_HEAVY_LEAN = 5  # degrees forward at a heaviness of 1
_IMPACT_LEAN = 3.5  # degrees more as such a heavy body lands on each foot
_BIRD_LEAN = 14  # degrees backward, for a bird
_THRUST_LEAN = 7  # degrees that a bird rocks forward and back at each step, at a boldness of 1
_THRUST_CHEST = 9  # degrees more at its chest, which throws the head
_THRUST_LAG = 0.6  # radians by which the thrust follows the step
_CROUCH_LEAN = 26  # degrees forward at a crouch of 1
_WEARY_LEAN = 5  # degrees forward at an energy of -1
_CLIMB_LEAN = 36  # degrees forward, times the sine of the slope that is climbed
_DESCENT_LEAN = 10  # degrees backward, likewise going down
_HOP_LEAN = 22  # degrees forward over each landing of a hop
_PACES = (-0.3, 1.6)  # the range of paces over which the lean grows
_ERECT = (0.5, 1.1)  # radians of the line from hips to head above level, over which a body comes to count as erect
_LEVEL_BODY_LEAN = 0.4  # share of the lean that a level body has
_ANTICIPATION = 0.25  # cycles that the lean into a change of speed comes early, before its spring delays it again
_LEAN_DAMPING = 0.45  # the damping ratio of that spring
_FOUR_LEGS_PULL = 0.7  # share of that lean which a body on several rows of legs has
_PULL_LEAN = 0.75  # radians of lean for an acceleration of one gravity
_STUBBY_PULL = 0.7  # share of that lean, and of the bank, that a stubby body goes without, since its head goes so far
_MOST_PULL = 0.45  # gravities; a higher acceleration adds no more lean or bank
_BANK = 0.8  # share of the angle that would balance a bend, by which the body banks into it
_SPRAWLED_BANK = 0.2  # the same for a sprawled body
_BANK_SMOOTHING = 0.4  # cycles over which a bank changes


def sway(character: Character, settings: FrameSettings, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
    time, scissor, running = rhythm.time, rhythm.scissor, rhythm.running[:, None]
    weight = 2 * time.smooth(rhythm.load @ backbone.opposed, _LOAD_SMOOTHING) * rhythm.activity[:, None]
    heavy, stubby = heaviness(character, rhythm), stubbiness(character, settings.exaggeration)
    bold = boldness(character, settings.exaggeration) * (1 - rhythm.running)
    twist = 1 + _BOLD_TWIST * bold * character.plantigrade * (1 - stubby)
    yawing = settings.pelvis * twist
    pelvis = 1 + _HEAVY_PELVIS * (heavy + np.minimum(settings.weight, 0)) + _STUBBY_PELVIS * stubby
    pelvis = settings.pelvis * (pelvis + _BOLD_ROLL * bold * (1 - stubby))
    table, most_shift = _RIGID, _MANY_LEGS_SHIFT * character.leg_length
    if backbone.one_row:
        track = float(np.ptp(rhythm.cycle.homes[:, 1]))
        table, most_shift = _UPRIGHT, min(_TRACK_SHIFT * track, _BIPED_SHIFT * character.leg_length)
    elif len(backbone.bones) > 1:
        undulation = character.sprawl * min(len(backbone.rows) - 0.5, _MOST_UNDULATION)
        # A wave shortens a back by the square of its angles, which draws the end hips away from their feet.
        calmer = min(np.sqrt(_LONGEST_WAVING * character.leg_length / np.ptp(character.hips[:, 0])), 1)
        table, yawing = _BENDING, settings.spine * (1 + undulation) * calmer

    def by_gait(pair: ByGait) -> Array:
        return pair.walk + (pair.run - pair.walk) * running

    shift, chest, rows = np.zeros((time.frames, 3)), np.zeros((time.frames, 3)), np.zeros((*scissor.shape, 3))
    front = slice(1) if backbone.one_row else slice(None)
    shift[:, 1] = most_shift * pelvis * (1 + _HEAVY_SHIFT * heavy) * (by_gait(table.shift) * weight[:, front]).mean(1)
    rows[..., 0] = pelvis[:, None] * (by_gait(table.roll) * weight + by_gait(table.stride_roll) * scissor)
    rows[..., 2] = -yawing[:, None] * by_gait(table.yaw) * scissor
    waddle = table.heavy_chest_roll * heavy[:, None] + _STUBBY_WADDLE * stubby[:, None] * (1 - running)
    waddle /= np.maximum(settings.spine, 1)[:, None]  # a swagger is in the turn of the shoulders
    chest[:, :1] = -(by_gait(table.chest_roll) + waddle) * weight[:, :1]
    chest[:, 2:] = (by_gait(table.chest_yaw) + table.energetic_chest_yaw * settings.energy[:, None]) * scissor[:, :1]
    chest[:, 2] *= twist
    if table is _RIGID and character.is_insect:  # the rows' own sways cancel out
        rocking = np.cos(2 * rhythm.beat - _SCUTTLE_LAG) * rhythm.activity
        rows += (
            np.column_stack([weight[:, 0], rocking, -scissor[:, 0]]) * _SCUTTLE * (bold * settings.pelvis)[:, None]
        )[:, None]
    if (aside := sidestepping(character, rhythm) * sideways_share(rhythm)).any():
        opening = aside * _SIDESTEP_HIPS + np.abs(aside) * _SIDESTEP_TWIST * np.cos(rhythm.beat)
        rows[..., 2] += (opening * np.minimum(settings.pelvis, 1))[:, None]
        chest[:, 2] += _SIDESTEP_CHEST * opening
        chest[:, 0] -= _SIDESTEP_TILT * aside + _SIDESTEP_ROCK * np.abs(aside) * weight[:, 0]
    chest[:, 0] -= _LIMP_LURCH * _limping(character, rhythm) * np.sign(settings.limp) * backbone.one_row
    rock = bold * thrust(character, rhythm)
    rows[..., 1] += (_THRUST_LEAN * rock * settings.pelvis)[:, None]
    chest[:, 1] += (_THRUST_LEAN + _THRUST_CHEST) * rock
    carrying = backbone.follow.T @ (rows * DEGREE)
    if len(backbone.rows) == 2:
        gathered = time.smooth(rhythm.ahead @ backbone.across @ (-1, 1), _LOAD_SMOOTHING) * rhythm.activity
        gathered += _ARCH_BIAS * (np.hypot(gathered, _ARCH_ROUNDING) - _ARCH_ROUNDING - gathered)
        carrying[..., 1] += _GALLOP_FLEX * np.outer(settings.spine * gathered * rhythm.running, backbone.places)
        carrying[..., 1] -= _UNCURLING * stilted(character) * backbone.places

    effort, bank = lean_into_effort(character, rhythm)
    lean = (
        _lean(character, settings, rhythm, effort) if backbone.one_row else _FOUR_LEGS_PULL * _pull(character, rhythm)
    )
    swayed = TrunkSway(shift, carrying, chest * DEGREE * settings.spine[:, None], lean * (1 - character.sprawl), bank)
    bend_into_turns(character, rhythm, backbone, swayed)
    return swayed


def thrust(character: Character, rhythm: Rhythm) -> Array:
    """Return how far a walking bird has thrown its head forward (frames,), from -1 to 1. A dinosaur holds it steady."""
    return strutting(character) * np.cos(2 * rhythm.beat - _THRUST_LAG) * (rhythm.activity - rhythm.running)


def bend_into_turns(character: Character, rhythm: Rhythm, backbone: Backbone, sway: TrunkSway) -> None:
    """Add the bend of a back, or the lead of an upright chest, as far as the trajectory has not bent it already."""
    turning = rhythm.time.smooth(rhythm.foreseen(rhythm.turning, _BEND_FORESIGHT), _BEND_SMOOTHING) * rhythm.unsettled
    bend = soft_limit(_BEND_SECONDS * turning, _MOST_BEND)
    bend = (bend - np.clip(rhythm.bend, np.minimum(bend, 0), np.maximum(bend, 0))) * np.minimum(
        rhythm.settings.spine, 1
    )
    sway.carrying[..., 2] += np.outer(bend, backbone.places / max(np.ptp(backbone.places), 1)) * (
        1 - character.sprawl / 2
    )
    sway.chest[:, 2] += bend * (_CHEST_LEAD if backbone.one_row else 1 / 2)


def lean_into_effort(character: Character, rhythm: Rhythm) -> tuple[Array, Array]:
    """Return an upright body's lean into a climb or a change of speed (frames,), and any body's bank into a bend."""
    pull = np.clip(rhythm.acceleration / character.gravity, -_MOST_PULL, _MOST_PULL)
    climb = rhythm.climb * np.where(rhythm.climb > 0, _CLIMB_LEAN, _DESCENT_LEAN)
    # At speed both halves of an S-bend ask for the steepest bank, and the body takes a step to come over.
    balance = rhythm.time.smooth(np.arctan(pull[:, 1]), _BANK_SMOOTHING)
    bank = -balance * (_BANK + (_SPRAWLED_BANK - _BANK) * character.sprawl)
    share = 1 - _STUBBY_PULL * character.stubby
    return climb * DEGREE * (1 - character.stubby / 2) + _pull(character, rhythm) * share, bank * share


def _limping(character: Character, rhythm: Rhythm) -> Array:
    """Return how far the body is thrown over a lame leg (frames,), which it is while that bears it."""
    limp, bearing = rhythm.settings.limp, np.sin(np.pi * rhythm.stance_share) * rhythm.stepping
    if not limp.any():
        return 0 * limp
    lame = np.where(limp > 0, bearing[:, spared_leg(character, 1)], bearing[:, spared_leg(character, -1)])
    return rhythm.time.smooth(lame * np.abs(limp), _LURCH_SMOOTHING) * rhythm.activity


def _pull(character: Character, rhythm: Rhythm) -> Array:
    """Return the lean into a change of speed (frames,). It comes before a start, and rocks to rest after a stop."""
    pull = np.clip(rhythm.acceleration[:, 0] / character.gravity, -_MOST_PULL, _MOST_PULL)
    beat = np.array([2 * np.pi / rhythm.time.period])
    return (
        _PULL_LEAN
        * rhythm.time.spring(rhythm.foreseen(pull, _ANTICIPATION), beat, _LEAN_DAMPING)[:, 0]
        * rhythm.unsettled
    )


def _lean(character: Character, settings: FrameSettings, rhythm: Rhythm, effort: Array) -> Array:
    """Return a biped's forward lean (frames,), which includes its lean into `effort`."""
    anatomy, time = character.anatomy, rhythm.time
    top = character.skeleton.index[anatomy.head or (anatomy.body, *anatomy.spine)[-1]]
    upright = character.posture.heads[top] - character.hips.mean(0)
    erect = float(smoothstep(np.arctan2(upright[2], abs(upright[0])), *_ERECT))
    unbent = 1 - hunch(character)  # a hunched body has its forward intent already
    pace = rhythm.velocity[:, 0] / np.sqrt(character.gravity * character.hip_height)
    bold = boldness(character, settings.exaggeration) * (1 - rhythm.running) * character.plantigrade
    eager = (
        _STUBBY_LEAN * character.stubby
        + _RUNNING_LEAN * rhythm.running
        + _BOLD_LEAN * bold * (1 - character.stylised / 2) * unbent
    )
    degrees = np.clip(pace, *_PACES) * (_PACE_LEAN + eager) + _SIDESTEP_LEAN * sidestepping(character, rhythm)
    degrees += _SPRINT_LEAN * smoothstep(pace, *_SPRINT_PACES) * (1 - character.stubby / 2)
    degrees += _BOLD_DIP * bold * rhythm.wobble(time.smooth(impact(rhythm).sum(1), _LURCH_SMOOTHING))
    degrees += _CROUCH_LEAN * np.maximum(settings.crouch, rhythm.gait.crouch)
    degrees -= _WEARY_LEAN * np.minimum(settings.energy, 0) + _BIRD_LEAN * character.is_bird
    degrees += heaviness(character, rhythm) * (
        _HEAVY_LEAN * unbent + _IMPACT_LEAN * time.smooth(impact(rhythm).sum(1), _LOAD_SMOOTHING)
    )
    degrees += _LIMP_LEAN * _limping(character, rhythm)
    if rhythm.gait.hopping.any():  # a hopper folds forward over each landing
        landing = time.smooth(np.sin(np.pi * rhythm.stance_share).mean(1), _LURCH_SMOOTHING)
        degrees += _HOP_LEAN * landing * rhythm.activity * rhythm.gait.hopping
    return (degrees * DEGREE + effort) * (_LEVEL_BODY_LEAN + (1 - _LEVEL_BODY_LEAN) * erect)
