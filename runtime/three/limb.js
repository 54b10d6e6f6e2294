// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import * as THREE from "three";
import {
  UP, about, arc, cross, degToRad, inverse, lerp, originOf, placed, product, rotation, shift, signedAngle, sub,
  turned, vector,
} from "./math.js";

// One leg's bones: reads them as the clips have them, and bends the leg's hinges to put its foot elsewhere.

const BEND_HALVINGS = 6; // of the search for how far to bend
const EASY_REACH = 0.99; // of the straight leg; a knee that locks would pop
const LEAST_SOLE = 0.15; // of a one-bone leg's length, from which its sole counts as broad

export class Limb {
  // All in the body's space: the sole's `points` and its `middle`, the `hip`, and the `end`, which is the ankle, or
  // the lowest point of a leg that has no foot.
  lowest = 0;
  heading = 0; // of the foot, in radians to the left
  pitch = 0; // toes down
  reach = 0; // from the hip to the end
  shortfall = 0; // how far it fell short of its place when it was last posed

  #bones; // the hip's, and then each hinge's
  #limits;
  #axes;
  #carried;
  #poses;
  #footPose;
  #segments; // in the plane of the hinges
  #bends;
  #aside; // how far the end is out of that plane

  /** The model has to be in its rest pose. */
  constructor(model, data) {
    const bone = (name) => (name ? model.getObjectByName(name) : null);
    const ownSpace = (each) => product(inverse(each.matrixWorld), model.matrixWorld);
    const ownWay = (each, way) => each && turned(ownSpace(each), vector(...way));
    this.#bones = [data.hip, ...data.hinges.map((hinge) => hinge.bone)].map(bone);
    this.foot = bone(data.ankle);
    const angles = (limit) => data.hinges.map((hinge) => degToRad(hinge[limit]));
    this.#limits = { straight: angles("straight"), folded: angles("folded") };
    const [left, ahead] = [data.foot_left, data.foot_forward].map((way) => ownWay(this.foot, way));
    this.#axes = { hinge: ownWay(this.#bones[0], data.hinge_axis), left, ahead };
    // The whole leg is one bone with a broad sole, which tips as the leg swings.
    const length = originOf(inverse(ownSpace(this.#bones[0]))).distanceTo(vector(...data.sole));
    this.isBoot = !this.foot && !data.hinges.length && data.box.front + data.box.back > LEAST_SOLE * length;
    const points = [...data.corners.map((index) => data.points[index]), [data.engine_foot, data.sole]];
    this.#carried = points.map(([name, point]) => [bone(name), placed(ownSpace(bone(name)), vector(...point))]);
  }

  /** The place that the leg's end has on the foot. */
  get ankle() {
    return this.foot ? originOf(this.#footPose) : this.end;
  }

  read(toBody) {
    this.points = this.#carried.map(([bone, point]) => placed(bone.matrixWorld, point).applyMatrix4(toBody));
    this.middle = this.points.pop();
    this.#findLowest();
    this.#poses = this.#bones.map((bone) => product(toBody, bone.matrixWorld));
    this.hip = originOf(this.#poses[0]);
    this.end = this.points[this.lowest];
    if (this.foot) {
      this.#footPose = product(toBody, this.foot.matrixWorld);
      this.end = this.ankle;
      const left = turned(this.#footPose, this.#axes.left);
      this.heading = Math.atan2(-left.z, left.x);
      this.pitch = signedAngle(cross(left, UP), turned(this.#footPose, this.#axes.ahead), left);
    }
    const [axis, chord] = [this.#hinge(), sub(this.end, this.hip)];
    const first = chord.clone().projectOnPlane(axis).normalize();
    const second = cross(axis, first);
    this.#segments = this.#poses.map((_, index) => {
      const segment = sub(this.#joint(index + 1), this.#joint(index));
      return new THREE.Vector2(segment.dot(first), segment.dot(second));
    });
    const bend = (after, index) => Math.atan2(this.#segments[index].cross(after), this.#segments[index].dot(after));
    this.#bends = this.#segments.slice(1).map(bend);
    this.#aside = chord.dot(axis);
    this.reach = Math.max(EASY_REACH * this.#chord(this.#limits.straight, 1), chord.length());
  }

  pitchBy(angle) {
    if (!this.foot) return;
    const move = about(this.middle, rotation(turned(this.#footPose, this.#axes.left).normalize(), angle));
    this.#footPose.premultiply(move);
    for (const point of this.points) point.applyMatrix4(move);
    this.#findLowest();
  }

  /** Each bone with its new pose. `trunk` and `sole` are the moves of the hip and of the foot, in the body's space. */
  solve(trunk, sole) {
    if (this.isBoot) return [[this.#bones[0], product(sole, this.#poses[0])]];
    const goal = sub(placed(product(inverse(trunk), sole), this.ankle), this.hip);
    const distance = Math.min(goal.length(), this.reach);
    this.shortfall = goal.length() - distance;
    const limit = this.#limits[distance < this.hip.distanceTo(this.end) ? "folded" : "straight"];
    const [share, axis, moves] = [this.#shareFor(limit, distance), this.#hinge(), [product()]];
    this.#bends.forEach((bend, index) => {
      moves.push(product(moves[index], about(this.#joint(index + 1), rotation(axis, share * (limit[index] - bend)))));
    });
    const end = placed(moves.at(-1), this.end);
    const aim = about(this.hip, arc(sub(end, this.hip), goal));
    // A leg that cannot fold so far, or has no knee, draws into its hip.
    aim.premultiply(shift(goal.setLength(distance - end.distanceTo(this.hip))));
    const carry = product(trunk, aim);
    const poses = this.#bones.map((bone, index) => [bone, product(carry, moves[index], this.#poses[index])]);
    return this.foot ? [...poses, [this.foot, product(sole, this.#footPose).setPosition(placed(carry, end))]] : poses;
  }

  /** How far all hinges go toward the limit for the leg to span this distance. */
  #shareFor(limit, distance) {
    const tried = (share) => ({ share, error: this.#chord(limit, share) - distance });
    let [low, high] = [tried(0), tried(1)];
    if (low.error * high.error >= 0) return Number(Math.abs(high.error) < Math.abs(low.error));
    for (let halving = 0; halving < BEND_HALVINGS; halving++) {
      const middle = tried((low.share + high.share) / 2);
      if (middle.error * low.error > 0) low = middle;
      else high = middle;
    }
    return lerp(low.share, high.share, low.error / (low.error - high.error));
  }

  #chord(limit, share) {
    let [{ x, y }, turn] = [this.#segments[0], 0];
    this.#bends.forEach((bend, index) => {
      const segment = this.#segments[index + 1];
      turn += share * (limit[index] - bend);
      x += segment.x * Math.cos(turn) - segment.y * Math.sin(turn);
      y += segment.x * Math.sin(turn) + segment.y * Math.cos(turn);
    });
    return Math.sqrt(x * x + y * y + this.#aside ** 2);
  }

  #findLowest() {
    this.lowest = this.points.reduce((lowest, { y }, index) => (y < this.points[lowest].y ? index : lowest), 0);
  }

  #hinge() {
    return turned(this.#poses[0], this.#axes.hinge).normalize();
  }

  #joint(index) {
    return index < this.#poses.length ? originOf(this.#poses[index]) : this.end;
  }
}
