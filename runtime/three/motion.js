// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import { level } from "./clips.js";
import { Gaits, secondsOf, velocityOf } from "./gaits.js";
import {
  AHEAD, angleBetween, clamp, degToRad, easing, isZero, lerp, movedToward, scaled, toward, vector, yawed,
} from "./math.js";

// From what the player wants to a velocity and the clips that show it. The velocity answers at once, and the clips'
// rate and stride are fitted to it. Vectors are in the body's space. Times are in seconds. All are tuned.

const FADE = 0.06; // in which a crossfade goes two thirds of its way
const QUICKEST = 2; // times its own rate, that a clip may play
const PIVOT_RATE = 1.6;
const WIND_UP = 0.1; // before a jump from a stand
const STOP_LAG = 0.15;
const LONGEST_STRIDE = 1.15; // of a clip's own
const SPOT_STEPS = 1.5; // times the clip's angle, that a step on the spot may turn
const STANDING = 0.15; // of the walk's speed
const RUNNING = 1.3; // likewise
const STRAIGHT = degToRad(25); // off forward, within which a start or a stop serves
const TURN_ANGLES = { looking: degToRad(50), leaving: degToRad(120) }; // that take a turn clip
const ABOUT_TURN = degToRad(135);
const KEEP_GAIT = 0.1; // how much better another gait has to suit the speed
const MATCHES = 20; // times of a clip that are compared with the present pose

const isStraight = (way) => way.z > 0 && way.angleTo(AHEAD) < STRAIGHT;
const steps = (clip) => clip.loop && (!isZero(clip.velocity) || clip.turnRate !== 0);

/** A time just before a clip's first foot lifts. A player does not wait for the weight to shift. */
const firstLift = (clip) => Math.max(Math.min(...clip.stances.map(([first]) => first?.up ?? 0)) - FADE, 0);

export class Motion {
  // What is wanted.
  wish = vector(); // up to a length of 1
  pace = 1;
  turning = 0; // up to 1, to the left
  bearing = 0; // radians to the left that the body should come to face
  facesTravel = false;
  crouching = false; // only if it can
  flight = 0; // how much of a jump has passed: 0.5 at the top
  response = 0.3;
  turnRate = Math.PI / 2;
  airControl = 0.3;

  // What comes of it.
  state = "loops"; // or start, stop, turn, pivot, own, windUp, flight or land
  velocity = vector();
  yawRate = 0;
  strideScale = 1;
  turnLead = 0;
  playing; // the clip with the most say
  weights = new Map();
  times = new Map();

  #clips;
  #gaits;
  #gait = "Walk";
  #phase = 0;
  #spotRate;
  #facingRate;
  #radius; // of the feet round the body
  #size;
  #walk;

  constructor({ clips, legs, body }) {
    [this.#clips, this.#gaits, this.#size] = [clips, new Gaits(clips), body.leg_length];
    this.#walk = clips.get("Walk").velocity.length();
    this.#radius = Math.max(...legs.map(({ home }) => level(home).length()));
    this.#spotRate =
      QUICKEST * SPOT_STEPS * clips.get("TurnLeft")?.turnRate || Math.min(Math.PI / 2, this.#walk / this.#radius);
    this.#facingRate = this.#spotRate * (legs.length <= 2 ? 2 : 1);
    this.#play("loops", clips.get("Idle"), 0);
    this.weights.set(this.playing, 1);
  }

  /** Begins a jump, if the set has one. The body should leave the ground once the state is flight. */
  jump() {
    if (this.#is("windUp", "flight") || !this.#clips.has("JumpStart")) return;
    const running = isStraight(this.velocity) && this.velocity.z > RUNNING * this.#walk;
    const clip = (running && this.#clips.get("RunJump")) || this.#clips.get("JumpStart");
    this.flight = 0;
    if (this.velocity.length() > STANDING * this.#walk) this.#play("flight", clip, clip.flight.start);
    else this.#play("windUp", clip, Math.max(clip.flight.start - QUICKEST * WIND_UP, 0));
  }

  fall() {
    this.#play("flight", this.#clips.get("Fall") ?? this.#clips.get("Idle"), 0);
  }

  land() {
    const clip = this.playing.name === "RunJump" ? this.playing : this.#clips.get("Land");
    if (clip) this.#play("land", clip, clip.flight.end);
    else this.#toLoops();
  }

  /** Plays one of the game's own clips, which moves the body by its travel. */
  perform(clip) {
    this.#play("own", clip, 0);
  }

  stopPerforming() {
    if (this.#is("own")) this.#toLoops();
  }

  update(delta) {
    const goal = this.#goal();
    this.#choose(goal);
    let [rate, wanted, shown] = [1, new Map([[this.playing, 1]]), null]; // Shown are the clips' own speed and turn rate.
    if (this.#is("turn", "pivot", "own")) rate = this.#followClip(delta);
    else if (this.#is("flight")) rate = this.#fly(delta);
    else this.#accelerate(goal, delta);
    const [clip, time, speed] = [this.playing, this.#time, this.velocity.length()];
    if (this.#is("loops")) {
      wanted = this.#loops();
      shown = {
        speed: velocityOf(wanted).length(),
        turn: [...wanted].reduce((sum, [loop, weight]) => sum + weight * loop.turnRate, 0),
      };
      rate = this.#loopRate(shown);
      this.#phase = (this.#phase + (rate * delta) / secondsOf(wanted)) % 1;
    } else {
      shown = { speed: clip.velocityAt(time).length(), turn: (clip.turn(time + delta) - clip.turn(time)) / delta };
      if (this.#is("windUp")) rate = QUICKEST;
      else if (this.#is("start")) rate = clamp(speed / Math.max(shown.speed, 1e-6), 1, QUICKEST);
      // A stop's last foot lands just after the body has stopped.
      else if (this.#is("stop")) rate = clamp((clip.lastLanding - time) / (this.#stopping + STOP_LAG), 1, QUICKEST);
    }
    const [fade, period] = [easing(delta, FADE), this.#clips.get(this.#gait).seconds];
    const scale = shown.speed * rate > STANDING * this.#walk ? speed / (shown.speed * rate) : 1;
    this.strideScale = lerp(this.strideScale, Math.min(scale, LONGEST_STRIDE), fade);
    this.turnLead = lerp(this.turnLead, ((this.yawRate - shown.turn * rate) * 0.3 * period) / Math.max(rate, 1), fade);
    if (!this.#is("loops")) this.#phase = (this.#phase + delta / period) % 1;
    this.#mix(wanted, fade, delta, rate);
    const beyond = time + rate * delta - clip.seconds;
    if (!this.#is("loops", "flight") && !clip.loop && beyond >= 0) this.#runOn(beyond);
  }

  get #time() {
    return this.times.get(this.playing);
  }

  get #turnLeft() {
    return this.playing.turn(this.playing.seconds) - this.playing.turn(this.#time);
  }

  get #stopping() {
    return (this.velocity.length() * this.response) / this.#walk;
  }

  get canCrouch() {
    return this.#gaits.has("CrouchWalk");
  }

  /** The pivot that an about-turn in a run calls for, if any. */
  get #pivot() {
    const turnsRound =
      this.facesTravel && Math.abs(this.bearing) >= ABOUT_TURN && this.velocity.z >= RUNNING * this.#walk;
    if (!turnsRound || this.#is("flight") || this.crouching) return null;
    return this.#clips.get(this.bearing > 0 ? "RunPivotLeft" : "RunPivotRight");
  }

  #is(...states) {
    return states.includes(this.state);
  }

  /** The velocity that is wanted, as near as the set has loops for it. */
  #goal() {
    const aligned = clamp(Math.cos(this.bearing) - Math.cos(TURN_ANGLES.leaving), 0, 1);
    const [way, { upright }] = [
      this.facesTravel ? scaled(AHEAD, this.wish.length() * aligned) : this.wish,
      this.#gaits,
    ];
    const top = (gait) => (gait ? velocityOf(this.#gaits.toward(gait, way)) : vector());
    if (isZero(way) || this.#is("windUp")) return vector();
    if (this.crouching) return top("CrouchWalk").multiplyScalar(way.length());
    const pace = way.length() * clamp(this.pace, 0, upright.length);
    const faster = clamp(Math.ceil(pace - 1e-4) - 1, 0, upright.length - 1);
    return top(upright[faster - 1]).lerp(top(upright[faster]), pace - faster);
  }

  #accelerate(goal, delta) {
    let [slower, gap] = [0, this.#walk];
    for (const gait of this.#gaits.upright) {
      const speed = this.#clips.get(gait)?.velocity.length() ?? 0;
      if (this.velocity.length() > slower) gap = Math.max(speed - slower, this.#walk);
      slower = speed;
    }
    this.velocity = movedToward(this.velocity, goal, (gap * delta) / this.response);
    this.#steer(delta);
  }

  #steer(delta) {
    const [moving, quickening] = [
      Math.min(this.velocity.length() / this.#walk, 1),
      (2 * this.#facingRate) / this.response,
    ];
    let wanted = this.turning * lerp(this.#spotRate, Math.min(this.turnRate, this.#facingRate), moving);
    if (this.bearing && !this.#pivot) {
      const angle = Math.abs(this.bearing);
      wanted = Math.sign(this.bearing) * Math.min(this.#facingRate, Math.sqrt(quickening * angle), angle / (2 * delta));
    }
    this.yawRate = toward(this.yawRate, wanted, quickening * delta);
  }

  /** Steers in the air, and returns the clip's rate. A jump's clip follows the flight, and not the clock. */
  #fly(delta) {
    const [clip, { upright }] = [this.playing, this.#gaits];
    this.#steer(delta);
    this.velocity = yawed(this.velocity, -this.yawRate * delta);
    if (!isZero(this.wish)) {
      const gait = this.#clips.get(upright[clamp(Math.round(this.pace) - 1, 0, upright.length - 1)]);
      const goal = scaled(this.wish, gait?.velocity.length() ?? this.#walk);
      this.velocity = movedToward(this.velocity, goal, (this.airControl * this.#walk * delta) / this.response);
    }
    if (clip.loop) return 1;
    // JumpStart ends before its feet reach for the ground, and RunJump holds that pose.
    const whole = clip.name === "RunJump";
    const share = whole ? Math.min(this.flight, 0.95) : Math.min(this.flight / 0.85, 1);
    this.times.set(clip, lerp(clip.flight.start, clip.flight.end, share));
    if (this.flight > (whole ? 1.3 : 0.85)) this.fall();
    return 0;
  }

  /** Moves the body as the clip does, and returns the clip's rate. A turn is scaled to end on the bearing. */
  #followClip(delta) {
    const [clip, time] = [this.playing, this.#time];
    const rate = {
      own: 1,
      pivot: PIVOT_RATE,
      turn: clamp(this.#spotRate / Math.abs(clip.turnRate), 1, QUICKEST * SPOT_STEPS),
    }[this.state];
    this.velocity = this.#is("turn") ? vector() : clip.velocityAt(time);
    this.yawRate = (clip.turn(time + rate * delta) - clip.turn(time)) / delta;
    if (!this.#is("own") && Math.abs(this.#turnLeft) > 0.05)
      this.yawRate *= clamp(this.bearing / this.#turnLeft, 0, SPOT_STEPS);
    return rate;
  }

  /** Ends a one-shot that no longer suits, and begins one that does. */
  #choose(goal) {
    const [speed, angle, wishes] = [this.velocity.length(), Math.abs(this.bearing), !isZero(this.wish)];
    const [standing, plain] = [speed < STANDING * this.#walk, !this.crouching && !this.turning];
    if (this.#is("windUp") && this.#time >= this.playing.flight.start) [this.state, this.flight] = ["flight", 0];
    else if (!this.#stillSuits(goal, plain, wishes)) this.#toLoops();
    if (!this.#is("loops", "start") || !plain) return;
    const turn = this.#clips.get(`Turn${this.bearing > 0 ? "Left" : "Right"}${angle > ABOUT_TURN ? 180 : 90}`);
    const gait = Math.max(goal.length(), speed) > RUNNING * this.#walk ? "Run" : "";
    const [start, stop, pivot] = [this.#clips.get(`${gait}Start`), this.#clips.get(`${gait}Stop`), this.#pivot];
    const slowEnough = (clip) => speed < LONGEST_STRIDE * clip.velocityAt(0).length();
    if (pivot) {
      if (slowEnough(pivot)) this.#play("pivot", pivot, this.#bestTime(pivot, pivot.seconds / 4));
    } else if (turn && standing && angle > TURN_ANGLES[wishes ? "leaving" : "looking"] && isZero(goal)) {
      this.#play("turn", turn, firstLift(turn));
    } else if (start && standing && this.playing.name === "Idle" && isStraight(goal) && goal.z > 0.7 * this.#walk) {
      this.#play("start", start, firstLift(start));
    } else if (stop && !wishes && isStraight(this.velocity) && speed > this.#walk / 2 && slowEnough(stop)) {
      const latest = Math.max(stop.lastLanding - this.#stopping / 2, 0);
      this.#play("stop", stop, this.#bestTime(stop, latest, (speed * this.#stopping) / 2));
    }
  }

  #stillSuits(goal, plain, wishes) {
    const [clip, angle] = [this.playing, Math.abs(this.bearing)];
    switch (this.state) {
      case "start": {
        const top = clip.velocityAt(clip.seconds).length();
        const goesOn = wishes ? isStraight(goal) && goal.z > 0.6 * top : this.velocity.z > this.#walk / 2;
        return plain && goesOn && this.velocity.z < 1.2 * top;
      }
      case "stop":
        return plain && !wishes && angle < STRAIGHT;
      case "turn":
        return (
          plain && Math.abs(this.bearing - this.#turnLeft) < Math.PI / 2 && !(wishes && angle < TURN_ANGLES.looking)
        );
      case "pivot":
        return wishes && Math.abs(angleBetween(this.#turnLeft, this.bearing)) < Math.PI / 2;
      case "land":
        if (clip.name === "RunJump") return isStraight(goal) && Math.abs(goal.z / clip.velocity.length() - 1) < 0.3;
        return plain && !wishes && angle < STRAIGHT && this.velocity.length() < this.#walk / 2;
      default:
        return true;
    }
  }

  /** The blend of the loops that show the present velocity and turn. */
  #loops() {
    const [speed, gaitWas] = [this.velocity.length(), this.#gait];
    let [found, least] = [new Map(), Infinity];
    for (const gait of speed <= (STANDING * this.#walk) / 2
      ? []
      : this.crouching
        ? ["CrouchWalk"]
        : this.#gaits.upright) {
      const loops = this.#gaits.toward(gait, this.velocity);
      const misfit = Math.abs(Math.log(speed / velocityOf(loops).length())) - KEEP_GAIT * (gait === gaitWas);
      if (misfit < least) [found, least, this.#gait] = [loops, misfit, this.#clips.has(gait) ? gait : "Walk"];
    }
    this.#gaits.lean(this.#gait, found, this.yawRate);
    if (found.size) return found;
    const turns = Math.abs(this.yawRate) > STANDING * this.#spotRate && !this.crouching;
    const onTheSpot = turns && this.#clips.get(this.yawRate > 0 ? "TurnLeft" : "TurnRight");
    if (onTheSpot) this.#gait = "Walk";
    return found.set(onTheSpot || this.#clips.get(this.crouching ? "CrouchIdle" : "Idle"), 1);
  }

  /** Cadence and stride share a change of speed. A turn that the clips lack takes quicker steps. */
  #loopRate({ speed, turn }) {
    if (!speed) return turn ? clamp(Math.abs(this.yawRate / turn) / SPOT_STEPS, 1, QUICKEST) : 1;
    const share = this.velocity.length() / speed;
    const rate =
      Math.max(Math.sqrt(share), share / LONGEST_STRIDE) + (Math.abs(this.yawRate - turn) * this.#radius) / speed;
    return clamp(rate, 1 / QUICKEST, QUICKEST);
  }

  #mix(wanted, fade, delta, rate) {
    for (const [clip, weight] of wanted) {
      if (!this.weights.has(clip)) this.weights.set(clip, 0);
      if (this.#is("loops") && weight > (wanted.get(this.playing) ?? 0)) this.playing = clip;
    }
    for (const [clip, weight] of this.weights) {
      this.weights.set(clip, lerp(weight, wanted.get(clip) ?? 0, fade));
      if (this.weights.get(clip) < 0.01 && !wanted.get(clip)) this.weights.delete(clip);
    }
    const total = [...this.weights.values()].reduce((sum, weight) => sum + weight);
    for (const [clip, weight] of this.weights) {
      const leads = clip === this.playing;
      const inStep = steps(clip) && !(leads && this.#is("own"));
      const time = inStep ? this.#phase * clip.seconds : (this.times.get(clip) ?? 0) + delta * (leads ? rate : 1);
      this.weights.set(clip, weight / total);
      this.times.set(clip, clip.loop ? time % clip.seconds : Math.min(time, clip.seconds));
    }
  }

  #play(state, clip, time) {
    [this.state, this.playing] = [state, clip];
    this.times.set(clip, time);
  }

  /** A one-shot ends on the first pose of the loop that it leads to, so it needs no crossfade. */
  #runOn(time) {
    const next = this.#clips.get(this.playing.leadsTo);
    this.state = "loops";
    if (!next?.loop) return;
    this.weights.set(next, (this.weights.get(next) ?? 0) + this.weights.get(this.playing));
    this.weights.delete(this.playing);
    this.#play("loops", next, time);
    this.#phase = time / next.seconds;
  }

  #toLoops() {
    const next = this.#clips.get(this.playing.leadsTo);
    const loop = next && steps(next) ? next : this.#clips.get(this.#gait);
    [this.#phase, this.state] = [this.#bestTime(loop, loop.seconds) / loop.seconds, "loops"];
  }

  /** The time at which a clip's legs are most like the present ones, and that leaves about `distance` to go. */
  #bestTime(clip, latest, distance) {
    const [legs, period] = [
      this.playing.stances.map((_, leg) => this.playing.step(leg, this.#time)),
      this.#clips.get(this.#gait).seconds,
    ];
    let [best, least] = [0, Infinity];
    for (let index = 0; index < MATCHES; index++) {
      const time = (latest * index) / MATCHES;
      let cost = distance
        ? Math.abs(clip.distance(clip.seconds) - clip.distance(time) - distance) / (4 * this.#size)
        : 0;
      legs.forEach((now, leg) => {
        const then = clip.step(leg, time);
        const unlike = now.w > 0 ? (2 * Math.abs(now.y - then.y)) / period : Math.abs(now.z - then.z) / this.#size;
        cost += (now.w === then.w ? unlike : 1) / legs.length;
      });
      if (cost < least) [best, least] = [time, cost];
    }
    return best;
  }
}
