"""A bake in steps can be drawn after any of them, and closing it there changes nothing."""

import inspect
import threading
from itertools import islice

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core import work
from footfall.core.errors import FootfallError
from footfall.jobs.shot.routes import forget_clips, last_clip
from footfall.scene.generated.course import add_path
from support import control_rigs, examples, grounds
from support.poses import file_state, keys_of
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture(autouse=True)
def _every_step_shows(monkeypatch):
    monkeypatch.setattr(work, "_SLICE", 1e-9)


def on_terrain():
    walker = Subject("humanoid")
    inputs = {"path": walker.straight(1), "terrain": walker.solids([(-2, 0), (5, 0.5)])}
    inputs["terrain"].hide_viewport = True
    return lambda: api.bake_steps(walker.rig, fps=12, **inputs)


def on_moving_ground():
    walker, deck = Subject("humanoid"), grounds.grid()
    bpy.context.scene.frame_end = 12
    for frame, deck.location.z in ((1, 0), (12, 0.05)):
        deck.keyframe_insert("location", frame=frame)
    path = walker.straight(0.6)
    return lambda: api.bake_steps(walker.rig, path=path, terrain=deck, fps=10)


def over_an_earlier_clip_with_reduced_keys():
    rig = control_rigs.with_empties()
    api.bake(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    return lambda: api.bake_steps(rig, cycle_time=0.4, reduce_keys=True)


def against_an_obstacle():
    rig = control_rigs.with_a_tethered_foot()
    return lambda: api.bake_steps(rig, cycle_time=0.3)


def with_an_arm_that_cannot_be_driven():
    rig = control_rigs.with_ik()
    action = examples.artist_clip(rig)
    bend = control_rigs.constrain(rig.pose.bones["upper_arm.L"], "TRANSFORM", rig, "root", map_to="ROTATION")
    bend.owner_space, bend.to_min_x_rot, bend.to_max_x_rot = "LOCAL", 1.0, 1.0
    rig.pose.bones["upper_arm.L"].lock_rotation = (True, True, True)
    return lambda: api.bake_steps(rig, example=action, cycle_time=0.3)


def a_set_under_polish():
    rig = Subject("humanoid").rig
    api.bake(rig)
    api.add_polish_layer(rig)
    rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=3)
    return lambda: api.bake_set_steps(rig, ["Walk", "Run"], cycle_time=0.5)


def a_crowd_on_a_rolling_deck():
    deck = grounds.grid()
    bpy.context.scene.frame_end = 8
    for frame, deck.rotation_euler.y in ((1, 0.1), (8, 0)):
        deck.keyframe_insert("rotation_euler", frame=frame)
    crowd = [api.add_creature(2), api.add_creature(2)]
    for rig in crowd:
        rig.parent = deck
    bpy.context.scene.frame_set(1)
    return lambda: api.bake_many_steps(crowd, path=None)


JOBS = [
    on_terrain,
    on_moving_ground,
    over_an_earlier_clip_with_reduced_keys,
    against_an_obstacle,
    with_an_arm_that_cannot_be_driven,
    a_set_under_polish,
    a_crowd_on_a_rolling_deck,
]


def everything():
    scene = bpy.context.scene
    armatures = [obj for obj in scene.objects if obj.pose]
    muted = [each.mute for rig in armatures for bone in rig.pose.bones for each in bone.constraints]
    shown = [(obj.hide_viewport, len(obj.users_collection)) for obj in scene.objects]
    return file_state(), muted, shown, bpy.data.scenes.keys(), [last_clip(rig) for rig in armatures]


def place_of(steps):
    """The lines at which a bake and all the work inside it are waiting."""
    lines = []
    while inspect.isgenerator(steps) and steps.gi_frame:
        lines.append((steps.gi_code, steps.gi_frame.f_lineno))
        inner = steps.gi_frame.f_locals
        steps = steps.gi_yieldfrom or inner.get("work") or inner.get("steps")
    return tuple(lines)


def draw():
    """What Blender does with a scene between two steps. It also runs the handlers."""
    graph = bpy.context.evaluated_depsgraph_get()
    assert all(np.isfinite(each.matrix_world).all() for each in graph.object_instances)
    assert threading.active_count() == 1


def keys(outcome):
    return [keys_of(result.action) for result in (outcome if isinstance(outcome, list) else [outcome])]


@pytest.mark.parametrize("set_up", JOBS)
def test_closing_a_bake_wherever_it_waits_changes_nothing(set_up):
    job = set_up()
    forget_clips()
    before, seen, count = everything(), set(), 0
    while True:  # Each bake goes on to the first place at which none has been closed yet.
        forget_clips()
        steps = job()
        for count, _ in enumerate(steps, 1):  # noqa: B007
            if (place := place_of(steps)) not in seen:
                break
        else:
            break
        seen.add(place)
        draw()
        steps.close()
        assert everything() == before, [f"{code.co_name}:{line}" for code, line in place]
    assert "store_clip" in {code.co_name for place in seen for code, _ in place}
    assert count >= len(seen) > 10
    assert everything() != before


@pytest.mark.parametrize("set_up", JOBS)
def test_drawing_between_the_steps_leaves_the_clip_the_same(set_up):
    bpy.ops.wm.read_homefile(use_empty=True)
    wanted = keys(work.finish(set_up()()))
    bpy.ops.wm.read_homefile(use_empty=True)
    job, progress = set_up(), []
    frame = bpy.context.scene.frame_current

    def drawn(steps):
        while True:
            try:
                progress.append(next(steps))
            except StopIteration as stop:
                return stop.value
            draw()

    assert keys(drawn(job())) == wanted
    assert 0 <= progress[0] < progress[-1] <= 1
    assert progress == sorted(progress)
    assert bpy.context.scene.frame_current == frame


def test_an_error_in_a_step_is_raised_and_changes_nothing():
    rig, path = Subject("humanoid").rig, add_path("Path", [(0, 0, 0), (0, -2, 0)])
    before, steps = everything(), api.bake_steps(rig, path=path, facing="target", fps=12)
    with pytest.raises(FootfallError, match="there is no target"):
        list(islice(steps, 1000))
    assert everything() == before


def test_a_bake_that_is_left_unfinished_ends_before_another_file_is_opened():
    handlers, steps = len(bpy.app.handlers.undo_pre), api.bake_steps(control_rigs.with_ik(), fps=12)
    while not bpy.data.actions:
        next(steps)
    bpy.ops.wm.read_homefile(use_empty=True)
    with pytest.raises(FootfallError, match="another file was opened"):
        next(steps)
    assert (len(bpy.data.actions), len(bpy.app.handlers.undo_pre)) == (0, handlers)
