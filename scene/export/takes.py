"""Choose the clips to export, and sample each from the evaluated rig."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ...core.math import Array, Z, length, signed_angle
from ...core.output.game import GameSkeleton, game_poses, level_travel, unused_name
from ...core.output.sidecar import ClipFacts
from ..actions import clip_record, own_clips, passed_over, playing
from ..keys.fcurves import fcurves_of
from ..keys.records import details_of, stamp_of
from ..keys.tracks import path_of
from ..ownership.clips import used_actions
from ..ownership.given_motion import read_given_motion
from ..rig_scale import placement_of, root_scaling
from ..sampling import sample_parts
from ..stale import stale_warnings
from ..state import AT_REST

NOTICEABLE_SQUASH = 0.25


@dataclass(frozen=True, eq=False)
class Take:
    facts: ClipFacts
    poses: Array  # (frames, game bones, 4, 4), world space
    warnings: tuple[str, ...]


def choose_actions(armature: Object, names: Sequence[str] | str | None, others: bool) -> dict[str, Action]:
    """Actions by the names that they get in the file. A name may also pick one of the rig's other actions."""
    own = own_clips(armature)
    found = dict(own)
    if others or names is not None:
        for action in _other_actions(armature):
            found[unused_name(_plain_name(action, armature), found)] = action
    if names is None:
        if not found:
            raise FootfallError(
                f"'{armature.name}' has no Footfall clip to export. Bake one first, or include its other actions."
            )
        return found
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in found:
            raise FootfallError(f"'{armature.name}' has no clip named {name!r}. It has: {', '.join(found) or 'none'}.")
    if others:
        wanted += [name for name in found if name not in own]
    return {name: found[name] for name in wanted}


def clip_warnings(armature: Object, actions: dict[str, Action], picked: bool) -> list[str]:
    """Which of these clips are out of date and, unless the user `picked` them, which actions are not among them."""
    missing = {} if picked else passed_over(armature)
    return stale_warnings(armature, actions) + [
        f"The action '{action.name}' is left out, because {reason}. Turn on Other Actions to export it too."
        for action, reason in missing.items()
        if action not in actions.values()
    ]


def file_rate(actions: Sequence[Action]) -> float:
    """Keys per second in the file: the highest that a clip was baked at."""
    rates = [clip_record(action)["fps"] for action in actions if stamp_of(action) is not None]
    return max(rates, default=_scene_rate())


def recorded_facts(action: Action) -> ClipFacts:
    record = clip_record(action)
    fields = ("name", "seconds", "loop", "speed", "direction", "turn_rate", "root_motion", "contacts")
    return ClipFacts(**{field: record[field] for field in fields})


def sample_takes(armature: Object, actions: dict[str, Action], game: GameSkeleton, fps: float) -> list[Take]:
    carrier = game.carrier
    frames = {name: key_frames(action, fps) for name, action in actions.items()}
    world, scaling = placement_of(armature), root_scaling(armature)
    bones = [*game.names[1:], *([carrier] if carrier else [])]
    rests = np.array([world, *(world @ np.array(armature.data.bones[bone].matrix_local) for bone in bones)])
    takes = []
    for name, action in actions.items():
        # A clip that only rides on the rig's parent or constraints goes without their motion.
        rides = details_of(action).get("rides") and not any(each.data_path in AT_REST for each in fcurves_of(action))
        with (
            read_given_motion(armature, carrier).root_set_free() if rides else nullcontext(),
            playing(armature, action),
        ):
            sampled = sample_parts([(armature, bone) for bone in ("", *bones)], np.linspace(*frames[name]))
        sampled[:, 0] = sampled[:, 0] @ scaling
        if rides:
            sampled = world @ np.linalg.pinv(sampled[:, :1]) @ sampled
        if not np.isfinite(sampled).all():
            raise FootfallError(f"The pose in '{name}' is not a number on some frame. Mend its keys, or leave it out.")
        moves = sampled @ np.linalg.inv(rests)
        seconds = (len(moves) - 1) / fps
        carried = moves[:, -1 if carrier else 0]
        if stamp_of(action) is None:
            facts, travel = None, level_travel(carried, game.rests[0, :3, 3])
        else:
            facts, travel = _from_record(action, world, carried, bool(carrier))
        poses, uneven = game_poses(game, moves[:, 1 : len(game.names)], travel)
        facts = facts.lasting(seconds) if facts else _measured(game, poses, seconds)
        takes.append(Take(replace(facts, name=name), poses, _squash_warnings(name, game, uneven)))
    return takes


def _scene_rate() -> float:
    return bpy.context.scene.render.fps / bpy.context.scene.render.fps_base


def _other_actions(armature: Object) -> list[Action]:
    """Those that mostly key this rig's bones, except for the ones that only another rig uses."""
    bones = {path_of(bone.name, "") for bone in armature.data.bones}
    users = {obj: set(used_actions(obj)) for obj in bpy.data.objects if obj.type == "ARMATURE"}
    elsewhere = set().union(*users.values()) - users[armature]
    found = list(passed_over(armature))
    for action in bpy.data.actions:
        paths = [fcurve.data_path for fcurve in fcurves_of(action) if fcurve.data_path.startswith("pose.bones[")]
        known = sum(path[: path.rfind('"].') + 3] in bones for path in paths)
        if 2 * known > len(paths) and action not in elsewhere and stamp_of(action) is None:
            found.append(action)
    return found


def _plain_name(action: Action, armature: Object) -> str:
    """Without the rig's name, which importers add."""
    parts = [part for part in action.name.removesuffix(f"_{armature.name}").split("|") if part != armature.name]
    return "|".join(parts) or action.name


def key_frames(action: Action, fps: float) -> tuple[float, float, int]:
    """The first and last scene frame, and the number of keys that they become."""
    (first, last), rate = action.frame_range[:], _scene_rate()
    if stamp_of(action) is not None:
        record = clip_record(action)
        # By the keys, since the user may have moved or stretched them.
        posing = [each for each in fcurves_of(action) if each.data_path.startswith("pose.bones[")]
        spans = [each.range()[:] for each in posing if ".constraints[" not in each.data_path]
        first, last = (np.min(spans), np.max(spans)) if spans else action.curve_frame_range[:]
        rate = record["fps"]
    return first, last, max(1, round((last - first) * fps / rate)) + 1


def _from_record(action: Action, world: Array, carried: Array, has_root: bool) -> tuple[ClipFacts, Array]:
    """A Footfall clip's facts, and its travel (frames, 4, 4), for the rig where it is now."""
    record = clip_record(action)
    moved = world @ np.linalg.inv(record["placement"])
    facts = replace(recorded_facts(action), speed=record["speed"] * float(length(moved[:3, 0])))
    if not np.allclose(carried, carried[0], atol=1e-6):  # a root bone travels, or the object does
        return replace(facts, root_motion=True), carried
    if has_root or not facts.root_motion:
        return facts, carried
    rows = np.linspace(0, len(record["travel"]) - 1, len(carried))
    route = [np.interp(rows, np.arange(len(column)), column) for column in record["travel"].reshape(-1, 16).T]
    return facts, moved @ np.transpose(route).reshape(-1, 4, 4) @ np.linalg.inv(moved)


def _measured(game: GameSkeleton, poses: Array, seconds: float) -> ClipFacts:
    """What the poses of somebody's own action show."""
    moves = poses[:, 0, :3, :3] @ game.rests[0, :3, :3].T
    facings = moves @ game.forward
    turned = float(signed_angle(facings[:-1], facings[1:], Z).sum())
    way = poses[-1, 0, :3, 3] - poses[0, 0, :3, 3]
    travels = length(way) > 1e-3 * game.size
    first, last = np.linalg.solve(poses[[0, -1], :1], poses[[0, -1]])
    gap = np.abs(last - first)
    return ClipFacts(
        name="",
        seconds=seconds,
        loop=bool(gap[:, :3, 3].max() < 2e-3 * game.size and gap[:, :3, :3].max() < 0.02),
        speed=float(length(way)) / seconds if travels else 0.0,
        direction=float(np.degrees(signed_angle(facings[0], way, Z))) if travels else 0.0,
        turn_rate=float(np.degrees(turned)) / seconds,
        root_motion=bool(travels or abs(turned) > 1e-3),
        generated=False,
    )


def _squash_warnings(name: str, game: GameSkeleton, uneven: Array) -> tuple[str, ...]:
    if uneven.max() < NOTICEABLE_SQUASH:
        return ()
    return (
        f"'{name}' scales '{game.names[uneven.argmax()]}' unevenly, by {uneven.max():.0%}. "
        "The export keeps the joints in place and leaves that scale out.",
    )
