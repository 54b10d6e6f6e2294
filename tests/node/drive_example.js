// Added to the three.js example's page: presses keys, steps the clock, and writes what happened into the title.
import { advance, character, draw, prints, renderer } from "./main.js";

renderer.setAnimationLoop(null);

function hold(seconds, ...codes) {
  for (const code of codes) dispatchEvent(new KeyboardEvent("keydown", { code }));
  for (let frame = 0; frame < 60; frame++) advance(1 / 60); // until the blend has settled
  const start = { position: character.position.clone(), quaternion: character.quaternion.clone() };
  const before = { prints: prints.children.length, inverse: start.quaternion.clone().invert() };
  for (let frame = 0; frame < 60 * seconds; frame++) advance(1 / 60);
  for (const code of codes) dispatchEvent(new KeyboardEvent("keyup", { code }));
  const { y, w } = character.quaternion.clone().premultiply(before.inverse);
  return {
    velocity: character.position.clone().sub(start.position).applyQuaternion(before.inverse).divideScalar(seconds),
    turn_rate: (2 * Math.atan2(y, w) * 180) / Math.PI / seconds,
    steps: prints.children.length - before.prints,
  };
}

const seen = {
  Idle: hold(2),
  TurnLeft: hold(2, "KeyQ"),
  WalkBack: hold(2, "KeyS"),
  StrafeRight: hold(2, "KeyD"),
  Run: hold(2, "KeyW", "ShiftLeft"),
  Walk: hold(2, "KeyW"),
};
draw();
document.title = JSON.stringify({ seen, triangles: renderer.info.render.triangles });
