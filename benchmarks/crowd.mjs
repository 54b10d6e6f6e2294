// Walks a number of characters up stairs.json for a number of frames. Run by run_time.py.
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Character, raycastGround } from "./footfall.js";

const [count, frames] = process.argv.slice(2).map(Number);
const { scene, animations } = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync("hero.glb")).buffer, "");
const corners = JSON.parse(readFileSync("stairs.json")).map((corner) => new THREE.Vector3(...corner));
const ground = raycastGround(new THREE.Mesh(new THREE.BufferGeometry().setFromPoints(corners)));
const heroes = Array.from({ length: count }, () => new Character({ scene: clone(scene), animations }, { ground }));
for (let frame = 0; frame < frames; frame++) {
  heroes.forEach((hero, index) => {
    if (frame % 400 === 0) hero.position.set(index - 25, 0, 0.5);
    hero.direction.set(0, 0, 1);
    hero.update(1 / 60);
  });
}
