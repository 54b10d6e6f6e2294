// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

import { LEAST_EDGE, Support } from "./ground.js";
import {
  AHEAD, LEFT, UP, add, angleBetween, arc, basisOf, clamp, cross, easing, flat, lerp, originOf, placed, product,
  rotation, scaleOf, scaled, smoothstep, sub, toward, turned, vector, yawOf,
} from "./math.js";

// Where one foot goes: still on its foothold while it is down, and over what lies between while it swings.
// Lengths are in leg lengths, and times in seconds. All are tuned.

const LIFTED = 0.02; // the height at which a foot counts as in the air, if its clips do not say
const LOWEST_ARC = 0.022; // of any swing
const LOWEST_STEP = 0.6; // of the height that the clips give it
const LEAST_SLOPE = 0.7; // at which a foot leaves the ground and meets it
const OWN_ARC = 0.06; // of a step that is in no clip
const OWN_SECONDS = 0.28;
const CLEARANCE = 0.02; // over an edge
const RISER_ROOM = { down: 0.04, up: 0.08 }; // between a foot and the step above it, if the tread allows
const EDGE_ROOM = 0.05; // between the middle of a sole and the step below it
const FARTHEST_FOOTHOLD = 0.4; // from where the clips would land
const EASY_DROP = 0.3; // under the body, beyond the slope of stairs; a foot would rather stay out of a deeper one
const PRICES = { needed: 20, roomy: 5, overhang: 1.6 }; // of a length that a foothold lacks, against one of moving it
const LONG_STEP = 0.2;
const EDGE_SLOPES = { least: 0.6, most: 8 }; // at which a foot goes up to an edge
const MOST_TWIST = 0.6; // radians between a planted foot and its clips
const FINISH = 0.12; // the longest that a foot stays up once its clips have landed
const SETTLING = 0.02;
const SETTLED = 0.002; // the height from which a foot that has landed is right on the ground
const LETTING_GO = 0.08;

export class Foot {
  down = true;
  stepping = false; // It takes a step that is in no clip.
  spot = vector(); // under the middle of the sole. In a swing, on the line from one foothold to the next
  natural = vector(); // where the clips would have that
  height = 0; // of the sole's lowest point over the spot
  raised = 0; // more than that, to clear the ground
  remaining = 0; // the share of its swing

  #ground;
  #box; // how far the foot reaches from the middle of its sole
  #turn; // from the body's space to the world
  #normal = UP;
  #twist = 0;
  #heading = 0;
  #shift = vector(); // from natural to spot
  #warped = vector(); // how far the stride's scale has moved natural
  #settled = null; // from the spot to natural, as a step of its own left them
  #sunk = 0; // what is taken off the clips' height
  #offsets; // of the sole's points from the spot, in the world
  #span = 0; // of the swing, in the clips' seconds
  #finish = 0;
  #liftPitch = 0;
  #flat = 0; // how much of a heel strike is taken out
  #start = vector();
  #target = vector();
  #brink = vector(); // on the edge of the step that it stands on
  #outward = vector(); // over that edge, if there is one
  #profile;
  #support;
  #settling = false; // it has landed, and is not yet right on the ground

  constructor(limb, home, box, ground) {
    Object.assign(this, { limb, home });
    this.#box = box;
    this.#ground = ground;
  }

  /** The foot's move from where the clips have it in the body's space, to the world. */
  get placement() {
    const place = add(this.spot, UP, this.height + this.raised);
    return this.#turn.clone().setPosition(place.sub(placed(this.#turn, this.#anchor())));
  }

  /** Forgets all, and stands where the clips have the foot. */
  reset(body) {
    this.spot = this.natural = placed(body, flat(this.limb.middle));
    this.#twist = this.#sunk = this.height = this.raised = 0;
    this.#profile = null;
    this.#plant();
    const hold = this.foothold(this.natural, body);
    [this.spot, this.#normal, this.#support] = [hold.point, hold.normal, new Support(hold.object)];
    this.#orient(body);
  }

  /** Moves with what the foot stands on. */
  ride() {
    const move = this.#support?.move();
    if (!move) return;
    [this.spot, this.#start, this.#target] = [this.spot, this.#start, this.#target].map((each) => placed(move, each));
    this.#normal = turned(move, this.#normal).normalize();
    this.#heading += yawOf(move);
    [this.#brink, this.#outward] = [placed(move, this.#brink), turned(move, this.#outward)];
    if (!this.#profile) return;
    this.#profile.origin = placed(move, this.#profile.origin);
    this.#profile.way = flat(turned(move, this.#profile.way)).normalize();
  }

  /** How far a step would take a resting foot. One that has just stepped has the best foothold that there is. */
  misplacement(body) {
    const distance = flat(sub(this.foothold(this.natural, body).point, this.spot)).length();
    if (!this.#settled) return distance;
    return Math.min(distance, flat(sub(this.natural, this.spot).sub(this.#settled)).length());
  }

  stepByItself(body) {
    this.#lift(body);
    this.stepping = true;
    this.#finish = OWN_SECONDS;
  }

  /**
   * Returns whether the foot lands. `step` is the blend of the clips' step curves.
   * `warp` takes a place on the clips' floor to the world, and `lead` is how far beyond that the foot should land.
   */
  update(delta, body, step, warp, lead) {
    const [scale, size] = [Math.min(scaleOf(warp) / scaleOf(body), 1), this.#ground.size];
    const aloft = step.w + 0.6 * clamp(this.#clipHeight(body) / (LIFTED * size) - 1, -1, 1) > 0;
    const clipHeight = this.#clipHeight(body) * Math.max(scale, LOWEST_STEP); // A shorter step is a lower one too.
    const wasNatural = this.natural;
    this.natural = placed(warp, flat(this.limb.middle));
    this.#warped = sub(this.natural, placed(body, flat(this.limb.middle)));
    if (this.down && !aloft) {
      this.#hold(delta, body);
      this.#sunk = clipHeight - this.height;
      return false;
    }
    if (this.down) {
      this.#lift(body);
      this.#shift = flat(sub(this.spot, wasNatural));
    }

    const [before, was, foreseen] = [this.remaining, this.spot, aloft && step.y > 0];
    this.#countDown(delta, aloft, step.y);
    const landing = this.natural.clone().lerp(placed(warp, flat(step)), smoothstep(0, LETTING_GO, step.y) * foreseen);
    let share = 1 - smoothstep(0, 1, this.remaining) / Math.max(smoothstep(0, 1, before), 1e-6);
    const toGo = wasNatural.distanceTo(landing);
    const long = foreseen && toGo > LONG_STEP * size * this.remaining;
    if (long) {
      // It keeps the clips' own easing, though less so the shorter it is made.
      const eased = 1 - this.natural.distanceTo(landing) / toGo;
      share = Math.max(eased, share * smoothstep(0.3, 0, this.remaining), (1 - scale) * (before - this.remaining));
    } else if (aloft && !foreseen) {
      share = easing(delta, LETTING_GO); // Its clips have no step curves, so it can only follow the ground.
    }
    this.#swing(clamp(share, 0, 1), landing, this.foothold(add(landing, lead), body), long);
    this.#sunk *= 1 - easing(delta, LETTING_GO);
    this.#clear(body, clipHeight - this.#sunk, flat(sub(this.spot, was)).length(), scale, before);
    if (this.remaining > 0) return false;
    this.#plant();
    return true;
  }

  /** Follows the body through the air, which has risen this far since the last frame. */
  fly(delta, body, rise) {
    if (this.down) this.#lift(body);
    const keep = 1 - easing(delta, LETTING_GO);
    this.natural = placed(body, flat(this.limb.middle));
    [this.#shift, this.#warped] = [add(this.#shift, this.#warped).multiplyScalar(keep), vector()];
    this.#twist *= keep;
    this.#sunk *= keep;
    this.#normal = UP.clone().lerp(this.#normal, keep).normalize();
    this.spot = add(add(this.natural, this.#shift), UP, (this.spot.y + rise - this.natural.y) * keep);
    this.height = this.#clipHeight(body) - this.#sunk;
    this.#orient(body);
    this.raised = Math.max(this.#overGround(this.raised) - this.spot.y - this.height, 0);
    this.#start = this.#target = this.spot;
    this.#profile = this.#support = null;
    [this.#span, this.#finish, this.remaining, this.stepping] = [0, FINISH / 2, 1, false];
  }

  /** The nearest place at which the whole foot is clear of the steps above it and has enough under it. */
  foothold(wanted, body) {
    const margin = (FARTHEST_FOOTHOLD + RISER_ROOM.down) * this.#ground.size + Math.max(this.#box.front, this.#box.back);
    if (!this.#profile?.covers(wanted, margin / 2)) {
      const stride = flat(sub(wanted, this.spot));
      const way = flat(stride.length() > LONG_STEP * this.#ground.size ? stride : turned(body, AHEAD)).normalize();
      this.#profile = this.#ground.profile(
        add(this.spot, way, -margin),
        way,
        Math.max(stride.dot(way), 0) + 2 * margin,
      );
      this.#target = wanted;
    }
    for (const move of this.#moves(this.#profile.along(wanted), body)) {
      const place = add(wanted, this.#profile.way, move);
      const hit = this.#ground.under(place.setY(this.#profile.heightNear(this.#profile.along(place))));
      if (hit) return this.#clearOfSides(hit, body);
    }
    return { point: wanted.clone().setY(this.spot.y), normal: UP };
  }

  /** The moves along the profile that are worth a try, the best first. */
  #moves(wanted, body) {
    const [profile, size] = [this.#profile, this.#ground.size];
    const [ahead, behind] = [1, -1].map((sign) => this.#extent(scaled(profile.way, sign), body) + LEAST_EDGE * size);
    const barred = profile.edges.flatMap(({ distance, rises }) => {
      const at = distance - wanted;
      if (Math.abs(at) >= (FARTHEST_FOOTHOLD + RISER_ROOM.up) * size + Math.max(ahead, behind)) return [];
      const [from, to] = rises ? [at - ahead, at + EDGE_ROOM * size] : [at - EDGE_ROOM * size, at + behind];
      const roomy = rises ? { from: from - RISER_ROOM.up * size, to } : { from, to: to + RISER_ROOM.down * size };
      return [
        { from, to, price: PRICES.needed },
        { ...roomy, price: PRICES.roomy },
        { from: at - ahead, to: at + behind, price: PRICES.overhang },
      ];
    });
    const chosen = profile.along(this.#target) - wanted;
    const strides = !this.down && profile.along(this.#target) - profile.along(this.#start) > LONG_STEP * size;
    const passed = strides ? profile.along(this.spot) - wanted : -Infinity; // A foot does not turn back.
    const loyalty = this.down ? 0 : Math.min(2 * (1 - this.remaining), 0.99); // It keeps more to its choice as it lands.
    const easy = (move) =>
      EASY_DROP * size + EDGE_SLOPES.least * Math.abs(wanted + move - profile.along(originOf(body)));
    const drop = (move) => originOf(body).y - profile.heightNear(wanted + move) - easy(move);
    const cost = (move) =>
      barred.reduce(
        (sum, { from, to, price }) => sum + price * Math.max(Math.min(move - from, to - move), 0),
        Math.abs(move) +
          loyalty * Math.abs(move - chosen) +
          PRICES.roomy * (Math.max(passed - move, 0) + Math.max(drop(move), 0)),
      );
    // Beyond the profile's ends there may be edges that it does not show.
    const known = (move) => profile.covers(add(profile.origin, profile.way, wanted + move), Math.max(ahead, behind));
    const near = (move) => Math.abs(move) < FARTHEST_FOOTHOLD * size && known(move);
    return [0, ...barred.flatMap(({ from, to }) => [from, to]).filter(near)].sort((a, b) => cost(a) - cost(b));
  }

  /** The profile does not show a kerb that runs beside it, so this moves the foot away from any corner that is in one. */
  #clearOfSides(hit, body) {
    const [{ front, back, side }, least, away] = [this.#box, LEAST_EDGE * this.#ground.size, vector()];
    for (const ahead of [front + least / 2, -back - least / 2]) {
      for (const left of [side + least / 2, -side - least / 2]) {
        const out = turned(body, vector(left, 0, ahead));
        const corner = this.#ground.under(add(hit.point, out));
        if (corner && sub(corner.point, hit.point).dot(hit.normal) > 2 * least) away.sub(out);
      }
    }
    const across = cross(this.#profile.way, UP);
    if (Math.abs(away.dot(across)) < 1e-4) return hit;
    across.multiplyScalar(Math.sign(away.dot(across)));
    return this.#ground.under(add(hit.point, across, this.#extent(scaled(across, -1), body))) ?? hit;
  }

  #extent(way, body) {
    const [ahead, left] = [AHEAD, LEFT].map((axis) => way.dot(turned(body, axis)));
    return Math.abs(ahead) * this.#box[ahead > 0 ? "front" : "back"] + Math.abs(left) * this.#box.side;
  }

  #lift(body) {
    [this.spot, this.raised] = [add(this.spot, UP, this.raised), 0];
    [this.down, this.remaining, this.#span, this.#profile] = [false, 1, 0, null];
    this.#liftPitch = this.limb.pitch;
    this.#start = this.spot;
    this.#shift = flat(sub(this.spot, this.natural));
    this.#orient(body);
  }

  #plant() {
    let nearest = this.#box.front + this.#box.back;
    [this.#outward, this.#settled] = [vector(), this.stepping ? sub(this.natural, this.spot) : null];
    for (const { distance, rises } of this.#profile?.edges ?? []) {
      const [{ way }, ahead] = [this.#profile, distance - this.#profile.along(this.spot)];
      if (Math.abs(ahead) >= nearest || rises !== ahead < 0) continue;
      [nearest, this.#brink, this.#outward] = [
        Math.abs(ahead),
        add(this.spot, way, ahead),
        scaled(way, Math.sign(ahead)),
      ];
    }
    [this.down, this.stepping, this.remaining, this.#settling, this.#profile] = [true, false, 0, true, null];
  }

  /** Keeps the point that carries the sole still, while the foot rolls as its clips have it. */
  #hold(delta, body) {
    this.#flat *= 1 - easing(delta, FINISH);
    this.limb.pitchBy(-Math.min(this.limb.pitch, 0) * this.#flat);
    const [was, { lowest, foot, heading }, normal] = [this.#offsets, this.limb, this.#normal];
    if (foot) this.#twist = clamp(angleBetween(yawOf(body) + heading, this.#heading), -MOST_TWIST, MOST_TWIST);
    this.#orient(body);
    const low = this.#offsets[lowest];
    const beyond = (offset) => add(this.spot, offset).sub(this.#brink).dot(this.#outward);
    let [move, least] = [sub(was[lowest], low), Infinity];
    this.#offsets.forEach((offset, index) => {
      // If its lowest point hangs over an edge, the sole rolls on that edge.
      const share = beyond(low) > 0 ? beyond(offset) / (beyond(offset) - beyond(low)) : 0;
      const point = offset.clone().lerp(low, share);
      if (beyond(offset) > 0 || point.dot(normal) >= least) return;
      [move, least] = [was[index].clone().lerp(was[lowest], share).sub(point), point.dot(normal)];
    });
    this.spot = add(this.spot, move.setY(-flat(move).dot(normal) / normal.y));
    const over = this.height + this.raised;
    const resting = this.limb.isBoot ? this.#overGround(over) - this.spot.y : -Infinity; // A boot may span several steps.
    this.raised = Number.isFinite(resting) ? resting : least < Infinity ? -least / normal.y : 0;
    // What is left of its swing's height dies away, and the foot then rolls right on the ground.
    this.height = this.#settling ? Math.max(over - this.raised, 0) * (1 - easing(delta, SETTLING)) : 0;
    this.#settling = this.height > SETTLED * this.#ground.size;
  }

  /** `seconds` are those until the clips land. Once they have, or if they never lifted, the foot keeps its own time. */
  #countDown(delta, aloft, seconds) {
    if (aloft && seconds > 0) {
      this.stepping = false;
      this.#span = Math.max(this.#span, seconds);
      this.remaining = seconds / this.#span;
      this.#finish = Math.min(seconds, FINISH);
    } else if (aloft) {
      this.#finish = 2 * delta;
    } else {
      this.remaining *= Math.max(1 - delta / this.#finish, 0);
      this.#finish -= delta;
    }
  }

  /** Takes the foot a share of the way that is left to its foothold. A `long` step never goes past that. */
  #swing(share, landing, hold, long) {
    const [target, { way }] = [hold.point, this.#profile];
    [this.#target, this.#support] = [target, new Support(hold.object)];
    this.#shift.lerp(flat(sub(target, landing)), share);
    this.#twist *= 1 - share;
    this.#normal = this.#normal.clone().lerp(hold.normal, share).normalize();
    const stride = flat(sub(target, this.#start));
    const run = Math.max(stride.lengthSq(), (FARTHEST_FOOTHOLD * this.#ground.size) ** 2);
    const grade = scaled(stride, (target.y - this.#start.y) / run);
    if (long)
      this.#shift.addScaledVector(
        way,
        way.dot(this.spot.clone().lerp(target, share).sub(this.natural).sub(this.#shift)),
      );
    const place = add(this.natural, this.#shift);
    const heights = [this.spot, target].map((known) => known.y + grade.dot(sub(place, known)));
    this.spot = place.setY(lerp(...heights, share));
  }

  /** Sets the height of a swinging foot that has just moved this far, from the share `before` of its swing. */
  #clear(body, clipHeight, moved, scale, before) {
    const [size, midway] = [this.#ground.size, Math.min(2 * Math.sin(Math.PI * this.remaining), 1)];
    const least = (this.stepping ? OWN_ARC : LOWEST_ARC) * midway * size;
    this.height = Math.max(clipHeight, least, Math.min(LEAST_SLOPE * moved, LOWEST_ARC * size));
    const descent = LEAST_SLOPE * flat(sub(this.#target, this.spot)).length();
    if (this.#start.distanceTo(this.#target) > 2 * LONG_STEP * size) {
      this.height = Math.min(this.height, (LOWEST_ARC * size) / 2 + descent); // If it is there early, it comes down early.
    } else {
      this.height = Math.max(this.height * Math.max(scale, LOWEST_STEP), least); // A shuffle hardly lifts.
    }
    // A shorter step rolls less between the pitch that it leaves with and the one that it lands with.
    const roll = this.limb.pitch - this.#liftPitch * smoothstep(0.4, 1, this.remaining);
    const unrolled = -(1 - scale * scale) * roll * (this.remaining < 0.5 ? midway : 1);
    // A heel that will hang over an edge cannot strike first, so the foot lands flat.
    const there = this.#profile.along(this.#target);
    const hangs = this.#profile.edges.some(({ rises, distance }) => rises && Math.abs(there - distance) < this.#box.back);
    this.#flat = toward(this.#flat, Number(hangs), Math.max(before - this.remaining, 0) * 4);
    this.limb.pitchBy(unrolled - Math.min(this.limb.pitch + unrolled, 0) * this.#flat);
    this.#orient(body);
    const clearance = this.limb.isBoot ? this.height : Math.min(this.height, CLEARANCE * size);
    const clear = Math.max(this.#overEdges() + Math.min(clearance, descent), this.#overGround(this.raised) + clearance);
    const needed = clear - this.spot.y - this.height;
    // A boot's heel may land under its spot.
    this.raised = this.limb.isBoot && Number.isFinite(needed) ? needed : Math.max(needed, 0);
  }

  #orient(body) {
    this.#turn = product(arc(UP, this.limb.foot ? this.#normal : UP), rotation(UP, this.#twist), basisOf(body));
    this.#heading = yawOf(body) + this.limb.heading + this.#twist;
    const anchor = this.#anchor();
    if (this.limb.isBoot) {
      const leg = turned(body, sub(anchor, this.limb.hip));
      this.#turn.premultiply(arc(leg, add(leg, flat(sub(this.spot, placed(body, anchor))))));
    }
    this.#offsets = this.limb.points.map((point) => sub(point, anchor).applyMatrix4(this.#turn));
  }

  #anchor() {
    return this.limb.middle.clone().setY(this.limb.points[this.limb.lowest].y);
  }

  #clipHeight(body) {
    return this.limb.points[this.limb.lowest].y * scaleOf(body);
  }

  /** The least height of the sole that takes it smoothly over each edge of the profile. */
  #overEdges() {
    const [profile, low] = [this.#profile, this.#offsets[this.limb.lowest]];
    const [here, there] = [profile.along(this.spot), profile.along(this.#target)];
    let least = -Infinity;
    for (const edge of profile.edges) {
      const [top, ahead] = [profile.origin.y + edge.top, edge.distance - here];
      edge.slope ??= this.#slopeTo(ahead, top - this.spot.y - this.raised);
      const slope = Math.max(edge.slope, this.#slopeTo(edge.distance - there, top - this.#target.y));
      for (const offset of this.#offsets) {
        least = Math.max(least, top - offset.y - slope * this.#gap(ahead, offset));
        // The edge may be between two points of the sole.
        const share = (ahead - low.dot(profile.way)) / sub(offset, low).dot(profile.way);
        if (share > 0 && share < 1) least = Math.max(least, top - lerp(low.y, offset.y, share));
      }
    }
    return least;
  }

  /** The slope that takes every point of the sole to an edge that is this far ahead of the spot and over it. */
  #slopeTo(ahead, rise) {
    const slopes = rise > 0 ? this.#offsets.map((offset) => (rise - offset.y) / this.#gap(ahead, offset)) : [];
    return Math.min(Math.max(EDGE_SLOPES.least, ...slopes), EDGE_SLOPES.most);
  }

  #gap(ahead, offset) {
    return Math.max(Math.abs(ahead - offset.dot(this.#profile.way)) - (LEAST_EDGE / 2) * this.#ground.size, 1e-6);
  }

  /**
   * The least height of the sole at which none of its points is in the ground. A boot's heel may be far up a slope, so
   * its rays start from the height that it `had` over the spot.
   */
  #overGround(had) {
    const from = add(this.spot, UP, this.limb.isBoot ? had : 0);
    const needs = (offset) => (this.#ground.under(add(from, flat(offset)))?.point.y ?? -Infinity) - offset.y;
    return Math.max(...this.#offsets.map(needs));
  }
}
