"""`footfall check`, `fix` and `learn`, and `bake --example`."""

import json

import bpy
import pytest

from footfall import api
from footfall.scene import files
from support import examples, measure, poses, rigs
from support.command import clips_beside, footfall, succeeds


@pytest.fixture(scope="module")
def hero(tmp_path_factory):
    """A .glb at 24 frames a second, with a walk whose feet slide and a run."""
    files.start_empty(24)
    rig, file = rigs.humanoid(), tmp_path_factory.mktemp("clips") / "hero.glb"
    examples.make_feet_slide(rig, examples.artist_clip(rig, "Walk", cycle_time=25 / 24))
    examples.artist_clip(rig, "Run", gait="run")
    api.export(rig, file, clips=["Walk", "Run"])
    return file


def checked(file, clip):
    return json.loads(succeeds("check", file, "--clip", clip, "--json").out)


def test_check_prints_text_or_json(hero):
    found = checked(hero, "Walk")
    assert (found["gait"], found["fps"], found["cycle"], list(found["contacts"])) == ("walk", 24, [0, 25], ["L", "R"])
    assert found["quality"]["slide"] > 3
    done = succeeds("check", hero, "--clip", "Walk")
    assert "frames 0 to 25, 1.04 s" in done.out
    assert "slides by" in done.err


@pytest.mark.parametrize("suffix", [".glb", ".blend"])
def test_fix_writes_the_copy_beside_the_original(hero, tmp_path, suffix):
    succeeds("fix", hero, "--clip", "Walk", "--name", "Better", "-o", output := tmp_path / f"out{suffix}")
    before, kept, fixed = checked(hero, "Walk"), checked(output, "Walk"), checked(output, "Better")
    assert kept["quality"]["slide"] == pytest.approx(before["quality"]["slide"], abs=0.1)
    assert (fixed["frames"], fixed["fps"]) == (before["frames"], 24)
    rig = next(obj for obj in bpy.data.objects if obj.pose)
    examples.play(rig, bpy.data.actions[fixed["name"]])
    assert measure.score(rig, rigs.LEGS["humanoid"], floor=0).slide <= 1.5


def test_learn_and_bake_from_examples(hero, tmp_path):
    succeeds("learn", hero, "--clip", "Walk", "--clip", "Run", "-o", style := tmp_path / "style.json")
    own = {clip: checked(hero, clip)["speed"] for clip in ("Walk", "Run")}
    for flags in (["--example-file", style], ["--example", "Walk", "--example", "Run"]):
        succeeds("bake", hero, *flags, "--clips", "Walk,Run", "-o", output := tmp_path / "out.glb")
        assert {clip["name"]: clip["speed"] for clip in clips_beside(output)} == pytest.approx(own, rel=0.05)
        output.unlink()


def test_the_input_keeps_its_clip_when_it_is_written_over(hero, tmp_path):
    files.load(hero, fps=None)
    files.save(blend := tmp_path / "hero.blend")
    name = checked(blend, "Walk")["name"]
    keys = poses.keys_of(bpy.data.actions[name])
    succeeds("bake", blend, "--example", "Walk", "--example-frames", 0, 25, "-o", blend, "--overwrite")
    files.load(blend)
    assert poses.keys_of(bpy.data.actions[name]) == keys


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("check HERO", 1, "has 2 clips. Choose one with --clip: Run"),
        ("check HERO --clip Jog", 1, "no clip named 'Jog'. It has: Run"),
        ("check HERO --clip Walk --frames 9 2", 2, "the earlier first"),
        ("fix HERO --clip Walk -o HERO", 1, "is an input"),
        ("learn HERO --clip Walk -o style.glb", 2, "with .json"),
        ("bake other.glb --example-file HERO -o HERO", 1, "is an input"),
    ],
)
def test_mistakes_get_one_message(hero, words, status, message):
    done = footfall(*(hero if word == "HERO" else word for word in words.split()))
    assert (done.status, done.err.count("error:")) == (status, 1)
    assert message in done.err
