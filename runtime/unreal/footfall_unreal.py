# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.

"""Set up imported clips from their .footfall.json: loops, root motion, footstep notifies and sync markers.

Written against Unreal 5's Python API reference. It has not been run in Unreal.

Turn on the Python Editor Script Plugin. Import the FBX, select its animation sequences in the Content Browser, and
choose this file in Tools > Execute Python Script. It reads every .footfall.json in its own folder, and leaves alone
any sequence that they do not describe.

Give one footstep a sound and run it again, and the character's other selected footsteps get that sound too.
"""

from __future__ import annotations

import filecmp
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import unreal

Data = dict[str, Any]  # a .footfall.json, or one of its clips or legs

TRACK = "Footfall"  # holds the sync markers. Each leg's notifies are on a track such as "Footfall L"
NOTIFY = unreal.AnimNotify_PlaySound  # for a leg that has none yet. You may put your own class here
INSTANT = 1e-3  # seconds: times nearer than this are one
# A notify can be moved only by adding it again, which resets these.
EVENT_SETTINGS = ("notify_trigger_chance", "trigger_weight_threshold", "trigger_on_follower", "notify_filter_type")
FOLDER = Path(__file__).parent
library = unreal.AnimationLibrary


def characters() -> Iterator[Data]:
    for path in sorted(FOLDER.glob("*.footfall.json")):
        # Footfall keeps a file that was edited, and writes the new data under the model's whole name.
        if any(
            (FOLDER / path.name.replace(".footfall.", f".{kind}.footfall.")).exists() for kind in ("fbx", "glb", "gltf")
        ):
            continue
        try:
            data = json.loads(path.read_bytes())
        except ValueError as error:
            unreal.log_warning(f"Footfall: cannot read {path.name} ({error}). Export it again.")
        else:
            if data.get("engine") == "unreal":
                yield data


def source_of(sequence: unreal.AnimSequence) -> Path | None:
    """Return the file that the sequence was imported from, if Unreal knows it."""
    imported = sequence.get_editor_property("asset_import_data")
    name = imported and imported.get_first_filename()
    return Path(name) if name and isinstance(name, str) else None


def is_copy(source: Path, model: Path) -> bool:
    """Whether a sequence's source is this model. Only its name is known if it was imported on another machine."""
    if source.is_file() and model.is_file():
        return filecmp.cmp(source, model, shallow=False)
    return source.name.lower() == model.name.lower()


def describes(data: Data, clip: Data, name: str, source: Path | None) -> bool:
    """Unreal names a sequence after its file and its take, or after the file alone if that holds one take."""
    stem = re.escape(re.sub(r"[^\w-]", "_", (source or Path(clip["file"])).stem))
    take = re.escape(clip["engine_name"])
    names = [f"{stem}(_Anim)?_?{take}", *[take] * bool(source)]
    if sum(each["file"] == clip["file"] for each in data["clips"]) == 1:
        names.append(f"{stem}(_Anim)?")
    if not re.fullmatch(f"(AS?_)?({'|'.join(names)})", name, re.IGNORECASE):
        return False
    return not source or is_copy(source, FOLDER / clip["file"])


def landing_order(clip: Data, legs: list[str]) -> list[str] | None:
    """Return the order in which these legs land, round from the first of them, or None if it is not a clear one."""
    steps = sorted((step["time"], step["leg"]) for step in clip["footsteps"] if step["leg"] in legs)
    order, times = [leg for _, leg in steps], [time for time, _ in steps]
    if set(order) != set(legs):
        return None
    if any(later - time < INSTANT for time, later in zip(times, [*times[1:], times[0] + clip["seconds"]])):
        return None
    start = order.index(legs[0])
    order = order[start:] + order[:start]
    cycle = order[: len(legs)]
    return cycle if order == cycle * (len(order) // len(legs)) else None


def sync_legs(data: Data) -> list[str]:
    """Return legs that land in one order in every loop. A blend space ignores markers that differ in order."""
    loops = [clip for clip in data["clips"] if clip["loop"] and clip["footsteps"] and clip["generated"]]
    first = [step["leg"] for clip in loops for step in clip["footsteps"]]
    legs: list[str] = []
    for leg in dict.fromkeys([*first, *(leg["name"] for leg in data["legs"])]):
        orders = [landing_order(clip, [*legs, leg]) for clip in loops]
        if all(order and order == orders[0] for order in orders):
            legs.append(leg)
    return legs


def add_track(sequence: unreal.AnimSequence, track: str) -> None:
    if not library.is_valid_anim_notify_track_name(sequence, track):
        library.add_animation_notify_track(sequence, track)


def times_of(sequence: unreal.AnimSequence, clip: Data, leg: str) -> list[float]:
    length = library.get_sequence_length(sequence)
    return [min(step["time"], length) for step in clip["footsteps"] if step["leg"] == leg]


def set_markers(sequence: unreal.AnimSequence, data: Data, clip: Data) -> None:
    add_track(sequence, TRACK)
    ours = {leg["name"].lower() for leg in data["legs"]}
    there = library.get_animation_sync_markers_for_track(sequence, TRACK)
    kept = [(marker.time, str(marker.marker_name)) for marker in there if str(marker.marker_name).lower() not in ours]
    library.remove_animation_sync_markers_by_track(sequence, TRACK)
    steps = [(time, leg) for leg in sync_legs(data) for time in times_of(sequence, clip, leg)]
    for time, name in sorted(kept + steps):
        library.add_animation_sync_marker(sequence, name, time, TRACK)


def events_of(sequence: unreal.AnimSequence, leg: Data) -> list[unreal.AnimNotifyEvent]:
    track = f"{TRACK} {leg['name']}"
    if not library.is_valid_anim_notify_track_name(sequence, track):
        return []
    events = library.get_animation_notify_events_for_track(sequence, track)
    return sorted(events, key=library.get_anim_notify_event_trigger_time)


def can_move(events: list[unreal.AnimNotifyEvent]) -> bool:
    """Whether these are notifies of one class, which lose nothing by being added again."""
    plain = unreal.AnimNotifyEvent()
    notifies = [event.get_editor_property("notify") for event in events]
    changed = any(
        event.get_editor_property(name) != plain.get_editor_property(name)
        for event in events
        for name in EVENT_SETTINGS
    )
    return all(notifies) and len({notify.get_class() for notify in notifies}) <= 1 and not changed


def set_notifies(sequence: unreal.AnimSequence, clip: Data, leg: Data) -> None:
    """Put a notify at each of the leg's footsteps. Those that are there already move, with their sounds."""
    track, events, times = f"{TRACK} {leg['name']}", events_of(sequence, leg), times_of(sequence, clip, leg["name"])
    there = [library.get_anim_notify_event_trigger_time(event) for event in events]
    if len(there) == len(times) and all(abs(old - new) < INSTANT for old, new in zip(there, times)):
        return
    if not can_move(events):
        unreal.log_warning(
            f"Footfall: the track '{track}' of {sequence.get_name()} has changes of yours, so it stays as it is. "
            "Delete or rename it to get the new footsteps."
        )
        return
    notifies = [event.get_editor_property("notify") for event in events]
    add_track(sequence, track)
    library.remove_animation_notify_events_by_track(sequence, track)
    for time, notify in zip(times, notifies):
        library.add_animation_notify_event_object(sequence, time, notify, track)
    for time in times[len(notifies) :]:
        notify = library.add_animation_notify_event(
            sequence, track, time, notifies[0].get_class() if notifies else NOTIFY
        )
        if plays_sound(notify):
            notify.set_editor_property("attach_name", leg["engine_foot"])
            notify.set_editor_property("follow", True)


def plays_sound(notify: unreal.AnimNotify | None) -> bool:
    return type(notify) is unreal.AnimNotify_PlaySound


def share_sounds(sequences: list[unreal.AnimSequence], data: Data) -> None:
    """Give each silent footstep the sound of its leg, or else of any leg."""
    legs = []
    for leg in data["legs"]:
        notifies = [event.get_editor_property("notify") for each in sequences for event in events_of(each, leg)]
        legs.append([(notify, notify.get_editor_property("sound")) for notify in notifies if plays_sound(notify)])
    everyone = [pair for leg in legs for pair in leg]
    for leg in legs:
        shared = next((sound for _, sound in leg + everyone if sound), None)
        for notify, sound in leg:
            if shared and not sound:
                notify.set_editor_property("sound", shared)
    if everyone and not any(sound for _, sound in everyone):
        unreal.log("Footfall: give one footstep a sound and run this again, and the others get it too.")


def set_up(sequence: unreal.AnimSequence, data: Data, clip: Data) -> None:
    sequence.set_editor_property("loop", clip["loop"])
    library.set_root_motion_enabled(sequence, clip["root_motion"])
    set_markers(sequence, data, clip)
    for leg in data["legs"]:
        set_notifies(sequence, clip, leg)
    unreal.log(f"Footfall: set up {sequence.get_name()} as {clip['name']}.")


def main() -> None:
    everyone = list(characters())
    selected = unreal.EditorUtilityLibrary.get_selected_assets()
    sequences = [each for each in selected if isinstance(each, unreal.AnimSequence)]
    if not sequences:
        unreal.log_warning("Footfall: select the animation sequences in the Content Browser first.")
    done: dict[int, list[unreal.AnimSequence]] = {}
    for sequence in sequences:
        name, source = sequence.get_name(), source_of(sequence)
        found = [
            (index, clip)
            for index, data in enumerate(everyone)
            for clip in data["clips"]
            if describes(data, clip, name, source)
        ]
        if len(found) == 1:
            index, clip = found[0]
            set_up(sequence, everyone[index], clip)
            done.setdefault(index, []).append(sequence)
        else:
            unreal.log_warning(
                f"Footfall: {name} stays as it is, since it matches {len(found)} of the clips beside this script. "
                "If it is one of them, import it from there and keep its name."
            )
    for index, own in done.items():
        share_sounds(own, everyone[index])
        for sequence in own:
            unreal.get_editor_subsystem(unreal.EditorAssetSubsystem).save_loaded_asset(sequence, only_if_is_dirty=False)


main()
