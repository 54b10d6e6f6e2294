"""What the corrected copy of an action keeps of it: its timing, its markers, and every curve that can stay."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Action, FCurve, Object

from ..state import AT_REST, read_array
from .fcurves import Curve, SavedCurve, save_fcurve
from .markers import Marker, baked_markers
from .records import bone_of
from .tracks import Keying, path_of

_NOTICEABLE_SCALE = 0.03  # Share by which a keyed scale has to change for its loss to be seen. Tuned.
_SAME_FRAME = 1e-3  # Frames. Blender keeps them in single precision, so they may be off by this much.


@dataclass(frozen=True, eq=False)
class Original:
    curves: list[SavedCurve]  # these stand in place of any that the clip has for the same paths
    markers: list[Marker]
    span: tuple[float, float]  # of the whole copy, which may hold its first and last pose for a while
    start: float  # the frame of the clip's first pose
    step: float  # frames from one pose to the next

    @property
    def paths(self) -> list[str]:
        return sorted({curve.path for curve in self.curves})

    def on_whole_frames(self, first: int, count: int) -> Original:
        """Return it with the timing of any other clip, which is where the rig is checked."""
        return replace(self, span=(first, first + count - 1), start=first, step=1.0)

    def timed(self, curve: Curve, first: int) -> Curve:
        """Return a curve that has a key on each frame from `first`, at the original's times."""
        points = curve.points.copy()
        points[:, 0] = self.start + (points[:, 0] - first) * self.step
        if len(points) > 1 and self.span[0] < points[0, 0] - _SAME_FRAME:
            points, curve = np.vstack([(self.span[0], points[0, 1]), points]), curve._replace(cycles="")
        if len(points) > 1 and self.span[1] > points[-1, 0] + _SAME_FRAME:
            points, curve = np.vstack([points, (self.span[1], points[-1, 1])]), curve._replace(cycles="")
        return curve._replace(points=points.astype(np.float32))


def is_free(armature: Object, path: str, keying: Keying, posed: Collection[str]) -> bool:
    """Return whether the user's channel can play beside a clip's keys without moving a foot or a bone in `posed`."""
    bone = bone_of(path)
    if (bone and bone not in armature.data.bones) or (armature, path) in keying.switches:
        return False
    channel = path.removeprefix(path_of(bone, "")) if bone else ""
    if channel == "scale":
        return (armature, bone) not in keying.bearing
    return not (channel in AT_REST and bone in posed)


def kept_curves(armature: Object, curves: list[FCurve], keying: Keying, posed: Collection[str]) -> list[SavedCurve]:
    return [save_fcurve(curve) for curve in curves if is_free(armature, curve.data_path, keying, posed)]


def own_markers(action: Action) -> list[Marker]:
    """Return the markers that the user put on an action."""
    baked = baked_markers(action)
    return [pair for marker in action.pose_markers if (pair := (marker.name, marker.frame)) not in baked]


def scale_left_out(armature: Object, curves: list[FCurve], keying: Keying, played: Collection[str]) -> list[str]:
    """Return a warning if the action squashes or stretches a bone that carries a foot, but for the `played` paths."""
    paths = {path_of(bone, "scale") for obj, bone in keying.bearing if obj == armature}.difference(played)
    for curve in (each for each in curves if each.data_path in paths and len(each.keyframe_points)):
        values = read_array(curve.keyframe_points, "co", 2)[:, 1]
        if np.ptp(values) > _NOTICEABLE_SCALE * np.abs(values).max():
            return [
                f"The scale keys of '{bone_of(curve.data_path)}' would move the feet, so they are left out of the copy."
            ]
    return []
