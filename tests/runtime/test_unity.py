"""The scripts for Unity, compiled with Mono and run on exports against Unity.cs, a stand-in."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from footfall import api
from footfall.scene.ownership.files import sealed
from support import rigs
from support.exports import sidecar

pytestmark = pytest.mark.usefixtures("scene")
RUNTIME = Path(__file__).parents[2] / "runtime" / "unity"
HIT = {"functionName": "Hit", "stringParameter": "", "time": 0.25, "messageOptions": "RequireReceiver"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("mcs"):
        pytest.skip("needs Mono's C# compiler, mcs")
    program = tmp_path_factory.mktemp("unity") / "unity.exe"
    flags = ["-define:UNITY_EDITOR;UNITY_2019_4_OR_NEWER", "-warnaserror"]
    sources = [Path(__file__).with_name("Unity.cs"), *RUNTIME.glob("*.cs")]
    subprocess.run(["mcs", *flags, f"-out:{program}", *sources], check=True)
    return program


@pytest.fixture
def unity(program):
    def run(how, model, importer=None, more=()):
        """Return the importer after an import or the menu. `more` are takes that Footfall did not write."""
        data = [json.loads(file.read_bytes()) for file in model.parent.glob("*.footfall.json")]
        frames = {
            c["animation"]: len(c["travel"]["up"]) - 1 for d in data for c in d["clips"] if c["file"] == model.name
        }
        takes = [whole(name, last) for name, last in (frames | dict.fromkeys(more, 20)).items()]
        given = json.dumps({**(importer or {}), "assetPath": str(model), "takes": takes})
        return json.loads(subprocess.check_output(["mono", program, how], input=given.encode()))

    return run


def whole(name, last):
    return {"name": name, "takeName": name, "lastFrame": last}


def clips_of(importer):
    return {clip["name"]: clip for clip in importer["clips"]}


def export(rig, model, **values):
    return sidecar(api.export(rig, model, engine="unity", engine_setup=True, **{"mesh": False, **values}))


def assert_follows(clip, entry):
    steps = [event for event in clip["events"] if event["functionName"] == "Footstep"]
    assert [event["stringParameter"] for event in steps] == [step["leg"] for step in entry["footsteps"]]
    assert [event["time"] * entry["seconds"] for event in steps] == pytest.approx(
        [step["time"] for step in entry["footsteps"]], abs=1e-5
    )
    assert clip["lastFrame"] == len(entry["travel"]["up"]) - 1


@pytest.mark.parametrize("name", ["hero.fbx", "wolf@Moves.fbx", "a@b@c.FBX"])
def test_a_first_import_sets_loops_root_motion_and_footsteps(unity, tmp_path, name):
    api.bake_set(rig := rigs.humanoid(), ["Walk", "TurnLeft90"], root_motion=True)
    data = export(rig, tmp_path / name)
    importer = unity("import", tmp_path / name)
    settings = ("animationCompression", "avatarSetup", "preserveHierarchy", "rootNode", "motionNodeName")
    assert [importer[key] for key in settings] == ["Off", "CreateFromThisModel", True, data["root"], ""]
    assert importer["dependency"].endswith(".footfall.json")
    flags = ("loopTime", "lockRootPositionXZ", "lockRootRotation", "lockRootHeightY")
    clips = clips_of(importer)
    assert [clips["Walk"][flag] for flag in flags] == [True, False, True, True]
    assert [clips["TurnLeft90"][flag] for flag in flags] == [False, False, False, True]
    for entry in data["clips"]:
        assert_follows(clips[entry["name"]], entry)


def test_with_a_file_per_clip_only_our_files_are_set_up(unity, tmp_path):
    api.bake_set(rig := rigs.humanoid(), ["Idle", "Walk"], root_motion=True)
    data = export(rig, tmp_path / "hero.fbx", file_per_clip=True, mesh=True)
    assert unity("import", tmp_path / "hero.fbx")["rootNode"] == data["root"]
    assert_follows(clips_of(unity("import", tmp_path / "hero@Walk.fbx"))["Walk"], data["clips"][1])
    for how, name in (("import", "hero@Attack.fbx"), ("menu", "hero@Attack.fbx"), ("import", "hero.obj")):
        other = unity(how, tmp_path / name, more=["Walk"])
        assert (other["clips"], other["animationCompression"], other["userData"]) == ([], "Optimal", "")


def test_the_menu_sets_up_an_older_model_and_keeps_the_users_clips(unity, tmp_path):
    api.bake(rig := rigs.humanoid())
    data = export(rig, model := tmp_path / "hero.fbx")
    own = [
        {**whole("Attack", 9), "name": "Jab", "loopTime": True, "events": [HIT]},
        {**whole("Walk", 5), "name": "HalfStep"},
        {**whole("Walk", 7), "mirror": True, "events": [HIT]},
    ]
    older = {"importSettingsMissing": False, "clips": own, "userData": "another tool's"}
    before = unity("import", model, older, more=["Attack", "Unused"])
    assert [{key: clip[key] for key in given} for clip, given in zip(before["clips"], own, strict=True)] == own
    after = unity("menu", model, before, more=["Attack", "Unused"])
    assert (after["animationCompression"], after["avatarSetup"]) == ("Off", "CreateFromThisModel")
    assert (after["clips"][:2], after["userData"]) == (before["clips"][:2], "another tool's")
    (walk,) = after["clips"][2:]
    assert_follows(walk, data["clips"][0])
    assert walk["loopTime"] and walk["mirror"] and HIT in walk["events"]
    assert unity("menu", model, {**older, "avatarSetup": "CopyFromOther"})["avatarSetup"] == "CopyFromOther"


def test_a_new_export_is_followed_and_the_users_changes_stay(unity, tmp_path):
    api.bake_set(rig := rigs.quadruped(), ["Idle", "Walk", "WalkBack", "StrafeLeft"])
    export(rig, model := tmp_path / "hero.fbx")
    importer = unity("import", model)
    clips = clips_of(importer)
    clips["Walk"] |= {"name": "Stroll", "loopTime": False}
    clips["Walk"]["events"][1]["time"] = 0.875
    clips["Walk"]["events"].append(HIT)
    importer["clips"].remove(clips["Idle"])
    importer["clips"].append({**clips["WalkBack"], "name": "Half", "lastFrame": 4})
    assert unity("import", model, importer) == importer

    api.bake_set(rig, ["Idle", "Walk", "WalkBack", "Run"], gait="trot", root_motion=True)
    model.unlink()
    data = export(rig, model, clips=["Idle", "Walk", "WalkBack", "Run"])
    after = unity("import", model, importer)
    now, entries = clips_of(after), {entry["name"]: entry for entry in data["clips"]}
    assert list(now) == ["Stroll", "WalkBack", "Half", "Run"]
    assert now["Stroll"]["lastFrame"] != clips["Walk"]["lastFrame"]
    for name, entry in (("Stroll", "Walk"), ("WalkBack", "WalkBack"), ("Run", "Run")):
        assert_follows(now[name], entries[entry])
    assert HIT in now["Stroll"]["events"] and not now["Stroll"]["loopTime"]
    assert (now["Stroll"]["lockRootPositionXZ"], after["rootNode"]) == (False, data["root"])
    assert now["Half"] == importer["clips"][-1]


@pytest.mark.parametrize(
    ("weights", "heard"),
    [
        ("Walk=0.5 Run=0.5", "Walk"),
        ("Idle=0.8 Walk=0.2", "Walk"),
        ("Walk=0.3 Strafe=0.3 Run=0.4", "Run"),
    ],
)
def test_a_blend_gives_one_footstep(program, weights, heard):
    assert subprocess.check_output(["mono", program, "blend", *weights.split()], text=True).split() == [heard]


def test_a_project_has_one_copy_of_each_script_which_is_kept_up_to_date(tmp_path):
    api.bake(rig := rigs.humanoid())
    (tmp_path / "ProjectSettings").mkdir()
    export(rig, tmp_path / "Assets/Old~/old.fbx")
    export(rig, tmp_path / "Assets/Hero/hero.fbx")
    (tmp_path / "Packages/tools").mkdir(parents=True)
    moved = (tmp_path / "Assets/Hero/FootfallImporter.cs").rename(tmp_path / "Packages/tools/Importer.cs")
    current = moved.read_text()
    moved.write_text(sealed(moved, "public class FootfallImporter { }\n"))  # as from an earlier release
    export(rig, tmp_path / "Assets/Bought/Assets/wolf.fbx")
    scripts = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.cs") if "Old~" not in path.parts}
    assert scripts == {"Assets/Hero/FootfallFootsteps.cs", "Packages/tools/Importer.cs"}
    assert moved.read_text() == current
    moved.write_text(edited := current.replace("1e-4f", "1e-3f"))
    export(rig, tmp_path / "Assets/Hero/hero.fbx")
    assert (moved.read_text(), (tmp_path / "Assets/Hero/FootfallImporter.cs").exists()) == (edited, False)


@pytest.mark.parametrize(("engine", "left", "forward"), [("unity", -1, [0, 0, 1]), ("unreal", 1, [0, 1, 0])])
def test_the_data_has_the_soles_in_the_engines_own_axes(tmp_path, engine, left, forward):
    api.bake(rig := rigs.humanoid())
    data = sidecar(api.export(rig, tmp_path / "hero.fbx", engine=engine, mesh=False))
    assert data["engine_forward"] == pytest.approx(forward, abs=1e-6)
    assert {leg["side"]: leg["engine_sole"][0] * left > 0 for leg in data["legs"]} == {"L": True, "R": False}
