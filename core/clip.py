"""A finished motion: the poses, what needs keys, the record of the walk, and how good it is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from .analysis.contacts import Supports
from .analysis.joints import turn_angles
from .analysis.quality import NO_EXCUSE, NOT_MEASURED, Assessment, Excused, Quality, assess
from .analysis.skin import under_floor
from .gait.footsteps import intervals, locate
from .math import Array, Z, axis_angle, inverse, path_length, rotate, signed_angle
from .math.ground import LevelGround
from .plan.acts.advice import clip_advice
from .plan.plan import Plan
from .plan.report import jolt_warnings
from .pose.pose import Pose
from .pose.surroundings import Surroundings
from .pose.touching import in_terrain, with_bumps
from .rig.animation import Animation, Channel
from .rig.character import Character
from .styles.base_pose import posed_tear
from .styles.rhythm import Rhythm
from .work import Work

_INITIAL_CONTACT = 0.06  # share of a contact that counts as its initial contact
_LIFTING = 0.15  # share of a swing that counts as foot lift


class LegState(IntEnum):
    INITIAL_CONTACT = 0
    DOUBLE_SUPPORT = 1
    SINGLE_SUPPORT = 2
    FOOT_LIFT = 3
    SWING = 4


@dataclass(frozen=True, eq=False)
class Clip(Animation):
    character: Character
    plan: Plan
    turned: Array  # (bones,) bool: needs rotation keys; other bones ride on their parents
    shifted: Array  # (bones,) bool: needs location keys
    travel: Array  # (frames, 4, 4) the trajectory, as a move from where the rig rests
    root_motion: bool  # whether the poses include `travel`
    states: Array  # (frames, legs) LegState
    # Per leg, (down, up) in seconds within the clip. A contact that spans a loop's end is split in two.
    contacts: dict[str, list[tuple[float, float]]]
    speed: float  # mean, units per second
    direction: float  # of travel, degrees to the left of forward
    turn_rate: float  # mean, degrees per second to the left
    shortfall: Array  # (frames, legs) how far each planted leg falls short of its foot
    assessment: Assessment
    surroundings: Surroundings
    excused: Excused
    channels: dict[Channel, Array] | None = None  # each (frames,), where the style is from the rig's own clips
    own_bones: Array | None = None  # (bones,) bool: those that the walk turns, if the user's poses turn others too

    @property
    def loop(self) -> bool:
        return self.plan.loop

    @property
    def landings(self) -> list[tuple[str, float]]:
        """Each footstep's leg and time. One on the last frame belongs to whatever plays next."""
        steps, names = self.plan.steps, list(self.contacts)
        times = (steps.land - self.plan.times[self.plan.kept.start]).round(6) + 0.0
        within = np.flatnonzero((times >= 0) & (times < self.seconds - 1e-5))
        return [(names[steps.leg[step]], float(times[step])) for step in within[times[within].argsort(kind="stable")]]

    @property
    def quality(self) -> Quality:
        return self.assessment.quality

    @property
    def notes(self) -> tuple[str, ...]:
        """The warnings that are about the rig and the plan, and so hold however the rig plays the clip."""
        return tuple(dict.fromkeys((*self.character.notes, *self.plan.warnings)))

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.notes, *self.assessment.warnings(1 if self.plan.first_frame is None else self.plan.first_frame))

    def of_known_parts(self) -> Clip:
        """Return the clip with no keys asked for what only hangs from the body, such as a face, fingers or a cape."""
        skeleton, anatomy = self.character.skeleton, self.character.anatomy
        chains = [
            *(limb.bones for limb in (*anatomy.arms, *anatomy.wings)),
            *anatomy.tails,
            anatomy.spine,
            anatomy.neck,
        ]
        names = [anatomy.body, anatomy.head, *(name for chain in chains for name in chain)]
        known = [skeleton.index[name] for name in names if name]
        legs = [bone for leg in self.character.legs for bone in (leg.girdle, *leg.bones) if bone is not None]
        asked = np.ones(len(skeleton.names), bool)
        asked[skeleton.family(*known)] = False
        asked[[*known, *skeleton.above(known + legs), *skeleton.family(*legs)]] = True
        if self.own_bones is not None:
            asked |= self.own_bones
        return replace(self, turned=self.turned & asked, shifted=self.shifted & asked)

    def assess(self, rotations: Array, heads: Array) -> Assessment:
        """Return the quality of other poses for this clip, such as those that a rig really takes."""
        animation = Animation(self.fps, rotations, heads)
        walked = animation if self.root_motion else animation.moved(self.travel)
        assessment, _ = _assess(
            self.character, self.plan, walked, self.travel, self.shortfall, self.surroundings, self.excused
        )
        return assessment


def make_clip(
    pose: Pose, plan: Plan, rhythm: Rhythm, shortfall: Array, root_motion: bool, measured: bool = True
) -> Work[Clip]:
    character, kept = pose.character, slice(plan.kept.start, plan.kept.stop)
    skeleton, anatomy, whole = character.skeleton, character.anatomy, pose.animation(plan.fps)
    position, rotation = plan.trajectory.position[kept], plan.trajectory.rotation[kept]
    travel, hips = np.tile(np.eye(4), (len(position), 1, 1)), axis_angle(Z, plan.hip_turn[kept])
    travel[:, :3, :3] = turning = rotation @ inverse(character.axes @ hips)
    travel[:, :3, 3] = moving = position - turning @ character.origin

    walked = replace(whole, rotations=whole.rotations[kept], heads=whole.heads[kept])
    above = [bone for bone in skeleton.ancestors(skeleton.index[anatomy.body]) if bone not in pose.driven]
    walked.rotations[:, above] = turning[:, None]
    walked.heads[:, above] = skeleton.heads[above] @ inverse(turning) + moving[:, None]
    if plan.riding:
        walked, travel = walked.moved(plan.riding.moves[kept]), plan.riding.moves[kept] @ travel
    if locked := plan.locked:
        walked.rotations[: locked.last + 1] = locked.animation.rotations
        walked.heads[: locked.last + 1] = locked.animation.heads
    yield
    excused = _excused(pose)
    assessment, hitting = NOT_MEASURED, np.zeros(0, int)
    if measured:
        assessment, hitting = _assess(character, plan, walked, travel, shortfall[kept], pose.surroundings, excused)
    if plan.trace:
        trace = replace(plan.trace, bad_swings=np.isin(np.arange(len(plan.steps.leg)), hitting))
        plan = replace(plan, trace=trace, warnings=(*plan.warnings, *jolt_warnings(character, plan, whole)))
    yield
    if root_motion:
        still = skeleton.ancestors(skeleton.index[anatomy.root or anatomy.body])
        walked.rotations[:, still], walked.heads[:, still] = np.eye(3), skeleton.heads[still]
    shown = walked if root_motion else walked.moved(np.linalg.inv(travel))

    times, velocity, distance = plan.times[kept], rotate(hips, rhythm.velocity[kept]).mean(0), path_length(position)
    turn = signed_angle(rotation[:-1, :, 0], rotation[1:, :, 0], rotation[:-1, :, 2]).sum()
    names, seconds = [leg.name for leg in character.legs], max(shown.seconds, 1e-9)
    turned, shifted = pose.key_masks()
    return Clip(
        **vars(shown),
        character=character,
        plan=plan,
        turned=turned,
        shifted=shifted,
        travel=travel,
        root_motion=root_motion,
        states=_states(character, rhythm)[kept],
        contacts=dict(zip(names, intervals(plan.steps, len(names), times[0], times[-1]), strict=True)),
        speed=distance / seconds,
        direction=float(np.degrees(np.arctan2(velocity[1], velocity[0])).round(6)) if distance > 0 else 0.0,
        turn_rate=float(np.degrees(turn / seconds).round(6)),
        shortfall=shortfall[kept],
        assessment=assessment,
        surroundings=pose.surroundings,
        excused=excused,
        own_bones=pose.walks_own() if pose.borrowed else pose.own_bones,
    )


def _excused(pose: Pose) -> Excused:
    """A toe may flick as it does in the example, but a leg that flips is poor whoever made it so."""
    if pose.base is None:
        return NO_EXCUSE
    turns = np.degrees(turn_angles(pose.base.turns)).max(0, initial=0)
    turns[[bone for leg in pose.character.legs for bone in leg.bones[: max(leg.sole.foot, len(leg.bones) - 1)]]] = 0
    return Excused(posed_tear(pose.character, pose.base), turns)


def _assess(
    character: Character,
    plan: Plan,
    walked: Animation,
    travel: Array,
    shortfall: Array,
    around: Surroundings,
    excused: Excused,
) -> tuple[Assessment, Array]:
    """Assess poses that include their travel, on the plan's ground. Also returns the steps whose swings go into it."""
    times, walked = plan.times[plan.kept], plan.polish.added_to(walked) if plan.polish else walked
    contacts = locate(plan.steps, times, len(character.legs))
    position, rotation = plan.steps.position[contacts.step], plan.steps.rotation[contacts.step]
    floor = plan.ground.height if isinstance(plan.ground, LevelGround) else np.inf
    on_floor = np.abs(plan.steps.position[:, 2] - floor).max() < 1e-6 * character.leg_length
    if riding := plan.riding:
        position, rotation = position + riding.shift[plan.kept], riding.turn[plan.kept] @ rotation
        walked = walked.moved(np.linalg.inv(riding.moves[plan.kept]))
    if not (riding or plan.climbs):  # a foot leaves a slope against gravity, which is no slide
        rotation = np.eye(3) * (1, 1, 0) + rotation * Z
    supports = Supports(position, rotation, contacts.down | on_floor, planted=contacts.down, moving=bool(riding))
    if around.floor is None:
        supports = with_bumps(character, plan, around, walked, supports)
    repeat = travel[-1] @ np.linalg.inv(travel[0]) if plan.loop else None
    skin = under_floor(character, walked, floor) if np.isfinite(floor) else in_terrain(character, plan, around, walked)
    assessment = assess(character, walked, supports, skin, repeat=repeat, shortfall=shortfall, own=excused)
    faults = (
        replace(each, advice=clip_advice(plan.acts, plan.kept[each.frame], each.part.startswith("leg ")) or each.advice)
        for each in assessment.faults
    )
    assessment = replace(assessment, faults=tuple(faults)) if plan.acts else assessment
    sinks = any(fault.figure == "sink" for fault in assessment.faults)
    return assessment, contacts.coming[~contacts.down & (skin.leg_heights < 0) & sinks]


def _states(character: Character, rhythm: Rhythm) -> Array:
    """A planted leg is in double support while the other leg of its pair is down too."""
    contacts, legs = rhythm.contacts, np.arange(len(character.legs))
    partners = legs.copy()
    for row in character.backbone.rows:
        partners[row] = row[::-1]
    was_down = rhythm.time.padded(contacts.down, 1)[:-2]
    landed = contacts.down & (~was_down | ((rhythm.stance_share < _INITIAL_CONTACT) & rhythm.stepping))
    shared = contacts.down[:, partners] & (partners != legs)
    planted = np.where(shared, LegState.DOUBLE_SUPPORT, LegState.SINGLE_SUPPORT)
    airborne = np.where((contacts.swing < _LIFTING) | was_down, LegState.FOOT_LIFT, LegState.SWING)
    return np.where(landed, LegState.INITIAL_CONTACT, np.where(contacts.down, planted, airborne)).astype(np.int8)
