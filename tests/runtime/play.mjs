// Plays trials.json with hero.glb, and writes what it sees on each frame to played.json. See support/levels.py.
import { readFileSync, writeFileSync } from "node:fs";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Character, FootPlacement, PlayerInput, raycastGround } from "./footfall.js";

const loader = new GLTFLoader().register(() => ({ name: "no images", loadTexture: async () => null }));
const gltf = await loader.parseAsync(new Uint8Array(readFileSync("hero.glb")).buffer, "");
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

function mesh(part) {
  const geometry = new THREE.BufferGeometry().setFromPoints(part.corners.map((corner) => new THREE.Vector3(...corner)));
  return Object.assign(new THREE.Mesh(geometry), { part });
}

/** Only the feet are Footfall's: an ordinary mixer plays Walk, and the ground's height carries the model. */
function ownController(model, ground, speed) {
  const hero = new THREE.Group().add(model.scene);
  const feet = new FootPlacement(model, { ground });
  const mixer = new THREE.AnimationMixer(model.scene);
  const { tracks, duration } = THREE.AnimationClip.findByName(model.animations, "Walk");
  const travels = ({ name }) => name === `${model.scene.userData.footfall.engine_root}.position`;
  mixer
    .clipAction(
      new THREE.AnimationClip(
        "Walk",
        duration,
        tracks.filter((track) => !travels(track)),
      ),
    )
    .play();
  feet.addEventListener("footstep", (event) => hero.dispatchEvent({ ...event }));
  hero.update = (seconds) => {
    hero.position.z += speed * seconds;
    hero.position.y = ground(hero.position.clone().setY(50), new THREE.Vector3(0, -1, 0), 100).point.y;
    mixer.update(seconds);
    feet.update(seconds);
  };
  return hero;
}

function play({ parts, lines, own_controller: speed }) {
  const [meshes, scene] = [parts.map(mesh), clone(gltf.scene)];
  const [ground, solid] = ["seen", "solid"].map((kind) => raycastGround(meshes.filter(({ part }) => part[kind])));
  scene.updateMatrixWorld(true);
  const soles = scene.userData.footfall.legs.map(({ points }) =>
    points.map(([name, point]) => [
      scene.getObjectByName(name),
      scene.getObjectByName(name).worldToLocal(new THREE.Vector3(...point)),
    ]),
  );
  const model = { scene, animations: gltf.animations };
  const hero = speed ? ownController(model, ground, speed) : new Character(model, { ground, solid });
  const [keys, camera, events] = [new EventTarget(), new THREE.PerspectiveCamera(), []];
  let input;
  camera.lookAt(1, 0, 0);
  hero.addEventListener("footstep", ({ leg }) => events.push(leg));
  hero.addEventListener("clipfinished", ({ clip }) => events.push(clip));
  for (let frame = 0; frame < 20; frame++) hero.update(1 / 60);

  function act(key, value) {
    if (key === "press") {
      input = new PlayerInput(keys);
      keys.dispatchEvent(Object.assign(new Event("keydown"), { code: `Key${value}` }));
    } else if (typeof hero[key] === "function") hero[key](...value);
    else if (Array.isArray(value)) hero[key].fromArray(value);
    else hero[key] = value;
  }

  function frame() {
    for (const each of meshes) each.position.addScaledVector(new THREE.Vector3(...each.part.velocity), 1 / 60);
    for (const each of meshes) each.updateMatrixWorld();
    input?.steer(hero, camera);
    hero.update(1 / 60);
    hero.updateMatrixWorld(true);
    const joints = {};
    scene.traverse((node) => node.isBone && (joints[node.name] = node.getWorldPosition(new THREE.Vector3()).toArray()));
    return {
      joints,
      soles: soles.map((leg) => leg.map(([bone, point]) => point.clone().applyMatrix4(bone.matrixWorld).toArray())),
      position: hero.position.toArray(),
      yaw: hero.rotation.y,
      clip: hero.playing ?? "Walk",
      events: events.splice(0),
    };
  }

  return lines.map(([seconds, inputs]) => {
    events.length = 0;
    for (const [key, value] of Object.entries(inputs)) act(camel(key), value);
    return Array.from({ length: Math.round(60 * seconds) }, frame);
  });
}

writeFileSync("played.json", JSON.stringify(JSON.parse(readFileSync("trials.json")).map(play)));
