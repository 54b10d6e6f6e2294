"""Live preview: write the stored settings into the clip that is playing, and never into a new action."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.errors import FootfallError
from ...scene.clips.draft import Prepared
from ...scene.keys.layers import played_actions
from ...scene.keys.records import details_of
from ...scene.ownership.actions import own_clips
from ...scene.recent import drag_tick, end_drag
from ...scene.stored_settings import route_inputs
from .baking import BakeResult, commit, prepare, rewrite


def playing_clip(armature: Object) -> str | None:
    """Return the name of the clip of Footfall's that plays: the active action, or the strip under the user's layers."""
    played = played_actions(armature)
    names = {action: name for name, action in own_clips(armature).items()} if played else {}
    return next((names[action] for action in reversed(played) if action in names), None)


def require_playing_clip(armature: Object) -> str:
    if (name := playing_clip(armature)) is None:
        raise FootfallError(f"'{armature.name}' is not playing one of Footfall's clips. Bake one first.")
    return name


def is_route(armature: Object, name: str) -> bool:
    """Return whether one of the rig's clips was baked along a path or over terrain."""
    details = details_of(own_clips(armature).get(name))
    if "inputs" in details or "clip" not in details:
        return bool(details.get("inputs"))
    return details["clip"]["root_motion"] and not details["clip"]["loop"]  # The first release kept no inputs.


def is_sketched(armature: Object) -> bool:
    """Return whether the rig plays what a drag left, and `settle` is still to come."""
    return any("sketched" in details_of(action) for action in played_actions(armature))


def preview(armature: Object, **keywords: Any) -> BakeResult:
    """Sketch a pose over the clip that plays, as one tick of a drag. Keywords are those of `bake`, except `fps`.

    Nothing is measured or checked on the rig, and what an earlier tick has read is not read again.
    """
    with drag_tick():
        return rewrite(_over_playing_clip(armature, keywords, sketched=True))


def settle(armature: Object, **keywords: Any) -> BakeResult:
    """End a drag: bake over the clip that plays, with everything read afresh and checked as `bake` does."""
    end_drag()
    return commit(_over_playing_clip(armature, keywords, sketched=False))


def _over_playing_clip(armature: Object, keywords: dict[str, Any], sketched: bool) -> Prepared:
    name = require_playing_clip(armature)
    if not is_route(armature, name) and "path" not in route_inputs(armature):
        keywords = {"path": None, **keywords}  # A loop stays one, even if the rig has since been given motion.
    prepared = prepare(armature, relearn=not sketched, sketched=sketched, **{**keywords, "name": name})
    if (action := own_clips(armature)[name]) in prepared.draft.spared:
        raise FootfallError(f"'{name}' is the example, so the live preview does not change it. Bake makes a new clip.")
    return replace(prepared, draft=replace(prepared.draft, only_over=action, sketched=sketched))
