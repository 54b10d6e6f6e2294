// Reads exports with three.js and Khronos's validator, and prints what they see as JSON.
// Each line of the input is a JSON list of files, and gets one line back. Starting takes longer than most files do.
import { readFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { createInterface } from "node:readline";
import validator from "gltf-validator";
import * as THREE from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node has no images, and poses need none.
THREE.TextureLoader.prototype.load = () => new THREE.Texture();
globalThis.window = globalThis;
globalThis.ProgressEvent ??= class {};
const withoutTextures = () => ({ name: "no-textures", loadTexture: async () => new THREE.Texture() });

async function load(path) {
  const bytes = readFileSync(path);
  const buffer = bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length);
  if (extname(path).toLowerCase() === ".fbx") {
    const scene = new FBXLoader().parse(buffer, "");
    return { scene, animations: scene.animations };
  }
  const beside = (uri) => readFileSync(join(dirname(path), decodeURIComponent(uri)));
  const report = await validator.validateBytes(new Uint8Array(buffer), {
    externalResourceFunction: async (uri) => new Uint8Array(beside(uri)),
  });
  const manager = new THREE.LoadingManager().setURLModifier(
    (uri) => `data:application/octet-stream;base64,${beside(uri).toString("base64")}`,
  );
  const gltf = await new GLTFLoader(manager).register(withoutTextures).parseAsync(buffer, "");
  return { ...gltf, errors: report.issues.messages.filter((message) => message.severity === 0) };
}

function play(scene, clip, bones, skins) {
  const times = clip.tracks.reduce((most, track) => (track.times.length > most.length ? track.times : most), []);
  const mixer = new THREE.AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce).play();
  action.clampWhenFinished = true;
  const point = new THREE.Vector3();
  const joints = [];
  let firstBounds;
  for (const time of times) {
    action.paused = false;
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    joints.push(bones.map((bone) => bone.getWorldPosition(point).toArray()));
    if (firstBounds) continue;
    const box = new THREE.Box3();
    for (const skin of skins) box.expandByObject(skin, true);
    firstBounds = [box.min.toArray(), box.max.toArray()];
  }
  mixer.stopAllAction();
  return { seconds: clip.duration, times: [...times], joints, firstBounds, extras: clip.userData };
}

async function read(path) {
  const { scene, animations, errors = [] } = await load(path);
  const bones = [];
  const skins = [];
  scene.traverse((node) => {
    // FBXLoader nests a twin under a bone for each further mesh that it moves.
    if (node.isBone && node.parent.name !== node.name) bones.push(node);
    if (node.isSkinnedMesh) skins.push(node);
  });
  return {
    errors,
    bones: bones.map((bone) => bone.userData.originalName ?? bone.userData.name),
    meshes: skins.length,
    clips: Object.fromEntries(animations.map((clip) => [clip.name, play(scene, clip, bones, skins)])),
  };
}

console.log = console.info = console.error; // The loaders' remarks are no answer.
for await (const line of createInterface({ input: process.stdin })) {
  const found = [];
  for (const path of JSON.parse(line)) found.push(await read(path));
  process.stdout.write(`${JSON.stringify(found)}\n`);
}
