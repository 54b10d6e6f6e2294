// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import * as THREE from "three";

// Small helpers, none of which changes what it is given. In the body's space x is to the left, y up and z ahead.

export const { clamp, degToRad, euclideanModulo, lerp } = THREE.MathUtils;
export const vector = (x = 0, y = 0, z = 0) => new THREE.Vector3(x, y, z);
export const [LEFT, UP, AHEAD] = [vector(1, 0, 0), vector(0, 1, 0), vector(0, 0, 1)];
export const add = (first, second, times = 1) => first.clone().addScaledVector(second, times);
export const sub = (first, second) => add(first, second, -1);
export const scaled = (way, times) => way.clone().multiplyScalar(times);
export const flat = (way) => vector(way.x, 0, way.z);
export const cross = (first, second) => first.clone().cross(second);
export const yawed = (way, angle) => way.clone().applyAxisAngle(UP, angle);
export const isZero = (way) => way.lengthSq() < 1e-12;
export const signedAngle = (from, to, axis) => from.angleTo(to) * (cross(from, to).dot(axis) < 0 ? -1 : 1);
export const angleBetween = (from, to) => euclideanModulo(to - from + Math.PI, 2 * Math.PI) - Math.PI;
export const toward = (value, goal, most) => value + clamp(goal - value, -most, most);
export const movedToward = (from, to, most) => add(from, sub(to, from).clampLength(0, most));
export const easing = (delta, seconds) => 1 - Math.exp(-delta / seconds);

/** Rises from 0 at `from` to 1 at `to`, which may be the lower. */
export function smoothstep(from, to, value) {
  const share = clamp((value - from) / (to - from), 0, 1);
  return share * share * (3 - 2 * share);
}

export const product = (...moves) => moves.reduce((all, move) => all.multiply(move), new THREE.Matrix4());
export const inverse = (move) => move.clone().invert();
export const placed = (move, point) => point.clone().applyMatrix4(move);
export const originOf = (move) => vector().setFromMatrixPosition(move);
export const turned = (move, way) => placed(move, way).sub(originOf(move));
export const basisOf = (move) => move.clone().setPosition(0, 0, 0);
export const scaleOf = (move) => vector().setFromMatrixColumn(move, 1).length();
export const yawOf = (move) => Math.atan2(move.elements[8], move.elements[10]);
export const shift = (way) => new THREE.Matrix4().makeTranslation(way);
export const rotation = (axis, angle) => new THREE.Matrix4().makeRotationAxis(axis, angle);
export const about = (point, turn) => turn.clone().setPosition(sub(point, placed(turn, point)));

/** The shortest turn from one way to another. */
export function arc(from, to) {
  const axis = cross(from, to).normalize();
  return rotation(isZero(axis) ? UP : axis, isZero(axis) ? 0 : from.angleTo(to));
}
