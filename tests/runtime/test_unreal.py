"""The script for Unreal, run on exports against a stand-in."""

import json
import runpy
import shutil
import sys

import pytest
import unreal_stand_in as unreal
from unreal_stand_in import AnimNotifyEvent, AnimSequence

from footfall import api
from support import rigs
from support.exports import sidecar

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def execute(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "unreal", unreal)

    def run(*sequences):
        unreal.selected[:], unreal.warnings[:] = sequences, []
        runpy.run_path(str(tmp_path / "footfall_unreal.py"), run_name="__main__")

    return run


def export(rig, model, **values):
    return sidecar(api.export(rig, model, engine="unreal", engine_setup=True, mesh=False, **values))


def footsteps(sequence):
    found = [(track.removeprefix("Footfall "), each.time) for track, own in sequence.events.items() for each in own]
    return sorted(found)


def steps_of(clip):
    return sorted((step["leg"], step["time"]) for step in clip["footsteps"])


def markers(sequence):
    return [marker.marker_name for marker in sequence.markers["Footfall"]]


def test_each_sequence_gets_its_own_clip_and_others_stay_as_they_are(execute, tmp_path):
    api.bake_set(rig := rigs.humanoid(), ["Walk", "Start"], root_motion=True)
    walk, start = export(rig, hero := tmp_path / "hero.fbx")["clips"]
    export(rig, tmp_path / "my cat.fbx", file_per_clip=True)
    api.bake(dog := rigs.quadruped())
    (trot,) = export(dog, hero2 := tmp_path / "hero2.fbx")["clips"]
    (tmp_path / "bought").mkdir()
    (bought := tmp_path / "bought/hero.fbx").write_text("another model")
    ours = [
        (AnimSequence("hero_Anim_Walk", hero), walk),
        (AnimSequence("heroStart", "D:/elsewhere/Hero.fbx"), start),
        (AnimSequence("Walk", shutil.copy(hero, tmp_path / "bought/copy.fbx")), walk),
        (AnimSequence("hero2_Anim_Walk"), trot),
        (AnimSequence("hero2_Anim", hero2), trot),
        (AnimSequence("my_cat_Start", tmp_path / "my cat_Start.fbx"), start),
    ]
    others = [
        *map(AnimSequence, ("Zombie_Walk", "Walk", "heroine_Walk", "hero2_Attack", "hero_Anim_SlowWalk")),
        AnimSequence("hero_Anim_Walk", bought),
        AnimSequence("hero_Walk", "D:/elsewhere/hero_Walk.fbx"),
        AnimSequence("hero_Anim_Zombie_Walk", hero),
    ]
    execute(*(sequence for sequence, _ in ours), *others, "a texture")
    for sequence, clip in ours:
        assert (sequence.loop, sequence.root_motion, sequence.saved) == (clip["loop"], clip["root_motion"], True)
        assert footsteps(sequence) == steps_of(clip)
    assert [each.name for each in others if each.saved or each.events or each.loop is not None] == []
    assert len(unreal.warnings) == len(others)


def test_sounds_are_shared_and_move_with_the_footsteps(execute, tmp_path):
    rig = rigs.humanoid()
    api.bake_set(rig, ["Walk", "Run"])
    export(rig, model := tmp_path / "hero.fbx")
    execute(walk := AnimSequence("hero_Anim_Walk", model), run := AnimSequence("hero_Anim_Run", model))
    left, right = (walk.events[f"Footfall {leg}"][0].notify for leg in "LR")
    assert right.attach_name.endswith("_R")
    left.sound, right.sound = "boot", "peg"
    unreal.AnimationLibrary.add_animation_sync_marker(walk, "Breath", 0.1, "Footfall")
    run.events["Footfall R"].append(AnimNotifyEvent(0.2))  # a notify that is only a name
    theirs = list(run.events["Footfall R"])

    api.bake_set(rig, ["Walk", "Run"], speed=0.6)
    data = export(rig, model)
    execute(walk, run)
    assert footsteps(walk) == steps_of(data["clips"][0])
    assert [walk.events[f"Footfall {leg}"][0].notify for leg in "LR"] == [left, right]
    assert [each.events[f"Footfall {leg}"][0].notify.sound for each in (walk, run) for leg in "LR"] == [
        "boot",
        "peg",
    ] * 2
    assert (sorted(markers(walk)), run.events["Footfall R"]) == (["Breath", "L", "R"], theirs)
    assert "'Footfall R' of hero_Anim_Run has changes of yours" in unreal.warnings[0]


def test_bones_are_spelled_as_unreal_has_them(tmp_path):
    rig = rigs.humanoid()
    for bone in rig.data.bones:
        bone.name = f"rig:Bip01 {bone.name}"
    api.bake(rig)
    for leg in export(rig, tmp_path / "hero.fbx")["legs"]:
        assert leg["engine_foot"] in (f"Bip01-foot_{leg['side']}", f"Bip01-toe_{leg['side']}")


@pytest.mark.parametrize(("clips", "legs"), [(["Idle", "Walk"], 4), (["Walk", "Run", "Sprint", "WalkBack"], 2)])
def test_every_loop_has_its_sync_markers_in_one_order(execute, tmp_path, clips, legs):
    api.bake_set(rig := rigs.quadruped(), clips)
    export(rig, tmp_path / "dog.fbx")
    execute(*(sequences := [AnimSequence(f"dog_{name}") for name in clips if name != "Idle"]))
    first = markers(sequences[0])
    assert len(first) == legs
    for sequence in sequences:
        assert markers(sequence) in [first[turn:] + first[:turn] for turn in range(legs)]
        assert len({marker.time for marker in sequence.markers["Footfall"]}) == legs


def test_new_data_beside_an_edited_file_is_the_one_that_counts(execute, tmp_path):
    api.bake(rig := rigs.humanoid())
    export(rig, model := tmp_path / "hero.fbx")
    edited = tmp_path / "hero.footfall.json"
    edited.write_text(edited.read_text().replace('"loop": true', '"loop": false'))
    api.bake(rig, speed=0.6)
    api.export(rig, model, engine="unreal", engine_setup=True, mesh=False)
    (clip,) = json.loads((tmp_path / "hero.fbx.footfall.json").read_text())["clips"]
    execute(walk := AnimSequence("hero_Anim_Walk", model))
    assert (walk.loop, footsteps(walk), unreal.warnings) == (True, steps_of(clip), [])
