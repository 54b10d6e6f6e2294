// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import type {
  AnimationClip,
  Camera,
  EventDispatcher,
  Group,
  Object3D,
  Object3DEventMap,
  Vector2,
  Vector3,
  Vector3Like,
} from "three";

/** What GLTFLoader gives. For a second character, clone `scene` with SkeletonUtils.clone and share `animations`. */
export interface Model {
  scene: Object3D;
  animations: AnimationClip[];
}

export interface Hit {
  point: Vector3Like;
  /** In the world, with a length of 1. */
  normal: Vector3Like;
  /** What was hit. The character rides on it if it moves. */
  object?: Object3D;
}

/** The nearest hit within `far` of `origin`, or nothing. All is in the world, with Y up. */
export type RayFunction = (origin: Vector3, direction: Vector3, far: number) => Hit | null | undefined;

export interface Options {
  /** What the feet stand on. */
  ground: RayFunction;
  /** The model's .footfall.json, for a model that does not hold that data itself. */
  data?: object;
}

export interface FootstepEvents {
  footstep: { leg: string; spot: Vector3 };
}

export interface CharacterEvents extends Object3DEventMap, FootstepEvents {
  clipfinished: { clip: string };
}

/** A ray function for meshes, by three.js's own Raycaster. */
export function raycastGround(objects: Object3D | Object3D[]): RayFunction;

/** Puts the feet on the ground, whatever moves and animates the model. Make it before any action of the model's mixer. */
export class FootPlacement extends EventDispatcher<FootstepEvents> {
  constructor(model: Model, options: Options);
  /** False leaves the pose alone, and still sends footsteps. */
  placing: boolean;
  /** Make this false in a jump or a fall. */
  grounded: boolean;
  /** The body's speed as a share of the clips'. Steps shorten to suit. */
  strideScale: number;
  /** Radians that the body will turn in half a stance, beyond what the clips do. */
  turnLead: number;
  /** Call this on each frame, after the mixer has posed the model and you have moved it. */
  update(seconds: number): void;
  /** Lets go of the ground. A teleport by more than a leg's length does this by itself. */
  reset(): void;
}

/** A character to steer. Add it to the scene itself, set its `position` and `rotation.y`, and call `update` on each frame. */
export class Character extends Group<CharacterEvents> {
  /** `solid` is what carries and stops the body, if that is not `ground`. */
  constructor(model: Model, options: Options & { solid?: RayFunction });
  /** The way to go in the world, up to a length of 1. The character turns to face it. */
  direction: Vector3;
  /** A way in the world to face instead. */
  facing: Vector3;
  /** A way to go without turning: x is to its left and y is ahead, up to a length of 1. */
  steering: Vector2;
  /** 1 is left and -1 is right. */
  turning: number;
  /** 1 walks, 2 runs and 3 sprints. */
  pace: number;
  crouching: boolean;
  /** Seconds from standing to a walk, and from each gait to the next. */
  response: number;
  /** Degrees a second that `turning` gives, while moving. */
  turnRate: number;
  /** How much shorter its steps are on a slope. At 0 it keeps its speed. */
  slopeSlowing: number;
  /** The highest kerb that it climbs. */
  stepHeight: number;
  /** How tall it is to walls and ceilings in a crouch. It stays down until there is room to stand. */
  crouchHeight: number;
  gravity: number;
  jumpHeight: number;
  /** How hard it can push in the air, as a share of that on the ground. */
  airControl: number;
  readonly feet: FootPlacement;
  readonly velocity: Vector3;
  readonly onFloor: boolean;
  /** The name of the clip with the most say. */
  readonly playing: string;
  /** Jumps, if the set has a jump and the character is on the ground or about to be. */
  jump(): void;
  /** Plays one of the model's clips: once, or until `stopClip` if it loops. On the whole body it takes over the steering. */
  play(name: string, upperBody?: boolean): void;
  stopClip(): void;
  update(seconds: number): void;
}

export type Action = "forward" | "back" | "left" | "right" | "run" | "sprint" | "strafe" | "crouch" | "jump";

/** Steers a character from the keyboard and the first gamepad. */
export class PlayerInput {
  constructor(target?: EventTarget);
  /** The character faces the way that the camera looks, and not the way that it goes. */
  strafing: boolean;
  /** Keys are KeyboardEvent codes, and buttons are those of the standard gamepad. */
  actions: Record<Action, { keys: string[]; button?: number }>;
  /** Call this on each frame, before the character's `update`. */
  steer(character: Character, camera: Camera): void;
  dispose(): void;
}
