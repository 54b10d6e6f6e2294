"""The three.js example, steered in Node.js and in headless Chromium."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from footfall import api
from footfall.jobs.bake.sets import bake_set
from support import rigs
from support.exports import NODE, require_node_packages, sidecar

EXAMPLE = Path(__file__).parents[2] / "examples" / "three"
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def run_in_node(folder, script, *words):
    require_node_packages()
    (folder / "package.json").write_text('{"type": "module"}')
    for part in ("build", "examples/jsm/loaders", "examples/jsm/utils"):
        shutil.copytree(NODE / "node_modules/three" / part, folder / "node_modules/three" / part)
    shutil.copy(NODE / "node_modules/three/package.json", folder / "node_modules/three")
    return json.loads(subprocess.check_output(["node", script, *words], cwd=folder))


def test_the_character_goes_from_any_loop_to_any_other(scene, tmp_path):
    bake_set(rig := rigs.humanoid())
    speeds = {clip["name"]: clip["speed"] for clip in sidecar(api.export(rig, tmp_path / "hero.glb"))["clips"]}
    for script in (EXAMPLE / "character.js", NODE / "steer.mjs"):
        shutil.copy(script, tmp_path)
    seen = run_in_node(tmp_path, "steer.mjs", "hero.glb")
    assert {"StrafeLeft", "Idle"} < {name for name, _ in seen}
    assert [speed for _, speed in seen] == pytest.approx([speeds[name] for name, _ in seen], abs=0.02)


def test_the_manuals_snippet_moves_the_model(scene, tmp_path):
    api.bake(rig := rigs.humanoid())
    api.export(rig, tmp_path / "hero.glb")
    (snippet,) = re.findall(r"```js\n(.*?)```", (EXAMPLE.parents[1] / "docs/engines-web.md").read_text(), re.S)
    page = """
        import { readFileSync } from "node:fs";
        import * as THREE from "three";
        import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
        GLTFLoader.prototype.loadAsync = function (name) {
          return this.parseAsync(new Uint8Array(readFileSync(name)).buffer, "");
        };
        const scene = new THREE.Scene(), camera = null, heights = [];
        const foot = () => scene.getObjectByName("footL").getWorldPosition(new THREE.Vector3());
        const renderer = {
          setAnimationLoop: (frame) => [0, 200, 400, 600, 800].forEach((now) => frame(now)),
          render: () => heights.push(foot().y),
        };
    """
    (tmp_path / "page.js").write_text(f"{page}{snippet}console.log(JSON.stringify(heights));")
    assert np.ptp(run_in_node(tmp_path, "page.js")) > 0.02


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_keys_steer_the_character_at_the_recorded_speeds_and_footsteps_arrive(scene, tmp_path):
    require_node_packages()
    rig = rigs.humanoid()
    bake_set(rig, "full", root_motion=True)
    clips = sidecar(api.export(rig, tmp_path / "hero.glb", placement="origin"))["clips"]
    for script in (*EXAMPLE.glob("*.js"), NODE / "drive_example.js"):
        shutil.copy(script, tmp_path)
    shutil.copytree(NODE / "node_modules/three/build", tmp_path / "node_modules/three/build")
    for folder in ("loaders", "utils"):
        addons = Path("node_modules/three/examples/jsm") / folder
        shutil.copytree(NODE / addons, tmp_path / addons)
    page = tmp_path / "index.html"
    page.write_text((EXAMPLE / "index.html").read_text().replace('src="main.js"', 'src="drive_example.js"'))

    flags = [
        "--headless",
        "--no-sandbox",  # CI runs as root
        "--allow-file-access-from-files",
        "--disable-background-networking",
        "--enable-unsafe-swiftshader",
        "--window-size=480,360",
        "--virtual-time-budget=20000",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
    ]
    done = subprocess.run([BROWSER, *flags, page.as_uri()], capture_output=True, text=True, timeout=180, check=True)
    title = re.search(r"<title>(\{.*\})</title>", done.stdout)
    assert title, done.stderr
    report = json.loads(title[1])
    assert report["triangles"] > 500
    assert {"RunToWalk", "Stop", "JumpStart", "Fall", "Land", "TurnLeft90", "Start", "WalkArcLeft"} < {
        *report["played"]
    }
    assert (report["heights"][0] > 0.3, report["heights"][1]) == (True, 0)
    for name, seen in report["seen"].items():
        clip = next(clip for clip in clips if clip["name"] == name)
        way = np.radians(clip["direction"])
        expected = clip["speed"] * np.array([np.sin(way), 0, np.cos(way)])
        assert [seen["velocity"][axis] for axis in "xyz"] == pytest.approx(expected, rel=0.01, abs=0.03), name
        assert seen["turn_rate"] == pytest.approx(clip["turn_rate"], abs=0.5), name
        assert seen["steps"] == (0 if name == "Idle" else pytest.approx(4 / clip["seconds"], abs=1)), name
