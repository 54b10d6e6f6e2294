// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// A kerb, stairs up to a deck, a ramp down from it, a wall and a platform that moves. Lengths are in leg lengths.
import * as THREE from "three";

const [RISE, TREAD, STEPS] = [0.16, 0.3, 8];

export class Level extends THREE.Group {
  #time = 0;
  #platform;

  constructor(legLength) {
    super();
    this.scale.setScalar(legLength);
    this.#box(0x9aa79a, [60, 1, 60], [0, -0.5, 0]);
    this.#box(0xb8b0a0, [5, 0.1, 1.5], [0, 0.05, 3]);
    for (let step = 0; step < STEPS; step++) {
      const [height, length] = [RISE * (step + 1), TREAD * (STEPS - step) + 3];
      this.#box(0xc9bfae, [5, RISE, length], [0, height - RISE / 2, 5 + TREAD * step + length / 2]);
    }
    const [top, end, slope] = [RISE * STEPS, 8 + TREAD * STEPS, 0.3];
    const ramp = this.#box(0xb8b0a0, [5, 0.2, 6], [0, top, end]).rotateX(slope);
    ramp.translateY(-0.1).translateZ(3);
    this.#box(0xa08878, [0.5, 2.5, 8], [7, 1.25, 4]);
    this.#platform = this.#box(0x7890b0, [4, 0.15, 4], [-7, 0.075, 4]);
  }

  update(seconds) {
    this.#time += seconds;
    this.#platform.position.set(-7, 0.075, 4 + 3 * Math.sin(this.#time / 2));
    this.updateMatrixWorld();
  }

  #box(color, size, position) {
    const box = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshStandardMaterial({ color }));
    box.position.set(...position);
    box.castShadow = box.receiveShadow = true;
    this.add(box);
    return box;
  }
}
