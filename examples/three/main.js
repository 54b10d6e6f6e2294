// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// A small level for the character, with a camera that follows it and a print at each footstep.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Level } from "./level.js";

const MOST_PRINTS = 120;

const [{ Character, PlayerInput, raycastGround }, gltf] = await Promise.all([
  import("./footfall.js"),
  new GLTFLoader().loadAsync("hero.glb"),
]).catch((error) => {
  document.querySelector("p").textContent =
    "Make the character first: footfall bake RIG -o examples/three/hero.glb --clips full --engine-setup";
  throw error;
});
const size = gltf.scene.userData.footfall.body.leg_length;
const level = new Level(size);
export const character = new Character(gltf, { ground: raycastGround(level) });
character.traverse((part) => (part.castShadow = true));

const scene = new THREE.Scene();
scene.background = new THREE.Color(0xdde4ea);
scene.fog = new THREE.Fog(scene.background, 12 * size, 40 * size);
const sun = new THREE.DirectionalLight(0xffffff, 2);
Object.assign(sun, { castShadow: true, target: character });
Object.assign(sun.shadow.camera, {
  left: -6 * size,
  right: 6 * size,
  bottom: -6 * size,
  top: 6 * size,
  far: 30 * size,
});
sun.shadow.normalBias = 0.03 * size;
scene.add(level, character, sun, new THREE.HemisphereLight(0xffffff, 0x667788, 1.5));

export const prints = [];
const disc = new THREE.CircleGeometry(0.05 * size).rotateX(-Math.PI / 2).translate(0, 0.01 * size, 0);
const ink = new THREE.MeshBasicMaterial({ color: 0x445566 });
character.addEventListener("footstep", ({ spot }) => {
  prints.push(new THREE.Mesh(disc, ink));
  prints.at(-1).position.copy(spot);
  scene.add(prints.at(-1));
  if (prints.length > MOST_PRINTS) scene.remove(prints.shift());
});

export const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(50, 1, size / 10, 60 * size);
camera.position.set(0, 2.6, -5).multiplyScalar(size);
const orbit = Object.assign(new OrbitControls(camera, renderer.domElement), {
  enablePan: false,
  maxPolarAngle: Math.PI / 2,
});
orbit.target.set(0, size, 0);
orbit.update();
function fit() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", fit);
fit();

const input = new PlayerInput();

export function advance(seconds) {
  level.update(seconds);
  input.steer(character, camera);
  character.update(seconds);
  if (character.position.y < -10 * size) character.position.set(0, 0, 0);
  const lag = character.position
    .clone()
    .setY(character.position.y + size)
    .sub(orbit.target);
  lag.multiplyScalar(1 - Math.exp(-seconds / 0.15));
  orbit.target.add(lag);
  camera.position.add(lag);
  orbit.update();
}

export function draw() {
  sun.position.set(-4, 8, -2).multiplyScalar(size).add(character.position);
  renderer.render(scene, camera);
}

let before;
renderer.setAnimationLoop((now) => {
  advance(Math.min((now - (before ?? now)) / 1000, 0.1));
  before = now;
  draw();
});
