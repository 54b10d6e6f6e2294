#!/usr/bin/env python3
"""Bake a set with root motion, import it into headless Godot 4 as GLB and FBX, and measure it there.

    python tools/run.py tools/godot_check.py [RIG] [--godot PROGRAM] [--fps 30] [--default-import] [--steer]

Without RIG it uses a generated creature. Lengths are in percent of leg length. The exit status is 1 if a clip
misses a target. Godot plays each clip with root motion; its poses are then put on the skinned mesh and scored
by the test suite's measure.

With --steer it exports the full set with its scene instead, and a script stands, walks, runs, turns, jumps and stops
the character. Slide and sink are the worst of each stretch, blends included.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

from footfall import api
from footfall.cli.console import run_and_exit
from footfall.core.errors import FootfallError
from footfall.core.math.channels import rotation_channels
from footfall.core.output.game import UPRIGHT, local_channels, transforms
from footfall.core.output.spelling import bone_name
from footfall.jobs.export.data import read_subject
from footfall.scene import files
from footfall.scene.export.takes import posed, sample_takes
from footfall.scene.keys.fcurves import Curve, write_curves
from footfall.scene.keys.tracks import path_of
from footfall.scene.ownership.actions import assign, own_clips
from footfall.scene.shot.frame_rate import set_frame_rate

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
from support import measure  # noqa: E402

MODELS = ("hero.glb", "hero.fbx")
ODD_NAMES = ({"name": "LoopStart", "motion": "start"}, {"name": "Walk 1.5/s"}, {"name": "Walk_Cycle"})
TARGETS = {"joints": 0.1, "travel": 0.1, "slide": 1.0}
BLENDED = {"slide": 5.0, "sink": 2.0}


def run_godot(options, project, script, flags, arguments):
    """Import the project, run one of the scripts beside this one, and return what it wrote."""
    (project / "project.godot").write_text("config_version=5\n")
    for name in ("godot_check.gd", script):
        shutil.copy(HERE / name, project)
    for words in (["--import"], [*flags, "--quit-after", "5000", "--script", script, "--", *arguments]):
        command = [options.godot, "--headless", "--path", project, *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        if "ERROR" in done.stderr:
            raise FootfallError(f"Godot reported an error:\n{done.stderr[:2000]}")
    return json.loads((project / "played.json").read_text())


def play_in_godot(rig, options, project):
    """What Godot sees in each model, and the sidecar's clips."""
    for model in MODELS:
        sidecar = api.export(rig, project / model, engine="godot", placement="scene", export_scale=1).files[-1]
        if options.default_import:
            (project / f"{model}.import").unlink()
    data = json.loads(sidecar.read_text())
    return run_godot(options, project, "godot_check.gd", [], [str(options.fps), data["root_track"], *MODELS]), data[
        "clips"
    ]


def to_blender(columns):
    """Matrices (..., 4, 4) with Z up, from Godot's columns (..., 4, 3)."""
    matrices = UPRIGHT @ np.swapaxes(columns, -1, -2)
    return transforms(matrices[..., :3], matrices[..., 3])


def key_poses(rig, game, poses):
    """Give a clean copy an action that plays the game skeleton's world poses (frames, bones, 4, 4)."""
    locations, rotations, _ = local_channels(game, poses)
    channels = {"location": locations, "rotation_quaternion": rotation_channels(rotations, "QUATERNION")}
    curves = [
        Curve(path_of(bone, name), axis, bone, np.column_stack([np.arange(len(poses)), values]).astype(np.float32))
        for name, array in channels.items()
        for bone, own in zip(game.names, array.swapaxes(0, 1))
        for axis, values in enumerate(own.T)
    ]
    write_curves(action := bpy.data.actions.new("Played"), rig.name, curves)
    assign(rig, action)


def chosen_rig(options):
    files.load(options.rig) if options.rig else files.start_empty()
    set_frame_rate(options.fps)
    armatures = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"] or [api.add_creature(legs=4)]
    rig = max(armatures, key=lambda obj: len(obj.data.bones))
    for bone in rig.data.bones:
        bone.name = options.namespace + bone.name
    return rig


def check(options):
    rig = chosen_rig(options)
    api.bake_set(rig, [*api.stored_set(rig), *ODD_NAMES], root_motion=True)
    with tempfile.TemporaryDirectory() as project:
        played, clips = play_in_godot(rig, options, Path(project))

    subject = read_subject(rig)
    game = subject.game
    wanted = [posed(game, take)[0] for take in sample_takes(subject, own_clips(rig), options.fps, {})]
    stand_in = api.clean_copy(rig)
    rows = []
    for model, seen in played.items():
        order = [seen["bones"].index(bone_name("godot", name)) for name in game.names]
        to_rest = np.linalg.inv(to_blender(np.array(seen["rests"])[order])) @ game.rests
        for clip, right in zip(clips, wanted):
            there = seen["clips"][clip["engine_name"]]
            poses = to_blender(np.array(there["poses"])[:, order]) @ to_rest
            poses = right[0, 0] @ np.linalg.inv(poses[0, 0]) @ poses  # root motion is relative to a clip's start
            key_poses(stand_in, game, poses)
            score = measure.score(stand_in, [leg.bones for leg in subject.anatomy.legs], speed=0)
            gaps = 100 * np.linalg.norm((poses - right)[..., :3, 3], axis=-1) / score.leg_length
            timed = there["loop"] == clip["loop"] and abs(there["seconds"] - clip["seconds"]) < 1e-3
            figures = {"joints": gaps.max(), "travel": gaps[-1, 0], "slide": score.slide}
            rows.append((model, clip["name"], there["loop"], timed, figures))
    return rows


def steer(options):
    """Return a row for each stretch of the scripted run."""
    rig = chosen_rig(options)
    api.bake_set(rig, options.clips.split(",") if options.clips else "full", root_motion=not options.in_place)
    with tempfile.TemporaryDirectory() as folder:
        project = Path(options.keep or folder)
        api.export(rig, project / "hero.glb", engine="godot", placement="scene", export_scale=1, engine_setup=True)
        seen = run_godot(
            options, project, "godot_steer.gd", ["--fixed-fps", "60"], ["no-foot-lock"] * options.no_foot_lock
        )
    subject = read_subject(rig)
    game, stand_in = subject.game, api.clean_copy(rig)
    order = [seen["bones"].index(bone_name("godot", name)) for name in game.names]
    to_rest = np.linalg.inv(to_blender(np.array(seen["rests"])[order])) @ game.rests
    rows = []
    for stretch in seen["stretches"]:
        key_poses(stand_in, game, to_blender(np.array(stretch["poses"])[:, order]) @ to_rest)
        score = measure.score(stand_in, [leg.bones for leg in subject.anatomy.legs], floor=0, speed=0)
        rows.append((stretch, score, stretch["gone"] / score.leg_length))
    if options.keep:
        key_poses(
            stand_in,
            game,
            np.concatenate([to_blender(np.array(each["poses"])[:, order]) for each in seen["stretches"]]) @ to_rest,
        )
        files.save(project / ".run.blend")
    return rows


def report_steering(options, console):
    console.result(f"{'stretch':14} {'slide':>6} {'sink':>6} {'legs gone':>9} {'steps':>5}  states")
    failed = False
    for stretch, score, gone in steer(options):
        misses = [key for key, most in BLENDED.items() if not getattr(score, key) < most]
        misses = [] if options.no_foot_lock else misses
        misses += ["footsteps"] * (gone > 1 and not stretch["steps"])
        misses += ["travel"] * (stretch["name"] == "walk" and not gone > 0.5)
        failed |= bool(misses)
        verdict = f"  MISSES {', '.join(misses)}" if misses else ""
        figures = f"{score.slide:6.2f} {score.sink:6.2f} {gone:9.2f} {stretch['steps']:5}"
        console.result(f"{stretch['name']:14} {figures}  {', '.join(stretch['states'])}{verdict}")
    return int(failed)


def report(options, console):
    try:
        if options.steer:
            return report_steering(options, console)
        rows = check(options)
    except FootfallError as error:
        console.fail(error)
        return 1
    failed = False
    console.result(f"{'file':9} {'clip':12} {'loops':5} {'joints':>7} {'travel':>7} {'slide':>7}")
    for model, name, loops, timed, figures in rows:
        misses = [key for key, value in figures.items() if not value <= TARGETS[key]] + ["loop or length"] * (not timed)
        failed |= bool(misses)
        numbers = " ".join(f"{value:7.3f}" for value in figures.values())
        verdict = f"  MISSES {', '.join(misses)}" if misses else ""
        console.result(f"{model:9} {name:12} {'yes' if loops else 'no':5} {numbers}{verdict}")
    return int(failed)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rig", nargs="?", type=Path)
    parser.add_argument("--godot", default="godot", help="the Godot 4.5 or later program")
    parser.add_argument("--fps", type=float, default=30)
    parser.add_argument(
        "--default-import", action="store_true", help="import without the .import files that the export writes"
    )
    parser.add_argument("--steer", action="store_true", help="steer the exported scene, and measure its blends")
    parser.add_argument("--in-place", action="store_true", help="with --steer: bake without root motion")
    parser.add_argument("--clips", help="with --steer: bake these, such as Idle,Walk,Run, and not the full set")
    parser.add_argument("--no-foot-lock", action="store_true", help="with --steer: check only travel and footsteps")
    parser.add_argument("--namespace", default="", help="put this before every bone's name, such as mixamorig:")
    parser.add_argument(
        "--keep", metavar="FOLDER", help="with --steer: keep the project here, and the run as .run.blend"
    )
    options = parser.parse_args()
    if not shutil.which(options.godot):
        parser.error(f"There is no program '{options.godot}'. Install Godot 4, or name it with --godot.")
    run_and_exit(lambda console: report(options, console))


if __name__ == "__main__":
    main()
