"""Bodies of every build cross stairs, a steep ramp and rocks with default settings, judged on their evaluated skin."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.plan.stepping import clock
from footfall.core.pose.trunk import interval
from footfall.core.rig.leg_skin import leg_skins
from footfall.scene.generated.course import add_path, extrude
from support import bodies, examples, grounds, measure, motion, rigs
from support.rigs import chain, mirrored
from support.skeletons import ROOT

pytestmark = pytest.mark.usefixtures("scene")


def built(design):
    bones, legs = design()
    rig = rigs.build(design.__name__, bones)
    character = api.bake(rig).clip.character
    return rig, legs, character.leg_length, float(np.abs(character.homes[:, 0]).max()) / character.leg_length


def rough_ground(size, start, seed):
    """Three steps up, a ramp down, and then a field of rocks. Returns it with its length in leg lengths."""
    rng, outline = np.random.default_rng(seed), [(-8, 0), (start, 0)]
    for run in (0.35, 0.35, 1 + start):
        x, z = outline[-1]
        outline += [(x, z + 0.17), (x + run, z + 0.17)]
    foot = outline[-1][0] + 1.5
    ground = extrude("Ground", [np.array([*outline, (foot, 0), (foot + 12, 0)])], size, 8)
    for _ in range(14):
        place, radius = np.array([rng.uniform(-1, 1), -foot - rng.uniform(0.6, 2.4), 0]), rng.uniform(0.15, 0.35)
        bpy.ops.mesh.primitive_ico_sphere_add(radius=radius * size, location=place * size, scale=(1, 1, 0.35))
        bpy.ops.object.select_all(action="SELECT")
        with bpy.context.temp_override(active_object=ground, selected_editable_objects=[ground, bpy.context.object]):
            bpy.ops.object.join()
    return ground, foot + 2.4 + start


@pytest.mark.parametrize("from_example", [False, True], ids=["built-in", "example"])
@pytest.mark.parametrize("design", bodies.HARD_ON_TERRAIN)
def test_a_body_crosses_stairs_a_ramp_and_rocks(design, from_example):
    rig, legs, size, reach = built(design)
    example = examples.artist_clip(rig, energy=0.6) if from_example else None
    ground, far = rough_ground(size, reach + 0.8, bodies.HARD_ON_TERRAIN.index(design))
    path = add_path("Path", np.array([(0, 0, 0), (0, -far * size, 0)]))
    result = api.bake(rig, path=path, terrain=ground, example=example, fps=30)
    measure.assert_sound(measure.score(rig, legs, ground=ground))
    assert not result.faults
    assert result.clip.plan.trajectory.position[-1, 1] == pytest.approx(-far * size, abs=0.1 * size)


def test_a_biped_finds_the_same_footholds_together_as_one_by_one(monkeypatch):
    rig = api.add_creature(legs=2)
    size = api.bake(rig).clip.character.leg_length
    ground, far = rough_ground(size, 0.8, 0)
    path = add_path("Path", np.array([(0, 0, 0), (0, -far * size, 0)]))
    together = api.bake(rig, path=path, terrain=ground).clip.plan.steps
    monkeypatch.setattr(clock, "_STEPS_AHEAD", 1)
    alone = api.bake(rig, path=path, terrain=ground).clip.plan.steps
    assert together.position == pytest.approx(alone.position)
    assert together.land == pytest.approx(alone.land)


def test_the_trunk_goes_toward_a_far_foot_in_place_of_dipping_to_it(monkeypatch):
    rig, legs, size, reach = built(bodies.stubby)
    example = examples.artist_clip(rig, energy=1, exaggeration=1)
    for side in "LR":  # Its legs slant, and so have little reach left for a step.
        examples.change_keys(example, f'pose.bones["thigh.{side}"].rotation_quaternion', 1, lambda _: -0.3)
    ground, far = rough_ground(size, reach + 0.8, 1)
    keywords = {"path": add_path("Path", np.array([(0, 0, 0), (0, -far * size, 0)])), "terrain": ground, "fps": 30}
    assert not api.bake(rig, example=example, **keywords).faults
    measure.assert_sound(measure.score(rig, legs, ground=ground))
    surging = motion.heads(rig, ["hips"])[:, 0, 2]
    monkeypatch.setattr(interval, "_EASY_DIP", 10.0)
    api.bake(rig, example=example, **keywords)
    higher = (surging - motion.heads(rig, ["hips"])[:, 0, 2]) / size
    assert higher.max() > 0.03 > -higher.min()


def assert_goes_down_stairs(rig, legs, size, reach):
    edges = [(reach + 0.8 + 0.36 * step, -0.185 * (step + low)) for step in range(5) for low in (0, 1)]
    ground = extrude("Ground", [np.array([(-8, 0), *edges, (20, edges[-1][1])])], size, 8)
    path = add_path("Path", np.array([(0, 0, 0), (0, -(edges[-1][0] + reach + 1) * size, 0)]))
    result = api.bake(rig, path=path, terrain=ground, fps=30)
    measure.assert_sound(measure.score(rig, legs, ground=ground))
    steps = result.clip.plan.steps
    assert (np.diff(steps.position[:, 1])[np.diff(steps.leg) == 0] < 0.05 * size).all(), "no foot goes back up"
    assert not result.faults
    return result.clip


@pytest.mark.parametrize("design", [bodies.armoured, bodies.wading])
def test_what_sticks_out_behind_a_foot_clears_the_step_that_it_came_down(design):
    clip = assert_goes_down_stairs(*built(design))
    # Moved back into the steps, no skin may be passed over because the ground is lower beside it.
    skin, frames = leg_skins(clip.character)[-1], np.array(clip.plan.kept)
    points = skin.samples.skinned(clip.rotations[:, skin.samples.bones], clip.heads[:, skin.samples.bones])
    points += (0, 0.1 * clip.character.leg_length, 0)
    quick, each = (
        clip.surroundings.distances(points, frames, len(clip.character.legs) - 1, guides)[0] < 0
        for guides in (skin.guides, np.arange(len(skin.guides)))
    )
    assert each.any()
    assert (quick == each).all()


def test_long_hind_legs_that_trail_far_behind_their_hips_climb_stairs():
    body = chain("belly chest head", "root", [(0, y, 0.4) for y in (0.5, 0.1, -0.3, -0.5)], 0.08)
    hind = chain("h0 h1", "belly", [(0.08, 0.2, 0.36), (0.3, 0.8, 0.7), (0.6, 1.3, 0)], 0.02)
    short = [
        chain(f"{name}0 {name}1", "chest", [(0.08, y, 0.34), (0.3, 1.5 * y, 0.38), (0.42, 2 * y, 0)], 0.02)
        for name, y in (("f", -0.25), ("m", 0))
    ]
    rig = rigs.build("Grasshopper", [*ROOT, *body, *mirrored([*hind, *short[0], *short[1]])])
    outline = [(-8, 0), *((2 + 0.2 * step, 0.12 * (step + up)) for step in range(8) for up in (0, 1)), (16, 0.96)]
    ground, path = extrude("Ground", [np.array(outline)], 1, 8), add_path("Path", np.array([(0, 0, 0), (0, -8, 0)]))
    result = api.bake(rig, path=path, terrain=ground)
    assert result.clip.plan.trajectory.position[-1, 1] == pytest.approx(-8, abs=0.1)
    assert not result.faults


def test_feet_that_stand_far_from_their_hips_come_under_them_on_stairs():
    clip = assert_goes_down_stairs(*built(bodies.rodent))
    hips = clip.heads[:, [leg.bones[0] for leg in clip.character.legs]]
    along = hips[:, :2].mean(1) - hips[:, 2:].mean(1)
    assert np.degrees(np.arctan2(-along[:, 2], -along[:, 1])).max() < 45, "the stairs fall at 27 degrees"


def test_a_tail_that_has_no_bones_is_lifted_over_the_steps_behind():
    rig, legs, size, reach = built(bodies.stubby)
    (skin,) = rig.children
    hips = skin.vertex_groups["hips"].index
    own = [each for each in skin.data.vertices if each.groups[0].group == hips and each.co.y > 0.1 and each.co.z < 0.5]
    for vertex in own:
        vertex.co.y, vertex.co.z = 0.6, 0.3
    skin.data.update()
    clip = assert_goes_down_stairs(rig, legs, size, reach)
    assert own
    assert clip.assessment.quality.under < 1
    chest = np.diff(motion.heads(rig, ["neck", "head"]), axis=1)[:, 0]
    assert np.degrees(np.arctan2(-chest[:, 1], chest[:, 2])).max() < 20, "only the pelvis tips"


def test_a_sole_that_follows_the_shin_stays_planted_while_the_leg_gives_way_to_a_step():
    rig, legs, size, reach = built(bodies.wading)
    (skin,) = rig.children
    for side, x in (("L", 1), ("R", -1)):
        sole = [each.index for each in skin.data.vertices if each.co.z < 0.05 and each.co.x * x > 0]
        skin.vertex_groups[f"shank.{side}"].add(sole, 0.3, "REPLACE")
    assert_goes_down_stairs(rig, legs, size, reach)


def test_helper_bones_that_reach_the_floor_are_not_kept_out_of_the_ground():
    helper = mirrored(chain("helper tip", "hips", [(0.3, 0, 0.9), (0.3, 0.4, 0), (0.3, 0.5, 0)], 0))
    heights = []
    for more in ([], helper):
        rig = rigs.humanoid(more=more)
        ground, far = rough_ground(1, 0.8, 0)
        assert not api.bake(rig, path=add_path("Path", np.array([(0, 0, 0), (0, -far, 0)])), terrain=ground).faults
        heights.append(motion.heads(rig, ["hips"]))
    assert heights[1] == pytest.approx(heights[0], abs=1e-3)


def test_a_guard_that_hangs_from_the_thigh_keeps_a_crouch_off_the_floor():
    rig, legs, _, _ = built(bodies.armoured)
    assert not api.bake(rig, crouch=1).faults
    measure.assert_sound(measure.score(rig, legs))


def test_a_wide_toy_leans_with_a_slope_across_its_way_and_a_person_does_not():
    def hips_across(rig, legs):
        ground = grounds.grid()
        ground.rotation_euler.y = np.radians(18)
        result = api.bake(rig, path=add_path("Path", np.array([(0, 0, 0), (0, -2.5, 0)])), terrain=ground)
        measure.assert_sound(measure.score(rig, legs, ground=ground))
        assert not result.faults
        across = np.diff(motion.heads(rig, [leg[0] for leg in legs]), axis=1).mean((0, 1))
        bpy.data.objects.remove(ground)
        return np.degrees(np.arctan(abs(across[2] / across[0])))

    assert 8 < hips_across(*built(bodies.wide_set)[:2]) < 18
    assert hips_across(rigs.humanoid(), rigs.LEGS["humanoid"]) < 2


def test_a_long_tail_lies_along_the_slope_and_the_bend_behind_the_body():
    rig, _, size, _ = built(bodies.long_spined)
    ground = extrude("Ground", [np.array([(-8, 0), (2, 0), (6, 1.4), (20, 1.4)])], size, 20)
    path = add_path("Path", np.array([(0, 0, 0), (0, -8.5 * size, 0)]))
    api.bake(rig, path=path, terrain=ground)
    tip = motion.heads(rig, ["tail7"])[-1, 0] / size
    assert 2 < -tip[1] < 5, "the body is on the top, and the tail is still over the slope"
    assert 0 < tip[2] - 0.35 * (-tip[1] - 2) < 0.45

    angles = np.linspace(0, np.pi, 40)
    api.bake(rig, path=add_path("Arc", 4 * size * np.column_stack([1 - np.cos(angles), -np.sin(angles), 0 * angles])))
    tip = motion.heads(rig, ["tail7"])[-1, 0] / size
    assert np.hypot(tip[0] - 4, tip[1]) < 5, "a straight tail would be nearly 2 leg lengths outside the arc"


def test_an_example_keeps_to_the_ik_limits_of_its_rig_in_the_air():
    rig = rigs.humanoid()
    example = examples.artist_clip(rig, step_height=0.22)

    def deepest_bend():
        api.bake(rig, example=example)
        thigh, shin = np.diff(motion.heads(rig, rigs.LEGS["humanoid"][0][:3]), axis=1).swapaxes(0, 1)
        cosines = (thigh * shin).sum(1) / np.linalg.norm(thigh, axis=1) / np.linalg.norm(shin, axis=1)
        return np.degrees(np.arccos(cosines.min()))

    assert deepest_bend() > 80
    for side in "LR":
        shin = rig.pose.bones[f"shin.{side}"]
        shin.use_ik_limit_x, shin.ik_min_x, shin.ik_max_x = True, np.radians(-65), np.radians(65)
    assert deepest_bend() < 67


def test_a_heel_that_is_weighted_to_the_shin_stays_out_of_the_floor():
    rig = rigs.humanoid()
    (skin,) = rig.children
    for side, x in (("L", 1), ("R", -1)):
        foot = skin.vertex_groups[f"foot.{side}"]
        heel = [
            each.index for each in skin.data.vertices if each.co.z < 0.06 and each.co.x * x > 0 and each.co.y > -0.02
        ]
        assert heel
        foot.add(heel, 0.4, "REPLACE")
        skin.vertex_groups[f"shin.{side}"].add(heel, 0.6, "REPLACE")
    for vertex in skin.data.vertices:
        vertex.co.z *= vertex.co.z > 0.06
    api.bake(rig)
    measure.assert_sound(measure.score(rig, rigs.LEGS["humanoid"]), slip=1)


def test_a_runner_comes_over_smoothly_from_one_bend_into_the_other():
    rig, along = rigs.humanoid(), np.linspace(0, 24, 17)
    path = add_path(
        "Path", np.column_stack([np.sin(along * np.pi / 3) * (along > 6) * (along < 18), -along, 0 * along])
    )
    api.bake(rig, path=path, gait="run", speed=5, fps=30)
    rises = motion.matrices(rig, ["hips"])[:, 0, 2, 0]  # of its sideways axis
    assert np.degrees(np.ptp(rises)) > 20
    assert np.degrees(np.abs(np.diff(rises)).max()) < 7


def test_an_example_with_a_narrow_stance_steps_round_its_other_foot_in_a_bend():
    rig, turn = rigs.humanoid(), np.linspace(0, 2 * np.pi, 13)
    example = examples.artist_clip(rig, stance_width=0.6)
    path = add_path("Path", 1.1 * np.column_stack([1 - np.cos(turn), -np.sin(turn) - turn / 8, 0 * turn]))
    api.bake(rig, path=path, example=example, fps=60)
    ankles = motion.heads(rig, ["foot.L", "foot.R"])
    assert np.linalg.norm((ankles[:, 0] - ankles[:, 1])[:, :2], axis=1).min() > 0.1


def test_a_jolt_that_an_animated_object_forces_is_reported():
    rig = rigs.humanoid()
    leader = bpy.data.objects.new("Leader", None)
    bpy.context.scene.collection.objects.link(leader)
    for frame in range(1, 121):
        leader.location.y = -0.04 * frame - 0.12 * (frame > 60)
        leader.keyframe_insert("location", frame=frame)
    assert any("body jolts" in warning for warning in api.bake(rig, path=leader, fps=30).warnings)
