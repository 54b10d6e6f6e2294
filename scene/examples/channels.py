"""An action's channels that no pose holds: reading them, and choosing those that a new clip can play."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.math import Array
from ...core.rig.animation import Channel
from ..controls.reading import is_plain
from ..keys.copying import is_free
from ..keys.tracks import Keying
from ..ownership.given_motion import GivenMotion
from ..ownership.leftovers import at_rest
from ..rig.shape_keys import is_shape, shape_curves
from ..state import read_array
from .finding import own_curves

_OF_THE_RIG = ('pose.bones["', '["')  # The paths of a bone's channels and of custom properties begin with one of these.
_CONSTANT = 0  # Blender's number for Constant in `Keyframe.interpolation`.
_STILL = 1e-4  # A channel's own units. A channel that stays this close to its rest value is left out. Tuned.


def read_channels(armature: Object, action: Action, frames: Array) -> dict[Channel, Array]:
    """Return the values on these frames, but for channels that stay at rest.

    On a rig with constraints that includes every control, since only a bake can tell which it has no use for.
    """
    curves = [each for each in own_curves(armature, action) if not (each.mute or each.is_empty)]
    rests, plain, found = at_rest(each.data_path for each in curves), is_plain(armature), {}
    for curve in curves:
        path, component, keys = curve.data_path, curve.array_index, curve.keyframe_points
        if (plain and path in rests and not path.endswith(".scale")) or (
            now := _value(armature, path, component)
        ) is None:
            continue
        values, rest = np.array([curve.evaluate(frame) for frame in frames.tolist()]), rests.get(path)
        if rest is None or np.abs(values - rest[component]).max() > _STILL:
            kinds = read_array(keys, "interpolation", dtype=np.int32)[:-1]
            stepped = not isinstance(now, float) or (len(kinds) > 0 and bool((kinds == _CONSTANT).all()))
            found[Channel(path, component, None if rest is None else rest[component], stepped)] = values
    return found | read_shapes(armature, action, frames)


def read_shapes(armature: Object, action: Action, frames: Array) -> dict[Channel, Array]:
    """Return the values on these frames of the shape keys that go with the action."""
    curves = shape_curves(armature, action)
    return {name: np.array([curve.evaluate(frame) for frame in frames.tolist()]) for name, curve in curves.items()}


def playable(
    given: GivenMotion, channels: Mapping[Channel, Array], keying: Keying, posed: Collection[str]
) -> dict[Channel, Array]:
    """Return the channels that the rig has, and that leave the walk as it is. The walk decides the bones in `posed`."""
    return {
        name: values
        for name, values in channels.items()
        if is_shape(name.path)
        or (
            _value(given.armature, name.path, name.component) is not None
            and not name.path.startswith(given.paths)
            and is_free(given.armature, name.path, keying, posed)
        )
    }


def _value(armature: Any, path: str, component: int) -> float | None:
    """Return a channel's present value, or None if the rig has no such number."""
    try:
        value: Any = armature.path_resolve(path) if path.startswith(_OF_THE_RIG) and component >= 0 else None
        value = value[component] if hasattr(value, "__len__") else None if component else value
    except (ValueError, LookupError, TypeError):
        return None
    return value if isinstance(value, int | float) else None
