"""Add Herd, shares and the herd's GLB, from Python, the command and the sidebar."""

import json

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.core.plan.ways.bodies import between_lines
from footfall.panels.overlay import lines_of
from footfall.properties.session import memory_of
from footfall.scene import files
from footfall.scene.files.gltf import read_glb
from footfall.scene.state import select_alone
from footfall.scene.stored_settings import route_inputs, store_values
from support.addon import sidebar  # noqa: F401
from support.command import footfall, succeeds
from support.crowds import creature, last_frame, level, roots, solids, touching, wall_with
from support.drawing import words
from support.exports import read_in_three, y_up
from support.poses import keys_of
from support.rigs import humanoid
from support.shots import link


def placements(rigs):
    return np.array([rig.matrix_world for rig in rigs])


def test_copies_do_not_get_what_their_leader_picks_up(scene):
    leader = humanoid()
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0, -0.5, 1))
    api.carry(leader, bpy.context.object, 20)
    before = len(scene.objects)
    copies = api.add_herd(leader, 3)[1:]
    assert len(scene.objects) - before == 2 * len(copies), "each has an armature and its skin"


def test_copies_share_meshes_and_stand_apart_on_free_ground(scene):
    leader, pond = creature(4), solids(((3, 0, 0), (3, 20, 0.01)))
    store_values(leader, terrain=(ground := level(*wall_with(y=-3))), no_step=pond)
    api.remove_leg(leader, "L2")
    rigs = api.add_herd(leader, 12, seed=4)
    assert (len(rigs), rigs[0]) == (12, leader)
    assert {rig.children[0].data for rig in rigs} == {leader.children[0].data}
    assert [rig.children[0].modifiers[0].object for rig in rigs] == rigs
    assert len({round(rig.scale.x, 4) for rig in rigs}) == 12
    assert all(rig.location.x < 1.5 and rig.location.y > -3 and abs(rig.location.z) < 1e-3 for rig in rigs)
    assert len(api.anatomy_of(rigs[5]).legs) == 3
    for rig in rigs:
        rig.keyframe_insert("location", frame=1)
    assert touching(rigs, ground.objects[1:]) == []


def test_count_and_spread_can_be_changed_afterwards(scene):
    leader = creature(2)
    five = placements(api.add_herd(leader, 5, seed=3))
    nine = api.add_herd(leader, 9)
    assert placements(nine[:5]) == pytest.approx(five)
    api.bake(nine[-1])
    wide = api.add_herd(nine[3], 5, spread=3)
    assert api.herd_options(leader) == {"count": 5, "seed": 3, "spread": 3}
    assert np.linalg.norm(placements(wide)[:, :2, 3]) > 1.8 * np.linalg.norm(five[:, :2, 3])
    assert placements(api.add_herd(leader, 5, spread=1)) == pytest.approx(five, abs=1e-4)
    assert api.add_herd(leader, 1) == [leader]
    assert [len(each) for each in (bpy.data.objects, bpy.data.actions, bpy.data.collections)] == [2, 0, 0]


def test_a_copy_follows_its_leader_except_in_what_is_set_on_it(scene):
    leader, first, second = api.add_herd(creature(4), 3)
    store_values(leader, gait="trot", crouch=0.2)
    store_values(second, gait="pace")
    one, other = (api.bake(rig).settings for rig in (first, second))
    assert (one.gait, other.gait, other.crouch) == ("trot", "pace", 0.2)
    assert one.weight != other.weight


def test_a_herd_that_cannot_be_is_refused(scene):
    leader = creature(4)
    with pytest.raises(SettingError, match="from 1 to 500"):
        api.add_herd(leader, 501)
    with pytest.raises(FootfallError, match="room for only"):
        api.add_herd(leader, 20, terrain=solids(((0, 0, -0.5), (3, 4, 1))))
    assert api.herd_of(leader) == [leader]


def test_the_nearest_way_between_two_segments():
    random, shares = np.random.default_rng(0), np.linspace(0, 1, 201)
    first, first_span, second, second_span = random.normal(size=(4, 60)) + 1j * random.normal(size=(4, 60))
    first_span[:10], second_span[5:15], second_span[20:30] = 0, 0, -2 * first_span[20:30]
    tried = np.abs(first + first_span * shares[:, None, None] - second - second_span * shares[:, None]).min(axis=(0, 1))
    assert np.abs(between_lines(first, first_span, second, second_span)[0]) == pytest.approx(tried, abs=0.02)


def test_the_command_plans_a_herd_whose_shares_are_the_whole_and_exports_it(scene, tmp_path):
    creature(2), link("Goal", keys={1: (1, -3, 0)})
    files.save(source := tmp_path / "one.blend")
    planned = tmp_path / "planned.blend"
    assert "Planned 3 rigs" in succeeds("bake", source, "--herd", 3, "--goal", "Goal", "--plan", "-o", planned).out

    def baked(name, *flags):
        succeeds("bake", planned, *flags, "-o", tmp_path / name)
        files.load(tmp_path / name)
        return {
            obj.name: keys_of(obj.animation_data.action) for obj in bpy.data.objects if obj.pose and obj.animation_data
        }

    first, second = baked("1.blend", "--share", "1/2"), baked("2.blend", "--share", "2/2")
    assert (len(first), len(second)) == (2, 1)
    assert first | second == baked("all.blend", "--together")

    rigs, model = api.herd_of(bpy.data.objects["Creature"]), tmp_path / "herd.glb"
    assert api.export_herd(rigs, model).warnings == ()
    document = read_glb(model)[0]
    assert [len(document[kind]) for kind in ("meshes", "skins", "animations")] == [1, 3, 1]
    api.export(rigs[0], single := tmp_path / "single.glb")
    refused = footfall("bake", planned, "--together", "-o", single)
    assert (refused.status, "would be lost" in refused.err) == (1, True)

    files.load(tmp_path / "all.blend")
    rigs, (seen,) = api.herd_of(bpy.data.objects["Creature"]), read_in_three(model)
    assert seen["errors"] == [], json.dumps(seen["errors"])
    (clip,) = seen["clips"].values()
    assert clip["seconds"] == pytest.approx((last_frame(rigs) - 1) / 30, abs=1e-3)
    for row in (0, len(clip["times"]) // 2, -1):
        bpy.context.scene.frame_set(1 + round(30 * clip["times"][row]))
        heads = [(rig.matrix_world @ rig.pose.bones["head"].head)[:] for rig in rigs]
        played = [joint for joint, name in zip(clip["joints"][row], seen["bones"]) if name == "head"]
        assert np.array(played) == pytest.approx(y_up(heads), abs=0.005)


def test_loops_that_cannot_repeat_together_are_reported(scene, tmp_path):
    rigs = api.add_herd(creature(2), 2)
    for rig, seconds in zip(rigs, (1, 1.2)):
        api.bake(rig, cycle_time=seconds)
    (warning,) = api.export_herd(rigs, tmp_path / "herd.glb").warnings
    assert "loops differ in length" in warning
    before, steps = (tmp_path / "herd.glb").read_bytes(), api.export_herd_steps(rigs, tmp_path / "herd.glb")
    assert [next(steps), next(steps)] == [0, 0.5]
    steps.close()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--herd", 0), "from 1 to 500"),
        (("--share", "3/2"), "such as 2/4"),
        (("--herd", 3, "--set"), "is for one rig"),
        (("--goal", "A", "--path", "B"), "not both"),
    ],
)
def test_wrong_flags(flags, said):
    done = footfall("bake", "in.blend", "-o", "out.glb", *flags)
    assert (done.status, said in done.err) == (2, True)


def test_the_sidebar_adds_previews_and_bakes_a_herd(sidebar):  # noqa: F811
    level(((0, -3, 1), (1.5, 0.3, 2)))
    leader, scene = creature(2), bpy.context.scene
    scene.frame_end = 10
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0.3, 0, 1))
    bpy.context.object.constraints.new("CHILD_OF").target = leader  # A prop is no terrain.
    select_alone(leader)
    assert bpy.ops.footfall.add_herd(count=4) == {"FINISHED"}
    sidebar.herd.count = 3
    rigs, lines = api.herd_of(leader), len(lines_of(leader, sidebar))
    assert len(rigs) == 3
    assert "footfall.bake_herd" in words()

    assert bpy.ops.footfall.go_there(location=(0, -5, 0)) == {"FINISHED"}
    assert len(route_inputs(leader)["terrain"].objects) == 2
    assert (len(lines_of(leader, sidebar)), len(bpy.data.actions)) == (lines + 2, 0)
    previewed = np.array([each.on(np.array(90.0))[0] for each in memory_of(leader).crowd])
    assert bpy.ops.footfall.bake_herd() == {"FINISHED"}
    assert roots(rigs, [91])[0] == pytest.approx(previewed, abs=0.01)
    assert memory_of(leader).crowd == ()
    assert scene.frame_preview_end == last_frame(rigs)
