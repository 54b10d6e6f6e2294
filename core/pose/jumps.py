"""The trunk and the feet in a jump. The gait's own pose fades out as the creature crouches, and back as it recovers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..gait.flights import Flight, Moment, flying_sole, foot_moments, jump_weight
from ..math import DEGREE, Z, axis_angle, rotate, smoothstep
from ..math.curves import at, rotations_at, through_keys
from ..plan.plan import Plan
from ..rig.character import Character
from ..styles import jumping
from ..styles.rhythm import Rhythm
from ..styles.shapes import least_lift
from ..styles.style import FootRoll, Style
from .feet.rolling import Feet
from .pose import Pose
from .trunk.height import excess_height

# All tuned.
_PELVIS_LEAN = 0.62  # share of the lean; the torso has the rest
_HIPS_BACK = 0.17  # hip heights for each radian of lean, which keeps the weight over the feet
_ERECT = (0.5, 1.1)  # radians from hips to head, over which a body comes to count as erect
_LEVEL_BODY_LEAN = 0.3  # share of the lean that a level body has
_HEEL_RISE = 0.7  # share of the push in which the heel rises
_HEEL_SETTLE = 0.55  # share of the landing in which it comes down
_SWING_ROOM = 2.5  # times the least that keeps a foot from dragging, since these swings are long
_TUCKED_FOOT = 0.55  # times the pitch at lift-off, for a biped's foot in the air
_TUCKED_PAW = 1.3  # the same for a paw
_FOLDED_WRIST = 90 * DEGREE  # added to the fold of a foreleg in the air
_TOES_RELAXED = 0.25  # share of the time in the air by which the toes have straightened
_TOES_READY = 0.7  # share of it from which they bend for landing


def rolled_in_jumps(style: Style, rhythm: Rhythm, roll: FootRoll) -> FootRoll:
    """Return the roll with each foot pushing off its toes, hanging in the air, and landing on its toes."""
    if not rhythm.flights:
        return roll
    character, times = style.character, rhythm.time.times
    pitch, weight, folded = np.zeros((3, *roll.pitch.shape))
    for flight in rhythm.flights:
        ends = [
            jumping.foot_pitches(character, style.settings, moment, flight.effort)[0]
            for moment in (Moment.LIFT, Moment.LAND)
        ]
        for leg, step in _leaving(rhythm, flight):
            leave, land = rhythm.steps.lift[step], rhythm.steps.land[step + 1]
            push = min(flight.lift - flight.moments[Moment.CROUCHED], leave - rhythm.steps.land[step])
            absorb = min(flight.moments[Moment.ABSORBED] - flight.land, rhythm.steps.lift[step + 1] - land)
            keys = foot_moments(character, flight, leg, np.array([leave, land]))
            tucked = (keys[2] + keys[3]) / 2
            folded[:, leg] += through_keys(times, keys[[0, 2, 3, 4]], np.array([0, 1, 1, 0]))
            moments = np.array([leave - _HEEL_RISE * push, leave, tucked, land, land + _HEEL_SETTLE * absorb])
            hanging = ends[0][leg] * (_TUCKED_FOOT if character.is_biped else _TUCKED_PAW)
            pitch[:, leg] += through_keys(times, moments, np.array([0, ends[0][leg], hanging, ends[1][leg], 0]))
            own = smoothstep(times, leave - push, moments[0]) * smoothstep(times, land + absorb, moments[-1])
            weight[:, leg] = np.maximum(
                weight[:, leg], own if flight.running else np.maximum(own, flight.weight(times))
            )
    swing = rhythm.contacts.swing
    bearing = smoothstep(swing, _TOES_RELAXED, 0) + smoothstep(swing, _TOES_READY, 1)
    toe_pitch = pitch - jumping.bent_toes(character, pitch) * bearing
    wrists = (character.ranks == 0) & ~character.sprawled & (len(character.legs) == 4)
    return FootRoll(
        roll.pitch + (pitch - roll.pitch) * weight,
        roll.toe_pitch + (toe_pitch - roll.toe_pitch) * weight,
        roll.tuck + (folded - roll.tuck) * weight,
        None if roll.twist is None else roll.twist * (1 - weight[..., None]),
        (0 if roll.hock is None else roll.hock) * (1 - weight) + _FOLDED_WRIST * wrists * folded * weight,
    )


def feet_under_body(character: Character, plan: Plan, feet: Feet) -> Feet:
    """Return feet for the gait's trunk to be fitted to: in a jump they stand on the trajectory, and so ask nothing."""
    trajectory, ankles = plan.trajectory, feet.ankles
    for flight in plan.flights:
        standing = rotate(trajectory.home_rotations, character.homes + character.ankles - plan.cycle.homes)
        standing += trajectory.homes + Z * flight.floor(plan.times)[..., None]
        ankles = ankles + (standing - ankles) * flight.weight(plan.times)[:, None, None]
    return replace(feet, ankles=ankles)


def pose_jumps(pose: Pose, plan: Plan, style: Style, rhythm: Rhythm, feet: Feet) -> Feet:
    """Crouch, launch and land the fitted trunk. Returns the feet, with those in flight carried by it."""
    if not plan.flights:
        return feet
    _move_trunk(pose, plan, style, rhythm)
    ups = np.broadcast_to(Z, feet.ankles.shape)
    excess = excess_height(pose.character, pose.character.max_reach, feet, pose.hips(), ups)
    drop = (excess * rhythm.contacts.down).max(1).clip(0) * jump_weight(plan.flights, plan.times)
    pose.move(list(pose.driven), -Z * drop[:, None])

    hips, soles, lift = pose.hips(), feet.soles.copy(), feet.lift.copy()
    least = _SWING_ROOM * least_lift(rhythm.contacts.swing) * pose.character.leg_length
    for flight in plan.flights:
        for leg, step in _leaving(rhythm, flight):
            frames = np.flatnonzero((rhythm.contacts.step[:, leg] == step) & ~rhythm.contacts.down[:, leg])
            span = np.array([plan.steps.lift[step], plan.steps.land[step + 1]])
            ends = plan.steps.position[step : step + 2] - at(hips, span * plan.fps, leg)
            tucked = foot_moments(pose.character, flight, leg, span)[2]
            body = rotations_at(plan.trajectory.home_rotations, tucked * plan.fps, leg)
            body = axis_angle(body[:, 1], -flight.keyed(tucked, flight.pitches)) @ body
            from_hip = flying_sole(pose.character, flight, leg, span, ends, body, plan.times[frames])
            soles[frames, leg], lift[frames, leg] = hips[frames, leg] + from_hip, least[frames, leg]
    return replace(feet.moved(soles - feet.soles), lift=lift)


def _leaving(rhythm: Rhythm, flight: Flight) -> Iterator[tuple[int, int]]:
    """Yield each leg, with the step from which it goes into this flight."""
    steps, middle = rhythm.steps, flight.moments[Moment.MIDDLE]
    for step in np.flatnonzero(steps.followed & (steps.lift < middle) & (np.roll(steps.land, -1) > middle)).tolist():
        yield int(steps.leg[step]), step


def _move_trunk(pose: Pose, plan: Plan, style: Style, rhythm: Rhythm) -> None:
    character, trajectory, times = pose.character, plan.trajectory, plan.times
    backbone = character.backbone if style.settings.spine > 0 else character.stiff_backbone
    middle = pose.hips().mean(1)
    standing = trajectory.homes + rotate(trajectory.home_rotations, character.hips - plan.cycle.homes)
    lean, pitch, arch = np.zeros((3, len(times)))
    for flight in plan.flights:
        height = (standing[..., 2] + flight.floor(times)).mean(1) + flight.rise(times)
        middle[:, 2] += (height - middle[:, 2]) * flight.weight(times)
        pitch -= flight.keyed(times, flight.pitches)
        arch += jumping.ARCH.of(flight, times) * np.minimum(rhythm.settings.spine, 1) * (len(backbone.rows) == 2)
        if backbone.one_row and not flight.running:
            own = jumping.LEAN.of(flight, times) * _leaning(character)
            grounded = flight.keyed(times, (1, 1, 0, 0, 0, 1, 1))
            middle -= trajectory.rotation[..., 0] * (_HIPS_BACK * character.hip_height * own * grounded)[:, None]
            lean += own

    # Each bone's whole turn, nose down. Turning a bone takes along what hangs from it.
    pelvis = lean * (_PELVIS_LEAN if backbone.torso else 1)
    turns = {bone: pelvis + pitch + arch * place for bone, place in zip(backbone.bones, backbone.places, strict=True)}
    under = turns[backbone.bones[backbone.places.argmax()]]
    turns |= {bone: under + (lean - pelvis) * rise for bone, rise in zip(backbone.torso, backbone.rises, strict=True)}
    for bone, turn in turns.items():
        above = next((turns[each] for each in character.skeleton.ancestors(bone) if each in turns), 0)
        pose.swing(bone, axis_angle(trajectory.rotation[..., 1], turn - above))
    pose.move(list(pose.driven), middle - pose.hips().mean(1))


def _leaning(character: Character) -> float:
    """Return the share of a person's lean that suits this biped."""
    anatomy = character.anatomy
    top = character.skeleton.index[anatomy.head or (anatomy.body, *anatomy.spine)[-1]]
    upright = character.posture.heads[top] - character.hips.mean(0)
    erect = float(smoothstep(np.arctan2(upright[2], abs(upright[0])), *_ERECT))
    return (_LEVEL_BODY_LEAN + (1 - _LEVEL_BODY_LEAN) * erect) * (1 - character.stubby / 2)
