"""Levels for an exported character, played in Godot or three.js, and how well its feet meet them. Y is up."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from .exports import NODE, require_node_packages

GODOT = shutil.which(os.environ.get("GODOT", "godot"))
RUNNERS = Path(__file__).parents[1] / "runtime"
RATE = 60
TOUCH = 0.01  # leg lengths
STILL = 0.02  # leg lengths a second


def ground(*profile, bank=0.0, solid=True, seen=True, velocity=(0, 0, 0)):
    """A wide strip through points (z, y), which rises to the left by `bank`."""
    corners = []
    for near, far in pairwise(profile):
        a, b, c, d = ([x, y + bank * x, z] for x, (z, y) in ((-30, near), (-30, far), (30, far), (30, near)))
        corners += [a, b, c, a, c, d]
    return {"corners": corners, "solid": solid, "seen": seen, "velocity": velocity}


def floor(**more):
    return ground((-60, 0), (60, 0), **more)


def ramp(degrees):
    return ground((-5, 0), (2, 0), (42, 40 * np.tan(np.radians(degrees))))


def stairs(rise, tread=0.28, count=50, **more):
    steps = [(2 + tread * step, rise * (step + up)) for step in range(count) for up in (0, 1)]
    return ground((-5, 0), *steps, (60, rise * count), **more)


def trial(parts, *lines, own_controller=0):
    """Each line is seconds, and what is set on the character or called as they begin."""
    return {"parts": parts, "lines": lines, "own_controller": own_controller}


@dataclass(frozen=True)
class Stretch:
    """What was seen on each frame of one line."""

    frames: list
    parts: list
    leg_length: float

    def __getitem__(self, name):
        return np.array([frame[name] for frame in self.frames])

    @property
    def clips(self):
        return list(dict.fromkeys(frame["clip"] for frame in self.frames))

    @property
    def events(self):
        return [event for frame in self.frames for event in frame["events"]]

    @property
    def moved(self):
        return self["position"][-1] - self["position"][0]

    def joints(self, *names):
        return np.array([[frame["joints"][name] for name in names or frame["joints"]] for frame in self.frames])

    def soles(self, leg):
        return np.array([frame["soles"][leg] for frame in self.frames])

    def faults(self):
        """The worst slide, sink and float of any foot, in percent of leg length."""
        corners = [corner for part in self.parts if part["seen"] for corner in part["corners"]]
        tree = BVHTree.FromPolygons(corners, np.arange(len(corners)).reshape(-1, 3).tolist())
        worst = np.zeros(3)
        for leg in range(len(self.frames[0]["soles"])):
            soles = self.soles(leg)
            hits = [tree.ray_cast((x, y + 3, z), (0, -1, 0))[3] for x, y, z in soles.reshape(-1, 3).tolist()]
            heights = (np.array(hits, float).reshape(soles.shape[:2]) - 3) / self.leg_length
            moves = np.diff(soles[..., ::2], axis=0) / self.leg_length
            speeds = np.linalg.norm(moves, axis=2)
            touching, slid, slide = np.maximum(heights[1:], heights[:-1]) < TOUCH, np.zeros(2), 0.0
            for move, speed, touch in zip(moves, speeds, touching):
                slid = slid + move[touch][speed[touch].argmin()] if touch.any() else np.zeros(2)
                slide = max(slide, np.linalg.norm(slid))
            hover = heights[1:].min(1)[speeds.min(1) * RATE < STILL].max(initial=0)
            worst = np.maximum(worst, [slide, -heights.min(), hover])
        return 100 * worst


def require(engine):
    if engine == "web":
        require_node_packages()
    elif not GODOT:
        pytest.skip("needs Godot 4.5 or later, as `godot` or in $GODOT")


def play(engine, folder, trials):
    """Play named trials with the hero that was exported into the folder. Returns each one's stretches."""
    (folder / "trials.json").write_text(json.dumps(list(trials.values())))
    if engine == "godot":
        shutil.copy(RUNNERS / "play.gd", folder)
        (folder / "project.godot").write_text("config_version=5\n")
        godot = [GODOT, "--headless", "--path", folder]
        commands = [[*godot, "--import"], [*godot, "--fixed-fps", str(RATE), "--quit-after", "90000", "-s", "play.gd"]]
    else:
        shutil.copy(RUNNERS / "play.mjs", folder)
        add_three(folder)
        commands = [["node", "play.mjs"]]
    for command in commands:
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, timeout=500, check=False)
        assert not done.returncode and "ERROR" not in done.stderr, done.stderr[:3000]
    size = json.loads((folder / "hero.footfall.json").read_text())["body"]["leg_length"]
    played = json.loads((folder / "played.json").read_text())
    return {
        name: [Stretch(frames, each["parts"], size) for frames in lines]
        for (name, each), lines in zip(trials.items(), played, strict=True)
    }


def add_three(folder):
    (folder / "package.json").write_text('{"type": "module"}')
    for part in ("build", "examples/jsm/loaders", "examples/jsm/utils", "examples/jsm/controls"):
        shutil.copytree(NODE / "node_modules/three" / part, folder / "node_modules/three" / part, dirs_exist_ok=True)
    shutil.copy(NODE / "node_modules/three/package.json", folder / "node_modules/three")
