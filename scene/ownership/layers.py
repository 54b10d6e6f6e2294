"""The user's NLA stack and active action. A clip that is the base of their layers stays under them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Action, Object

from ..keys.fcurves import HAS_SLOTS
from ..keys.records import stamp_of

_STRIP_TIMING = ("action_frame_start", "action_frame_end", "repeat", "frame_start_ui")
_SAME_FRAME = 1e-3
_LEAST_SCALE = 1e-4


def playing_strips(block: Any) -> list[Any]:
    """The action strips that are not muted, lowest first."""
    data = block.animation_data
    tracks = [track for track in data.nla_tracks if not track.mute] if data and data.use_nla else []
    return [strip for track in tracks for strip, _ in _strips(track.strips) if not strip.mute]


def played_actions(block: Any) -> list[Action]:
    """The actions of the strips that play, and then the active one."""
    active = block.animation_data.action if block.animation_data else None
    return [*(strip.action for strip in playing_strips(block)), *filter(None, [active])]


def is_played_elsewhere(action: Action, obj: Object) -> bool:
    """Whether another object, such as a linked duplicate, would change with this action."""
    if action.users - action.use_fake_user <= played_actions(obj).count(action):
        return False
    return any(other != obj and action in played_actions(other) and other.users_scene for other in bpy.data.objects)


def is_layered(obj: Object, versions: Sequence[Action]) -> bool:
    """Whether a clip belongs in the NLA stack, under the active action. `versions` are its earlier bakes."""
    data = obj.animation_data
    if not data or stamp_of(data.action) is not None:
        return False
    blends = data.action and data.use_nla and (data.action_blend_type != "REPLACE" or data.action_influence < 1)
    return bool(blends) or any(strip.action in versions for strip in playing_strips(obj))


def put_under_layers(undo: ExitStack, obj: Object, action: Action) -> None:
    """Give the action a track above those that replace and below those that add, unless it plays in a strip."""
    if action in played_actions(obj):
        return
    tracks = obj.animation_data.nla_tracks
    bases = [track for track in tracks if any(strip.blend_type == "REPLACE" for strip in track.strips)]
    if active := tracks.active:
        undo.callback(setattr, tracks, "active", active)
    track = tracks.new(prev=bases[-1] if bases else None)
    undo.callback(tracks.remove, track)
    track.name = action.name
    strip: Any = track.strips.new(action.name, round(action.frame_range[0]), action)
    if HAS_SLOTS and strip.action_slot is None:
        strip.action_slot = strip.action_suitable_slots[0]
    if active:
        tracks.active = active


def refit_strips(undo: ExitStack, obj: Object, action: Action, old: Sequence[float], timed: bool) -> None:
    """Fit the action's strips to its new range. Ends that the user trimmed stay, and no other strip moves.

    `old` is the range that it had. The strips of a `timed` clip keep its frames where they were in the scene.
    """
    first, last = action.frame_range[:]
    tracks = obj.animation_data.nla_tracks if obj.animation_data and (first, last) != tuple(old) else ()
    for strip, row in [pair for track in tracks for pair in _strips(track.strips) if pair[0].action == action]:
        undo.callback(_set_timing, strip, *(getattr(strip, name) for name in _STRIP_TIMING))
        shift = 0.0 if timed else first - old[0]
        start = strip.action_frame_start + shift if strip.action_frame_start > old[0] + _SAME_FRAME else first
        end = strip.action_frame_end + shift if strip.action_frame_end < old[1] - _SAME_FRAME else last
        start = min(max(start, first), last - 1)
        end = min(max(end, start + 1), last)
        earliest, latest = _room(strip, row)
        place = strip.frame_start + (start - shift - strip.action_frame_start) * strip.scale
        place = min(max(place, earliest), latest - strip.scale)
        room = (latest - place) / strip.scale
        end = min(end, start + room) if strip.repeat <= 1 else end
        _set_timing(strip, start, end, min(strip.repeat, room / (end - start)), place)


def layer_warnings(obj: Object, action: Action, covered: bool) -> list[str]:
    """Why the NLA stack would not show the clip as it is. `covered`: the active action keys the legs."""
    data, strips = obj.animation_data, playing_strips(obj)
    blends = data.action_blend_type != "REPLACE" or data.action_influence < 1
    own = [strip for strip in strips if strip.action == action]
    starred = [track for track in data.nla_tracks if track.is_solo and data.use_nla]
    hidden = any(all(strip.action != action for strip, _ in _strips(track.strips)) for track in starred)
    reasons = {
        "An NLA strip is being tweaked. Leave tweak mode": data.use_tweak_mode and data.action != action,
        "An NLA track is starred. Clear its star": hidden,
        "The rig blends its active action with its NLA tracks. Set Blending to Replace and Influence to 1": (
            blends and not own
        ),
        "The active action keys the legs over the clip's strip. Set its Blending to Combine, or unlink it,": (
            own and covered and not blends and data.action != action
        ),
    }
    warnings = [f"{reason} to see the clip." for reason, holds in reasons.items() if holds]
    if not own and (layer := next((strip for strip in strips if strip.blend_type != "REPLACE"), None)):
        warnings.append(
            f"The clip is the active action, so it covers your layer '{layer.name}'. "
            "Push it down in the NLA editor and move its track under that layer."
        )
    for track in data.nla_tracks:
        for strip, row in _strips(track.strips):
            short = strip.action_frame_end < action.frame_range[1] - _SAME_FRAME
            if strip in own and short and _room(strip, row)[1] - strip.frame_end < _SAME_FRAME:
                warnings.append(
                    f"The strip '{strip.name}' meets the next one at frame {strip.frame_end:.0f}, before the clip "
                    "ends. To see all of it, move that one and click Sync Length."
                )
    return warnings


def _strips(row: Any) -> Iterator[tuple[Any, Any]]:
    """Each action strip, within meta strips too, with the strips among which it lies."""
    for strip in row:
        if strip.type == "META":
            yield from _strips(strip.strips)
        elif strip.action:
            yield strip, row


def _room(strip: Any, row: Any) -> tuple[float, float]:
    """The frames between a strip's neighbours. A transition may shrink to one frame."""
    others = [(other, other.type == "TRANSITION") for other in row if other != strip]
    before = [o.frame_start + 1 if gives else o.frame_end for o, gives in others if o.frame_start < strip.frame_start]
    after = [o.frame_end - 1 if gives else o.frame_start for o, gives in others if o.frame_start > strip.frame_start]
    return max(before, default=-float("inf")), min(after, default=float("inf"))


def _set_timing(strip: Any, start: float, end: float, repeat: float, place: float) -> None:
    """Blender pushes the neighbours aside whenever a strip grows, so it is made short first and long last."""
    scale, blends = strip.scale, (strip.blend_in, strip.blend_out)
    strip.scale = _LEAST_SCALE
    strip.action_frame_end = max(end, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end, strip.repeat = start, end, repeat
    strip.frame_start_ui, strip.scale = place, scale
    strip.blend_in, strip.blend_out = blends
