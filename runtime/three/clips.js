// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import * as THREE from "three";
import { AHEAD, UP, add, clamp, degToRad, lerp, placed, rotation, sub, vector, yawed } from "./math.js";

// What the export says of the clips.

const KEY_GAP = 0.001; // seconds between a landing or a lift and the keys on either side of it
const libraries = new WeakMap();

/** The data's [forward, left] in the body's space. */
export const level = ([forward, left]) => vector(left, 0, forward);

export class Clip {
  velocity = vector(); // the mean
  turnRate = 0; // radians a second to the left
  flight = { start: 0, end: 0 }; // the longest time with no foot down
  lastLanding = 0;
  stances = []; // for each leg: { down, up, spot }, and last the first one of the clip that follows

  /** A clip of the game's own may have no `entry`. */
  constructor(animation, entry, data) {
    Object.assign(this, { animation, name: animation.name, seconds: animation.duration, loop: false });
    if (!entry) return;
    const { name, seconds, loop, travel, to_clip: leadsTo, root_motion: rootMotion } = entry;
    Object.assign(this, { name, seconds, loop, travel, leadsTo, rootMotion, turnRate: degToRad(entry.turn_rate) });
    this.velocity = yawed(AHEAD, degToRad(entry.direction)).multiplyScalar(entry.speed);
    this.stances = data.legs.map((leg) =>
      (entry.contacts[leg.name] ?? []).map(([down, up], index) => {
        const print = entry.footprints?.[leg.name]?.[index];
        const spot = print ? add(level(print), level(data.body.root)) : level(leg.home);
        return { down, up, spot: placed(this.place((down + up) / 2), spot) };
      }),
    );
    const spans = this.stances.flat().sort((first, second) => first.down - second.down);
    this.lastLanding = spans.at(-1)?.down ?? 0;
    let lifted = 0;
    for (const { down, up } of [...spans, { down: seconds, up: seconds }]) {
      if (down - lifted > this.flight.end - this.flight.start) this.flight = { start: lifted, end: down };
      lifted = Math.max(lifted, up);
    }
  }

  /** Where the clip has taken the body by this time. */
  place(time) {
    return rotation(UP, this.turn(time)).setPosition(this.#position(time));
  }

  turn(time) {
    return degToRad(this.#at("turn", time));
  }

  distance(time) {
    return this.#at("distance", time);
  }

  /** The velocity as the body faces at this time. */
  velocityAt(time) {
    const span = this.seconds / 30;
    const from = clamp(time - span / 2, 0, this.seconds - span);
    return yawed(sub(this.#position(from + span), this.#position(from)), -this.turn(time)).divideScalar(span);
  }

  /** A leg's step curve: x and z are its footprint, y the seconds until it lands, and w is 1 in the air or -1. */
  step(leg, time) {
    const stance = this.stances[leg]?.find(({ up }) => time <= up);
    if (!stance) return new THREE.Vector4(0, 0, 0, 1);
    const { x, z } = yawed(sub(stance.spot, this.#position(time)), -this.turn(time));
    return new THREE.Vector4(x, Math.max(stance.down - time, 0), z, time < stance.down ? 1 : -1);
  }

  /** The times at which that curve needs keys. */
  stepKeys(leg) {
    const edges = [0, ...this.stances[leg].flatMap(({ down, up }) => [down, up]), this.seconds];
    return edges.slice(1).flatMap((edge, index) => {
      const [from, to] = [edges[index] + KEY_GAP, Math.min(edge, this.seconds) - KEY_GAP];
      return to - from > 2 * KEY_GAP ? [0, 1, 2, 3].map((key) => lerp(from, to, key / 3)) : [];
    });
  }

  #position(time) {
    return vector(this.#at("left", time), 0, this.#at("forward", time));
  }

  #at(curve, time) {
    const values = this.travel?.[curve] ?? [0];
    const key = clamp(time / this.seconds, 0, 1) * (values.length - 1);
    return lerp(values[Math.floor(key)], values[Math.ceil(key)], key % 1);
  }
}

/** The body, the legs and the clips by name. Characters that share their animations share this too. */
export function libraryOf({ scene, animations }, data = scene.userData.footfall) {
  if (libraries.has(animations)) return libraries.get(animations);
  if (!data?.body)
    throw new Error(
      "The model has no data for its feet. Export it with Engine Setup, or pass its .footfall.json as data.",
    );
  const clips = new Map();
  for (const animation of animations) {
    const entry = data.clips?.find((each) => each.animation === animation.name) ?? animation.userData?.footfall;
    if (entry) clips.set(entry.name, new Clip(animation, entry, data));
  }
  for (const clip of clips.values()) {
    const next = clip.loop ? clip : clips.get(clip.leadsTo);
    next?.stances.forEach(([first], leg) => {
      if (!first) return;
      const spot = placed(clip.place(clip.seconds), first.spot);
      clip.stances[leg].push({ down: clip.seconds + first.down, up: clip.seconds + first.up, spot });
    });
  }
  libraries.set(animations, { ...data, clips });
  return libraries.get(animations);
}
