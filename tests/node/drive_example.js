// Added to the three.js example's page: presses keys, steps the clock, and writes what happened into the title.
import { advance, character, draw, prints, renderer } from "./main.js";

renderer.setAnimationLoop(null);

/** Holds keys until `done` says so, for at most this many seconds. */
function hold(seconds, codes, done = () => false) {
  const seen = { from: character.position.toArray(), top: 0, clips: [] };
  for (const code of codes) dispatchEvent(new KeyboardEvent("keydown", { code }));
  for (let frame = 0; frame < 60 * seconds && !done(); frame++) {
    advance(1 / 60);
    seen.top = Math.max(seen.top, character.position.y);
    if (!seen.clips.includes(character.playing)) seen.clips.push(character.playing);
  }
  for (const code of codes) dispatchEvent(new KeyboardEvent("keyup", { code }));
  return { ...seen, to: character.position.toArray(), yaw: character.rotation.y };
}

hold(0.2, []);
const seen = { tap: hold(0.1, ["KeyW", "ShiftLeft"]), rest: hold(1.5, []), jump: hold(2, ["Space"]) };
seen.climb = hold(15, ["KeyW"], () => character.onFloor && character.position.y > 0.6);
draw();
seen.over = hold(6, ["KeyW", "ShiftLeft"]);
seen.left = hold(2, ["KeyA"]);
document.title = JSON.stringify({ seen, prints: prints.length, triangles: renderer.info.render.triangles });
