"""Takes as they come from captures and shops, made by spoiling built-in walks in seeded ways."""

from itertools import product

import numpy as np
import pytest

from footfall.core.analysis import analyse, analyse_moves
from footfall.core.analysis.contacts import sole_points
from footfall.core.math import DEGREE, X, Z, axis_angle, length, rotate, smoothstep, unit
from footfall.core.pipeline import animate, fix_take, plan_walk
from footfall.core.rig.animation import Animation
from footfall.core.settings import Settings
from footfall.core.styles import style_of
from footfall.core.styles.example.learning import learn
from footfall.core.work import finish
from footfall.jobs.rig.anatomy import character_of
from footfall.scene import files
from support import bodies, rigs

SEEDS = range(3)


@pytest.fixture(scope="module")
def creatures():
    files.start_empty()
    return character_of(rigs.humanoid()), character_of(rigs.quadruped())


def baked(character, examples=(), **settings):
    style = style_of(character, Settings(style="example" if examples else "natural", **settings), examples)
    return finish(animate(style, finish(plan_walk(style, 30)), None))


def take(character, cycles=3, travels=True, **settings):
    """A few cycles of a loop, which stop part of the way through the last."""
    clip = baked(character, **settings)
    frames = np.arange(round((cycles + 0.4) * (len(clip.heads) - 1)))
    cut = clip.part(frames % (len(clip.heads) - 1))
    ahead = np.outer(frames / 30 * clip.speed * travels, character.axes[:, 0])
    return Animation(30, cut.rotations, cut.heads + ahead[:, None]), clip


def joined(*parts):
    return Animation(30, *(np.concatenate([getattr(each, name) for each in parts]) for name in ("rotations", "heads")))


def carried(animation, turns=None, shifts=0.0):
    moves = np.tile(np.eye(4), (len(animation.heads), 1, 1))
    moves[:, :3, :3], moves[:, :3, 3] = np.eye(3) if turns is None else turns, shifts
    return animation.moved(moves)


def turned(character, animation, bone, frames, turn):
    rotations, heads, family = animation.rotations.copy(), animation.heads.copy(), character.skeleton.family(bone)
    place, pivot = np.ix_(frames, family), heads[frames, bone, None]
    rotations[place], heads[place] = turn @ rotations[place], pivot + rotate(turn, heads[place] - pivot)
    return Animation(30, rotations, heads)


def fixed(character, animation):
    return finish(fix_take(character, analyse_moves(character, animation), Settings()))


def pop(character, animation):
    ways = [unit(np.diff(animation.heads[:, leg.bones], axis=1)) for leg in character.legs]
    return max(np.degrees(length(np.diff(each, 2, axis=0))).max() for each in ways)


def assert_planted(clip):
    assert max(clip.quality.slide, clip.quality.sink, clip.quality.overreach) < 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_floor_that_is_off_level_is_levelled(creatures, seed):
    character, random = creatures[seed % 2], np.random.default_rng(seed)
    degrees, (level, clip) = random.uniform(1, 3) * (-1) ** seed, take(character)
    tilted = carried(level, axis_angle(character.axes[:, 1], degrees * DEGREE))
    found, copy = analyse(character, tilted), fixed(character, tilted)
    assert np.degrees(found.tilt) == pytest.approx(abs(degrees), abs=0.15)
    assert (found.gait, found.uneven, found.speed) == ("walk", False, pytest.approx(clip.speed, rel=0.01))
    assert learn(character, tilted, "").duties == pytest.approx(learn(character, level, "").duties, abs=0.05)
    assert_planted(copy)
    assert np.abs(copy.heads - level.heads)[:, 1:, 2].max() < 0.03 * character.leg_length


@pytest.mark.parametrize("seed", range(6))
def test_glitches_are_found_and_mended(creatures, seed):
    character, random = creatures[seed % 2], np.random.default_rng(seed)
    clean, clip = take(character)
    frames = int(random.integers(20, 60)) + np.arange(1 + seed % 3)
    if seed < 3:
        bone, turn = character.legs[0].bones[seed], axis_angle(unit(random.normal(size=3)), random.uniform(0.8, 2))
        spoilt = turned(character, clean, bone, frames, turn)
    else:  # the capture is lost, or begins with its calibration pose
        frames = frames * (seed > 3)
        spoilt = joined(clean)
        spoilt.rotations[frames], spoilt.heads[frames] = np.eye(3), character.skeleton.heads + X * character.leg_length
    ((_, found),) = analyse_moves(character, spoilt)
    assert found.glitches.tolist() == frames.tolist()
    assert found.speed == pytest.approx(clip.speed, rel=0.01)
    assert_planted(copy := fixed(character, spoilt))
    missed = length(copy.heads - clean.heads)[:, 1:] / character.leg_length
    assert missed[1:].max() < 0.06 and missed[0].max() < 0.1  # a first frame has only one side to go by


@pytest.mark.parametrize("settings", [{"gait": "run"}, {"gait": "hop"}, {}])
def test_a_clean_take_has_no_glitch_no_cut_and_no_tilt(creatures, settings):
    clean = take(creatures[0], **settings)[0]
    for animation in (clean, clean.part(np.arange(len(clean.heads)) // 3 * 3)):  # also animated on threes
        ((_, found),) = analyse_moves(creatures[0], animation)
        assert not (len(found.glitches) or found.tilt or found.rises.any())


@pytest.mark.parametrize("travels", [True, False])
def test_each_move_of_a_take_is_fixed_by_itself_and_the_walk_is_learned(creatures, travels):
    character = creatures[0]
    (run, _), (walk, clip) = take(character, 2, travels, gait="run"), take(character, 1, travels)
    whole, cut = joined(run, walk), len(run.heads)
    moves = analyse_moves(character, whole)
    assert [(frames.start, move.gait) for frames, move in moves] == [(0, "run"), (cut, "walk")]
    assert learn(character, whole, "").speed * character.leg_length == pytest.approx(clip.speed, rel=0.02)
    assert (copy := fixed(character, whole)).assessment.faults == ()
    assert copy.assess(copy.rotations, copy.heads).faults == ()
    assert length(copy.heads - whole.heads)[:, 1:].max() < 0.08 * character.leg_length


def test_a_take_in_place_that_stands_and_then_walks_has_no_speed_while_it_stands(creatures):
    character = creatures[1]
    walk, clip = take(character, 2, travels=False)
    wait = carried(walk.part(np.zeros(40, int)), shifts=np.outer(np.sin(np.arange(40) / 6), Z) * 0.01)
    found = analyse(character, joined(wait, walk))
    assert found.speed == pytest.approx(clip.speed, rel=0.02)
    assert length(found.belt[30]) < 0.02 * character.leg_length


@pytest.mark.parametrize(("height", "ahead"), [(0.3, 0.6), (0.7, 0.2), (-0.5, 0.8)])
def test_feet_stay_on_the_box_that_they_jump_onto(creatures, height, ahead):
    character, size = creatures[0], creatures[0].leg_length
    share, standing = np.clip((np.arange(70) - 25) / 16, 0, 1), baked(character, motion="idle").part(np.arange(70))
    rise = height * share + 4 * (0.25 + abs(height) / 3) * share * (1 - share)
    jump = carried(standing, shifts=(np.outer(rise, Z) + np.outer(ahead * share, character.axes[:, 0])) * size)
    found, copy = analyse(character, jump), fixed(character, jump)
    assert found.down[:23].all() and found.down[44:].all() and not found.down[29:37].any()
    assert not found.uneven and found.assessment.quality.sink < 1
    assert_planted(copy)
    heights = sole_points(character, copy)[:, :, 2].min(-1) / size
    assert heights[-20:] - heights[:20] == pytest.approx(height, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_fixing_adds_no_pop(creatures, seed):
    character, random = creatures[seed % 2], np.random.default_rng(seed)
    clean = take(character, 2, gait="run" if seed > 1 else "walk")[0]
    waves = np.sin(np.arange(len(clean.heads))[:, None] * random.uniform(0.2, 0.4, 3) + random.uniform(0, 6, 3))
    sliding = carried(clean, shifts=waves * (0.04, 0.04, 0.02) * character.leg_length)
    assert analyse(character, sliding).assessment.quality.slide > 3
    assert_planted(copy := fixed(character, sliding))
    assert pop(character, copy) <= pop(character, sliding)


@pytest.mark.parametrize("aside", [0, 0.25])
def test_fixing_spins_no_straight_leg_and_flicks_no_foot(creatures, aside):
    """The legs swing like pendulums, and their knees may bend about another axis than they are built to."""
    character, still = creatures[1], baked(creatures[1], motion="idle")
    swinging = Animation(30, *(each[:1].repeat(49, 0) for each in (still.rotations, still.heads)))
    for frame, (place, leg) in product(range(49), enumerate(character.legs)):
        phase = np.pi * (frame / 24 + place + place // 2)
        for bone, angle in zip(leg.bones, (0.45 * np.sin(phase), 0.03 * (1 - np.cos(phase)))):
            swinging = turned(character, swinging, bone, [frame], axis_angle(character.axes[:, 1], angle))
        swinging = turned(character, swinging, leg.bones[1], [frame], axis_angle(character.axes[:, 0], aside))
    assert_planted(copy := fixed(character, swinging))
    assert pop(character, copy) < 1.1  # one degree is not seen
    assert copy.quality.flip < 8  # the take turns by 3.4 degrees a frame


def test_a_take_that_turns_between_two_stands_is_no_loop(creatures):
    idle = baked(creatures[1], motion="idle")
    yaw = smoothstep(np.arange(len(idle.heads)), 15, 45) * np.pi / 2
    assert analyse(creatures[1], idle).loop
    assert not analyse(creatures[1], carried(idle, axis_angle(Z, yaw))).loop


def test_a_skip_keeps_its_speed_on_another_rig(creatures, scene):
    character = creatures[0]
    hops, clip = take(character, 9, gait="hop", cycle_time=0.4, speed=1.5)
    # The legs take turns to stay up through a hop, so that each foot lands twice and then misses twice.
    duty, left = clip.plan.cycle.duties[0], character.axes[:, 1]
    for frame, (place, leg) in product(range(len(hops.heads)), enumerate(character.legs)):
        since = (frame / 30 / clip.seconds - clip.plan.cycle.phases[0] - duty + 2 * place) % 4
        lift = np.sin(np.pi * min(since / (3 - duty), 1)) ** 2
        for bone, angle in zip(leg.bones, (-1.5, 1.5)):
            hops = turned(character, hops, bone, [frame], axis_angle(left, angle * lift))
    example = learn(character, hops, "")
    assert example.seconds == pytest.approx(4 * clip.seconds, abs=0.04)
    assert example.duties.max() < 0.4 * clip.plan.cycle.duties.max()
    other = character_of(rigs.humanoid(more=[("hat", "head", (0, 0, 1.8), (0, 0, 1.9), 0.05, 0.05)]))
    assert baked(other, [example]).speed == pytest.approx(clip.speed, rel=0.05)


def test_a_run_made_from_a_walk_folds_its_knees(creatures):
    character = creatures[0]

    def knee(clip):
        thigh, shin = unit(np.diff(clip.heads[:, character.legs[0].bones[:3]], axis=1)).swapaxes(0, 1)
        return np.degrees(np.arccos((thigh * shin).sum(-1))), np.degrees(np.arcsin(shin @ character.axes[:, 0]))

    made = baked(character, [learn(character, take(character)[0], "")], gait="run")
    (fold, kick), (usual_fold, usual_kick) = knee(made), knee(baked(character, gait="run", speed=made.speed))
    assert fold.max() > usual_fold.max() - 10
    assert kick.max() < usual_kick.max() + 10
    assert made.assessment.faults == ()


def test_a_run_on_legs_without_knees_implies_its_speed(scene):
    character = character_of(rigs.build("Block", bodies.one_boned()[0]))
    clip = baked(character, gait="run")
    assert analyse(character, clip).speed == pytest.approx(clip.speed, rel=0.02)


def test_toes_that_go_through_the_floor_in_place_do_not_set_it(creatures):
    person = creatures[0]
    walk = take(person, travels=False)[0]
    right = analyse(person, walk)
    for place, leg in enumerate(person.legs):
        down = right.down[:, place]
        pushing = np.flatnonzero(down & ~np.roll(down, -9) | np.roll(down, 3) & ~down)
        foot = leg.bones[leg.sole.foot]
        walk = turned(person, walk, foot, pushing, axis_angle(person.axes[:, 1], 50 * DEGREE))
    assert sole_points(person, walk)[:, :, 2].min() < -0.06 * person.leg_length
    found = analyse(person, walk)
    assert found.floor == pytest.approx(right.floor, abs=0.01 * person.leg_length)
    assert found.duties == pytest.approx(right.duties, abs=0.1)
    fixed = finish(fix_take(person, analyse_moves(person, walk), Settings()))
    assert sole_points(person, fixed)[:, :, 2].min() > right.floor - 0.015 * person.leg_length


def test_a_walk_whose_feet_ease_along_the_floor_is_not_learned_as_a_run(creatures):
    person = creatures[0]
    clip = baked(person, duty_factor=0.53)
    walk, shares = clip.part(np.arange(len(clip.heads))), np.linspace(0, 1, len(clip.heads))
    surging = carried(walk, shifts=np.outer(0.14 * np.sin(4 * np.pi * shares + 1), person.axes[:, 0]))
    assert analyse(person, surging).down.any(1).all()
    assert learn(person, surging, "Walk").duties.mean() >= 0.5


def test_a_walk_in_place_that_closes_badly_is_still_learned(creatures):
    person = creatures[0]
    whole = take(person, travels=False)[0]
    frames = len(baked(person).heads)
    short = whole.part(np.arange(frames - 7))
    assert learn(person, short, "Walk").duties == pytest.approx(0.62, abs=0.12)
    assert not analyse(person, whole.part(np.arange(frames // 2))).loop
    fixed = finish(fix_take(person, analyse_moves(person, short), Settings()))
    assert fixed.heads[-1] == pytest.approx(fixed.heads[0], abs=1e-3)
