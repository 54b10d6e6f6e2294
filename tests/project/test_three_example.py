"""The manual's code for three.js in Node.js, and the example in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from footfall import api
from footfall.jobs.bake.sets import bake_set
from support import rigs
from support.exports import NODE, require_node_packages
from support.levels import add_three

EXAMPLE = Path(__file__).parents[2] / "examples" / "three"
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def run_in_node(folder, script):
    require_node_packages()
    add_three(folder)
    return json.loads(subprocess.check_output(["node", script], cwd=folder))


@pytest.mark.parametrize("number", [0, 1])
def test_the_manuals_snippets_move_the_model(scene, tmp_path, number):
    bake_set(rig := rigs.humanoid(), ["Idle", "Walk"])
    api.export(rig, tmp_path / "hero.glb", engine_setup=True)
    snippet = re.findall(r"```js\n(.*?)```", (EXAMPLE.parents[1] / "docs/engines-web.md").read_text(), re.S)[number]
    page = """
        import { readFileSync } from "node:fs";
        import * as THREE from "three";
        import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
        GLTFLoader.prototype.loadAsync = function (name) {
          return this.parseAsync(new Uint8Array(readFileSync(name)).buffer, "");
        };
        const scene = new THREE.Scene(), heights = [], keys = new EventTarget();
        const camera = new THREE.PerspectiveCamera(), level = new THREE.Mesh(new THREE.BoxGeometry(9, 1e-6, 9));
        globalThis.addEventListener = keys.addEventListener.bind(keys);
        const foot = () => scene.getObjectByName("footL").getWorldPosition(new THREE.Vector3());
        const renderer = {
          setAnimationLoop: (frame) => {
            keys.dispatchEvent(Object.assign(new Event("keydown"), { code: "KeyW" }));
            for (let now = 0; now < 2000; now += 100) frame(now);
          },
          render: () => heights.push(foot().y),
        };
    """
    (tmp_path / "page.js").write_text(f"{page}{snippet}console.log(JSON.stringify(heights));")
    assert np.ptp(run_in_node(tmp_path, "page.js")) > 0.02


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_in_a_browser_keys_take_the_character_over_the_level(scene, tmp_path):
    require_node_packages()
    bake_set(rig := rigs.humanoid(), ["Idle", "Walk", "Run", "Start", "Stop", "JumpStart", "Fall", "Land"])
    api.export(rig, tmp_path / "hero.glb", engine_setup=True)
    for script in (EXAMPLE / "main.js", EXAMPLE / "level.js", NODE / "drive_example.js"):
        shutil.copy(script, tmp_path)
    add_three(tmp_path)
    page = tmp_path / "index.html"
    page.write_text((EXAMPLE / "index.html").read_text().replace('src="main.js"', 'src="drive_example.js"'))

    flags = [
        "--headless",
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
        "--no-first-run",
        "--disable-component-update",
        "--disable-sync",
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
    seen = report["seen"]
    assert report["triangles"] > 500 and report["prints"] > 15
    assert 0 < seen["rest"]["to"][2] < 0.2
    assert seen["jump"]["clips"] == ["JumpStart", "Fall", "Land", "Idle"] and seen["jump"]["top"] > 0.3
    assert seen["climb"]["clips"] == ["Start", "Walk"] and seen["climb"]["to"][1] > 0.6
    assert seen["over"]["top"] > 1 and "Run" in seen["over"]["clips"] and "Fall" not in seen["over"]["clips"]
    assert seen["left"]["to"][:2] == [pytest.approx(2.5, abs=1.2), pytest.approx(0, abs=0.01)]
    assert seen["left"]["yaw"] == pytest.approx(np.pi / 2, abs=0.01)
