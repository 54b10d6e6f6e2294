"""A stand-in for the part of Unreal's module that Footfall's script uses. It shows nothing of what Unreal does."""

from types import SimpleNamespace

selected, warnings = [], []
log_warning = warnings.append


def log(text):
    pass


class Object:
    """Has only the properties that it starts with."""

    def get_editor_property(self, name):
        return vars(self)[name]

    def set_editor_property(self, name, value):
        assert name in vars(self)
        setattr(self, name, value)

    def get_class(self):
        return type(self)


class AnimNotify_PlaySound(Object):
    def __init__(self):
        self.sound, self.attach_name, self.follow = None, "None", False


class AnimNotifyEvent(Object):
    def __init__(self, time=0.0, notify=None):
        self.time, self.notify = time, notify
        self.notify_trigger_chance, self.trigger_weight_threshold = 1.0, 1e-5
        self.trigger_on_follower, self.notify_filter_type = False, "NO_FILTERING"


class AnimSequence(Object):
    def __init__(self, name, source=""):
        self.name, self.loop, self.root_motion, self.saved = name, None, None, False
        self.asset_import_data = SimpleNamespace(get_first_filename=lambda: str(source))
        self.events, self.markers = {}, {}  # by track

    def get_name(self):
        return self.name


class AnimationLibrary:
    def get_sequence_length(sequence):
        return 10.0

    def set_root_motion_enabled(sequence, enabled):
        sequence.root_motion = enabled

    def is_valid_anim_notify_track_name(sequence, track):
        return track in sequence.events

    def add_animation_notify_track(sequence, track):
        assert track not in sequence.events
        sequence.events[track], sequence.markers[track] = [], []

    def get_animation_sync_markers_for_track(sequence, track):
        return list(sequence.markers[track])

    def remove_animation_sync_markers_by_track(sequence, track):
        sequence.markers[track].clear()

    def add_animation_sync_marker(sequence, name, time, track):
        sequence.markers[track].append(SimpleNamespace(marker_name=name, time=time))

    def get_animation_notify_events_for_track(sequence, track):
        return list(sequence.events[track])

    def get_anim_notify_event_trigger_time(event):
        return event.time

    def remove_animation_notify_events_by_track(sequence, track):
        sequence.events[track].clear()

    def add_animation_notify_event_object(sequence, time, notify, track):
        sequence.events[track].append(AnimNotifyEvent(time, notify))

    def add_animation_notify_event(sequence, track, time, kind):
        sequence.events[track].append(AnimNotifyEvent(time, kind()))
        return sequence.events[track][-1].notify


class EditorUtilityLibrary:
    def get_selected_assets():
        return list(selected)


class EditorAssetSubsystem:
    def save_loaded_asset(self, asset, only_if_is_dirty=True):
        asset.saved = True


def get_editor_subsystem(kind):
    return kind()
