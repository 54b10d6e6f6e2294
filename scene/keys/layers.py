"""What plays in an object's NLA stack, and which of that is a clip and which a layer over it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, NlaStrip, Object

from .fcurves import fcurves_of
from .records import bone_of, details_of, stamp_of


class Stack(NamedTuple):
    """Clips in NLA strips, and the user's layers over them."""

    clips: list[Any]  # strips, lowest first
    layers: list[Any]  # strips, lowest first
    active: Any  # the animation data if its action is a layer; or the strip that holds that while it is put away

    @property
    def players(self) -> list[Any]:
        """All that plays a layer."""
        return [*self.layers, *filter(None, [self.active])]


def playing_strips(block: Any) -> list[Any]:
    """Return the action strips that are not muted, lowest first."""
    data = block.animation_data
    tracks = [track for track in data.nla_tracks if not track.mute] if data and data.use_nla else []
    return [strip for track in tracks for strip, _ in strips_in(track.strips) if not strip.mute]


def played_actions(block: Any) -> list[Action]:
    """Return the actions of the strips that play, and then the active one."""
    active = block.animation_data.action if block.animation_data else None
    return [*(strip.action for strip in playing_strips(block)), *filter(None, [active])]


def is_played_elsewhere(action: Action, obj: Object) -> bool:
    """Return whether another object, such as a linked duplicate, would change with this action."""
    if action.users - action.use_fake_user <= played_actions(obj).count(action):
        return False
    return any(other != obj and action in played_actions(other) and other.users_scene for other in bpy.data.objects)


def is_layered(obj: Object, versions: Sequence[Action]) -> bool:
    """Return whether a clip belongs in the NLA stack, under the active action. `versions` are its earlier bakes."""
    data = obj.animation_data
    if not data or stamp_of(data.action) is not None:
        return False
    mixes = bool(data.action) and data.use_nla and blends(data)
    return mixes or any(strip.action in versions for strip in playing_strips(obj))


def is_clip(action: Action | None) -> bool:
    return (stamp := stamp_of(action)) is not None and "target" not in stamp


def blends(player: Any) -> bool:
    """Return whether a strip, or an object's animation data, mixes its action with what is under it."""
    if isinstance(player, NlaStrip):
        return player.blend_type != "REPLACE" or player.use_animated_influence
    return player.action_blend_type != "REPLACE" or player.action_influence < 1


def keys_the_legs(action: Action, clip: Action) -> bool:
    """Return whether an action keys most of the leg bones of a clip. Without a record of those, any action may."""
    legs = set(details_of(clip).get("legs", ()))
    return not legs or 2 * len(legs.intersection(bone_of(each.data_path) for each in fcurves_of(action))) > len(legs)


def is_layer(player: Any, clip: Action) -> bool:
    """Return whether a strip or an active action is the user's, and adds to a clip rather than taking its place."""
    action = player.action
    return (
        bool(action) and action != clip and not is_clip(action) and (blends(player) or not keys_the_legs(action, clip))
    )


def playing_stack(obj: Object) -> Stack:
    """Return the clips that play in strips, and the layers over the lowest."""
    strips, data = playing_strips(obj), obj.animation_data
    base = next((each for each in strips if is_clip(each.action)), None)
    base = base or next((each for each in strips if not blends(each)), None)
    if base is None:
        return Stack([], [], None)
    level = list(data.nla_tracks).index(track_of(obj, base))
    beneath = [strip for track in data.nla_tracks[: level + 1] for strip, _ in strips_in(track.strips)]
    layers = [each for each in strips if each not in beneath and is_layer(each, base.action)]
    clips = [each for each in strips if each == base or (is_clip(each.action) and each not in layers)]
    return Stack(clips, layers, data if is_layer(data, base.action) else None)


def shown_action(obj: Object) -> Action | None:
    """Return the action that the rig plays under any layers."""
    stack, active = playing_stack(obj), obj.animation_data.action if obj.animation_data else None
    return stack.clips[-1].action if stack.clips and (stack.active or not active) else active


def track_of(obj: Object, strip: NlaStrip) -> Any:
    return next(
        each for each in obj.animation_data.nla_tracks if any(one == strip for one, _ in strips_in(each.strips))
    )


def strips_in(row: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each action strip, within meta strips too, with the strips among which it lies."""
    for strip in row:
        if strip.type == "META":
            yield from strips_in(strip.strips)
        elif strip.action:
            yield strip, row
