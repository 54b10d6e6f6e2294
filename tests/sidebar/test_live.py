"""The live preview, and leaving Blender as it was found."""

from types import MethodType, SimpleNamespace

import bpy
import pytest

import footfall
from footfall import api
from footfall.jobs.bake.live import is_sketched
from footfall.operators.baking import FOOTFALL_OT_bake
from footfall.panels import overlay
from footfall.properties import preview
from footfall.properties.session import memory_of
from footfall.scene import files
from footfall.scene.controls import driving
from footfall.scene.generated.course import build_course
from footfall.scene.keys.fcurves import fcurves_of
from support import control_rigs, rigs
from support.addon import joints, moved, sidebar  # noqa: F401

ops = bpy.ops.footfall


@pytest.fixture
def rig(sidebar, monkeypatch):  # noqa: F811
    monkeypatch.setattr(preview, "QUICK", 1e9)  # whatever the machine's load
    rig = rigs.quadruped()
    sidebar.live = "ALWAYS"
    ops.bake()
    return rig


def walk():
    return bpy.context.scene.footfall.walk


def action_names():
    return [action.name for action in bpy.data.actions]


def test_a_drag_rewrites_the_one_clip_to_what_a_bake_would_give(rig):
    before = joints(rig)
    for step in range(1, 6):
        walk().crouch = step / 10
    previewed = joints(rig)
    assert moved(previewed, before) > 0.02
    assert action_names() == ["Walk"]
    api.bake(rig)
    assert moved(joints(rig), previewed) < 1e-6


@pytest.mark.parametrize("end", ["rest", "save", "undo", "button"])
def test_the_checked_bake_follows_a_drag(rig, tmp_path, end):
    report = memory_of(rig).report
    for crouch in (0.2, 0.4):
        walk().crouch = crouch
    assert is_sketched(rig)
    assert memory_of(rig).report is report
    bpy.context.scene.footfall.live = "OFF"
    if end == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "walk.blend"), copy=True)
    elif end == "button":
        ops.play_clip(name="Walk")
    else:
        if end == "undo":  # The drag's own undo step holds its sketch.
            bpy.ops.ed.undo_push()
            preview.refresh_waiting()
            bpy.ops.ed.undo_push()
            bpy.ops.ed.undo()
            rig = bpy.data.objects["Quadruped"]
            assert is_sketched(rig)
        preview.refresh_waiting()
    assert not is_sketched(rig)
    assert memory_of(rig).report.quality == api.bake(rig).quality != report.quality


def test_a_drag_reads_the_controls_once_and_again_when_the_rig_changes(rig, monkeypatch):
    rig, readings, read = control_rigs.with_ik(), [], driving.read_rig
    ops.bake()
    monkeypatch.setattr(driving, "read_rig", lambda *args: readings.append(1) or read(*args))
    monkeypatch.setattr("footfall.scene.recent._LONGEST_REST", 1e9)  # whatever the machine's load
    bpy.context.view_layer.update()
    for crouch in (0.1, 0.2, 0.3):
        walk().crouch = crouch
        bpy.context.view_layer.update()
    assert len(readings) == 1
    rig.data.update_tag()
    bpy.context.view_layer.update()
    walk().crouch = 0.4
    assert len(readings) == 2


@pytest.mark.parametrize("edit", ["key", "marker"])
def test_an_edit_between_two_ticks_of_a_drag_is_kept(rig, edit):
    walk().crouch = 0.2
    if edit == "key":
        fcurves_of(rig.animation_data.action)[-1].keyframe_points[3].co.y += 0.1
    else:
        rig.animation_data.action.pose_markers.new("Mine")
    before = joints(rig)
    walk().crouch = 0.5
    assert moved(joints(rig), before) == 0
    assert "You have edited" in memory_of(rig).refusal


def test_a_drag_adds_no_undo_step_of_its_own(rig):
    before = joints(rig)
    bpy.ops.ed.undo_push()
    for step in range(1, 4):
        walk().crouch = step / 5
    bpy.ops.ed.undo_push()  # as Blender does when the mouse is released
    bpy.ops.ed.undo()
    assert walk().crouch == 0
    assert moved(joints(bpy.data.objects["Quadruped"]), before) < 1e-6
    walk().crouch = 0.5
    assert moved(joints(bpy.data.objects["Quadruped"]), before) > 0.02


@pytest.mark.parametrize("mode", ["OFF", "PLAYING"])
def test_a_paused_clip_waits_for_bake(rig, mode):
    bpy.context.scene.footfall.live = mode
    before = joints(rig)
    walk().crouch = 0.5
    assert moved(joints(rig), before) == 0
    assert memory_of(rig).baked != preview.signature(rig)


def test_nothing_is_previewed_before_the_first_bake_or_under_a_new_name(rig):
    before = joints(rig)
    walk().name = "Run"
    walk().gait = "run"
    assert moved(joints(rig), before) == 0
    rigs.humanoid()
    walk().crouch = 0.5
    assert action_names() == ["Walk"]


def test_a_clip_that_the_user_has_edited_is_left_alone(rig):
    next(iter(fcurves_of(rig.animation_data.action))).keyframe_points[3].co.y += 0.1
    before = joints(rig)
    walk().crouch = 0.5
    assert moved(joints(rig), before) == 0
    assert action_names() == ["Walk"]
    assert "You have edited" in memory_of(rig).refusal


def test_a_clip_of_the_set_follows_its_own_fields(rig):
    api.store_set(rig, ["Walk", "Run"])
    ops.bake_set()
    ops.play_clip(name="Run")
    before = joints(rig)
    bpy.context.scene.footfall.clip.crouch = 0.5
    assert moved(joints(rig), before) > 0.02
    assert api.shots.last_clip(rig).plan.cycle.gait.name == "run"
    assert action_names() == ["Run", "Walk"]


def test_a_slow_clip_waits_until_the_mouse_rests(rig, monkeypatch):
    monkeypatch.setattr(preview, "QUICK", 0)
    before = joints(rig)
    walk().crouch = 0.5
    assert bpy.app.timers.is_registered(preview.refresh_waiting)
    assert moved(joints(rig), before) == 0
    preview.refresh_waiting()
    assert moved(joints(rig), before) > 0.02


def test_a_waiting_preview_survives_the_rigs_deletion_and_a_file_load(rig, monkeypatch):
    monkeypatch.setattr(preview, "QUICK", 0)
    walk().crouch = 0.5
    bpy.data.objects.remove(rig)
    preview.refresh_waiting()
    assert walk().crouch == 0
    rigs.humanoid()
    ops.bake()
    walk().crouch = 0.5
    files.start_empty()
    assert not bpy.app.timers.is_registered(preview.refresh_waiting)


def traces():
    handlers = [
        each for each in (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)) if type(each) is list
    ]
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager)
    menus = (bpy.types.VIEW3D_MT_armature_add, bpy.types.TOPBAR_MT_file_export)
    drawers = [draw for menu in menus for draw in getattr(menu.draw, "_draw_funcs", ())]
    return [
        *(each for each in (*sum(handlers, []), *drawers) if each.__module__.startswith("footfall")),  # noqa: RUF017
        *(each for owner in owners for each in owner.bl_rna.properties if each.identifier.startswith("footfall")),
        *(name for name in dir(bpy.types) if name.startswith("FOOTFALL")),
        *overlay._handles,
        *filter(bpy.app.timers.is_registered, [preview.refresh_waiting]),
    ]


def test_disabling_leaves_nothing_behind(scene, monkeypatch):
    monkeypatch.setattr(preview, "QUICK", 0)
    rigs.quadruped()
    counts = []
    for crouch in (0.2, 0.4):
        footfall.register()
        try:
            scene.footfall.live = "ALWAYS"
            ops.bake()
            walk().crouch = crouch
            counts.append(len(traces()))
        finally:
            footfall.unregister()
        assert traces() == []
    assert counts[0] == counts[1] > 20


class Clicked:
    """The bake operator's own methods, driven by hand: Blender sends no events without a window."""

    def __init__(self):
        self.reports = []

    def __getattr__(self, name):
        found = getattr(FOOTFALL_OT_bake, name)
        return MethodType(found, self) if callable(found) else found

    def report(self, kind, text):
        self.reports.append(text)


def clicked_context():
    manager = bpy.context.window_manager
    events = SimpleNamespace(
        event_timer_add=manager.event_timer_add, event_timer_remove=manager.event_timer_remove, modal_handler_add=id
    )
    return SimpleNamespace(**{**bpy.context.copy(), "window_manager": events})


FROM_ANOTHER_WINDOW = {
    "undo": lambda rig: bpy.ops.ed.undo(),
    "delete the rig": lambda rig: bpy.data.objects.remove(rig),
    "delete the path": lambda rig: bpy.data.objects.remove(rig.footfall_path),
    "unlink the path": lambda rig: rig.footfall_path.users_collection[0].objects.unlink(rig.footfall_path),
    "edit the bones": lambda rig: bpy.ops.object.mode_set(mode="EDIT"),
}


@pytest.mark.parametrize("ticks", [0, 2])
@pytest.mark.parametrize("change", FROM_ANOTHER_WINDOW)
def test_a_change_from_another_window_ends_a_bake_cleanly(sidebar, change, ticks):  # noqa: F811
    rig = rigs.humanoid()
    rig.footfall_path = build_course(0.9, ()).path
    bpy.ops.ed.undo_push()
    rig.location.x += 0.1
    bpy.ops.ed.undo_push()
    operator, memory, handlers = Clicked(), memory_of(rig), len(bpy.app.handlers.undo_pre)
    tick = SimpleNamespace(type="TIMER")
    outcomes = [operator.invoke(clicked_context(), None)]
    outcomes += [operator.modal(clicked_context(), tick) for _ in range(ticks)]
    assert outcomes[-1] == {"RUNNING_MODAL"}
    FROM_ANOTHER_WINDOW[change](rig)
    assert operator.modal(clicked_context(), tick) == {"CANCELLED"}
    assert "another window" in operator.reports[-1]
    assert (len(bpy.data.actions), memory.progress, len(bpy.app.handlers.undo_pre)) == (0, None, handlers)


@pytest.mark.parametrize("ticks", [0, 2, None])
def test_a_long_bake_shows_progress_and_esc_changes_nothing(sidebar, ticks):  # noqa: F811
    rig = rigs.humanoid()
    rig.footfall_path = build_course(0.9, ()).path
    context = clicked_context()
    operator, progress = Clicked(), []
    outcome = operator.invoke(context, None)
    while outcome == {"RUNNING_MODAL"}:
        assert not bpy.data.actions
        progress.append(memory_of(rig).progress)
        outcome = operator.modal(context, SimpleNamespace(type="ESC" if len(progress) - 1 == ticks else "TIMER"))
    assert progress == sorted(set(progress))
    assert memory_of(rig).progress is None
    if ticks is None:
        assert (outcome, action_names(), len(progress) > 3) == ({"FINISHED"}, ["Walk"], True)
    else:
        assert (outcome, action_names(), rig.animation_data) == ({"CANCELLED"}, [], None)
