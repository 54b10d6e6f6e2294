"""An act on the plan's ground: its own frames as a plan, and its feet on that plan's footprints."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array, Z, rotate, rotation_between, slerp, smoothstep, unit
from ...math.curves import bump
from ...math.tables import rows_of
from ...plan.acts.footing import along_steps, anchor_frames
from ...plan.acts.programme import BLEND
from ...plan.plan import Plan, Played
from ...rig.animation import Channel
from ...rig.character import Character
from ...settings.keys import Keys
from ...styles.acts.model import ANKLE, Act
from ...styles.example.channels import Channels
from ...styles.rhythm import Rhythm
from ...styles.shapes import least_lift
from ..feet.rolling import Feet
from .balance import Balance

_SWING_ROOM = 2.0  # times the least that keeps a foot from dragging, since an artist's steps may be very quick. Tuned


def plan_within(plan: Plan, played: Played) -> Plan:
    """Return the part of a plan that an act has, with nothing keyed."""
    frames, start, steps, riding = played.frames, played.first / plan.fps, plan.steps, plan.riding
    gait = rows_of(plan.gait, frames)
    if riding:
        riding = replace(riding, moves=riding.moves[frames], shift=riding.shift[frames], turn=riding.turn[frames])
    return Plan(
        plan.fps,
        plan.trajectory.retimed(np.arange(frames.start, frames.stop)),
        replace(steps, land=steps.land - start, lift=steps.lift - start),
        replace(gait, crouch=0 * gait.crouch),
        replace(plan.cycle, hip_turn=0.0),
        plan.ground,
        loop=False,
        kept=range(played.act.last + 1),
        riding=riding,
        keys=Keys(),
    )


def feet_of(character: Character, act: Act, plan: Plan, rhythm: Rhythm, balance: Balance) -> Feet:
    """Return the act's feet, each moved and tilted as its footprints are from where the act has them."""
    steps, size, swing = plan.steps, character.leg_length, rhythm.contacts.swing
    position, rotation = plan.trajectory.position[:, None], plan.trajectory.rotation[:, None]
    own = act.soles(character)
    soles = (position + rotate(rotation, own)) * (1, 1, 0)
    land, lift = (np.rint(np.clip(each * plan.fps, -1, act.last + 1)) for each in (steps.land, steps.lift))
    moves = steps.position - soles[anchor_frames(land, lift, act.last), steps.leg]
    moves[(lift < 0) | (land > act.last), :2] = 0
    soles = soles + along_steps(steps, plan.times, moves)
    tilt = rotation_between(Z, unit(along_steps(steps, plan.times, steps.rotation[..., 2])))
    if plan.riding:
        soles, tilt = soles + plan.riding.shift, plan.riding.turn @ tilt
    flat, arc, lift = tilt @ rotation, bump(swing), _SWING_ROOM * least_lift(swing) * size
    held = slerp(flat, np.broadcast_to(rotation, flat.shape), balance.free)
    ankles = soles + rotate(held, act.feet[..., ANKLE] * size - own) + Z * balance.rise[..., None]
    turns = held @ act.foot_turns
    left = np.broadcast_to(rotation[..., 1], soles.shape)
    return Feet(soles + Z * lift[..., None], flat, turns, turns, ankles, arc, arc, 0 * arc, lift, left)


def with_own_channels(plan: Plan, channels: dict[Channel, Array] | None) -> dict[Channel, Array] | None:
    """Return the style's channels, with those of each act on its frames."""
    frames, fade = np.arange(len(plan.times)), BLEND * plan.fps
    for played in plan.acts:
        own: Channels | None = played.act.channels
        if own is None:
            continue
        channels = dict(channels or {})
        weight = smoothstep(frames, played.first - fade, played.first)
        weight = weight * smoothstep(frames, played.frames.stop - 1 + fade, played.frames.stop - 1)
        rows = np.clip(frames - played.first, 0, played.act.last)
        for name, values in zip(own.names, own.values[rows, :, 0].T, strict=True):
            name = next((each for each in channels if each[:2] == name[:2]), name)
            before = channels.get(name, values[0] if name.rest is None else name.rest)
            channels[name] = before + (values - before) * (weight.round() if name.stepped else weight)
    return channels
