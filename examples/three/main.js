// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// Steers the character from the keyboard, follows it, and leaves a print at each footstep.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Character } from "./character.js";

const MOST_PRINTS = 120;

const gltf = await new GLTFLoader().loadAsync("hero.glb").catch((error) => {
  document.querySelector("p").textContent =
    "Make the character first: footfall bake RIG -o examples/three/hero.glb --clips full --placement origin";
  throw error;
});
export const character = new Character(gltf);
const size = Math.max(...new THREE.Box3().setFromObject(character).getSize(new THREE.Vector3()));

const scene = new THREE.Scene();
scene.background = new THREE.Color(0xdde4ea);
scene.fog = new THREE.Fog(scene.background, 3 * size, 9 * size);
const sun = new THREE.DirectionalLight(0xffffff, 2);
export const prints = new THREE.Group();
scene.add(character, prints, sun, new THREE.HemisphereLight(0xffffff, 0x667788, 1.5));
const floor = new THREE.Mesh(new THREE.CircleGeometry(2 * size), new THREE.ShadowMaterial({ opacity: 0.25 }));
floor.rotateX(-Math.PI / 2);
character.traverse((part) => (part.castShadow = true));
scene.add(floor);
floor.receiveShadow = sun.castShadow = true;
sun.target = character;
Object.assign(sun.shadow.camera, { left: -size, right: size, bottom: -size, top: size, near: size / 9, far: 5 * size });

const disc = new THREE.CircleGeometry(0.03 * size).rotateX(-Math.PI / 2);
const ink = new THREE.MeshBasicMaterial({ color: 0x445566 });
character.addEventListener("footstep", ({ spot }) => {
  const print = new THREE.Mesh(disc, ink);
  print.position.set(spot.x, 0, spot.z);
  prints.add(print);
  if (prints.children.length > MOST_PRINTS) prints.remove(prints.children[0]);
});

const ONE_SHOTS = {
  Space: "JumpStart",
  Digit1: "TurnLeft90",
  Digit2: "TurnRight90",
  Digit3: "TurnLeft180",
  Digit4: "TurnRight180",
};
const held = new Set();
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keydown", (event) => character.perform(ONE_SHOTS[event.code]));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
const axis = (negative, positive) => held.has(positive) - held.has(negative);

const camera = new THREE.PerspectiveCamera(45, 1, size / 20, 30 * size);
export const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
function fit() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", fit);
fit();

/** The loop that the keys ask for, or the nearest that the set has. */
function wantedLoop() {
  const side = (sign) => ["Right", "", "Left"][sign + 1];
  const [ahead, across, turn] = [axis("KeyS", "KeyW"), side(axis("KeyD", "KeyA")), side(axis("KeyE", "KeyQ"))];
  const crouch = held.has("KeyC") ? "Crouch" : "";
  let names = [turn && `Turn${turn}`, `${crouch}Idle`];
  if (ahead || across) {
    const way = (ahead < 0 ? "Back" : ahead && across ? "Forward" : "") + across;
    const running = held.has("ShiftLeft") || held.has("ShiftRight");
    const gaits = [running && held.has("KeyF") && "Sprint", running && "Run", `${crouch}Walk`, "Walk", "Strafe"];
    names = [...gaits.flatMap((gait) => [!way && turn && `${gait}Arc${turn}`, gait + way]), "Walk"];
  }
  return names.find((name) => character.clips.has(name)) ?? "Idle";
}

export function advance(seconds) {
  character.wanted = wantedLoop();
  character.update(seconds);
}

export function draw() {
  const target = character.position.clone().setY(0.35 * size);
  camera.position.set(-1.4, 0.9, -1.7).multiplyScalar(size).add(target);
  sun.position.set(-1, 2, 0.5).multiplyScalar(size).add(target);
  floor.position.set(target.x, -0.002 * size, target.z);
  camera.lookAt(target);
  renderer.render(scene, camera);
}

let before;
renderer.setAnimationLoop((now) => {
  advance(Math.min((now - (before ?? now)) / 1000, 0.1));
  before = now;
  draw();
});
