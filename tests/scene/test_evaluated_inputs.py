"""A route is out of date when Blender evaluates its inputs otherwise, and only then."""

import json

import bpy
import pytest

from footfall import api
from footfall.scene import files
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.generated.course import add_path
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import own_clips
from footfall.scene.stored_settings import store_values
from support import grounds, rigs
from support.shots import link, push_down, slab

pytestmark = pytest.mark.usefixtures("scene")


def stale(rig):
    bpy.context.view_layer.update()
    return " ".join(stale_warnings(rig, own_clips(rig)))


def walked(ground, stored=True, **settings):
    bpy.context.scene.frame_end = 40
    inputs = {"path": add_path("Path", [(0, 0, 0), (0, -0.6, 0)]), "terrain": ground}
    store_values(rig := rigs.humanoid(), **inputs if stored else {})
    api.bake(rig, **inputs, **settings)
    assert stale(rig) == ""
    return rig


def rename_all():
    for block in (*bpy.data.objects, *bpy.data.node_groups, *bpy.data.meshes, *bpy.data.textures):
        block.name = f"New {block.name}"
        for part in (
            *getattr(block, "modifiers", ()),
            *getattr(block, "constraints", ()),
            *getattr(block, "nodes", ()),
        ):
            part.name = f"New {part.name}"


@pytest.mark.parametrize("keys", [None, {1: 0, 30: 0.1}], ids=["still", "keyed"])
@pytest.mark.parametrize("cause", grounds.CAUSES)
def test_whatever_raises_the_ground_is_seen_and_nothing_else(scene, tmp_path, cause, keys):
    ground, set_height = grounds.raised_by(cause, keys)
    rig = walked(ground)
    scene.frame_set(17)
    files.save(tmp_path / "shot.blend")
    assert stale(rig) == ""
    ground.hide_viewport = True
    assert stale(rig) == ""
    ground.hide_viewport = False
    set_height(0.3, keys and 30)
    scene.frame_set(1)
    assert "its terrain 'Ground' has moved or changed" in stale(rig)
    files.load(tmp_path / "shot.blend")
    rig = bpy.data.objects["Humanoid"]
    rename_all()
    assert stale(rig) == ""


@pytest.mark.parametrize("cause", [grounds.shape_key, grounds.nodes, grounds.lattice, grounds.texture])
def test_a_change_to_hidden_ground_is_seen(cause):
    ground, set_height = grounds.raised_by(cause)
    ground.hide_viewport = True
    rig = walked(ground)
    set_height(0.3)
    assert stale(rig)


def test_edits_that_leave_the_surface_alone_are_no_change():
    ground = grounds.grid()
    ground.scale.x = 1.5
    rig = walked(ground)
    with bpy.context.temp_override(selected_editable_objects=[ground]):
        bpy.ops.object.transform_apply()
    grounds.node_tree(ground)
    grounds.shape_key(ground)[0].value = 0
    ground.data.materials.append(bpy.data.materials.new("Grass"))
    bpy.data.objects["Path"].data.bevel_depth = 0.1
    assert stale(rig) == ""
    bpy.context.view_layer.objects.active = ground
    bpy.ops.object.mode_set(mode="EDIT")
    assert stale(rig) == ""


def _strip(ground):
    return ground.animation_data.nla_tracks[0].strips[0]


EDITS = {
    "node": lambda ground: setattr(bpy.data.node_groups[0].nodes[1].inputs["Scale"], "default_value", (2, 2, 2)),
    "muted node": lambda ground: setattr(bpy.data.node_groups[0].nodes[1], "mute", True),
    "choice": lambda ground: setattr(ground.modifiers["Twist"], "deform_axis", "Y"),
    "unkeyed axis": lambda ground: setattr(ground.location, "x", 1),
    "strip": lambda ground: setattr(_strip(ground), "frame_start_ui", 9),
    "interpolation": lambda ground: setattr(
        fcurves_of(_strip(ground).action)[0].keyframe_points[0], "interpolation", "CONSTANT"
    ),
    "noise": lambda ground: fcurves_of(_strip(ground).action)[0].modifiers.new("NOISE"),
    "driver": lambda ground: setattr(ground.animation_data.drivers[0].driver, "expression", "frame / 500"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edits_to_ground_that_moves(scene, edit):
    tree, _ = grounds.node_tree(ground := grounds.grid())
    twist = ground.modifiers.new("Twist", "SIMPLE_DEFORM")
    for frame, twist.angle, ground.location.z in ((1, 0, 0), (30, 0.01, 0.1)):
        twist.keyframe_insert("angle", frame=frame)
        ground.keyframe_insert("location", index=2, frame=frame)
    ground.driver_add("location", 1).driver.expression = "frame / 1000"
    scene.frame_set(1)
    rig = walked(ground, fps=48)
    scene.frame_set(20)
    push_down(ground)
    tree.nodes.new("GeometryNodeInputSceneTime")
    tree.nodes[1].location, twist.show_expanded = (50, 50), False
    assert stale(rig) == ""
    EDITS[edit](ground)
    assert stale(rig)


def test_a_keyed_input_of_a_nodes_modifier(scene):
    tree, move = grounds.node_tree(ground := grounds.grid())
    sockets = [tree.interface.new_socket(name, socket_type="NodeSocketVector") for name in ("Shift", "Turn")]
    for number in (1, 2):
        tree.links.new(tree.nodes[0].outputs[number], move.inputs[("Translation", "Rotation")[number - 1]])
    modifier = ground.modifiers[0]

    def put(socket, height, frame=None):
        if hasattr(modifier, "properties"):
            owner, path = getattr(modifier.properties.inputs, socket.identifier), "value"
        else:
            owner, path = modifier, f'["{socket.identifier}"]'
        owner.path_resolve(path)[2] = height
        if frame:
            owner.keyframe_insert(path, frame=frame)
        ground.update_tag()

    put(sockets[0], 0.1, 30)
    put(sockets[0], 0, 1)
    rig = walked(ground)
    scene.frame_set(20)
    assert stale(rig) == ""
    put(sockets[1], 0.5)
    assert stale(rig)


def test_a_hook_on_the_path_and_a_constraint_on_a_target():
    look, path = link("Look"), add_path("Path", [(0, 0, 0), (0, -1, 0)])
    (copy := look.constraints.new("COPY_LOCATION")).target = link("Door", keys={1: (0, -5, 1), 20: (1, -5, 1)})
    (hook := path.modifiers.new("Hook", "HOOK")).object = link("Handle")
    hook.vertex_indices_set([1])
    api.bake(rig := rigs.humanoid(), path=path, look_at=look)
    hook.object.location.x = 1
    assert "its path" in stale(rig)
    hook.object.location.x, copy.invert_x = 0, True
    assert "its look at" in stale(rig)


@pytest.mark.parametrize("stored", [True, False])
def test_a_shot_that_is_appended_among_namesakes(tmp_path, stored):
    walked(grounds.raised_by(grounds.lattice, {1: 0, 30: 0.1})[0], stored)
    files.save(tmp_path / "shot.blend")
    files.start_empty()
    slab("Ground"), add_path("Path", [(0, 0, 0), (5, 0, 0)])
    with bpy.data.libraries.load(str(tmp_path / "shot.blend")) as (theirs, ours):
        ours.objects = theirs.objects
    for obj in ours.objects:
        bpy.context.scene.collection.objects.link(obj)
    rig = bpy.data.objects["Humanoid"]
    assert own_clips(rig)
    assert stale(rig) == ""
    bpy.data.objects["Ground.001"].location.z = 1
    assert stale(rig)


def test_settings_are_not_compared_with_those_of_another_release():
    ground, set_height = grounds.raised_by(grounds.nodes)
    rig = walked(ground)
    stamp = own_clips(rig)["Walk"]["footfall"]
    details = json.loads(stamp["details"])
    for *_, record in details["inputs"]["sources"]:
        record["blender"], record["moving"][1], record["still"][1] = (3, 6), 1, 1
    stamp["details"] = json.dumps(details)
    assert stale(rig) == ""
    set_height(0.2)
    assert stale(rig)


def test_ground_that_a_script_moves_is_no_alarm(scene):
    ground = slab("Ground")
    bpy.app.handlers.frame_change_pre.append(lambda *_: setattr(ground.location, "z", scene.frame_current / 500))
    rig = walked(ground)
    scene.frame_set(20)
    assert stale(rig) == ""


def test_prints_of_the_first_format_are_still_compared():
    rig = walked(ground := slab("Ground"))
    stamp = own_clips(rig)["Walk"]["footfall"]
    details = json.loads(stamp["details"])
    sources = [
        ["path", "Path", True, 5707327165],
        ["terrain", "Ground", True, 3252318398],
    ]  # as that release wrote them
    details["inputs"] = {"deck": "", "clock": [1, 0], "placed": True, "sources": sources}
    stamp["details"] = json.dumps(details)
    assert stale(rig) == ""
    ground.location.z = 1
    assert "its terrain" in stale(rig)
