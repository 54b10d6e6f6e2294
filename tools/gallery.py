"""Render docs/gallery.md, its moving pictures and the README's, from generated creatures."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw

from footfall import api
from footfall.cli.console import run_and_exit
from footfall.cli.flags import flag
from footfall.core.math.curves import at
from footfall.core.math.filters import smooth
from footfall.jobs.demo.gallery import CAST, line_up
from footfall.jobs.demo.herd import VIEW as HERD_VIEW
from footfall.jobs.demo.herd import build_herd
from footfall.jobs.demo.shot import build_shot
from footfall.scene import files
from footfall.scene.generated import render
from footfall.scene.generated.creature import material
from footfall.scene.keys.fcurves import set_action

DOCS = Path(__file__).resolve().parents[1] / "docs"
FPS = 25  # a whole number of a GIF's hundredths of a second
COLUMNS = 3
SIZE = (264, 198)
VIEW = (1.0, -0.45, 0.22)
PLAYED = ("Start", "Walk", "WalkToRun", "Run", "Run", "RunStop", "JumpStart", "Land")


def gaits(legs, names):
    return [({"legs": legs}, {"gait": name}) for name in names.split()]


# Per section: how each creature is built, and how it walks.
SECTIONS = {
    "Two legs": gaits(2, "walk run sneak hop"),
    "Four legs": gaits(4, "walk amble trot pace canter gallop rotary-gallop bound pronk"),
    "More legs": [
        *gaits(6, "tripod tetrapod wave"),
        *gaits(8, "even"),
        ({"legs": 8}, {"direction": 90}),
        *gaits(16, "metachronal"),
    ],
    "Styles": [
        ({"legs": 4, "build": "piston"}, {"style": "piston"}),
        ({"legs": 2}, {"style": "toy"}),
        ({"legs": 4}, {"style": "cartoon"}),
    ],
    "Character": [({"legs": 2}, {"preset": name}) for name in ("heavy-mech", "strut", "wounded")],
}
INTRODUCTION = """# Gallery

Every loop here is untuned: a generated creature with the flags shown, baked in place over a moving floor.
The first line of each caption goes to `footfall creature` and the second to `footfall bake`.
[Gaits](gaits.md) explains them. `python tools/run.py tools/gallery.py` renders this page again.
"""
SHOT = """## A directed shot

![A robot comes down stairs, stops on a mark, ducks from a drone and leaps a gap](gallery/shot.webp)

The shot that `footfall demo` builds, from a mark, a Look At object, keys on three settings and Jump.
[Direct a shot](directing.md) shows how.
"""


def flags(values):
    return " ".join(f"{flag(name)} {value}" for name, value in values.items())


def picture_of(options, settings):
    return f"gallery/{options['legs']}-{'-'.join(map(str, settings.values()))}.webp"


def page():
    parts = [INTRODUCTION]
    for title, entries in SECTIONS.items():
        cells = [f"![{flags(how)}]({picture_of(who, how)})<br>`{flags(who)}`<br>`{flags(how)}`" for who, how in entries]
        rows = [f"| {' | '.join(cells[start : start + COLUMNS])} |\n" for start in range(0, len(cells), COLUMNS)]
        parts.append(f"## {title}\n\n{'| ' * COLUMNS}|\n{'|---' * COLUMNS}|\n{''.join(rows)}")
    return "\n".join([*parts, SHOT])


def add_slats(spacing):
    """Lines on the floor, by which planted feet can be seen to stay put."""
    corners = ((-9, 0), (9, 0), (9, 0.03), (-9, 0.03))
    slats = [(x, y + slat * spacing, 0.002) for slat in range(-30, 31) for x, y in corners]
    mesh = bpy.data.meshes.new("Belt")
    mesh.from_pydata(slats, [], np.arange(len(slats)).reshape(-1, 4).tolist())
    mesh.materials.append(material("Belt", (0.3, 0.35, 0.42)))
    belt = bpy.data.objects.new("Belt", mesh)
    bpy.context.scene.collection.objects.link(belt)
    return belt


def add_belt(clip, frames):
    """Slats a stride apart, moving under a creature that walks in place."""
    stride, heading = clip.speed * clip.seconds, np.radians(clip.direction)
    belt = add_slats(stride)
    belt.rotation_euler.z = heading
    for frame in frames:
        belt.location = stride * (frame - frames[0]) / len(frames) * np.array([-np.sin(heading), np.cos(heading), 0])
        belt.keyframe_insert("location", frame=frame)


def frame_all(rigs, frames, view, margin):
    clouds = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        clouds.append(render.posed_points(mesh for rig in rigs for mesh in rig.children))
    render.aim_camera(np.vstack(clouds), view, margin)


def shoot(frames, before_each=None):
    scene, pictures = bpy.context.scene, []
    scene.render.use_persistent_data = True
    with tempfile.TemporaryDirectory() as folder:
        for frame in frames:
            scene.frame_set(frame)
            if before_each:
                before_each(frame)
            pictures.append(Image.open(render.render_picture(Path(folder) / "frame.png")).convert("RGB"))
    return pictures


def save_film(path, pictures, every=1):
    options = {"quality": 70, "method": 6}
    if path.suffix == ".gif":
        # One palette for all frames, so that the still floor costs nothing after the first.
        palette = Image.fromarray(np.vstack(pictures[::4])).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2)
        pictures = [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures]
        options = {"optimize": True}
    path.parent.mkdir(exist_ok=True)
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=every * 1000 // FPS, loop=0, **options)


def render_entry(options, settings):
    files.start_empty(FPS)
    rig = api.add_creature(**options)
    result = api.bake(rig, **settings)
    frames = range(*map(round, result.action.frame_range))
    render.set_up_studio(*SIZE, samples=4)
    add_belt(result.clip, frames)
    frame_all([rig], frames, VIEW, 1.15)
    save_film(DOCS / picture_of(options, settings), shoot(frames))
    return result.warnings


def render_banner():
    """The demo's creatures, on one cycle time so that they loop together."""
    files.start_empty(FPS)
    rigs = [api.add_creature(**options) for options, _ in CAST.values()]
    results = [api.bake(rig, cycle_time=1.04, **settings) for rig, (_, settings) in zip(rigs, CAST.values())]
    line_up(rigs)
    render.set_up_studio(880, 290, samples=12)
    frames = range(*map(round, results[0].action.frame_range))
    frame_all(rigs, frames, render.THREE_QUARTER, 1.06)
    save_film(DOCS / "gallery" / "banner.gif", shoot(frames))


def render_shot():
    """The demo's shot, with a camera that follows the robot."""
    files.start_empty(FPS)
    shot = build_shot()
    result = api.bake(shot.rig)
    render.set_up_studio(432, 270, samples=4, floor=-0.5)
    first = round(result.action.frame_range[0])
    places = smooth(result.clip.travel[:, :3, 3], FPS)

    def follow(frame):
        render.aim_camera(places[frame - first] + np.array([(0, 0, -0.3), (0, 0, 2.7)]), VIEW, 1)

    save_film(DOCS / "gallery" / "shot.webp", shoot(range(first, first + len(places)), follow))
    return result.warnings


def render_herd():
    """The demo's herd, at every other frame, with a camera that follows it through the gate."""
    files.start_empty(FPS)
    results = api.bake_many(build_herd().rigs)
    render.set_up_studio(512, 280, samples=2, floor=-1)
    bpy.context.scene.cycles.max_bounces = 1
    frames = np.arange(max(len(result.clip.travel) for result in results))
    places = smooth(np.mean([at(result.clip.plan.trajectory.position, frames) for result in results], axis=0), FPS)

    def follow(frame):
        render.aim_camera(places[frame - 1] + np.array([(0, 0, -3.6), (0, 0, 4.6)]), HERD_VIEW, 1)

    save_film(DOCS / "gallery" / "herd.webp", shoot(range(1, len(frames) - FPS, 2), follow), every=2)
    return [warning for result in results for warning in result.warnings]


def render_example():
    """One strut, and three clips that are learned from it. The run takes half as long, so that all loop together."""
    files.start_empty(FPS)
    rigs = [api.add_creature(2) for _ in range(3)] + [api.add_creature(2, size=0.7, bones=3, leg_spread=1.3, tail=True)]
    seconds = 28 / FPS
    strut = api.bake(rigs[0], preset="strut", cycle_time=seconds)
    with tempfile.TemporaryDirectory() as folder:
        learned = partial(api.bake, example_file=api.save_style(rigs[0], strut.action, Path(folder) / "strut.json"))
        learned(rigs[1], cycle_time=seconds, speed=0.5 * strut.clip.speed)
        learned(rigs[2], cycle_time=seconds / 2, gait="run", speed=2.4 * strut.clip.speed, repeat=True)
        learned(rigs[3], cycle_time=seconds)
    line_up(rigs)
    render.set_up_studio(720, 280, samples=6)
    frames = range(*map(round, strut.action.frame_range))
    frame_all(rigs, frames, render.THREE_QUARTER, 1.06)
    save_film(DOCS / "gallery" / "example.webp", shoot(frames))


def render_game():
    """Clips of the full set, end to end with no blending, each moved by its recorded travel."""
    files.start_empty(FPS)
    rig = api.add_creature(2)
    results = {result.action.name: result for result in api.bake_set(rig, "full")}
    render.set_up_studio(432, 270, samples=4)
    render.aim_camera(np.array([(0, 0, -0.1), (0, 0, 2.5)]), VIEW, 1)
    belt, pictures, gone = add_slats(1.0), [], 0.0
    for name in PLAYED:
        set_action(rig, results[name].action)
        places = results[name].clip.travel[:, :3, 3]

        def move(frame, places=places, gone=gone):
            belt.location.y, rig.location.z = gone - places[frame - 1, 1], places[frame - 1, 2]

        for picture in shoot(range(1, len(places)), move):
            ImageDraw.Draw(picture).text((14, 10), name, "white", font_size=20)
            pictures.append(picture)
        gone -= places[-1, 1]
    save_film(DOCS / "gallery" / "game.webp", pictures)
    return [warning for name in PLAYED for warning in results[name].warnings]


def main(wanted, console):
    for options, settings in (entry for entries in SECTIONS.values() for entry in entries):
        if wanted in picture_of(options, settings):
            console.result(picture_of(options, settings))
            for warning in render_entry(options, settings):
                console.warn(warning)
    for picture, draw in {
        "banner.gif": render_banner,
        "shot.webp": render_shot,
        "herd.webp": render_herd,
        "example.webp": render_example,
        "game.webp": render_game,
    }.items():
        if wanted in f"gallery/{picture}":
            console.result(f"gallery/{picture}")
            for warning in draw() or ():
                console.warn(warning)
    (DOCS / "gallery.md").write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="render only the pictures with this in their names")
    run_and_exit(partial(main, parser.parse_args().only))
