// A Footfall set, blended by direction and moved by root motion. Sends "footstep" events.
import * as THREE from "three";

const RESPONSE = 5; // steering units a second
const UP = new THREE.Vector3(0, 1, 0);
const { clamp, degToRad, euclideanModulo } = THREE.MathUtils;
const nodeName = THREE.PropertyBinding.sanitizeNodeName;

/** One looping clip, with the root's tracks taken out so that they can move the character instead. */
class Loop {
  constructor(clip, root, mixer) {
    this.facts = clip.userData.footfall;
    const take = (property) => {
      const index = clip.tracks.findIndex((track) => track.name === `${nodeName(root)}.${property}`);
      return clip.tracks.splice(index, 1)[0].createInterpolant();
    };
    this.position = take("position");
    this.rotation = take("quaternion");
    this.action = mixer.clipAction(clip).play();
  }

  /** The root's matrix after this many cycles, up to 2. */
  rootAt(cycles) {
    if (cycles > 1) return this.rootAt(1).multiply(this.rootAt(0).invert()).multiply(this.rootAt(cycles - 1));
    const time = cycles * this.facts.seconds;
    const rotation = new THREE.Quaternion().fromArray(this.rotation.evaluate(time));
    return new THREE.Matrix4().makeRotationFromQuaternion(rotation).setPosition(...this.position.evaluate(time));
  }

  /** The legs that land while the phase advances by `cycles`. */
  *landings(phase, cycles) {
    const { contacts, seconds } = this.facts;
    for (const [leg, spans] of Object.entries(contacts)) {
      for (const [down] of spans) {
        const carriedOver = down === 0 && spans.at(-1)[1] > seconds - 1e-5;
        if (!carriedOver && euclideanModulo(down / seconds - phase, 1) < cycles) yield leg;
      }
    }
  }
}

export class Character extends THREE.Group {
  /** x is to the left and y is ahead: 1 walks and 2 runs. */
  steering = new THREE.Vector2();
  /** 1 is left and -1 is right. */
  turning = 0;

  #place = new THREE.Vector2();
  #turn = 0;
  #phase = 0;

  constructor({ scene, animations }) {
    super();
    this.add(scene);
    const { root, legs } = scene.userData.footfall;
    this.soles = new Map();
    for (const { name, foot, sole } of legs) {
      const marker = new THREE.Object3D();
      marker.position.fromArray(sole);
      scene.getObjectByName(nodeName(foot)).attach(marker);
      this.soles.set(name, marker);
    }
    this.mixer = new THREE.AnimationMixer(scene);
    const looping = animations.filter((clip) => clip.userData.footfall.loop);
    this.loops = new Map(looping.map((clip) => [clip.userData.footfall.name, new Loop(clip, root, this.mixer)]));
  }

  update(seconds) {
    const most = RESPONSE * seconds;
    this.#place.add(this.steering.clone().sub(this.#place).clampLength(0, most));
    this.#turn += clamp(this.turning - this.#turn, -most, most);
    const moving = Math.min(Math.abs(this.#place.x) + Math.abs(this.#place.y), 1);
    const weights = this.#weights(moving);

    // The loops are phase-aligned, so all advance by the same share of a cycle, at the leading one's tempo.
    const [name, weight] = Object.entries(weights).reduce((a, b) => (b[0] !== "Idle" && b[1] > a[1] ? b : a));
    const leading = this.loops.get(weight > 1e-6 ? name : "Idle");
    const cycles = Math.min(seconds / leading.facts.seconds, 1);
    const step = new THREE.Vector3();
    let yaw = degToRad(this.loops.get("TurnLeft").facts.turn_rate) * this.#turn * moving * seconds;
    for (const [name, loop] of this.loops) {
      loop.action.weight = weights[name] ?? 0;
      loop.action.time = ((this.#phase + cycles) % 1) * loop.facts.seconds;
      const move = loop.rootAt(this.#phase).invert().multiply(loop.rootAt(this.#phase + cycles));
      step.addScaledVector(new THREE.Vector3().setFromMatrixPosition(move), loop.action.weight);
      yaw += new THREE.Euler().setFromRotationMatrix(move, "YXZ").y * loop.action.weight;
    }
    this.mixer.update(0);
    this.position.add(step.applyQuaternion(this.quaternion));
    this.rotateOnWorldAxis(UP, yaw);

    for (const leg of leading.landings(this.#phase, cycles)) {
      this.dispatchEvent({ type: "footstep", leg, spot: this.soles.get(leg).getWorldPosition(new THREE.Vector3()) });
    }
    this.#phase = (this.#phase + cycles) % 1;
  }

  /** Each clip's share of the pose. They add up to 1. */
  #weights(moving) {
    const { x, y } = this.#place;
    const share = moving / (Math.abs(x) + Math.abs(y) || 1);
    const running = clamp(y - 1, 0, 1);
    const onTheSpot = this.#turn * (1 - moving);
    return {
      Walk: Math.max(y, 0) * share * (1 - running),
      Run: Math.max(y, 0) * share * running,
      WalkBack: Math.max(-y, 0) * share,
      StrafeLeft: Math.max(x, 0) * share,
      StrafeRight: Math.max(-x, 0) * share,
      TurnLeft: Math.max(onTheSpot, 0),
      TurnRight: Math.max(-onTheSpot, 0),
      Idle: 1 - moving - Math.abs(onTheSpot),
    };
  }
}
