"""Motion that the user gave the rig: by a parent, or by keys or a constraint on the object or on the root bone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math import Array, length
from ...core.work import Work, finish
from ..keys.fcurves import fcurves_of
from ..keys.layers import played_actions
from ..keys.motion import animated_range, is_moved_from_outside, object_fcurves
from ..keys.tracks import path_of
from ..rig.scale import placement_of, root_scaling
from ..sampling import sampling
from ..state import AT_REST, change, keep_pose, world_matrix
from .blocking import Blocking, blocked_out
from .movers import carriers_of, may_move, targets_of

_ON_CURVES = ("FOLLOW_PATH", "CLAMP_TO")
_ON_OBJECTS = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS")
_MOST_GROWTH = 0.003  # Share by which a rig's scale may change in a walk before its feet slide. Tuned.
_TRAVELS = 0.5  # Leg lengths. A rig that is moved farther than this goes somewhere, and does not just sway. Tuned.
_LOOKS = 12  # Frames on which to see whether something moves. Each is one evaluation. Tuned.
_GOLDEN_RATIO = 0.618034  # Steps of this share never fall in time with a repeating motion.


class Moving(NamedTuple):
    """World matrices (frames, 4, 4) of what the user's motion carries during a clip; None for what it does not."""

    placement: Array | None = None
    root: Array | None = None  # the root bone, which then gets no keys


@dataclass(frozen=True, eq=False)
class GivenMotion:
    """With a deck, the walk is planned as if that stood still where it is now, and the clip rides on it."""

    armature: Object
    root: str = ""  # the root bone, if constraints carry it
    constraints: tuple[str, ...] = ()  # their names
    deck: Object | None = None  # what carries both the rig and its path or terrain
    blocking: Blocking | None = None  # the user's keys that the creature is to follow

    def travels(self, leg_length: float) -> bool:
        """Return whether keys, a parent or a constraint take the rig somewhere."""
        if not (self.blocking or self.root or is_moved_from_outside(self.armature)):
            return False
        places = finish(self.moves(spread_frames(*self.frame_range()))) @ placement_of(self.armature)[:, 3]
        return bool(length(np.ptp(places[:, :2], axis=0)) > _TRAVELS * leg_length)

    def carriers(self) -> list[Object]:
        """Return the objects that move the rig, nearest first."""
        constraints = [self.armature.pose.bones[self.root].constraints[name] for name in self.constraints]
        return carriers_of([self.armature, *(target for each in constraints for target in targets_of(each))])[1:]

    def frame_range(self) -> tuple[int, float]:
        ends = [*animated_range(self.armature, self.carriers())]
        if self.blocking and self.blocking.bone:
            others = object_fcurves(self.armature) or self.root or is_moved_from_outside(self.armature)
            ends = [*(ends if others else ()), *self.blocking.span]
        if self.root:
            curves = fcurves_of(getattr(self.armature.animation_data, "action", None), self.armature)
            ends += [end for each in curves if each.data_path.startswith(self.paths) for end in each.range()[:]]
            ends += [bpy.context.scene.frame_start, bpy.context.scene.frame_end]
        return int(min(ends)), max(ends)

    @property
    def paths(self) -> tuple[str, ...]:
        """How the paths of the keys on its constraints begin."""
        return ("constraints[", *([path_of(self.root, "constraints[")] if self.root else []))

    def moves(self, frames: Sequence[float]) -> Work[Array]:
        """Return the creature's move (frames, 4, 4) in the world from where it rests now."""
        if self.blocking and (bone := self.blocking.bone):
            with blocked_out(self.armature, self.blocking):
                sampled = yield from self.on_deck(self.armature, frames, (bone,))
                return sampled[:, 0] @ np.linalg.inv(self._rest(bone))
        rest = self._rest(self.root)
        return (yield from self._sample(frames))[:, -1] @ np.linalg.inv(rest)

    def on_deck(self, obj: Object, frames: Sequence[float], bones: Sequence[str] = ("",)) -> Work[Array]:
        """Return the world matrices (frames, bones, 4, 4) of an object or its bones, without the deck's motion."""
        parts = [(obj, bone) for bone in bones]
        if self.deck is None:
            return (yield from sampling(parts, frames))
        now = world_matrix(self.deck)
        sampled = yield from sampling([*parts, (self.deck, "")], frames)
        return now @ np.linalg.inv(sampled[:, -1:]) @ sampled[:, :-1]

    def under_route(self, frames: Sequence[float], is_route: bool) -> Work[Moving]:
        """Return what the keys of a route have to allow for. `is_route`: the route is this motion."""
        armature = self.armature
        if not (is_route or self.root or is_moved_from_outside(armature)):
            return Moving()
        rests = np.array([self._rest(""), self._rest(self.root)])
        sampled = yield from self._sample(frames)
        sizes = np.linalg.svd((np.linalg.inv(rests) @ sampled)[..., :3, :3], compute_uv=False)
        if np.abs(sizes - 1).max() > _MOST_GROWTH:
            raise FootfallError(
                f"'{armature.name}' changes its scale during the walk, so its feet could not stay planted. "
                "Remove the scale keys from it and from its parents."
            )
        still = np.isclose(sampled, rests, atol=1e-4 * np.abs(rests).max()).all((0, 2, 3))
        if self.root and self.deck and still[1]:  # It only rides.
            return Moving()
        keyed = bool(object_fcurves(armature)) or (is_route and not self.root)
        return Moving(None if still[0] and not keyed else sampled[:, 0], sampled[:, 1] if self.root else None)

    @contextmanager
    def root_set_free(self) -> Iterator[None]:
        """Within the block the constraints that carry the root bone are muted."""
        with ExitStack() as undo:
            for name in self.constraints:
                change(undo, self.armature.pose.bones[self.root].constraints[name], mute=True)
            yield

    def _rest(self, bone: str) -> Array:
        placement = placement_of(self.armature)
        return placement @ np.array(self.armature.data.bones[bone].matrix_local) if bone else placement

    def _sample(self, frames: Sequence[float]) -> Work[Array]:
        """Return the placement and the unposed root bone (frames, 2, 4, 4). With no root, both are the placement."""
        armature, scaling = self.armature, root_scaling(self.armature)
        with ExitStack() as undo:
            if self.root:
                keep_pose(undo, armature)
                change(undo, armature.data, pose_position="POSE")
                _unpose(undo, armature, self.root)
            sampled = yield from self.on_deck(armature, frames, ("", self.root))
        sampled[:, : 1 if self.root else 2] = sampled[:, : 1 if self.root else 2] @ scaling
        return sampled


def read_given_motion(
    armature: Object, root: str | None, path: Object | None = None, terrain: Iterable[Object] = ()
) -> GivenMotion:
    """`root` is the anatomy's root bone. The path and the terrain's objects tell a deck from something to follow."""
    bone = armature.pose.bones.get(root or "")
    line = [bone, *bone.parent_recursive] if bone else []
    carried = next(((each, found) for each in line if (found := _carrying(armature, each))), None)
    name, constraints = (carried[0].name, carried[1]) if carried else ("", [])

    ground = [obj for obj in terrain if armature not in carriers_of([obj])]
    attached = set(carriers_of(ground or ([path] if path and path != armature else [])))
    if path and path.type != "CURVE" and path not in ground:  # An animated path is followed, even if it is the parent.
        attached.discard(path)
    given = GivenMotion(armature, name, tuple(each.name for each in constraints))
    return replace(given, deck=next((obj for obj in given.carriers() if obj in attached and may_move(obj)), None))


def spread_frames(first: float, last: float, count: int = _LOOKS) -> list[int]:
    """Both ends and frames between them, spaced unevenly so that a repeating motion cannot hide."""
    shares = [0, 1, *(np.arange(1, count - 1) * _GOLDEN_RATIO % 1)]
    return sorted({round(first + share * (last - first)) for share in shares})


def _carrying(armature: Object, bone: Any) -> list[Any]:
    """Return the bone's constraints that tie it to a curve or to something that the user animated."""

    def carries(constraint: Any, target: Object) -> bool:
        if constraint.type in _ON_CURVES:
            return True
        if constraint.type not in _ON_OBJECTS or target == armature or not may_move(target, armature):
            return False
        # An armature that other bones copy too is a control rig.
        others = (each for other in armature.pose.bones if other != bone for each in other.constraints)
        return target.type != "ARMATURE" or not any(target in targets_of(each) for each in others)

    return [each for each in bone.constraints if any(carries(each, target) for target in targets_of(each))]


def _unpose(undo: ExitStack, armature: Object, name: str) -> None:
    """Put a bone and its parents at rest, but for their scale, whatever is playing."""
    bone = armature.pose.bones[name]
    channels = [(each, channel) for each in (bone, *bone.parent_recursive) for channel in AT_REST if channel != "scale"]
    paths = {path_of(each.name, channel) for each, channel in channels}
    for action in played_actions(armature):
        undo.callback(action.update_tag)
        for fcurve in fcurves_of(action):
            if fcurve.data_path in paths:
                change(undo, fcurve, mute=True)
        action.update_tag()
    for each, channel in channels:
        setattr(each, channel, AT_REST[channel])
