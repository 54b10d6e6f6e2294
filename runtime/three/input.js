// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import { LEFT, UP, add, clamp, cross, flat, scaled, turned, vector } from "./math.js";

// Steers a character from the keyboard and the first gamepad, relative to a camera.

const DEAD_ZONE = 0.2;

export class PlayerInput {
  strafing = false;
  // Keys are KeyboardEvent codes, and buttons are those of the standard gamepad.
  actions = {
    forward: { keys: ["KeyW", "ArrowUp"] },
    back: { keys: ["KeyS", "ArrowDown"] },
    left: { keys: ["KeyA", "ArrowLeft"] },
    right: { keys: ["KeyD", "ArrowRight"] },
    run: { keys: ["ShiftLeft", "ShiftRight"], button: 7 },
    sprint: { keys: ["KeyF"], button: 10 },
    strafe: { keys: ["KeyV"], button: 6 },
    crouch: { keys: ["KeyC"], button: 1 },
    jump: { keys: ["Space"], button: 0 },
  };

  #held = new Set();
  #tapped = new Set(); // since the last frame, which a quick press may not last until
  #jumping = false;
  #listening = new AbortController();

  constructor(target = globalThis) {
    const on = (type, listener) => target.addEventListener(type, listener, { signal: this.#listening.signal });
    on("keydown", ({ code }) => [this.#held, this.#tapped].forEach((keys) => keys.add(code)));
    on("keyup", ({ code }) => this.#held.delete(code));
    on("blur", () => this.#held.clear());
  }

  steer(character, camera) {
    const pad = globalThis.navigator?.getGamepads?.().find(Boolean);
    const pressed = (action) => {
      const { keys, button } = this.actions[action];
      return Boolean(keys.some((key) => this.#held.has(key) || this.#tapped.has(key)) || pad?.buttons[button]?.pressed);
    };
    const stick = vector(-(pad?.axes[0] ?? 0), 0, -(pad?.axes[1] ?? 0));
    stick.setLength(clamp((stick.length() - DEAD_ZONE) / (1 - DEAD_ZONE), 0, 1));
    stick.add(vector(pressed("left") - pressed("right"), 0, pressed("forward") - pressed("back")));
    camera.updateWorldMatrix(true, false);
    const left = flat(turned(camera.matrixWorld, LEFT)).normalize().negate();
    const ahead = cross(left, UP);
    character.direction.copy(add(scaled(left, stick.x), ahead, stick.z));
    character.facing.copy(scaled(ahead, this.strafing !== pressed("strafe") ? 1 : 0));
    character.pace = 1 + pressed("run") * (1 + pressed("sprint"));
    character.crouching = pressed("crouch");
    if (pressed("jump") && !this.#jumping) character.jump();
    this.#jumping = pressed("jump");
    this.#tapped.clear();
  }

  dispose() {
    this.#listening.abort();
  }
}
