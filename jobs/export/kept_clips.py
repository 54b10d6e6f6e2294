"""When Footfall's own model is written anew, the clips that it holds and the export does not go into the new one."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.output.sidecar import ClipFacts, scaled_footprints, tidy
from ...core.output.spelling import GODOT_LOOP
from ...core.output.travel import Travel
from ...scene.export.carrying import carried_poses, fit_between
from ...scene.export.original import JointClip, ModelFile
from ...scene.files.parsing import UnreadableError, parsing
from .originals import Existing

_SPEEDS = ("speed", "entry_speed", "exit_speed")


def kept_clips(existing: Existing, names: Collection[str], model: ModelFile) -> dict[str, JointClip] | None:
    """Return the old file's clips of these names on the new model's joints, or None if they do not fit those."""
    if not names:
        return {}
    with suppress(UnreadableError):
        with parsing(existing.path):
            keys = {name: existing.model.read_keys(existing.animations[name]) for name in names}
        joints = {joint for clip in keys.values() for joint in clip.poses}
        if (fit := fit_between(existing.model, model, joints)) is None:
            return None
        scale = float(np.cbrt(np.linalg.det(fit[:3, :3]))) * model.metres / existing.model.metres
        return {
            name: replace(
                clip,
                entry=_scaled(existing.clips[existing.animations[name]], round(scale, 5)),
                poses=carried_poses(existing.model, model, fit, clip.poses, len(clip.times)),
            )
            for name, clip in keys.items()
        }
    return None


def facts_of(name: str, clip: JointClip, animation: str) -> ClipFacts:
    """Return what the clip's name in the file and the import notes depend on. Its entry may be empty."""
    entry = {"loop": animation.endswith(GODOT_LOOP), **clip.entry}
    speed, direction, turn_rate = (entry.get(key, 0.0) for key in ("speed", "direction", "turn_rate"))
    travel = None
    if curves := entry.get("travel"):
        travel = Travel(np.column_stack([curves[way] for way in ("forward", "left", "up")]), np.array(curves["turn"]))
    root_motion = entry.get("root_motion", False)
    return ClipFacts(
        name, float(clip.times[-1]), entry["loop"], speed, direction, turn_rate, root_motion, travel=travel
    )


def _scaled(entry: Mapping[str, Any], scale: float) -> dict[str, Any]:
    scaled = {**entry, **{name: tidy(entry[name] * scale) for name in _SPEEDS if name in entry}}
    if "footprints" in entry:
        scaled["footprints"] = scaled_footprints(entry["footprints"], scale)
    if "travel" in entry:
        scaled["travel"] = {
            name: curve if name == "turn" else [tidy(value * scale) for value in curve]
            for name, curve in entry["travel"].items()
        }
    return scaled
