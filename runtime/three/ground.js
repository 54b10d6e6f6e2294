// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import * as THREE from "three";
import { UP, add, clamp, cross, sub, vector } from "./math.js";

// The level's ground as feet find it, and its profile along one step. Lengths are in leg lengths. All are tuned.

const RAY_ABOVE = 0.6; // the last known height, where a ray starts: over a step, but under a bridge
const RAY_BELOW = 0.8; // that height, where it ends
const RAY_SPACING = 0.13; // in a profile
export const LEAST_EDGE = 0.02; // the lowest step that counts as one
const EDGE_HALVINGS = 4; // of the spacing, to find an edge
const STEEPEST_SOLE = 0.64; // the upward part of the normal of the steepest ground that a foot lies flat on
export const DOWN = vector(0, -1, 0);

/** A ray function for meshes, by three.js's own Raycaster. */
export function raycastGround(objects) {
  const caster = new THREE.Raycaster();
  caster.firstHitOnly = true; // three-mesh-bvh reads this.
  return (origin, direction, far) => {
    caster.set(origin, direction);
    caster.far = far;
    const hit = caster.intersectObjects([objects].flat()).find(({ face }) => face);
    if (!hit) return null;
    const normal = hit.face.normal
      .clone()
      .applyNormalMatrix(new THREE.Matrix3().getNormalMatrix(hit.object.matrixWorld));
    return { point: hit.point, normal, object: hit.object };
  };
}

/** Follows an object that something stands on. */
export class Support {
  constructor(object) {
    this.object = object;
    this.was = object?.matrixWorld.clone();
  }

  /** Its move since the last call, or null. */
  move() {
    this.object?.updateWorldMatrix(true, false);
    if (!this.object || this.object.matrixWorld.equals(this.was)) return null;
    const move = this.object.matrixWorld.clone().multiply(this.was.invert());
    this.was.copy(this.object.matrixWorld);
    return move;
  }
}

/** The ground along a straight line. Distances and heights are from `origin`. */
class Profile {
  heights = [];
  edges = []; // { distance, top, rises, slope }: a foot goes up to each and comes down from it at that slope

  constructor(origin, way, spacing) {
    Object.assign(this, { origin, way, spacing });
  }

  along(point) {
    return sub(point, this.origin).dot(this.way);
  }

  covers(point, margin) {
    const [distance, aside] = [this.along(point), sub(point, this.origin).dot(cross(this.way, UP))];
    const length = this.spacing * (this.heights.length - 1);
    return Math.abs(aside) < this.spacing && distance > margin && distance < length - margin;
  }

  heightNear(distance) {
    return this.origin.y + this.heights[clamp(Math.round(distance / this.spacing), 0, this.heights.length - 1)];
  }
}

const offPlane = (hit, plane) => Math.abs(sub(hit.point, plane.point).dot(plane.normal));

export class Ground {
  size = 1; // the leg length in the world

  constructor(ray) {
    this.ray = ray;
  }

  /** The hit under or over a point that is near the ground. Its `normal` is a sole's, and its `face` the ground's own. */
  under(point) {
    const hit = this.ray(add(point, UP, RAY_ABOVE * this.size), DOWN.clone(), (RAY_ABOVE + RAY_BELOW) * this.size);
    if (!hit) return null;
    const face = vector().copy(hit.normal);
    return { point: vector().copy(hit.point), face, normal: face.y > STEEPEST_SOLE ? face : UP, object: hit.object };
  }

  profile(origin, way, length) {
    const found = new Profile(origin, way, RAY_SPACING * this.size);
    let [last, height] = [null, origin.y];
    for (let index = 0; index <= Math.ceil(length / found.spacing); index++) {
      const hit = this.#sample(add(origin, way, index * found.spacing), height);
      if (last && Math.min(offPlane(hit, last), offPlane(last, hit)) > LEAST_EDGE * this.size) {
        this.#addEdge(found, last, hit, height);
      }
      if (hit.face) height = hit.point.y;
      found.heights.push(height - origin.y);
      last = hit;
    }
    return found;
  }

  #addEdge(profile, near, far, height) {
    const between = () => near.point.clone().lerp(far.point, 0.5);
    for (let halving = 0; halving < EDGE_HALVINGS; halving++) {
      const middle = this.#sample(between(), height);
      if (offPlane(middle, near) < offPlane(middle, far)) near = middle;
      else far = middle;
    }
    if (offPlane(far, near) <= LEAST_EDGE * this.size) return;
    const top = Math.max(near.point.y, far.point.y) - profile.origin.y;
    profile.edges.push({ distance: profile.along(between()), top, rises: far.point.y > near.point.y });
  }

  /** A hole counts as a floor at the end of the ray. */
  #sample({ x, z }, height) {
    return this.under(vector(x, height, z)) ?? { point: vector(x, height - RAY_BELOW * this.size, z), normal: UP };
  }
}
