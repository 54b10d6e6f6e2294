"""A rig's clips: baking, previewing and playing them, for the sidebar and the command."""

from ..jobs.bake.batch import varied
from ..jobs.bake.live import is_route, is_sketched, playing_clip, preview, settle
from ..jobs.bake.locks import is_shot
from ..jobs.bake.sets import FULL, checked_clips
from ..jobs.bake.staging import route_name
from ..scene.clips.stale import stale_warnings
from ..scene.clips.watching import start_watching, stop_watching
from ..scene.keys.layers import shown_action
from ..scene.keys.records import stamp_of
from ..scene.ownership.actions import clip_record, own_clips
from ..scene.ownership.playback import show_clip
from ..scene.ownership.polish import layer_actions, layers_put_away, play, polish_layer
from ..scene.state import all_or_nothing, scene_rate

__all__ = [
    "FULL",
    "all_or_nothing",
    "checked_clips",
    "clip_record",
    "is_route",
    "is_shot",
    "is_sketched",
    "layer_actions",
    "layers_put_away",
    "own_clips",
    "play",
    "playing_clip",
    "polish_layer",
    "preview",
    "route_name",
    "scene_rate",
    "settle",
    "show_clip",
    "shown_action",
    "stale_warnings",
    "stamp_of",
    "start_watching",
    "stop_watching",
    "varied",
]
