"""Fit one stroke of core/styles/natural/strokes.py to a measured cycle, and print it. No file is changed.

    fit_stroke.py dog.bvh trot_fore.csv FORE_PAW running --gait trot --speed 2 humerus=Arm:ForeArm forearm=ForeArm:Hand

The CSV has a column pct (of the cycle) and a column SEGMENT_deg for each segment: its angle from straight down,
positive with the far end forward. Errors leave out each segment's mean, which depends on how the rig was modelled.
"""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from footfall.core.pipeline import animate, plan_walk
from footfall.core.settings import Settings
from footfall.core.styles import style_of
from footfall.core.styles.natural import strokes
from footfall.core.work import finish
from footfall.jobs.rig.anatomy import character_of
from footfall.scene import files

FPS = 60
PHASES = np.arange(100) / 100
# The figures that are fitted, each with the change in it that costs as much as a degree of error.
STEPS = {"centre": 0.03, "leaving": 0.1, "landing": 0.1, "lift": 0.12, "late_lift": 0.2, "fold_at": 0.04}
STEPS |= dict.fromkeys(("early_trail", "middle_trail", "late_trail"), 0.013) | {"push_share": 0.05, "kick": 20}
STEPS |= dict.fromkeys(("push", "fold", "hock_give", "hock_push", "hock_fold", "hock_reach"), 6)
SLIDE_COST = 2  # degrees for each percent of a leg's length


def errors(character, settings, measured, segments):
    """Return each segment's RMS error in degrees at the phase that fits best, and last the cost of any slide."""
    style = style_of(replace(character), settings)  # a new character, so that no stroke is remembered
    clip, skeleton = finish(animate(style, finish(plan_walk(style, FPS)))), character.skeleton
    misses = []
    for name, bones in segments.items():
        top, *end = (skeleton.index[bone] for bone in bones)
        own = clip.rotations[:, top] @ (skeleton.tails[top] - skeleton.heads[top])
        way = (clip.heads[:, end[0]] - clip.heads[:, top] if end else own) @ character.axes
        angles = np.degrees(np.unwrap(np.arctan2(way[:, 0], -way[:, 2])))
        ours = np.interp(PHASES, np.linspace(0, 1, len(angles)), angles)
        theirs = np.interp(PHASES, measured["pct"] / 100, measured[f"{name}_deg"], period=1)
        misses.append([np.std(np.roll(ours, shift) - theirs) for shift in range(len(PHASES))])
    return np.append(np.array(misses)[:, np.square(misses).sum(0).argmin()], SLIDE_COST * clip.quality.slide)


def fit(residuals, count, rounds):
    """Return the changes (count,), in steps, that Levenberg and Marquardt's method finds."""
    changes, damping = np.zeros(count), 1.0

    def costs(tried):
        return np.append(residuals(tried), tried)

    for _ in range(rounds):
        now = costs(changes)
        slopes = np.array([2 * (costs(changes + nudge / 2) - now) for nudge in np.eye(count)]).T
        tried = changes - np.linalg.solve(slopes.T @ slopes + damping * np.eye(count), slopes.T @ now)
        better = np.sum(costs(tried) ** 2) < np.sum(now**2)
        changes, damping = (tried, damping / 2) if better else (changes, damping * 5)
    return changes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rig", type=Path)
    parser.add_argument("angles", type=Path, help="the CSV file")
    parser.add_argument("kind", choices=[name for name, each in vars(strokes).items() if type(each) is strokes.Strokes])
    parser.add_argument("pace", choices=strokes.Strokes._fields)
    parser.add_argument("segments", nargs="+", metavar="SEGMENT=BONE:BONE")
    parser.add_argument("--gait", required=True)
    parser.add_argument("--speed", type=float, required=True)
    parser.add_argument("--rounds", type=int, default=8)
    arguments = parser.parse_intermixed_args()
    files.load(arguments.rig)
    character = character_of(next(each for each in bpy.data.objects if each.type == "ARMATURE"))
    settings = Settings.of(gait=arguments.gait, speed=arguments.speed)
    measured = np.genfromtxt(arguments.angles, delimiter=",", names=True, encoding="utf-8-sig")
    segments = {name: bones.split(":") for name, _, bones in (each.partition("=") for each in arguments.segments)}
    table = getattr(strokes, arguments.kind)
    stroke = getattr(table, arguments.pace)

    def figures(changes):
        return {name: getattr(stroke, name) + step * by for (name, step), by in zip(STEPS.items(), changes)}

    def residuals(changes):
        setattr(strokes, arguments.kind, table._replace(**{arguments.pace: replace(stroke, **figures(changes))}))
        return errors(character, settings, measured, segments)

    for label, changes in (
        ("Now:   ", np.zeros(len(STEPS))),
        ("Fitted:", fit(residuals, len(STEPS), arguments.rounds)),
    ):
        print(label, ", ".join(f"{name} {error:.1f}" for name, error in zip(segments, residuals(changes))))
    print(", ".join(f"{name}={value:.3g}" for name, value in figures(changes).items()))


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # Blender 4.x can crash while Python shuts down
