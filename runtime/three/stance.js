// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import { DOWN, Ground, Support } from "./ground.js";
import { AHEAD, UP, add, cross, easing, flat, isZero, lerp, scaled, sub, vector, yawOf, yawed } from "./math.js";

// Carries the body on four rays over kerbs, stairs and slopes, and keeps it out of walls. All are tuned.

const STEEPEST_FLOOR = 1; // rise over run
const LOOKING_AHEAD = 0.7; // leg lengths beyond the leading ray
const SUSPENSION = 0.07; // seconds in which the body follows its rays over a step
const LEANING = 0.15; // seconds in which it follows a slope
const WALL_TOUCH = 0.05; // leg lengths
const BEVEL = 1.25; // the slope under a head or a tail, which passes over stairs
const COMPASS = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [0.7, 0.7],
  [-0.7, 0.7],
  [0.7, -0.7],
  [-0.7, -0.7],
]; // left, ahead

const rim = ({ front, back, side }, [left, ahead]) => vector(left * side, 0, ahead * (ahead > 0 ? front : back));
const isFloor = (normal) => normal.y * (STEEPEST_FLOOR + 0.02) > flat(normal).length();

export class Stance {
  onFloor = false;
  slope = vector(); // the ground's rise to the left and ahead
  grade = 0; // how steep the way is, up or down, here or a step ahead
  wall = vector(); // the level way out of one that the body is at
  crouched = false;

  #body;
  #data;
  #ground;
  #give = 0; // how far the rays' floor is over the body
  #support;

  constructor(body, data, ray) {
    [this.#body, this.#data, this.#ground] = [body, data, new Ground(ray)];
    this.#ground.size = data.leg_length;
  }

  /** Moves the body by its velocity, which loses whatever the floor or a ceiling takes. */
  move(delta, yawRate) {
    const { position, rotation, velocity } = this.#body;
    position.y += this.#give;
    const ridden = this.#support?.move();
    if (ridden) {
      position.applyMatrix4(ridden);
      rotation.y += yawOf(ridden);
    }
    position.addScaledVector(flat(velocity), delta);
    this.#meetWalls(yawRate);
    const rise = this.#meetFloor(delta);
    this.grade = lerp(this.grade, this.#feelWay(), easing(delta, LEANING));
    this.#give = (this.#give + rise) * (1 - easing(delta, SUSPENSION));
    position.y -= this.#give;
  }

  /** Lowers the body, or raises it once there is room. */
  crouch(wanted) {
    const { box, height } = this.#data;
    const isCovered = (way) =>
      this.#ground.ray(this.#onSlope(rim(box, way), this.#height), UP.clone(), height - this.#height);
    this.crouched = wanted || (this.crouched && [[0, 0], ...COMPASS].some(isCovered));
  }

  get #height() {
    return this.crouched ? Math.min(this.#body.crouchHeight, this.#data.height) : this.#data.height;
  }

  /** A point of the body's space, lifted onto the slope and then by `height`. */
  #onSlope(spot, height = 0) {
    return add(this.#body.position, yawed(spot, this.#body.rotation.y)).addScaledVector(
      UP,
      this.slope.dot(spot) + height,
    );
  }

  #meetWalls(yawRate) {
    const [{ base, box, leg_length: size }, height] = [this.#data, this.#height];
    const { position, rotation, velocity, stepHeight } = this.#body;
    const touch = WALL_TOUCH * size;
    const wall = vector();
    for (const way of COMPASS) {
      const [low, high] = [rim(base, way), rim(box, way)];
      const out = yawed(high, rotation.y).normalize();
      const heading = add(flat(velocity), cross(UP, out), yawRate * high.length());
      if (out.dot(heading) < 1e-3 && out.dot(this.wall) > -0.3 && Math.abs(yawRate) < 0.1) continue;
      const shoulder = Math.min(stepHeight + BEVEL * (high.length() - low.length()), height);
      for (const [spot, lift] of [
        [low, stepHeight],
        [high, shoulder],
        [high, height],
      ]) {
        const from = this.#onSlope(vector(), lift);
        const span = sub(this.#onSlope(spot, lift), from);
        const direction = span.clone().normalize();
        const hit = this.#ground.ray(from.clone(), direction.clone(), span.length() + touch);
        if (!hit || isFloor(hit.normal) || isZero(flat(hit.normal))) continue;
        wall.copy(flat(hit.normal).normalize());
        position.addScaledVector(wall, Math.max(sub(vector().copy(hit.point), add(from, span)).dot(wall), 0));
      }
    }
    this.wall = wall;
  }

  /** Returns how much of a rise the suspension has to take up. */
  #meetFloor(delta) {
    const [{ position, velocity, stepHeight }, { base }, height] = [this.#body, this.#data, this.#height];
    const [wasOnFloor, travel] = [this.onFloor, velocity.y * delta];
    const reach = wasOnFloor ? 1.5 * stepHeight : Math.max(-travel, 0);
    const spots = COMPASS.slice(0, 4).map((way) => rim(base, way));
    const hits = spots.map((spot) =>
      this.#ground.ray(this.#onSlope(spot, 1.5 * stepHeight), DOWN.clone(), 3 * stepHeight + reach),
    );
    let floor = { level: -Infinity };
    hits.forEach((hit, index) => {
      const level = hit ? hit.point.y - this.slope.dot(spots[index]) : -Infinity;
      if (hit && !isFloor(hit.normal)) this.wall = flat(hit.normal).normalize();
      if (level > floor.level) floor = { level, object: hit.object };
    });
    this.onFloor = velocity.y <= 0 && floor.level >= position.y - reach;
    this.#support = this.onFloor ? new Support(floor.object) : null;
    const rise = (first) => {
      const slope = (hits[first]?.point.y - hits[first + 1]?.point.y) / spots[first].distanceTo(spots[first + 1]);
      return this.onFloor && Math.abs(slope) <= STEEPEST_FLOOR ? slope : 0; // A drop is no slope.
    };
    this.slope.lerp(vector(rise(2), 0, rise(0)), easing(delta, LEANING));
    if (travel > 0 && this.#ground.ray(add(position, UP, stepHeight), UP.clone(), height - stepHeight + travel))
      velocity.y = 0;
    if (this.onFloor) velocity.y = 0;
    const before = position.y;
    position.y = this.onFloor ? floor.level : Math.max(position.y + velocity.y * delta, floor.level);
    return wasOnFloor && this.onFloor ? position.y - before : Math.max(position.y - before - Math.max(travel, 0), 0);
  }

  #feelWay() {
    const way = yawed(flat(this.#body.velocity), -this.#body.rotation.y).normalize();
    if (isZero(way) || !this.onFloor) return this.slope.length();
    const [here, run] = [Math.abs(this.slope.dot(way)), LOOKING_AHEAD * this.#ground.size];
    const near = this.#ground.under(this.#onSlope(scaled(way, this.#data.base[way.dot(AHEAD) > 0 ? "front" : "back"])));
    const far = near && this.#ground.under(add(near.point, yawed(way, this.#body.rotation.y), run));
    const ahead = far ? Math.abs(far.point.y - near.point.y) / run : 0;
    return ahead <= STEEPEST_FLOOR ? Math.max(here, ahead) : here;
  }
}
