"""The creature, its settings and its ground: what every stage of planning reads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from ..errors import SettingError
from ..gait.cycle import Cycle, choose_cycle, on_frames
from ..gait.tempo import rounding_warnings
from ..math import Array, dot, length, reject, rotate, unit
from ..math.curves import at
from ..math.filters import smooth
from ..math.ground import Ground, LevelGround
from ..rig.character import Character
from ..settings import Settings
from ..settings.cycle import LOOP_TO_LOOP
from ..settings.keys import Keys
from ..settings.limits import check_path_speed
from ..styles.style import Style
from .guides import Line, ObjectMotion, Route
from .plan import Trajectory
from .timetable import Entry, Timetable

# All tuned. Lengths are in leg lengths.
_CROUCH = 0.85  # the share of its height that the body may sink to, to reach a foothold
_LEAST_SPAN = 0.85  # of the standing distance from hip to foot
_SPRAWLED_REACH = 0.92  # share of a straight leg that a sprawled foot may be from its hip
_UPRIGHT_REACH = 0.96  # the same for an upright leg
_SHORT_TRUNK = 0.6  # from the first hips to the last; a shorter trunk does not bend
_LONG_TRUNK = 2.0  # a longer one bends like a snake
_BEND = 0.45  # radians that a trunk bends in a leg length
_LONG_BEND = 0.8  # the same for a long one
_SIDESTEP_ROOM = 0.15  # that a sidestep may go beyond the feet's own spread
_DEAREST_SIDESTEP = 2.2  # the most times shorter that a sideways stride is
_SPRAWLED_KNEE = 0.05  # from the middle line of a sprawled leg to its underside
_UPRIGHT_KNEE = 0.12  # the same for an upright leg
_KEY_SPACING = 0.2  # cycles between looks at the keys and the speed; a gait changes no more finely
_SPEED_STEP = 1.06  # the ratio between the speeds at which a cycle is chosen; nobody sees a smaller change
_SPEED_CHANGE = 0.8  # cycles on each side of a key, in which a keyed gait's speed is taken on
_DRAWN_IN = 0.5  # of its length, that a leg with no knee can draw into its hip
_HIGHEST_CLIMB = 0.85  # of how far a leg can fold
_SOLE_MARGIN = 0.012  # round a sole, that the ground should carry too
_TOES = 0.05  # from the tip of a foot, within which its thickness counts
_TOE_LEAN = 0.6  # share of that thickness by which the tip leans forward at lift-off
_RIM = np.radians(np.arange(0, 360, 45))
RIM_DIRECTIONS = np.stack([np.cos(_RIM), np.sin(_RIM), 0 * _RIM], -1)


@dataclass(frozen=True, eq=False)
class Walker:
    style: Style
    fps: float
    ground: Ground
    cycle: Cycle  # that the settings choose. It is the unit of every filter, so no route may change it
    loops: bool = False
    keys: Keys = field(default_factory=Keys)
    speeds: Array | None = None  # (frames,) along a curve, if they are keyed; the last goes on
    timetable: Timetable = field(default_factory=Timetable)
    entry: Entry | None = None
    _cycles: dict[float | None, Cycle] = field(default_factory=dict)  # a cache, which copies of a walker share

    @property
    def character(self) -> Character:
        return self.style.character

    @property
    def settings(self) -> Settings:
        return self.style.settings

    @property
    def cycle_frames(self) -> float:
        return self.cycle.seconds * self.fps

    @property
    def leg_length(self) -> float:
        """Every tolerance is relative to this."""
        return self.character.leg_length

    @property
    def gravity(self) -> float:
        """What a jump falls at."""
        return self.settings.gravity or self.character.gravity

    @property
    def legs(self) -> int:
        return len(self.character.legs)

    @property
    def level(self) -> bool:
        """Nothing can be in the way, so that no ray is needed."""
        return isinstance(self.ground, LevelGround)

    @property
    def climbs(self) -> bool:
        return self.settings.climb and not self.level

    @cached_property
    def standing_homes(self) -> Array:
        """(legs, 3) where the feet are in the idle, and so wherever a walk starts, waits or ends."""
        return choose_cycle(self.character, replace(self.settings, motion="idle"), self.style, self.fps).homes

    @cached_property
    def half_length(self) -> float:
        return float(np.abs(self.cycle.homes[:, 0]).max())

    @cached_property
    def half_width(self) -> float:
        return float(np.abs(self.cycle.homes[:, 1]).max())

    @cached_property
    def radius(self) -> float:
        return float(length(self.cycle.homes).max())

    @cached_property
    def bendiness(self) -> float:
        """The sharpest bend of the body, in radians per unit of its length."""
        trunk = float(np.ptp(self.character.hips[:, 0])) / self.leg_length
        if (
            not self.character.anatomy.spine
            or trunk < _SHORT_TRUNK
            or (trunk < _LONG_TRUNK and self.character.sprawl > 0.5)
        ):
            return 0.0
        return (_BEND if trunk < _LONG_TRUNK else _LONG_BEND) / self.leg_length

    @cached_property
    def sidestep_cost(self) -> float:
        """How many times shorter a sideways stride must be, for the legs not to cross."""
        beside = np.abs(self.cycle.homes[self.character.sides != 0, 1])
        room = 4 * float(beside.min()) + _SIDESTEP_ROOM * self.leg_length if len(beside) else self.cycle.stride
        return float(np.clip(self.cycle.stride / room, 1, _DEAREST_SIDESTEP))

    @cached_property
    def highest_climb(self) -> float:
        """From one footprint to the same foot's next. Past that, a biped's upper ankle comes up to its hip."""
        character = self.character
        folds = np.where(character.has_knee, character.max_reach - character.min_reach, _DRAWN_IN * character.chords)
        return _HIGHEST_CLIMB * float(folds.min()) if character.is_biped else np.inf

    @property
    def ray_height(self) -> float:
        return self.character.ray_height

    @cached_property
    def low_hips(self) -> Array:
        """(legs, 3) each hip of the crouching creature, from its leg's home."""
        return self.character.hips * [1, 1, _CROUCH] - self.cycle.homes

    @cached_property
    def reaches(self) -> Array:
        """(legs,) how far a foot may be from its hip. A sprawled leg gains nothing from a crouch, so it keeps more."""
        return self.character.sole_reach * np.where(self.character.sprawled, _SPRAWLED_REACH, _UPRIGHT_REACH)

    @cached_property
    def sole_rims(self) -> Array:
        """(legs, 8, 3) points round each sole, a little outside it."""
        return self.character.sole_rims + RIM_DIRECTIONS * _SOLE_MARGIN * self.leg_length

    @cached_property
    def toe_leans(self) -> Array:
        """(legs,) how far thick toes lean into what is ahead of them as the heel rises."""
        hulls = (leg.sole.hull for leg in self.character.legs)
        tips = (hull[hull[:, 0] > hull[:, 0].max() - _TOES * self.leg_length] for hull in hulls)
        return _TOE_LEAN * np.array([tip[:, 2].max() for tip in tips])

    @cached_property
    def trunk_points(self) -> Array:
        """(points, 3) the standing skin without its limbs, and the hips."""
        character, skeleton, anatomy = self.character, self.character.skeleton, self.character.anatomy
        limbs = [leg.bones for leg in anatomy.legs] + [limb.bones for limb in anatomy.arms + anatomy.wings]
        loose = skeleton.family(*(skeleton.index[bones[0]] for bones in limbs))
        trunk = sorted(set(skeleton.family(skeleton.index[anatomy.body])) - set(loose))
        return np.vstack([character.posture.points[skeleton.vertices_of(trunk)], character.hips])

    def hips(self, trajectory: Trajectory, frames: Array, legs: Array | int) -> Array:
        """Return where these legs' hips are on these frames, as low as the body can go."""
        rotations = at(trajectory.home_rotations, frames, legs)
        return at(trajectory.homes, frames, legs) + rotate(rotations, self.low_hips[legs])

    def knees(self, legs: Array | int, hips: Array, tips: Array, ups: Array) -> Array:
        """Return a point on the underside of each leg, half way from its hip to its tip."""
        chords = tips - hips
        arch = np.sqrt(np.maximum(self.character.sole_reach[legs] ** 2 - dot(chords, chords), 0)) / 2
        size = self.leg_length
        rise = np.where(self.character.sprawled[legs], arch / 2 - _SPRAWLED_KNEE * size, -_UPRIGHT_KNEE * size)
        return hips + chords / 2 + unit(reject(ups, unit(chords))) * rise[..., None]

    def unfolding(self, legs: Array, spans: Array, outward: Array) -> Array:
        """Return how far outward each foot, at `spans` from its hip, must go for a sprawled leg not to fold up."""
        character = self.character
        least = (_LEAST_SPAN * length(character.homes - character.hips) * character.sprawled)[legs]
        wanted = np.sqrt(np.maximum(least**2 - length(reject(spans, outward)) ** 2, 0))
        return np.where(length(spans) < least, wanted - dot(spans, outward), 0)

    def leg_name(self, leg: int) -> str:
        return self.character.legs[leg].name

    @property
    def has_times(self) -> bool:
        """Keyed speeds or marks say when it is to be where."""
        return self.speeds is not None or bool(self.timetable.arrivals)

    @cached_property
    def easy_cycle(self) -> Cycle:
        """The cycle in which it sets off and stops: its gait's at an unhurried speed. On Auto that is a walk."""
        return min(self.cycle, self.cycle_at(None), key=lambda cycle: cycle.speed)

    def cycle_at(self, speed: float | None) -> Cycle:
        """Return the cycle for a speed, or for the gait's own."""
        if speed not in self._cycles:
            cycle_time = None if self.settings.stride and speed else self.settings.cycle_time
            settings = replace(self.settings, speed=speed, cycle_time=cycle_time)
            self._cycles[speed] = _route_cycle(self.style, settings, self.fps)
        return self._cycles[speed]

    def as_keyed(self, frames: int) -> tuple[list[Walker], Array]:
        """Return the walker as it is keyed at moments of a clip, and each frame's fractional place among those."""

        @cache
        def with_values(example: str, *values: tuple[str, object]) -> Walker:
            if not (values or example):
                return self
            style = self.style.with_example(example).with_settings(replace(self.settings, **dict(values)))  # type: ignore[arg-type]
            return Walker(style, self.fps, self.ground, _route_cycle(style, style.settings, self.fps))

        spacing = max(int(_KEY_SPACING * self.cycle_frames), 1)
        keys, moments = self.keys, range(0, frames + spacing, spacing)
        keyed = (with_values(keys.example_on(frame), *keys.of_cycle(frame).items()) for frame in moments)
        walkers = list(keyed) if keys.changes_cycle else [self] * len(moments)
        return walkers, np.arange(frames) / spacing

    def cycles_along(self, speeds: Array, least: float = 0.0) -> tuple[list[Cycle], Array]:
        """Like `as_keyed`, but return the cycles for speeds (frames,), or for the share `least` of the gait's own."""
        walkers, places = self.as_keyed(len(speeds))
        shares = np.interp(np.arange(len(walkers)), places, speeds) / [each.cycle.speed for each in walkers]
        steps = np.rint(np.log(np.maximum(shares, least)) / np.log(_SPEED_STEP)).tolist()
        pairs = zip(walkers, steps, strict=True)
        return [each.cycle_at(each.cycle.speed * _SPEED_STEP**n) if n else each.cycle for each, n in pairs], places

    def leg_for(self, foot: str) -> int | None:
        """Return the foremost leg on the side that First Foot or Last Foot names, or None for any."""
        return None if foot == "auto" else int((self.character.sides * (1 if foot == "left" else -1)).argmax())


def make_walker(style: Style, fps: float, route: Route | None, keys: Keys) -> Walker:
    """Return the walker with the cycle that its settings choose, and any keyed speeds."""
    character, settings = style.character, style.settings
    if route is None:
        floor = LevelGround(float(character.origin[2]))
        if settings.motion == "jump" or (settings.motion == "turn" and settings.turn_angle):
            walking = replace(settings, motion="cycle", direction=0.0, turn_rate=0.0)
            cycle = replace(choose_cycle(character, walking, style, fps), warnings=())
            return Walker(style, fps, floor, cycle, keys=keys)
        cycle = on_frames(choose_cycle(character, settings, style, fps), fps)
        cycle = replace(cycle, warnings=(*cycle.warnings, *rounding_warnings(settings, cycle.speed)))
        loops = settings.motion not in ("start", "stop", *LOOP_TO_LOOP)
        return Walker(style, fps, floor, cycle, loops, keys)
    if settings.motion == "jump":
        raise SettingError(
            "The motion 'jump' is one jump on a level floor, so it cannot follow a route. "
            "Set the motion to 'cycle' and turn on Jump, or clear the path and the terrain."
        )
    if settings.motion in LOOP_TO_LOOP:
        raise SettingError(
            f"The motion '{settings.motion}' joins two loops on a level floor, so it cannot follow a route. "
            "Set the motion to 'cycle' and key the gait, or clear the path and the terrain."
        )
    if settings.motion in ("idle", "turn"):
        raise SettingError(
            f"The motion '{settings.motion}' stays on the spot, so it cannot follow a route. "
            "Set the motion to 'cycle', or clear the path and the terrain."
        )
    guide = route.guide
    speeds = guide.speeds if isinstance(guide, Line) else None
    if isinstance(guide, ObjectMotion):
        speeds = length(np.diff(guide.points, axis=0)) * fps
    elif speeds is None or (getattr(guide, "first_frame", None) is None and "speed" in keys.values):
        speeds = keys.values.get("speed")
    if speeds is not None:  # they override the Speed field
        check_path_speed(speeds.max(initial=0))
        style = style.with_settings(replace(settings, speed=None)) if settings.speed else style
    walker = Walker(style, fps, route.ground, _route_cycle(style, style.settings, fps), keys=keys)
    if speeds is not None:
        return walker if isinstance(guide, ObjectMotion) else replace(walker, speeds=speeds)
    if not keys.changes_cycle:
        return walker
    walkers, places = walker.as_keyed(keys.frames + 2 * int(walker.cycle_frames))  # each gait brings its own speed
    speeds = at(np.array([each.cycle.speed for each in walkers]), places)
    return replace(walker, speeds=smooth(speeds, _SPEED_CHANGE * walker.cycle_frames))


def _route_cycle(style: Style, settings: Settings, fps: float) -> Cycle:
    """Return the cycle with the loop's stride. A route need not last whole frames, so it keeps a speed that was set."""
    cycle = choose_cycle(style.character, settings, style, None if settings.stride else fps)
    if style.understudy:
        cycle = replace(cycle, gait=replace(cycle.gait, mix=style.understudy.usual_mix))
    if settings.speed:
        return replace(cycle, seconds=cycle.stride / settings.speed)
    return replace(cycle, seconds=settings.cycle_time or cycle.seconds)
