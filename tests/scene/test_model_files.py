"""Models as other programs write them, and what ours may tell of the user's computer."""

import codecs
import json

import addon_utils
import bpy
import numpy as np
import pytest
from io_scene_fbx import parse_fbx

from footfall import api
from footfall.jobs.export.originals import last_import
from footfall.scene import files
from footfall.scene.export.fbx_elements import child_of, properties_of
from footfall.scene.export.local_paths import without_folders
from footfall.scene.export.models import read_model
from footfall.scene.files.gltf import read_glb, write_glb
from support import rigs
from support.command import clips_beside, footfall, succeeds
from support.exports import folder_state, write_text_fbx

needs_new_importer = pytest.mark.skipif(bpy.app.version < (4, 5), reason="only Blender's newer importer reads it")


@pytest.fixture
def rig(scene):
    api.bake(rig := rigs.humanoid())
    return rig


def paint(rig, file):
    image = bpy.data.images.new("Skin", 2, 2)
    image.save(filepath=str(file))
    material = bpy.data.materials.new("Skin")
    if not material.node_tree:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    (texture := nodes.new("ShaderNodeTexImage")).image = bpy.data.images.load(str(file))
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    rig.children[0].data.materials.append(material)
    rig.children[0].data.uv_layers.new()
    return material


@pytest.mark.parametrize("name", ["hero.gltf", "hero.fbx"])
@pytest.mark.parametrize("skeleton", ["game", "original", "source"])
def test_no_export_names_a_local_folder(rig, tmp_path, name, skeleton):
    (private := tmp_path / "Secret Client").mkdir()
    material = paint(rig, private / "skin.png")
    for owner in (rig, rig.data, rig.pose.bones["head"], rig.children[0], rig.children[0].data, material):
        owner["from"], owner["asset"] = str(private / "notes.txt"), "/Game/Heroes/Fox"
        owner["nested"] = {"scan": "made from C:\\Users\\Secret Client\\scan.obj"}
    api.store_examples(rig, file=str(api.save_style(rig, "Walk", private / "style.json")))
    bpy.ops.wm.save_as_mainfile(filepath=str(private / "hero.blend"))
    keywords = {"skeleton": skeleton}
    if skeleton == "source":
        keywords = {"skeleton": "original", "source": str(private / name)}
        if name.endswith(".fbx"):
            bpy.ops.export_scene.fbx(filepath=keywords["source"], use_custom_props=True, path_mode="ABSOLUTE")
        else:
            bpy.ops.export_scene.gltf(filepath=keywords["source"], export_format="GLTF_SEPARATE", export_extras=True)
    api.export(rig, tmp_path / "out" / name, **keywords)
    written = b"".join(folder_state(tmp_path / "out").values())
    for word in ("Secret", tmp_path.name, ".footfall-", "footfall_stored"):
        assert word.encode() not in written
    for kept in (b"/Game/Heroes/Fox", b"notes.txt", (private / "skin.png").read_bytes()):
        assert kept in written


def test_textures_of_one_name_from_two_folders_stay_apart_in_an_fbx(rig, tmp_path):
    for folder in ("body", "hat"):
        (tmp_path / folder).mkdir()
        paint(rig, tmp_path / folder / "skin.png")
    rig.children[0].data.polygons[0].material_index = 1
    objects = child_of(parse_fbx.parse(str(api.export(rig, tmp_path / "a.fbx").files[0]))[0], b"Objects").elems
    videos = [each for each in objects if each.id == b"Video" and child_of(each, b"Content").props[0]]
    assert sorted(child_of(each, b"Filename").props[0] for each in videos) == [b"skin.png", b"skin_2.png"]


def test_only_paths_of_a_computer_lose_their_folders():
    for text in ("res://a/b.tscn", "https://example.org/a/b", "/root/Player/Body", "legs/left/foot", "1/2 or 3/4"):
        assert without_folders(text) == text
    for text in (
        "/Users/kim/a b/c.png",
        "D:/art/c.png",
        "\\\\server\\art\\c.png",
        "~/art/c.png",
        "file:///home/k/c.png",
    ):
        assert without_folders(text) == "c.png"


@pytest.mark.parametrize("mesh", [True, False])
def test_compressed_views_keep_their_bytes(rig, tmp_path, mesh):
    name, packed = "EXT_meshopt_compression", bytes(range(200))
    bpy.ops.export_scene.gltf(filepath=str(source := tmp_path / "source.glb"))
    document, binary = read_glb(source)
    view = document["bufferViews"][document["accessors"][document["skins"][0]["inverseBindMatrices"]]["bufferView"]]
    view.update(buffer=1, extensions={name: {"buffer": 0, "byteOffset": len(binary), "byteLength": len(packed)}})
    stand_by = {"byteLength": len(binary), "extensions": {name: {"fallback": True}}}
    document.update(
        buffers=[{"byteLength": len(binary) + 200}, stand_by], extensionsUsed=[name], extensionsRequired=[name]
    )
    del document["scenes"], document["scene"]
    write_glb(source, document, binary + packed)
    api.export(rig, tmp_path / "a.glb", skeleton="original", source=str(source), mesh=mesh)
    document, binary = read_glb(tmp_path / "a.glb")
    (view,) = (each for each in document["bufferViews"] if "extensions" in each)
    assert binary[view["extensions"][name]["byteOffset"] :][:200] == packed
    assert document["buffers"][view["buffer"]] == {**stand_by, "byteLength": view["byteOffset"] + view["byteLength"]}
    assert document["extensionsUsed"] == document["extensionsRequired"] == [name]
    assert [document["nodes"][key]["name"] for key in document["scenes"][0]["nodes"]] == [rig.name]


def test_an_embedded_texture_keeps_its_type(rig, tmp_path):
    bpy.ops.export_scene.gltf(filepath=str(source := tmp_path / "source.gltf"), export_format="GLTF_SEPARATE")
    images = [{"uri": "a.WEBP"}, {"uri": "b.ktx2"}, {"uri": "c", "mimeType": "image/jpeg"}]
    for image in images:
        (tmp_path / image["uri"]).write_text("pixels")
    source.write_text(json.dumps({**json.loads(source.read_text()), "images": images}))
    api.export(rig, tmp_path / "a.glb", skeleton="original", source=str(source))
    types = [image["mimeType"] for image in read_glb(tmp_path / "a.glb")[0]["images"]]
    assert types == ["image/webp", "image/ktx2", "image/jpeg"]


def test_an_fbx_states_the_rate_of_its_keys(rig, scene, tmp_path):
    def header(path):
        rows = properties_of(child_of(parse_fbx.parse(str(path))[0], b"GlobalSettings"))
        return rows["TimeMode"][0], rows["CustomFrameRate"][0]

    scene.render.fps = 24
    bpy.ops.export_scene.fbx(filepath=str(source := tmp_path / "source.fbx"))
    for flags, wanted in (([], (6, 30)), (["--fps", 40], (14, 40))):
        succeeds("bake", source, "-o", tmp_path / "a.fbx", "--skeleton", "original", *flags)
        assert header(tmp_path / "a.fbx") == wanted
    for flags in ([], ["--fps", 50]):
        succeeds("bake", source, "-o", source, "--overwrite", "--name", "Stroll", *flags)
        frames = read_model(source).read_keys("Stroll").times * 24
        assert (header(source), frames) == ((11, 24), pytest.approx(np.arange(len(frames))))


@pytest.mark.parametrize(("name", "addon"), [("a.glb", "io_scene_gltf2"), ("a.fbx", "io_scene_fbx")])
def test_an_add_on_that_is_off_is_used_and_stays_off(rig, tmp_path, name, addon):
    addon_utils.disable(addon, default_set=True)
    try:
        api.export(rig, tmp_path / name)
        assert api.bake(rig, name="Copy", example_file=tmp_path / name).settings.style == "example"
        assert addon_utils.check(addon) == (False, False)
    finally:
        addon_utils.enable(addon, default_set=True)


@needs_new_importer
def test_the_source_file_may_come_from_either_fbx_importer(rig, tmp_path):
    api.export(rig, path := tmp_path / "a.fbx")
    files.start_empty()
    bpy.ops.wm.fbx_import(filepath=str(path))
    bpy.context.window_manager.operator_properties_last("wm.fbx_import").filepath = str(path)  # as the menu does
    assert last_import(next(obj for obj in bpy.data.objects if obj.pose), ".fbx") == str(path)


@pytest.mark.parametrize("name", ["hero.VRM", pytest.param("text.fbx", marks=needs_new_importer), "marked.bvh"])
def test_an_ordinary_form_of_a_file_gives_the_same_clip(rig, tmp_path, name):
    path, plain = tmp_path / name, tmp_path / f"plain{name[-4:].replace('VRM', 'glb')}"
    if path.suffix == ".bvh":
        bpy.context.view_layer.objects.active = rig
        bpy.ops.export_anim.bvh(filepath=str(plain), frame_start=1, frame_end=70)
        path.write_bytes(codecs.BOM_UTF8 + plain.read_bytes().replace(b"\n", b"\r\n"))
    else:
        path.write_bytes(api.export(rig, plain).files[0].read_bytes())
    if path.suffix == ".fbx":
        write_text_fbx(path)
    files.save(blend := tmp_path / "in.blend")
    found = []
    for each in (plain, path):
        succeeds("bake", each, "-o", tmp_path / "a.fbx", "--replace", "--skeleton", "original")
        succeeds("bake", blend, "-o", tmp_path / "b.glb", "--example-file", each)
        found.append(
            [clips_beside(tmp_path / out)[0][key] for out in ("a.fbx", "b.glb") for key in ("speed", "seconds")]
        )
    assert found[1] == pytest.approx(found[0], rel=1e-2)


def test_a_vrms_own_data_stays_on_the_original_skeleton(rig, tmp_path):
    document, binary = read_glb(api.export(rig, tmp_path / "plain.glb").files[0])
    document.update(extensions={"VRMC_vrm": {"specVersion": "1.0"}}, extensionsUsed=["VRMC_vrm"])
    write_glb(source := tmp_path / "hero.vrm", document, binary)
    assert "VRM's own data" in succeeds("bake", source, "-o", tmp_path / "a.glb").err
    succeeds("bake", source, "-o", tmp_path / "b.glb", "--skeleton", "original")
    assert read_glb(tmp_path / "b.glb")[0]["extensions"] == document["extensions"]


@pytest.mark.parametrize(
    ("frames", "words", "message"),
    [
        (10_002, "check FILE", "limit on this rig is 10,000"),
        (10_002, "bake BLEND -o OUT --example-file FILE", "limit on this rig is 10,000"),
        (100_001, "bake FILE -o OUT", "is 100,000"),
        (0, "check FILE", "not UTF-8"),
    ],
)
def test_a_bad_bvh_is_refused_before_it_is_imported(rig, tmp_path, monkeypatch, frames, words, message):
    head = "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n"
    (tmp_path / "take.bvh").write_text(head + "0\n" * frames, encoding="utf-8" if frames else "utf-16")
    files.save(tmp_path / "in.blend")
    monkeypatch.setattr("io_anim_bvh.import_bvh.load", lambda *_, **__: pytest.fail("It was imported."))
    names = {"FILE": tmp_path / "take.bvh", "BLEND": tmp_path / "in.blend", "OUT": tmp_path / "a.glb"}
    assert message in footfall(*(names.get(word, word) for word in words.split())).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("HIERARCHY", "", "begin with"),
        ("OFFSET", "", "line 4"),
        ("Ypos", "Wpos", "line 5"),
        ("1 2\n", "1\n", "line 10"),
    ],
)
def test_a_damaged_bvh_is_told_by_its_line(tmp_path, old, new, message):
    text = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 2 Xposition Yposition\n}\n"
    text += "MOTION\nFrames: 1\nFrame Time: 1\n1 2\n"
    (tmp_path / "take.bvh").write_text(text.replace(old, new), encoding="utf-8")
    assert message in footfall("check", tmp_path / "take.bvh").err


def test_another_rate_for_a_model_leaves_the_shot_as_it_is(scene, tmp_path):
    scene.render.fps, scene.frame_end = 24, 49
    rigs.humanoid()
    scene.collection.objects.link(leader := bpy.data.objects.new("Leader", None))
    leader.driver_add("location", 1).driver.expression = "-(frame - 1) / 24"
    files.save(source := tmp_path / "in.blend")
    shots = []
    for fps in (24, 60):
        succeeds("bake", source, "-o", tmp_path / "a.glb", "--path", "Leader", "--fps", fps)
        (clip,) = clips_beside(tmp_path / "a.glb")
        shots.append((clip["seconds"], clip["travel"]["distance"][-1]))
        assert (bpy.context.scene.render.fps, len(clip["travel"]["turn"])) == (24, round(fps * clip["seconds"]) + 1)
    assert shots[1] == pytest.approx(shots[0], abs=0.01)
    succeeds("bake", source, "-o", tmp_path / "a.glb", "--fps", 50, "--speed", 1)
    assert (bpy.context.scene.render.fps, clips_beside(tmp_path / "a.glb")[0]["speed"]) == (24, pytest.approx(1))
