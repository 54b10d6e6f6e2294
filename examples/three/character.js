// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// Plays a Footfall set from its own data. Loops fade into each other in phase, and where the set has a one-shot
// between two of them, that plays instead. Sends "footstep" events.
import * as THREE from "three";

const FADE = 0.2; // seconds
const JUMP_SCALE = 1.8; // times the clip's height, so that there is some way to fall
const UP = new THREE.Vector3(0, 1, 0);
const { degToRad, euclideanModulo, lerp } = THREE.MathUtils;

/** One clip, played in place. Its recorded travel moves the character. */
class Clip {
  weight = 0;
  share = 0; // of its length that has played

  constructor(animation, root, mixer) {
    Object.assign(this, animation.userData.footfall);
    if (this.root_motion) animation.tracks = animation.tracks.filter(({ name }) => !name.startsWith(`${root}.`));
    this.action = mixer.clipAction(animation).play();
  }

  /** A curve of the travel at this share of the clip. */
  at(curve, share) {
    const values = this.travel[curve];
    const place = Math.min(share, 1) * (values.length - 1);
    return lerp(values[Math.floor(place)], values[Math.ceil(place)], place % 1);
  }

  /** The character's matrix at this share of the clip, up to 2 for a loop. */
  #placeAt(share) {
    if (this.loop && share > 1) return this.#placeAt(1).multiply(this.#placeAt(share - 1));
    const turned = new THREE.Matrix4().makeRotationY(degToRad(this.at("turn", share)));
    return turned.setPosition(this.at("left", share), 0, this.at("forward", share));
  }

  /** Plays on by a share of the clip. Returns the move that this makes, and the legs that land. */
  advance(by) {
    const move = this.#placeAt(this.share).invert().multiply(this.#placeAt(this.share + by));
    const ahead = ({ time }) => time / this.seconds - this.share;
    const lands = (step) => (this.loop ? euclideanModulo(ahead(step), 1) < by : ahead(step) >= 0 && ahead(step) < by);
    const legs = this.footsteps.filter(lands).map(({ leg }) => leg);
    this.share = this.loop ? (this.share + by) % 1 : Math.min(this.share + by, 1);
    return { move, legs };
  }
}

export class Character extends THREE.Group {
  /** The name of the loop to play. */
  wanted = "Idle";

  #playing;

  constructor({ scene, animations }) {
    super();
    this.add(scene);
    const { engine_root, legs } = scene.userData.footfall;
    this.soles = new Map();
    for (const { name, engine_foot, sole } of legs) {
      const marker = new THREE.Object3D();
      marker.position.fromArray(sole);
      scene.getObjectByName(engine_foot).attach(marker);
      this.soles.set(name, marker);
    }
    this.mixer = new THREE.AnimationMixer(scene);
    const clips = animations.map((animation) => new Clip(animation, engine_root, this.mixer));
    this.clips = new Map(clips.map((clip) => [clip.name, clip]));
    this.#play(this.clips.get("Idle"), 0, true);
  }

  get playing() {
    return this.#playing.name;
  }

  /** Plays a one-shot that begins on the idle, such as JumpStart or TurnLeft90, if the character is standing. */
  perform(name) {
    const clip = this.clips.get(name);
    const whole = name !== "JumpStart" || this.clips.has("Land");
    if (whole && this.playing === clip?.from_clip && this.clips.has(clip.to_clip)) this.#play(clip, 0, false);
  }

  update(seconds) {
    this.#choose(seconds);
    const playing = this.#playing;
    const heard = [...this.clips.values()].filter((clip) => clip === playing || clip.weight > 0);
    playing.weight = Math.min(playing.weight + seconds / FADE, 1);
    const others = heard.reduce((sum, clip) => sum + (clip === playing ? 0 : clip.weight), 0);
    for (const clip of heard) if (clip !== playing) clip.weight *= (1 - playing.weight) / others;

    // The loops that step are in phase, so they advance by the same share of a cycle.
    const stepping = heard.filter((clip) => clip.loop && clip.footsteps.length && clip.weight > 0);
    const total = stepping.reduce((sum, clip) => sum + clip.weight, 0);
    const cadence = stepping.reduce((sum, clip) => sum + clip.weight / total / clip.seconds, 0);
    const step = new THREE.Vector3();
    const landed = [];
    let yaw = 0;
    for (const clip of heard) {
      const { move, legs } = clip.advance(seconds * (stepping.includes(clip) ? cadence : 1 / clip.seconds));
      step.addScaledVector(new THREE.Vector3().setFromMatrixPosition(move), clip.weight);
      yaw += new THREE.Euler().setFromRotationMatrix(move, "YXZ").y * clip.weight;
      if (clip === playing) landed.push(...legs);
    }
    for (const clip of this.clips.values()) {
      Object.assign(clip.action, { weight: clip.weight, time: clip.share * clip.seconds });
    }
    this.mixer.update(0);
    this.position.add(step.applyQuaternion(this.quaternion));
    this.rotateOnWorldAxis(UP, yaw);
    this.#fly(seconds);
    for (const leg of landed) {
      this.dispatchEvent({ type: "footstep", leg, spot: this.soles.get(leg).getWorldPosition(new THREE.Vector3()) });
    }
  }

  /** Moves on to the next clip when it is time. */
  #choose(seconds) {
    const playing = this.#playing;
    if (!playing.loop) {
      if (playing.share >= 1) this.#play(this.clips.get(playing.to_clip), 0, true);
    } else if (playing.name === "Fall") {
      const land = this.clips.get("Land");
      if (this.position.y <= -land.at("up", 1)) this.#play(land, 0, false);
    } else if (playing.name !== this.wanted) {
      const between = [...this.clips.values()].find((c) => c.from_clip === playing.name && c.to_clip === this.wanted);
      if (!between) this.#play(this.clips.get(this.wanted), playing.footsteps.length ? playing.share : 0, false);
      else if (!playing.footsteps.length) this.#play(between, 0, false);
      else if (playing.share * playing.seconds <= seconds) this.#play(between, 0, playing.weight === 1);
    }
  }

  /** A cut needs no fade, since a one-shot begins and ends on its neighbours' first poses. */
  #play(clip, share, cut) {
    if (cut) for (const each of this.clips.values()) each.weight = Number(each === clip);
    if (cut || !clip.loop || clip.weight === 0) clip.share = share;
    this.#playing = clip;
  }

  #fly(seconds) {
    const clip = this.#playing;
    if (clip.name === "JumpStart") this.position.y = JUMP_SCALE * clip.at("up", clip.share);
    else if (clip.name === "Fall") this.position.y -= JUMP_SCALE * this.#landingSpeed() * seconds;
    else this.position.y = clip.at("up", clip.share) - clip.at("up", 1);
  }

  #landingSpeed() {
    const { travel, seconds } = this.clips.get("Land");
    return ((travel.up[0] - travel.up[1]) * (travel.up.length - 1)) / seconds;
  }
}
