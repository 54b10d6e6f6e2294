"""What the panels, the diagram and the overlay show. The overlay is tested on the lines that it would draw."""

import blf
import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.clip import LegState
from footfall.core.gait.diagram import Diagram, bar_spans
from footfall.core.settings import Settings
from footfall.core.settings.declare import specs
from footfall.jobs.shot.routes import last_clip
from footfall.panels import overlay, walk
from footfall.panels.colours import PROBLEM
from footfall.panels.diagram import bars_of, playhead
from footfall.properties.view import view_of
from footfall.scene.generated.course import add_path, build_course
from footfall.scene.stored_settings import OBJECT_INPUTS, store_values
from support import rigs
from support.addon import add, sidebar  # noqa: F401
from support.drawing import drawn, words

pytestmark = pytest.mark.usefixtures("sidebar")


def test_every_setting_is_somewhere_in_the_sidebar():
    rig, seen = rigs.quadruped(), set()
    bpy.ops.footfall.add_oscillator()
    bpy.ops.footfall.add_spring()
    for style, gait in (("piston", "gallop"), ("toy", "metachronal"), ("cartoon", "walk")):
        store_values(rig, style=style, gait=gait, stepping="reactive", reduce_keys=True)
        seen |= set(drawn())
    for motion in ("turn", "jump", "transition"):
        store_values(rig, motion=motion)
        seen |= set(drawn())
    rig.footfall_look_at = bpy.data.objects.new("Target", None)
    store_values(rig, motion=None, jump=True)
    seen |= set(drawn())
    api.store_set(rig, ["Start"])
    seen |= set(drawn())
    store_values(person := rigs.humanoid(), wings=0.5, own_carriage=False)
    person.footfall_left_hand = person.footfall_right_hand = bpy.data.objects.new("Rail", None)
    seen |= set(drawn())
    assert set(specs(Settings)) - seen == {"oscillators", "springs"}
    assert {"amplitude", "stiffness", "engine", *(f"footfall_{name}" for name in OBJECT_INPUTS)} <= seen


def test_only_what_applies_is_shown():
    def fields():
        return set(drawn(walk.FOOTFALL_PT_walk, walk.FOOTFALL_PT_layers, walk.FOOTFALL_PT_travel))

    dog = rigs.quadruped()
    assert {"arms", "wings", "jump_height", "legs"}.isdisjoint(fields())
    assert {"phase_spacing", "tail"} <= fields()
    store_values(dog, wings=0.5)
    assert "wings" in fields()  # so that it can be reset
    add(legs=2, arms="yes", tail="no")
    assert {"phase_spacing", "tail"}.isdisjoint(fields())
    assert {"arms", "legs"} <= fields()


def test_a_route_shows_its_own_steps_and_no_seam():
    rig = add(legs=2)
    bpy.ops.footfall.bake()
    assert "Seam" in words()
    rig.footfall_path = add_path("Path", [(0, 0, 0), (0, -3, 0)])
    bpy.ops.footfall.bake()
    assert "Seam" not in words()
    bars, clip = bars_of(bpy.context, rig, view_of(rig).cycle), last_clip(rig)
    shares = np.linspace(0, 1, len(clip.states))[1:-1]
    for leg, spans in enumerate(bars.spans):
        is_down = np.any([(start <= shares) & (shares <= end) for start, end in spans], 0)
        assert len(spans) > 2
        assert (is_down == (clip.states[1:-1, leg] < LegState.FOOT_LIFT)).mean() > 0.97


def test_the_sidebar_guides_a_user_with_no_rig_no_legs_or_a_stale_clip():
    assert "footfall.add_creature" in drawn()
    bpy.ops.object.armature_add()
    bpy.context.object.scale.x = 0
    bpy.context.view_layer.update()
    assert "scaled to nothing" in words()
    add()
    bpy.ops.footfall.bake()
    assert "Slide 0.0%" in drawn()
    assert "have changed" not in words()
    bpy.context.scene.footfall.walk.crouch = 0.3
    assert "have changed" in words()


def test_the_diagram_tells_a_bar_from_its_end_and_from_a_gap():
    diagram = Diagram.fitted(2, 50, 900, 700, 1.0)
    phases, duties = np.array([0.0, 0.7]), np.array([0.6, 0.5])

    def grab(leg, share):
        return diagram.grab(diagram.x_of(share), diagram.y_of(leg) + diagram.row / 2, phases, duties)

    assert [grab(0, 0.3), grab(0, 0.6), grab(0, 0.8)] == [(0, False), (0, True), None]
    assert [grab(1, 0.1), grab(1, 0.2), grab(1, 0.5), grab(1, 0.9)] == [(1, False), (1, True), None, (1, False)]
    assert grab(2, 0.3) is None
    assert np.allclose(bar_spans(0.7, 0.5), [(0.7, 1), (0, 0.2)])
    assert Diagram.fitted(100, 50, 900, 700, 1.0).top < 350


def test_the_playhead_is_over_a_bar_while_that_foot_is_down():
    rig = rigs.spider()
    bpy.ops.footfall.retime_leg(leg="L1", phase=100, duty_factor=0.5)
    bpy.ops.footfall.bake()
    cycle, scene = view_of(rig).cycle, bpy.context.scene
    assert (cycle.phases[0], cycle.duties[0]) == pytest.approx((100 / 360, 0.5))
    for frame in range(1, scene.frame_preview_end + 1):
        scene.frame_set(frame)
        into = (playhead(bpy.context, rig) - cycle.phases[0]) % 1
        height = rig.pose.bones["tarsus1.L"].tail.z
        assert height < 0.01 if into < 0.5 else height > 0.01 or not 0.6 < into < 0.9


def test_legs_are_named_and_the_arrow_turns_with_the_rig():
    rig, options = rigs.quadruped(), bpy.context.scene.footfall
    assert [label.text for label in overlay.labels_of(rig, options)] == ["L1", "R1", "L2", "R2"]
    rig.rotation_euler.z = np.pi / 2
    bpy.context.view_layer.update()
    legs = overlay.lines_of(rig, options)[0]
    start, tip = legs.segments[-3]
    assert (tip - start) / np.linalg.norm(tip - start) == pytest.approx((1, 0, 0), abs=1e-4)
    assert len(np.unique(legs.colours, axis=0)) == 5


def test_the_overlay_draws_the_planners_own_data_with_problems_in_red():
    rig, options = rigs.humanoid(), bpy.context.scene.footfall
    options.show_probes = options.show_states = True
    rig.footfall_terrain = build_course(0.9, ()).terrain
    rig.footfall_path = add_path("Over the edge", np.array([(0, 0, 0), (0, -30, 0)], float))
    bpy.ops.footfall.bake()
    plan = last_clip(rig).plan
    probes, steps, *_ = overlay.lines_of(rig, options)
    assert np.array_equal(probes.segments[: len(plan.trace.rays)], plan.trace.rays)
    ends = steps.segments.reshape(-1, 3)
    assert all(np.abs(ends - position).sum(1).min() < 1e-9 for position in plan.steps.position)
    assert (steps.colours == PROBLEM).all(1).any()
    labels = overlay.labels_of(rig, options)
    assert labels[0].colour == PROBLEM
    assert labels[0].text.lower().count("frame ") == 1
    assert labels[-1].text == "R: double support"


@pytest.mark.parametrize("right", [250, 900])
def test_warnings_wrap_and_stay_clear_of_the_sidebar_and_each_other(right):
    text = "At frame 40 something is in the way, so the creature stops before it. Lead the route round it. " * 2
    label = overlay.marks.Label(text, np.zeros(3), PROBLEM)
    lines = overlay.lay_out([(label, right - 20, 500), (label, right - 30, 490), (label, right + 9, 500)], 50, right, 1)
    assert " ".join(row for row, *_ in lines).split() == text.split() * 2
    blf.size(0, 13)
    assert all(50 <= x < x + blf.dimensions(0, row)[0] <= right for row, x, *_ in lines)
    assert np.diff(sorted(y for _, _, y, _ in lines)).min() >= 13
