# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.

"""Set up imported clips from their .footfall.json: loops, root motion, footstep notifies and sync markers.

Written against Unreal 5's Python API reference. It has not been run in Unreal.

Import the FBX, select its animation sequences in the Content Browser, and choose this file in
Tools > Execute Python Script. It reads every .footfall.json in its own folder.
"""

import json
from pathlib import Path

import unreal

TRACK = "Footfall"
# The notify that each footstep gets. Put your own class here, or give these a sound.
NOTIFY = unreal.AnimNotify_PlaySound


def clips_beside(script):
    for path in sorted(Path(script).parent.glob("*.footfall.json")):
        data = json.loads(path.read_text(encoding="utf-8"))
        if data["engine"] == "unreal":
            yield from data["clips"]


def clip_for(asset_name, clips):
    """Unreal names a sequence after its file and its take, or after the file alone if that holds one take."""
    name, files = asset_name.lower(), [clip["file"] for clip in clips]
    own = [clip for clip in clips if name.startswith(Path(clip["file"]).stem.lower())] or clips
    named = [clip for clip in own if name.endswith(clip["engine_name"].lower())]
    alone = [clip for clip in own if files.count(clip["file"]) == 1 and own is not clips]
    return max(named or alone, key=lambda clip: len(clip["engine_name"]), default=None)


def set_up(sequence, clip):
    library = unreal.AnimationLibrary
    sequence.set_editor_property("loop", clip["loop"])
    library.set_root_motion_enabled(sequence, clip["root_motion"])
    if library.is_valid_anim_notify_track_name(sequence, TRACK):
        library.remove_animation_notify_events_by_track(sequence, TRACK)
        library.remove_animation_sync_markers_by_track(sequence, TRACK)
    else:
        library.add_animation_notify_track(sequence, TRACK)
    for step in clip["footsteps"]:
        time = min(step["time"], library.get_sequence_length(sequence))
        library.add_animation_notify_event(sequence, TRACK, time, NOTIFY)
        library.add_animation_sync_marker(sequence, step["leg"], time, TRACK)
    unreal.EditorAssetLibrary.save_loaded_asset(sequence, only_if_is_dirty=False)


def main():
    clips = list(clips_beside(__file__))
    sequences = [
        each for each in unreal.EditorUtilityLibrary.get_selected_assets() if isinstance(each, unreal.AnimSequence)
    ]
    if not sequences:
        unreal.log_warning("Footfall: select the animation sequences in the Content Browser first.")
    for sequence in sequences:
        if clip := clip_for(sequence.get_name(), clips):
            set_up(sequence, clip)
            unreal.log(f"Footfall: set up {sequence.get_name()} as {clip['name']}.")
        else:
            unreal.log_warning(f"Footfall: no .footfall.json beside this script describes {sequence.get_name()}.")


main()
