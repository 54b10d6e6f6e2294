"""Sample each clip from the evaluated rig."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Action, Object

from ...core.analysis import analyse
from ...core.errors import FootfallError
from ...core.math import Array, length, nearest_rotation, rotate
from ...core.math.curves import at
from ...core.output.game import GameSkeleton, game_poses, level_travel
from ...core.output.helpers import helper_leaders
from ...core.output.measured import lacks_closing_key, loops, measured_facts
from ...core.output.sidecar import ClipFacts, footsteps_in
from ...core.output.travel import Travel, footprints, repeated_travel
from ...core.rig.anatomy.model import Anatomy
from ...core.rig.animation import Animation
from ...core.rig.character import Character
from ...core.rig.skeleton import Skeleton
from ...core.rig.standing import stand
from ..keys.fcurves import fcurves_of
from ..keys.records import details_of, stamp_of
from ..ownership.actions import clip_record
from ..ownership.given_motion import read_given_motion
from ..ownership.showing import as_shown, polished_cycles, shown_frames
from ..rig.scale import placement_of, root_scaling
from ..sampling import Part, sample_parts
from ..state import AT_REST
from .choosing import key_frames
from .keyed_pose import follows_keys_alone, keyed_poses

NOTICEABLE_SQUASH = 0.25  # Share by which a bone's scale has to be uneven for its loss to be seen. Tuned.


@dataclass(frozen=True, eq=False)
class Subject:
    """The rig that is exported."""

    armature: Object
    skeleton: Skeleton
    anatomy: Anatomy
    game: GameSkeleton

    @cached_property
    def character(self) -> Character:
        return stand(self.skeleton, self.anatomy)


@dataclass(frozen=True, eq=False)
class Take:
    """Matrices are in world space, with a first axis of keys."""

    action: Action
    frames: Array  # the scene's frame for each key
    facts: ClipFacts
    moves: Array  # (keys, game bones - 1, 4, 4) of each joint but the root, from rest
    carried: Array  # (keys, 4, 4) the root's move from rest
    riders: Array  # (keys, objects, 4, 4) where each object or bone that was asked for is
    steadying: Array  # (keys, 4, 4) takes out of the scene any motion that the rig only rides on


def sample_takes(
    subject: Subject,
    actions: Mapping[str, Action],
    fps: float,
    looping: Mapping[str, bool],
    riders: Sequence[Part] = (),
) -> list[Take]:
    """`looping` overrules what the poses of the user's own actions suggest."""
    armature, game, bones = subject.armature, subject.game, subject.skeleton.names
    world = placement_of(armature)
    unrest = np.linalg.inv([world, *(world @ np.array(armature.data.bones[bone].matrix_local) for bone in bones)])
    joints = [1 + subject.skeleton.index[name] for name in game.names[1:]]
    takes = []
    for name, action in actions.items():
        (first, last, count), cycles = key_frames(action, fps), polished_cycles(armature, action)
        frames = np.linspace(first, first + cycles * (last - first), cycles * (count - 1) + 1)
        frames = shown_frames(armature, action, frames)
        sampled, steadying = _sample(subject, action, frames, riders)
        if not np.isfinite(sampled).all():
            raise FootfallError(
                f"The pose in '{name}' is not a number on some frame. Correct its keys, or leave it out."
            )
        moves = sampled[:, : len(unrest)] @ unrest
        carried = moves[:, 1 + subject.skeleton.index[game.carrier] if game.carrier else 0]
        if stamp_of(action) is None:
            carried = level_travel(carried, game.rests[0, :3, 3])
            facts, keys = _measured(subject, moves[:, 1:], moves[:, joints], carried, fps, looping.get(name))
        else:
            facts, carried = _from_record(action, game, world, carried, cycles)
            facts, keys = facts.lasting((len(frames) - 1) / fps), np.arange(len(frames))
        columns = (moves[:, joints], carried, sampled[:, len(unrest) :], steadying)
        prints = footprints(game, columns[0][keys], carried[keys], facts.contacts, facts.seconds)
        facts = replace(facts, name=name, footprints=prints)
        takes.append(Take(action, frames[keys], facts, *(each[keys] for each in columns)))
    return takes


def shown_poses(
    armature: Object, action: Action, bones: Sequence[str], frames: Array, riders: Sequence[Part] = ()
) -> Array:
    """Return the world matrices (frames, parts, 4, 4) of the armature, these bones and the riders in a clip."""
    if not riders and follows_keys_alone(armature, action):
        return keyed_poses(armature, action, bones, frames)
    with as_shown(armature, action):
        return sample_parts([*((armature, bone) for bone in ("", *bones)), *riders], frames)


def posed(game: GameSkeleton, take: Take) -> tuple[Array, list[str]]:
    """Return the joints' world matrices (keys, joints, 4, 4), and a warning if they had to give up much scale."""
    poses, uneven = game_poses(game, take.moves, take.carried)
    warning = (
        f"'{take.facts.name}' scales '{game.names[uneven.argmax()]}' unevenly, by {uneven.max():.0%}. "
        "The export keeps the joints in place and leaves that scale out."
    )
    return poses, [warning] * bool(uneven.max() >= NOTICEABLE_SQUASH)


def follow_helpers(armature: Object, bones: Sequence[str], matrices: Array) -> None:
    """Put Unreal's IK helpers on their limbs, in the bones' matrices (frames, bones, 4, 4)."""
    rests = np.array([armature.data.bones[name].matrix_local for name in bones])
    leaders = helper_leaders(bones, rests[:, :3, 3])
    for row, name in enumerate(bones):
        own = armature.pose.bones[name]
        if name in leaders and not own.constraints:
            leader = bones.index(leaders[name])
            matrices[:, row] = matrices[:, leader] @ np.linalg.solve(rests[leader], rests[row])


def recorded_facts(action: Action, game: GameSkeleton) -> ClipFacts:
    record = clip_record(action)
    fields = ("name", "seconds", "loop", "speed", "direction", "turn_rate", "root_motion", "contacts")
    return ClipFacts(
        **{field: record[field] for field in fields},
        # The first release recorded none of these three.
        footsteps=record.get("footsteps", footsteps_in(record["contacts"], record["seconds"], record["loop"])),
        gait=record.get("gait", ""),
        joins=record.get("joins"),
        travel=_travel(game, record["travel"]),
    )


def _travel(game: GameSkeleton, moves: Array) -> Travel:
    return Travel.of(moves, game.rests[0, :3, 3], game.forward)


def _sample(subject: Subject, action: Action, frames: Array, riders: Sequence[Part]) -> tuple[Array, Array]:
    """Return the world matrices of the armature, its bones and the riders; and `Take.steadying`."""
    armature, bones = subject.armature, subject.skeleton.names
    # A clip that only rides on the rig's parent or constraints goes without their motion.
    rides = details_of(action).get("rides") and not any(each.data_path in AT_REST for each in fcurves_of(action))
    world, scaling = placement_of(armature), root_scaling(armature)
    with read_given_motion(armature, subject.game.carrier).root_set_free() if rides else nullcontext():
        sampled = shown_poses(armature, action, bones, frames, riders)
    sampled[:, 0] = sampled[:, 0] @ scaling
    if stamp_of(action) is not None:
        follow_helpers(armature, bones, sampled[:, 1:])
    steadying = world @ np.linalg.pinv(sampled[:, 0]) if rides else np.tile(np.eye(4), (len(frames), 1, 1))
    return steadying[:, None] @ sampled, steadying


def _from_record(
    action: Action, game: GameSkeleton, world: Array, carried: Array, cycles: int
) -> tuple[ClipFacts, Array]:
    """Return a Footfall clip's facts and its root's moves (keys, 4, 4), for the rig where it is now."""
    record = clip_record(action)
    moved = world @ np.linalg.inv(record["placement"])
    facts = replace(recorded_facts(action, game), speed=record["speed"] * float(length(moved[:3, 0])))
    facts, travel = facts.repeated(cycles), repeated_travel(record["travel"], cycles)
    if not np.allclose(carried, carried[0], atol=1e-6):  # A root bone travels, or the object does.
        return replace(facts, root_motion=True, travel=_travel(game, carried)), carried
    route = moved @ at(travel, np.linspace(0, len(travel) - 1, len(carried))) @ np.linalg.inv(moved)
    return replace(facts, travel=_travel(game, route)), route if facts.root_motion and not game.carrier else carried


def _measured(
    subject: Subject, bones: Array, joints: Array, carried: Array, fps: float, loop: bool | None
) -> tuple[ClipFacts, Array]:
    """Return the facts of the user's own action from its moves, and which of its keys are written."""
    game, keys = subject.game, np.arange(len(carried))
    heads = rotate(bones[..., :3, :3], subject.character.skeleton.heads) + bones[..., :3, 3]
    analysis = analyse(subject.character, Animation(fps, nearest_rotation(bones[..., :3, :3]), heads))
    if loop is None:
        loop = loops(game, game_poses(game, joints, carried)[0], analysis)
    if loop and lacks_closing_key(analysis, len(keys)):
        keys = np.append(keys, 0)
    legs = [leg.name for leg in subject.anatomy.legs]
    return measured_facts(game, analysis, legs, _travel(game, carried[keys]), fps, loop), keys
