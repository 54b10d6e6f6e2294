// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import * as THREE from "three";
import { level, libraryOf } from "./clips.js";
import { Foot } from "./foot.js";
import { Ground } from "./ground.js";
import { Limb } from "./limb.js";
import {
  AHEAD, LEFT, UP, about, add, easing, flat, inverse, lerp, originOf, placed, product, rotation, scaleOf, scaled,
  shift, smoothstep, sub, turned, vector, yawed,
} from "./math.js";

// Puts the feet on the level's own ground, whatever moves and animates the model.
// Lengths are in leg lengths, and times in seconds. All are tuned.

const TELEPORT = 1; // in one frame
const FARTHEST = 0.45; // from its clips, before a planted foot takes a step of its own
const FARTHEST_AT_REST = 0.05;
const DRAGGED = 0.01; // out of its leg's reach, from which a planted foot may be only half as far
const REST = 0.8; // shared among the feet: between two steps that tidy the stance
const DEEPEST_DROP = 0.4; // of the hips' height, for a leg to reach
const RISING = 0.25; // in which the body comes back up
const DROPPING = 0.06;
const FOLLOWING = 0.14; // in which it follows a change of slope
const TILTING = 0.12;
const LEAST_SPREAD = 0.25; // of the feet, for them to show a slope

/** From the model's space to the body's, which has its origin among the feet and faces +Z. */
export function standing({ forward, body }) {
  return rotation(UP, Math.atan2(forward[0], forward[2]))
    .setPosition(...body.origin)
    .invert();
}

export class FootPlacement extends THREE.EventDispatcher {
  placing = true;
  grounded = true;
  strideScale = 1;
  turnLead = 0;

  #model;
  #library;
  #ground;
  #feet;
  #root;
  #tops = [];
  #toModel;
  #ends; // how far ahead the last legs and the first ones stand
  #span;
  #was = null; // where the body was on the last frame
  #slope = vector(); // of the ground under the feet: its rise to the left and ahead
  #level = 0; // of that ground under the body, in the world
  #climb = 0; // how fast that rises
  #deepest = [0, 0]; // that the back and the front have lately had to drop, for their legs to reach
  #drop = [0, 0];
  #rested = 0;
  #changes = [];

  constructor(gltf, { ground, data }) {
    super();
    const model = (this.#model = gltf.scene);
    const { legs, body, engine_root: root } = (this.#library = libraryOf(gltf, data));
    model.updateWorldMatrix(true, true);
    model.traverse((node) => node.isBone && !node.parent.isBone && this.#tops.push(node));
    this.#toModel = standing(this.#library).invert();
    this.#ground = new Ground(ground);
    this.#feet = legs.map((leg) => new Foot(new Limb(model, leg), level(leg.home), leg.box, this.#ground));
    this.#ends = [Math.min, Math.max].map((most) => most(...legs.map(({ home }) => home[0])));
    this.#span = Math.max(this.#ends[1] - this.#ends[0], LEAST_SPREAD * body.leg_length);
    this.#root = model.getObjectByName(root);
    legs.forEach((_, leg) => this.#addStepCurves(leg));
  }

  reset() {
    this.#was = null;
  }

  update(delta) {
    this.#restore();
    this.#model.updateWorldMatrix(true, true);
    const body = product(this.#model.matrixWorld, this.#toModel);
    const [origin, toBody] = [originOf(body), inverse(body)];
    this.#ground.size = this.#library.body.leg_length * scaleOf(body);
    for (const { limb } of this.#feet) limb.read(toBody);
    if (!this.#was || origin.distanceTo(this.#was) > TELEPORT * this.#ground.size) {
      for (const foot of this.#feet) foot.reset(body);
      [this.#climb, this.#deepest, this.#drop] = [0, [0, 0], [0, 0]];
      this.#level = this.#fitGround(Infinity, body);
    } else if (delta > 0 && this.grounded) {
      this.#step(delta, body);
      this.#follow(delta, this.#fitGround(delta, body));
    } else if (delta > 0) {
      const keep = 1 - easing(delta, TILTING);
      for (const foot of this.#feet) foot.fly(delta, body, origin.y - this.#was.y);
      [this.#level, this.#climb] = [origin.y + (this.#level - this.#was.y) * keep, 0];
      this.#slope.multiplyScalar(keep);
    }
    this.#was = origin;
    if (this.placing) this.#pose(delta, body, toBody);
  }

  /** Gives each clip a track for the leg, so that any mixer blends where and when its foot will land. */
  #addStepCurves(leg) {
    const name = `${this.#root.name}.footfallStep${leg}`;
    this.#root[`footfallStep${leg}`] = new THREE.Vector4(0, 0, 0, 0);
    for (const clip of this.#library.clips.values()) {
      const [times, { tracks }] = [clip.stepKeys(leg), clip.animation];
      if (!times.length || tracks.some((track) => track.name === name)) continue;
      tracks.push(
        new THREE.VectorKeyframeTrack(
          name,
          times,
          times.flatMap((time) => clip.step(leg, time).toArray()),
        ),
      );
    }
  }

  #step(delta, body) {
    const [tilt, scale] = [this.#tilt(), this.strideScale];
    this.#feet.forEach((foot, leg) => {
      const home = flat(placed(tilt, foot.home));
      const warp = product(
        body,
        new THREE.Matrix4().makeScale(scale, scale, scale).setPosition(add(home, foot.home, -scale)),
      );
      foot.ride();
      if (
        foot.update(
          delta,
          body,
          this.#root[`footfallStep${leg}`],
          warp,
          turned(body, yawed(home, this.turnLead).sub(home)),
        )
      ) {
        this.dispatchEvent({ type: "footstep", leg: this.#library.legs[leg].name, spot: foot.spot.clone() });
      }
    });
    const planted = this.#feet.filter(({ down }) => down);
    this.#rested = this.#feet.every(({ down, stepping }) => down || stepping) ? this.#rested + delta : 0;
    this.#mendStance(body, planted);
  }

  /** The foot that is farthest from its place takes a step, if enough others are down. */
  #mendStance(body, planted) {
    const resting = this.#rested > REST / Math.max(this.#feet.length, 4);
    let [worst, farthest] = [null, (resting ? FARTHEST_AT_REST : FARTHEST) * this.#ground.size];
    for (const foot of planted) {
      let distance = resting ? foot.misplacement(body) : flat(sub(foot.natural, foot.spot)).length();
      const isDragged = !this.#rested && foot.limb.shortfall > DRAGGED * this.#library.body.leg_length;
      if (isDragged) distance *= 2;
      if (distance > farthest) [worst, farthest] = [foot, distance];
    }
    if (resting) this.#rested = 0;
    if (planted.length > this.#feet.length / 2 || farthest > TELEPORT * this.#ground.size) worst?.stepByItself(body);
  }

  /** Fits a plane to the feet, and returns its height under the body. */
  #fitGround(delta, body) {
    const [toBody, { splay, leg_length: size }] = [inverse(body), this.#library.body];
    const spots = this.#feet.map(({ spot, raised, limb }) => placed(toBody, add(spot, UP, limb.isBoot ? raised : 0)));
    const mean = spots.reduce((sum, spot) => sum.addScaledVector(spot, 1 / spots.length), vector());
    const moment = (first, second) =>
      spots.reduce((sum, spot) => sum + (spot[first] - mean[first]) * (spot[second] - mean[second]), 0);
    const rise = (axis) => moment(axis, "y") / Math.max(moment(axis, axis), spots.length * (LEAST_SPREAD * size) ** 2);
    // Upright legs take up a slope to the side, and only a sprawled body lies along it.
    if (spots.length > 2) this.#slope.lerp(vector(splay * rise("x"), 0, rise("z")), easing(delta, TILTING));
    return placed(body, scaled(UP, mean.y - this.#slope.dot(mean))).y;
  }

  /** An alpha-beta filter, which smooths the steps of a climb without lagging behind it. */
  #follow(delta, height) {
    const [share, error] = [easing(delta, FOLLOWING), height - this.#level - this.#climb * delta];
    this.#level = height - error * (1 - share) ** 2;
    this.#climb += (error * share ** 2) / delta;
  }

  #tilt() {
    return product(rotation(LEFT, -Math.atan(this.#slope.z)), rotation(AHEAD, Math.atan(this.#slope.x)));
  }

  #pose(delta, body, toBody) {
    const { hip_height: hips, splay } = this.#library.body;
    const lifted = shift(scaled(UP, (this.#level - originOf(body).y) / scaleOf(body)));
    const tilted = product(lifted, about(scaled(UP, hips * (1 - splay)), this.#tilt()));
    const soles = this.#feet.map((foot) => product(toBody, foot.placement));
    const first = this.#lacking(tilted, soles);
    const more = first[0] === first[1] ? [0, 0] : this.#lacking(this.#dropped(tilted, first), soles); // The hips are not just over the ends.
    for (const end of [0, 1]) {
      const lacking = Math.min(first[end] + more[end], DEEPEST_DROP * hips);
      this.#deepest[end] = Math.max(lacking, this.#deepest[end] * (1 - easing(delta, RISING)));
      this.#drop[end] = Math.max(lacking, lerp(this.#drop[end], this.#deepest[end], easing(delta, DROPPING)));
    }
    const trunk = this.#dropped(tilted, this.#drop);
    for (const bone of this.#tops) this.#write(bone, product(body, trunk, toBody, bone.matrixWorld));
    this.#feet.forEach(({ limb }, leg) => {
      for (const [bone, pose] of limb.solve(trunk, soles[leg])) this.#write(bone, pose.premultiply(body));
    });
  }

  /** How far the back and the front have to drop for their legs to reach. */
  #lacking(trunk, soles) {
    const lacking = [0, 0];
    this.#feet.forEach(({ limb, home, down, raised, remaining }, leg) => {
      // The body comes down for a foot before that lands, and before it is past the last edge.
      const { x, y, z } = placed(soles[leg], limb.ankle).sub(placed(trunk, limb.hip));
      const depth = ((down ? 0 : raised) * this.#library.body.leg_length) / this.#ground.size - y;
      const lack = (depth - Math.sqrt(Math.max(limb.reach ** 2 - x * x - z * z, 0))) * smoothstep(0.7, 0.2, remaining);
      for (const end of [0, 1]) {
        if (Math.abs(home.z - this.#ends[end]) < 0.9 * this.#span) lacking[end] = Math.max(lacking[end], lack);
      }
    });
    return lacking;
  }

  #dropped(trunk, [back, front]) {
    const middle = placed(trunk, vector(0, this.#library.body.hip_height, (this.#ends[0] + this.#ends[1]) / 2));
    const dip = about(middle, rotation(LEFT, Math.atan((front - back) / this.#span)));
    return product(shift(scaled(UP, -(back + front) / 2)), dip, trunk);
  }

  #write(bone, world) {
    for (const value of [bone.position, bone.quaternion]) this.#changes.push({ value, before: value.clone() });
    product(inverse(bone.parent.matrixWorld), world).decompose(bone.position, bone.quaternion, vector());
    bone.quaternion.normalize();
    for (const change of this.#changes.slice(-2)) change.written = change.value.clone();
    bone.updateWorldMatrix(false, true);
  }

  /** A mixer writes only the values that its clips change, so the others still hold the last frame's correction. */
  #restore() {
    for (const { value, before, written } of this.#changes.splice(0)) if (value.equals(written)) value.copy(before);
  }
}
