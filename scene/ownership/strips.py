"""The NLA strip that a clip plays in: adding one, and fitting it to a new bake."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Action, Object

from ..keys.fcurves import HAS_SLOTS, fcurves_of, slot_for
from ..keys.layers import blends, playing_stack, playing_strips, strips_in
from ..keys.records import details_of

_STRIP_TIMING = ("action_frame_start", "action_frame_end", "repeat", "frame_start_ui")
_SAME_FRAME = 1e-3  # Frames. Blender keeps them in single precision, so they may be off by this much.
_LEAST_SCALE = 1e-4  # Blender's own limit for the scale of a strip.


def add_strip(undo: ExitStack, obj: Object, action: Action, above: Any = None) -> Any:
    """Return a strip of the whole action, at its own frames, on a new track above this one or above all."""
    tracks, slot = obj.animation_data.nla_tracks, slot_for(obj, action)
    if active := tracks.active:
        undo.callback(setattr, tracks, "active", active)
    track = tracks.new(prev=above)
    undo.callback(tracks.remove, track)
    track.name = action.name
    strip: Any = track.strips.new(action.name, round(action.frame_range[0]), action)
    strip.frame_start_ui = strip.action_frame_start
    if HAS_SLOTS and slot and strip.action_slot != slot:
        strip.action_slot = slot
    if active:
        tracks.active = active
    return strip


def set_strip_action(strip: Any, action: Action) -> None:
    slot, strip.action = slot_for(strip.id_data, action), action
    if HAS_SLOTS and slot:
        strip.action_slot = slot


def put_under_layers(undo: ExitStack, obj: Object, action: Action) -> None:
    """Give the action a track above those that replace and below those that add, unless it plays in a strip."""
    if any(strip.action == action for strip in playing_strips(obj)):
        return
    layers, tracks = playing_stack(obj).layers, obj.animation_data.nla_tracks
    bases = [track for track in tracks if any(not blends(strip) and strip not in layers for strip in track.strips)]
    strip = add_strip(undo, obj, action, bases[-1] if bases else None)
    _run_on(strip, math.inf)


def refit_strips(undo: ExitStack, obj: Object, action: Action, old: Sequence[float], was_loop: bool) -> None:
    """Fit the action's strips to a new bake. Ends that the user trimmed stay, and no other strip moves.

    `old` is the range that it had. The strips of a clip that is no loop keep its frames where they were in the scene.
    """
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    pairs = [pair for track in tracks for pair in strips_in(track.strips) if pair[0].action == action]
    if not pairs:
        return
    (first, last), record = action.frame_range[:], _timing(action)
    for strip, row in pairs:
        undo.callback(set_timing, strip, *(getattr(strip, name) for name in _STRIP_TIMING))
        repeated = strip.repeat > 1 or strip.action_frame_end > old[1] + _SAME_FRAME
        filled_scene = repeated and strip.frame_end >= bpy.context.scene.frame_end
        shift = first - old[0] if record["loop"] else 0.0
        start = strip.action_frame_start + shift if strip.action_frame_start > old[0] + _SAME_FRAME else first
        end = strip.action_frame_end + shift if strip.action_frame_end < old[1] - _SAME_FRAME else last
        start = min(max(start, first), last - 1)
        end = min(max(end, start + 1), last)
        earliest, latest = _room(strip, row)
        place = strip.frame_start + (start - shift - strip.action_frame_start) * strip.scale
        place = min(max(place, earliest), latest - strip.scale)
        room = (latest - place) / strip.scale
        repeat = 1.0 if filled_scene or (was_loop and not record["loop"]) else strip.repeat
        end = min(end, start + room) if repeat <= 1 else end
        set_timing(strip, start, end, min(repeat, room / (end - start)), place)
        if filled_scene or (len(row) == 1 and not was_loop):
            _run_on(strip, latest)


def plays_in_place(action: Action) -> bool:
    """Return whether the action is a baked loop that a strip can repeat."""
    return bool((record := _timing(action)).get("loop")) and not record["root_motion"]


def _timing(action: Action) -> dict[str, Any]:
    """Return `loop` and `root_motion`, for a clip or for its action on one of the rig's targets."""
    return (details := details_of(action)).get("clip") or details.get("timing", {})


def _run_on(strip: Any, latest: float) -> None:
    """Make the strip of a loop last to the end of the scene, or to the frame `latest`."""
    start, end = strip.action_frame_start, strip.action_frame_end
    wanted, room = ((frame - strip.frame_start) / strip.scale for frame in (bpy.context.scene.frame_end, latest))
    cycles = max(min(math.ceil(wanted / (end - start)), room / (end - start)), 1)
    if plays_in_place(strip.action):
        set_timing(strip, start, end, cycles, strip.frame_start)
    elif any(
        getattr(each, "mode_after", "") == "REPEAT_OFFSET" for c in fcurves_of(strip.action) for each in c.modifiers
    ):
        # A strip's own repeat would send a travelling loop back to its start.
        set_timing(strip, start, start + cycles * (end - start), 1, strip.frame_start)


def layer_warnings(obj: Object, action: Action, covered: bool) -> list[str]:
    """Return why the NLA stack would not show the clip as it is. `covered`: the active action keys the legs."""
    data, strips = obj.animation_data, playing_strips(obj)
    own = [strip for strip in strips if strip.action == action]
    starred = [track for track in data.nla_tracks if track.is_solo and data.use_nla]
    hidden = any(all(strip.action != action for strip, _ in strips_in(track.strips)) for track in starred)
    reasons = {
        "An NLA strip is being tweaked. Leave tweak mode": data.use_tweak_mode and data.action != action,
        "An NLA track is starred. Clear its star": hidden,
        "The rig blends its active action with its NLA tracks. Set Blending to Replace and Influence to 1": (
            blends(data) and not own
        ),
        "The active action keys the legs over the clip's strip. Set its Blending to Combine, or unlink it,": (
            own and covered and not blends(data) and data.action != action
        ),
    }
    warnings = [f"{reason} to see the clip." for reason, holds in reasons.items() if holds]
    if not own and (layer := next((strip for strip in strips if strip.blend_type != "REPLACE"), None)):
        warnings.append(
            f"The clip is the active action, so it covers your layer '{layer.name}'. "
            "Push it down in the NLA editor and move its track under that layer."
        )
    for track in data.nla_tracks:
        for strip, row in strips_in(track.strips):
            short = strip.action_frame_end < action.frame_range[1] - _SAME_FRAME
            if strip in own and short and _room(strip, row)[1] - strip.frame_end < _SAME_FRAME:
                warnings.append(
                    f"The strip '{strip.name}' meets the next one at frame {strip.frame_end:.0f}, before the clip "
                    "ends. To see all of it, move that one and click Sync Length."
                )
    return warnings


def _room(strip: Any, row: Any) -> tuple[float, float]:
    """Return the frames between a strip's neighbours. A transition may shrink to one frame."""
    others = [(other, other.type == "TRANSITION") for other in row if other != strip]
    before = [o.frame_start + 1 if gives else o.frame_end for o, gives in others if o.frame_start < strip.frame_start]
    after = [o.frame_end - 1 if gives else o.frame_start for o, gives in others if o.frame_start > strip.frame_start]
    return max(before, default=-float("inf")), min(after, default=float("inf"))


def set_timing(strip: Any, start: float, end: float, repeat: float, place: float) -> None:
    """Blender pushes the neighbours aside whenever a strip grows, so it is made short first and long last."""
    scale, fades = strip.scale, (strip.blend_in, strip.blend_out)
    strip.scale = _LEAST_SCALE
    strip.action_frame_end = max(end, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end, strip.repeat = start, end, repeat
    strip.frame_start_ui, strip.scale = place, scale
    strip.blend_in, strip.blend_out = fades
