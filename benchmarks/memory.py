"""Peak memory of the largest jobs allowed: `python tools/run.py benchmarks/memory.py [SHARE] [JOB...]`.

Each job runs in a process of its own, whose peak resident size includes Blender. SHARE scales the jobs down.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scenes
from mathutils import Vector

from footfall import api
from footfall.cli.console import run_and_exit
from footfall.core.settings import limits
from footfall.scene import files
from footfall.scene.generated.course import add_path, extrude

NEARLY = 0.97  # a route's start and stop take a few more frames than its length alone


def walk(keys, legs, bones=None, ground=False, **settings):
    """Bake a straight route with about this many keys, or as many frames as a clip may have."""
    rig = api.add_creature(legs=legs, bones=bones)
    frames = NEARLY * min(keys / 4 / len(rig.data.bones), limits.MOST_FRAMES)
    clip = api.bake(rig).clip
    speed = min(clip.speed, 10 * clip.character.leg_length)
    length = speed * frames / 30
    if ground:
        settings["terrain"] = extrude(
            "Floor", [np.array([(-50, -1), (-50, 0), (length + 50, 0), (length + 50, -1)])], 1, 9
        )
    api.bake(rig, path=add_path("Path", np.array([(0, 0, 0), (0, -length, 0)]), "POLY", False), speed=speed, **settings)
    return rig


def export(keys, suffix):
    rig = walk(keys * 4 / 7, 8)  # far from the origin, an export keys every bone's location too
    with tempfile.TemporaryDirectory() as folder:
        api.export(rig, Path(folder) / f"walk{suffix}")


def triangles(count):
    """A short walk on a level with this many triangles of its own."""
    api.bake(api.add_creature(legs=4), terrain=scenes.tiles(count, linked=False), distance=5)


def near_triangles(count):
    """A short walk on a floor that is all near the route."""
    rig, land = api.add_creature(legs=4), scenes.tiles(count)
    for tile in land.objects:
        tile.location, tile.scale = (tile.location - Vector((90, 90, 0))) / 50, (0.02, 0.02, 1)
    api.bake(rig, terrain=land, distance=0.5)


def footsteps(count):
    path = add_path("Path", np.array([(0, 0, 0), (0, -100, 0)]), "POLY", False)
    api.bake(api.add_creature(legs=4), path=path, stride=400 / count / NEARLY, speed=1)


JOBS = {
    "biped": lambda share: walk(share * limits.MOST_KEYS, 2),
    "centipede": lambda share: walk(share * limits.MOST_KEYS, 100, 8),
    "pegs": lambda share: walk(share * limits.MOST_KEYS, 100, 1),
    "terrain": lambda share: walk(share * limits.MOST_KEYS, 8, ground=True),
    "reduced": lambda share: walk(share * limits.MOST_KEYS, 8, reduce_keys=True),
    "footsteps": lambda share: footsteps(share * limits.MOST_FOOTSTEPS),
    "triangles": lambda share: triangles(share * limits.MOST_TRIANGLES),
    "near": lambda share: near_triangles(share * limits.MOST_NEAR_TRIANGLES),
    "glb": lambda share: export(share * limits.MOST_KEYS, ".glb"),
    "fbx": lambda share: export(share * limits.MOST_KEYS, ".fbx"),
}


def main(share="1", *names):
    if len(names) != 1:
        for name in names or JOBS:
            subprocess.run([sys.executable, __file__, share, name], stdout=subprocess.DEVNULL)
        return
    files.start_empty()
    JOBS[names[0]](float(share))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{names[0]:<10}{peak / 1e9:5.2f} GB{time.process_time():6.0f} s", file=sys.stderr, flush=True)


if __name__ == "__main__":
    run_and_exit(lambda _: main(*sys.argv[1:]), verbose=True)
