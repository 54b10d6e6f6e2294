"""Heel strike, flat, heel-off, toe-off and the fold in swing. Angles are positive with the heel up."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, Values, cos_and_sin, dot, smoothstep
from ...math.curves import at, bump
from ...math.tables import rows_of
from ...rig.character import Character
from ..exaggeration import leg_boldness
from ..rhythm import Rhythm
from ..style import FootRoll
from .rolls import FULL_STRIDE, LONGEST_STRIDE, PUSH_GROWTH, PUSH_POWER, fitted_strokes, toe_bend
from .strokes import Stroke

# Tuned against people's mean joint angles (Schwartz et al. 2008).
_HEEL_SETTLE = 0.2  # share of a contact in which a foot that lands on its heel comes flat
_EARLY_SETTLE = 0.3  # the roll starts this share of that time before the heel lands, which spares the knee the blow
_FOLD_SHARPNESS = 4.6  # the higher this is, the briefer is the foot's fold in the swing
_ARRIVED = 0.94  # share of a swing by which the foot has its pitch for landing
_MOST_MOMENTUM = 3.5  # pushes a swing; the fastest that the heel goes on rising after lift-off

# Tuned.
_BOLD_STRIKE = 1.8  # share added to a walking person's toes-up at touchdown, at a boldness of 1
_BOLD_PUSH = 0.3  # share added to the heel's lift then
_BOLD_HANG = 60  # degrees by which the toes hang lower then, as the foot passes the other
_HANG_BUMP = (6, 6)  # the powers of the `bump` that this follows; any earlier, and the heel would kick up behind
_TOE_SETTLE = 0.5  # as _HEEL_SETTLE, for a foot that lands on its toes
_LONGEST_STANCE = 2.0  # swings; a foot that stands for longer rolls only at the ends
_TIPTOE_LANDING = 22  # degrees that the heel is up as a foot lands on tiptoe
_TIPTOE_PUSH = -0.25  # share added to the push on tiptoe
_HEEL_UP = 14  # degrees throughout, with the Tiptoe slider at 1
_LONGEST_SIDESTEP = 0.6  # leg lengths; a longer sidestep rolls the foot no more
_SIDESTEP_PUSH = 0.3  # share of a full stride's push, for each leg length sideways
_SIDESTEP_LANDING = 0.2  # share of the push that the heel is up at touchdown, for each leg length sideways
_SIDESTEP_FOLD = 0.5  # share of a full stride's fold, for each leg length sideways
_BACKWARD_LANDING = 0.5  # share of the push that the heel is up at touchdown, going backward
_DOWNSTAIRS_LANDING = 0.35  # the same going downstairs
_FLAT_LANDING = (0.03, 0.15)  # leg lengths that a step climbs or drops, over which the heel strike fades out
_TOES_FIRST = (0.05, 0.3)  # leg lengths that a step drops, over which the foot comes to land on its toes
_FULL_FOLD = 0.7  # share of a full stride from which the foot folds fully
_TOES_RELAXED = 0.5  # share of the swing by which the toes have straightened
_TOES_READY = 0.6  # share of the swing from which they bend for landing
_HOCK_GIVE_AT = 0.45  # share of the stance at which the hock gives most
_HOCK_REACH_AFTER = 0.47  # share of the swing from the deepest fold to the hock's reach for the ground
_HOCK_SQUARINGS = 4  # of a cosine; the more, the briefer is each of the hock's moves
_HOCK_SMOOTHING = 0.05  # cycles over which the hock's bend is smoothed
_WALKING_TUCK_START = -0.45  # share of the swing; a walking leg starts to fold as in the air before it lifts
_WALKING_TUCK_FULL = 0.2  # share of the swing at which it is fully folded so
_RUNNING_TUCK_FULL = 0.7  # times `Stroke.fold_at`; a running leg is then fully folded as in the air
_RUNNING_TUCK_OPENS = 1.15  # times `Stroke.fold_at`; it then starts to open
_RUNNING_TUCK_END = 2.3  # times `Stroke.fold_at`; it is then open


def roll_feet(character: Character, strength: Array, rhythm: Rhythm) -> FootRoll:
    flat = np.zeros(rhythm.ahead.shape)
    pitch, toe_pitch = _pitches(character, strength, rhythm) if character.has_foot.any() else (flat, flat)
    strides = rhythm.gait.stride[:, None] / character.pendulum
    duty, legs = rhythm.gait.duties.mean(1, keepdims=True), np.arange(len(character.legs))
    if all(len(leg.lengths) < 3 for leg in character.legs):
        return FootRoll(pitch, toe_pitch)
    stroke = fitted_strokes(character).blended(legs, duty, strides)
    vigour = (strength * rhythm.activity)[:, None] * np.minimum(strides / FULL_STRIDE, 1)
    return FootRoll(pitch, toe_pitch, _tuck(rhythm, stroke.fold_at), hock=_hocks(rhythm, stroke, vigour))


def _tuck(rhythm: Rhythm, fold_at: Values) -> Array:
    """Return `FootRoll.tuck` for a living leg."""
    contacts, gait = rhythm.contacts, rhythm.gait
    to_lift = rhythm.time.times[:, None] - rhythm.steps.lift[contacts.step]
    share = np.where(
        contacts.down, np.minimum(to_lift / ((1 - gait.duties) * gait.seconds[:, None]), 0), contacts.swing
    )
    walking = smoothstep(share, _WALKING_TUCK_START, _WALKING_TUCK_FULL) * smoothstep(share, 1, _WALKING_TUCK_FULL)
    folded, unfolding, unfolded = (
        np.minimum(each * fold_at, 1) for each in (_RUNNING_TUCK_FULL, _RUNNING_TUCK_OPENS, _RUNNING_TUCK_END)
    )
    running = smoothstep(contacts.swing, 0, folded) * smoothstep(contacts.swing, unfolded, unfolding)
    return np.where(rhythm.duty > 0.5, walking, running)


def _hocks(rhythm: Rhythm, stroke: Stroke, vigour: Array) -> Array:
    phase = rhythm.stance_share + rhythm.contacts.swing  # a stance runs from 0 to 1, and a swing on to 2
    beats = (
        (stroke.hock_give, _HOCK_GIVE_AT),
        (stroke.hock_push, 1),
        (stroke.hock_fold, 1 + stroke.fold_at),
        (stroke.hock_reach, 1 + _HOCK_REACH_AFTER + stroke.fold_at),
    )
    (cos, sin), bend = cos_and_sin(phase * np.pi / 2), 0 * phase
    for degrees, peak in beats:
        wave = cos * np.cos(peak * np.pi / 2) + sin * np.sin(peak * np.pi / 2)
        for _ in range(_HOCK_SQUARINGS):  # Ten times as quick as a power.
            wave *= wave
        bend += degrees * wave
    return rhythm.time.smooth(bend * DEGREE * rhythm.stepping * vigour, _HOCK_SMOOTHING)


def _pitches(character: Character, strength: Array, rhythm: Rhythm) -> tuple[Array, Array]:
    """Return the pitch of each foot and of its toes (frames, legs)."""
    steps, contacts = rhythm.steps, rhythm.contacts
    lifts, on_toes = steps.lift * rhythm.time.fps, np.maximum(rhythm.gait.on_toes, rhythm.settings.tiptoe)

    # Each swing is described at the step that it leaves.
    follows = steps.followed
    move = (np.roll(steps.position, -1, 0) - steps.position) * follows[:, None] / character.leg_length
    forward, sideways, climb = dot(move[:, None], steps.rotation.swapaxes(1, 2)).T
    onward, backward = np.clip(forward / FULL_STRIDE, 0, LONGEST_STRIDE), np.clip(-forward / FULL_STRIDE, 0, 1)
    sideways = np.minimum(np.abs(sideways), _LONGEST_SIDESTEP)
    swing_time = np.where(follows, np.roll(steps.land, -1), rhythm.time.period) - np.where(follows, steps.lift, 0)
    stance_time = np.minimum(steps.lift - steps.land, _LONGEST_STANCE * swing_time)
    stride = np.maximum(forward, 0) * character.leg_length / character.pendulum
    stroke = fitted_strokes(character).blended(steps.leg, stance_time / (stance_time + swing_time), stride)
    strength = at(strength, lifts) * DEGREE
    strike, push, hang = strength * stroke.strike, strength * stroke.push, 0 * strength
    if character.plantigrade:  # a stubby body's strike is bold already
        pace = np.abs(rhythm.velocity[:, 0]) / np.sqrt(character.gravity * character.pendulum)
        bold = leg_boldness(character, rhythm.settings.exaggeration, pace) * (1 - rhythm.running)
        bold = np.minimum(at(bold, lifts), 1) * (1 - character.stubby)
        strike, push = strike * (1 + _BOLD_STRIKE * bold), push * (1 + _BOLD_PUSH * bold)
        hang = strength * _BOLD_HANG * bold * (stroke.push > 0) * np.minimum(onward, 1)
    tiptoe = at(on_toes, lifts) * (stroke.push > 0)

    # The last steps of a stop are short, but leave from far behind, where a heel that stayed down would sink the hips.
    behind = np.maximum(onward, np.roll(onward, 1) * (onward > 0) * (stance_time == steps.lift - steps.land))
    leave = push * (behind**PUSH_GROWTH * (1 + _TIPTOE_PUSH * tiptoe) + _SIDESTEP_PUSH * sideways) - strike * backward
    heel_first = onward * (1 - smoothstep(np.abs(climb), *_FLAT_LANDING))
    toes_first = _BACKWARD_LANDING * backward + _SIDESTEP_LANDING * sideways
    toes_first += _DOWNSTAIRS_LANDING * smoothstep(-climb, *_TOES_FIRST)
    arrive = push * toes_first - strike * heel_first + strength * _TIPTOE_LANDING * tiptoe
    arrived = np.roll(arrive * follows, 1)
    pushing = stroke.push_share * stance_time
    pushing = np.maximum(np.where(np.isinf(steps.land), np.minimum(pushing, steps.lift), pushing), 1e-6)
    settling = np.minimum(steps.lift - steps.land, _LONGEST_STANCE * np.roll(swing_time, 1))
    settling = np.maximum(settling * np.where(arrived > 0, _TOE_SETTLE, _HEEL_SETTLE), 1e-6)
    folding = strength * (stroke.fold + stroke.kick * at(rhythm.gait.step_height, lifts) / character.leg_length)
    folding *= np.minimum(onward / _FULL_FOLD + _SIDESTEP_FOLD * sideways, 1)

    step, share, times = contacts.step, contacts.swing, rhythm.time.times[:, None]
    power = np.clip(PUSH_POWER * pushing / swing_time, 2, PUSH_POWER)
    rising = np.clip(1 - (steps.lift[step] - times) / pushing[step], 0, 1) ** power[step]
    early = -_EARLY_SETTLE * settling * (arrived < 0)
    landed = smoothstep(0 * early, settling, early)
    settled, arriving = (
        smoothstep(times - steps.land[each], settling[each], early[each]) / landed[each]
        for each in (step, contacts.coming)
    )
    planted = arrived[step] * settled + leave[step] * rising
    momentum = np.minimum(power * swing_time / pushing, _MOST_MOMENTUM)[step] * share * (1 - share) ** 3
    airborne = leave[step] * (1 + momentum) + (arrive[step] * arriving - leave[step]) * smoothstep(share, 0, _ARRIVED)
    stroke = rows_of(stroke, step)
    folded = bump(share, _FOLD_SHARPNESS * stroke.fold_at, _FOLD_SHARPNESS * (1 - stroke.fold_at))
    pitch = np.where(contacts.down, planted, airborne + folding[step] * folded + hang[step] * bump(share, *_HANG_BUMP))

    pitch += (_HEEL_UP * DEGREE * rhythm.settings.tiptoe * rhythm.activity)[:, None] * (stroke.push > 0)
    bearing = smoothstep(share, _TOES_RELAXED, 0) + smoothstep(share, _TOES_READY, 1)
    curl = strength[step] * stroke.curl * onward[step] * bump(share, 2, 2)
    return pitch, pitch - toe_bend(pitch, stroke.early_toes, stroke.toe_bend) * bearing + curl
