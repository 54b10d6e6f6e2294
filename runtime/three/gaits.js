// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import { UP, clamp, cross, degToRad, euclideanModulo, isZero, signedAngle, vector } from "./math.js";

// The loops of a set, by gait and direction. A blend is a Map from clips to their weights.

const WAYS = ["ForwardLeft", "Left", "BackLeft", "Back", "BackRight", "Right", "ForwardRight", ""];
const WIDEST_BLEND = degToRad(100); // loops farther apart than this cancel each other into a shuffle; tuned
const FARTHEST_WAY = degToRad(60); // from the steering to a loop that may serve for it; tuned

export const secondsOf = (blend) => [...blend].reduce((sum, [loop, weight]) => sum + weight * loop.seconds, 0);

/** The velocity of loops that are played in step. */
export function velocityOf(blend) {
  const share = (loop, weight) => (weight * loop.seconds) / secondsOf(blend);
  return [...blend].reduce((sum, [loop, weight]) => sum.addScaledVector(loop.velocity, share(loop, weight)), vector());
}

export class Gaits {
  upright = []; // the names of the gaits, from the slowest

  #clips;
  #rings = new Map(); // for each gait, its loops in order of direction

  constructor(clips) {
    this.#clips = clips;
    const ring = this.#loops("Strafe");
    for (const gait of ["Walk", "Run", "Sprint"]) {
      if (!Object.keys(this.#loops(gait)).length) continue;
      // Where a gait lacks a direction, it has the slower gait's.
      this.#rings.set(gait, Object.values(Object.assign(ring, this.#loops(gait))));
      this.upright.push(gait);
    }
    const crouched = this.#loops("CrouchWalk");
    const count = Object.keys(crouched).length;
    const rising = count === 1 ? { ...this.#loops("Strafe"), ...this.#loops("Walk") } : {}; // to go any other way
    if (count && clips.has("CrouchIdle")) this.#rings.set("CrouchWalk", Object.values({ ...rising, ...crouched }));
  }

  has(gait) {
    return this.#rings.has(gait);
  }

  /** The blend of the two loops on either side of a way, or else the nearest. None may be near. */
  toward(gait, way) {
    const loops = this.#rings.get(gait);
    let nearest = loops[0];
    for (const [index, first] of loops.entries()) {
      const second = loops[(index + 1) % loops.length];
      const [after, before] = [
        cross(first.velocity, way).y * first.seconds,
        cross(way, second.velocity).y * second.seconds,
      ];
      const apart = signedAngle(first.velocity, second.velocity, UP);
      if (after > 0 && before > 0 && apart > 0 && apart < WIDEST_BLEND) {
        return new Map([
          [first, before / (after + before)],
          [second, after / (after + before)],
        ]);
      }
      if (first.velocity.angleTo(way) < nearest.velocity.angleTo(way)) nearest = first;
    }
    return new Map(nearest.velocity.angleTo(way) < FARTHEST_WAY ? [[nearest, 1]] : []);
  }

  /** Gives the arc that turns this way its share of the gait's forward loop. */
  lean(gait, blend, turnRate) {
    const [straight, curved] = ["", turnRate > 0 ? "ArcLeft" : "ArcRight"].map((way) => this.#clips.get(gait + way));
    if (!curved?.turnRate || !blend.has(straight)) return;
    blend.set(curved, blend.get(straight) * clamp(turnRate / curved.turnRate, 0, 1));
    blend.set(straight, blend.get(straight) - blend.get(curved));
  }

  /** By whole degrees, which an object keeps in order. The way that a loop goes is its own, whatever it is called. */
  #loops(gait) {
    const loops = WAYS.map((way) => this.#clips.get(gait + way)).filter((clip) => clip?.loop && !isZero(clip.velocity));
    const degrees = ({ x, z }) => euclideanModulo(Math.round(Math.atan2(x, z) / degToRad(1)), 360);
    return Object.fromEntries(loops.map((loop) => [degrees(loop.velocity), loop]));
  }
}
