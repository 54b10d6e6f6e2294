// Steers the three.js example's character from each loop to each other, and prints what it sees as JSON.
//   node steer.mjs MODEL, in a folder that holds character.js and node_modules
import { readFileSync } from "node:fs";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Character } from "./character.js";

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const character = new Character(await new GLTFLoader().parseAsync(bytes.buffer, ""));
const loops = [...character.clips.values()].filter((clip) => clip.loop).map((clip) => clip.name);

/** Returns the speed once the loop plays alone. */
function hold(name, rate) {
  character.wanted = name;
  character.update(0); // as on a page's first frame
  for (let frame = 0; frame < 4 * rate; frame++) character.update(1 / rate);
  const before = character.position.clone();
  character.update(1 / rate);
  return character.position.distanceTo(before) * rate;
}

const speeds = [];
for (const rate of [60, 10]) {
  for (const first of loops) for (const name of loops) speeds.push([first, hold(first, rate)], [name, hold(name, rate)]);
}
console.log(JSON.stringify(speeds));
