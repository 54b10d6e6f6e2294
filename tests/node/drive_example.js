// Added to the three.js example's page: presses keys, steps the clock, and writes what happened into the title.
import { advance as advancePage, character, draw, prints, renderer } from "./main.js";

renderer.setAnimationLoop(null);

const played = new Set();
let highest = 0;
function advance(seconds) {
  advancePage(seconds);
  played.add(character.playing);
  highest = Math.max(highest, character.position.y);
}

function hold(seconds, ...codes) {
  for (const code of codes) dispatchEvent(new KeyboardEvent("keydown", { code }));
  for (let frame = 0; frame < 180; frame++) advance(1 / 60); // until any one-shot has played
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
  WalkRight: hold(2, "KeyD"),
  RunForwardLeft: hold(2, "KeyW", "KeyA", "ShiftLeft"),
  CrouchWalk: hold(2, "KeyW", "KeyC"),
  Sprint: hold(2, "KeyW", "ShiftLeft", "KeyF"),
  Run: hold(2, "KeyW", "ShiftLeft"),
  Walk: hold(2, "KeyW"),
};
for (const codes of [[], ["Space"], ["Digit1"], ["KeyW"], ["KeyW", "KeyQ"]]) hold(0.1, ...codes);
const heights = [highest, character.position.y];
draw();
document.title = JSON.stringify({ seen, played: [...played], heights, triangles: renderer.info.render.triangles });
