// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import * as THREE from "three";
import { Clip, libraryOf } from "./clips.js";
import { FootPlacement, standing } from "./foot_placement.js";
import { add, clamp, degToRad, flat, isZero, toward, vector, yawed } from "./math.js";
import { Motion } from "./motion.js";
import { Stance } from "./stance.js";

// Steers a character that Footfall exported. footfall.d.ts says what each field is. All constants are tuned.

const GRACE = 0.12; // seconds that a jump may be asked for too late or too early, and before a fall begins
const SLOT_FADE = 0.15; // seconds
const GLANCING = 0.3; // the least share of its push that takes the character along a wall
const LONGEST_TICK = 1 / 45; // seconds; a longer frame is taken in parts, or a sprint could pass through a wall
const LONGEST_FRAME = 0.25; // seconds; the time that a hidden tab has missed is not made up

export class Character extends THREE.Group {
  direction = vector();
  facing = vector();
  steering = new THREE.Vector2();
  turning = 0;
  pace = 1;
  crouching = false;
  response = 0.3;
  turnRate = 90;
  slopeSlowing = 3;
  airControl = 0.3;
  velocity = vector();

  #gltf;
  #library;
  #motion;
  #stance;
  #mixer;
  #lower = new Set(); // the names of the bones that are in a leg or carry one
  #actions = { whole: new Map(), upper: new Map() };
  #upper = null; // { clip, time, weight, stopped }
  #own = null; // what plays on the whole body
  #aloft = 0; // seconds since the floor was left
  #jumpAsked = Infinity; // seconds ago

  constructor(gltf, { ground, solid = ground, data }) {
    super();
    const { body, legs } = (this.#library = libraryOf(gltf, data));
    Object.assign(this, { gravity: body.gravity, jumpHeight: body.jump_height, stepHeight: body.step_height });
    this.crouchHeight = body.crouch_height;
    this.rotation.order = "YXZ";
    this.add(gltf.scene);
    standing(this.#library).decompose(gltf.scene.position, gltf.scene.quaternion, gltf.scene.scale);
    this.feet = new FootPlacement(gltf, { ground, data });
    this.feet.addEventListener("footstep", (event) => this.dispatchEvent({ ...event }));
    [this.#gltf, this.#mixer] = [gltf, new THREE.AnimationMixer(gltf.scene)];
    [this.#motion, this.#stance] = [new Motion(this.#library), new Stance(this, body, solid)];
    for (const bone of legs
      .flatMap((leg) => [leg.hip, leg.engine_foot])
      .map((name) => gltf.scene.getObjectByName(name))) {
      bone.traverse(({ name }) => this.#lower.add(name));
      bone.traverseAncestors(({ name }) => this.#lower.add(name));
    }
  }

  get playing() {
    return this.#motion.playing.name;
  }

  get onFloor() {
    return this.#stance.onFloor;
  }

  jump() {
    this.#jumpAsked = 0;
  }

  play(name, upperBody = false) {
    const animation = THREE.AnimationClip.findByName(this.#gltf.animations, name);
    if (!this.#library.clips.has(name)) {
      const names = this.#gltf.animations.map((each) => each.name).join(", ");
      if (!animation) throw new Error(`The model has no clip named '${name}'. It has: ${names}.`);
      this.#library.clips.set(name, new Clip(animation));
    }
    const clip = this.#library.clips.get(name);
    if (upperBody) this.#upper = { clip, time: 0, weight: this.#upper?.weight ?? 0 };
    else if (this.#motion.state !== "flight") this.#motion.perform((this.#own = clip));
  }

  stopClip() {
    if (this.#upper) this.#upper.stopped = true;
    this.#motion.stopPerforming();
  }

  update(seconds) {
    const total = clamp(seconds, 0, LONGEST_FRAME);
    const ticks = Math.ceil(total / LONGEST_TICK);
    for (let tick = 0; tick < ticks; tick++) this.#tick(total / ticks);
  }

  #tick(delta) {
    const [motion, jumpSpeed] = [this.#motion, Math.sqrt(2 * this.gravity * this.jumpHeight)];
    const wasFlying = motion.state === "flight";
    this.#tellMotion(jumpSpeed);
    if (this.#jumpAsked < GRACE && this.#aloft < GRACE && !wasFlying) {
      this.#jumpAsked = Infinity;
      motion.jump();
    }
    this.#jumpAsked += delta;
    motion.update(delta);
    const flying = motion.state === "flight";
    // The move takes a whole frame's gravity off first.
    if (flying && !wasFlying) this.velocity.y = jumpSpeed + (this.gravity * delta) / 2;
    const slowing = this.#move(delta, flying);
    this.#animate(delta);
    Object.assign(this.feet, {
      grounded: motion.state !== "flight",
      strideScale: motion.strideScale * slowing,
      turnLead: motion.turnLead,
    });
    this.feet.update(delta);
  }

  #tellMotion(jumpSpeed) {
    const [steering, { wall }, yaw] = [vector(this.steering.x, 0, this.steering.y), this.#stance, this.rotation.y];
    let way = add(flat(this.direction), yawed(steering, yaw)).clampLength(0, 1);
    if (way.dot(wall) < 0) {
      const along = way.clone().projectOnPlane(wall);
      way = along.length() > GLANCING * way.length() ? along : vector();
    }
    const facesTravel = isZero(this.facing) && isZero(steering);
    const faced = yawed(facesTravel ? way : this.facing, -yaw);
    const { pace, airControl } = this;
    this.#stance.crouch(this.crouching && this.#motion.canCrouch);
    Object.assign(this.#motion, {
      pace,
      crouching: this.#stance.crouched,
      airControl,
      facesTravel,
      wish: yawed(way, -yaw),
      bearing: isZero(faced) ? 0 : Math.atan2(faced.x, faced.z),
      turning: clamp(this.turning, -1, 1),
      response: Math.max(this.response, 1e-3),
      turnRate: degToRad(this.turnRate),
      flight: (1 - this.velocity.y / Math.max(jumpSpeed, 1e-3)) / 2,
    });
  }

  /** Returns the share of its speed that the slope leaves the character. */
  #move(delta, flying) {
    const [motion, stance] = [this.#motion, this.#stance];
    const slowing = 1 / (1 + this.slopeSlowing * stance.grade ** 2);
    this.rotation.y += motion.yawRate * delta;
    const { x, z } = yawed(motion.velocity, this.rotation.y).multiplyScalar(slowing);
    this.velocity.set(x, this.velocity.y - this.gravity * delta, z);
    stance.move(delta, motion.yawRate);
    const wall = yawed(stance.wall, -this.rotation.y);
    if (stance.onFloor && motion.velocity.dot(wall) < 0) motion.velocity.projectOnPlane(wall);
    this.#aloft = stance.onFloor ? 0 : this.#aloft + delta;
    if (flying && stance.onFloor) motion.land();
    else if (!flying && this.#aloft > GRACE) motion.fall();
    return slowing;
  }

  #animate(delta) {
    const [{ weights, times, state }, upper, finished] = [this.#motion, this.#upper, []];
    for (const part of Object.values(this.#actions)) for (const action of part.values()) action.weight = 0;
    for (const [clip, weight] of weights)
      Object.assign(this.#action("whole", clip).play(), { weight, time: times.get(clip) });
    if (upper) {
      const { loop, seconds, name } = upper.clip;
      upper.time = loop ? (upper.time + delta) % seconds : Math.min(upper.time + delta, seconds);
      if (!upper.stopped && !loop && upper.time > seconds - SLOT_FADE) {
        upper.stopped = true;
        finished.push(name);
      }
      upper.weight = toward(upper.weight, upper.stopped ? 0 : 1, delta / SLOT_FADE);
      // A mixer shares each bone out by weight, and the clips below weigh 1 together.
      const weight = upper.weight / Math.max(1 - upper.weight, 1e-4);
      Object.assign(this.#action("upper", upper.clip).play(), { weight, time: upper.time });
      if (!weight) this.#upper = null;
    }
    this.#mixer.update(0);
    if (this.#own && state !== "own") {
      finished.push(this.#own.name);
      this.#own = null;
    }
    for (const clip of finished) this.dispatchEvent({ type: "clipfinished", clip });
  }

  /** The character moves itself, so no clip moves the root. */
  #action(part, clip) {
    if (!this.#actions[part].has(clip)) {
      const plays = ({ nodeName, propertyName }) =>
        part === "upper"
          ? !this.#lower.has(nodeName)
          : !clip.rootMotion || nodeName !== this.#library.engine_root || propertyName.startsWith("footfall");
      const tracks = clip.animation.tracks.filter(({ name }) => plays(THREE.PropertyBinding.parseTrackName(name)));
      this.#actions[part].set(clip, this.#mixer.clipAction(new THREE.AnimationClip(clip.name, clip.seconds, tracks)));
    }
    return this.#actions[part].get(clip);
  }
}
