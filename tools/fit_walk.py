"""Fit the constants of the biped walk to people's mean joint angles, and print them. No file is changed.

The CSV has the columns percent (of the cycle, from touchdown), thigh (degrees ahead of the vertical) and knee.
The constants are those under a comment in core/styles/natural/ that starts "Tuned against people's".
"""

import argparse
import ast
import os
import re
import sys
from dataclasses import is_dataclass, replace
from pathlib import Path

import bpy
import numpy as np

from footfall import api
from footfall.core.pipeline import animate, plan_walk
from footfall.core.rig.standing import stand
from footfall.core.settings import Settings
from footfall.core.styles import natural, style_of
from footfall.core.work import finish
from footfall.scene import files
from footfall.scene.rig.reading import read_skeleton

FPS = 60
BLOCK = re.compile(r"^# Tuned against people's.*\n((?:[^#\n].*\n)+)", re.MULTILINE)
NOT_FITTED = {"_WALKING_FROUDE"}  # the speed at which the people walked
FIRST_STEP = 0.1  # of each constant; it halves in every round
LEAST_GAIN = 0.005  # degrees; without it, constants that the angles hardly depend on would drift


def modules():
    return [module for name, module in sys.modules.items() if name.startswith(natural.__name__)]


def constants():
    """Return the name of each fitted constant, with its value."""
    found = {}
    for module in modules():
        for block in BLOCK.findall(Path(module.__file__).read_text(encoding="utf-8")):
            names = (node for node in ast.walk(ast.parse(block)) if isinstance(node, ast.Name))
            found |= {node.id: getattr(module, node.id) for node in names if isinstance(node.ctx, ast.Store)}
    return {name: value for name, value in found.items() if name not in NOT_FITTED}


def numbers_in(value):
    """Return the keys of a constant's numbers: a table's fields, a tuple's places, or None for a plain number."""
    return list(vars(value)) if is_dataclass(value) else range(len(value)) if isinstance(value, tuple) else [None]


def scaled(value, key, factor):
    if is_dataclass(value):
        return replace(value, **{key: round(getattr(value, key) * factor, 4)})
    if isinstance(value, tuple):
        return (*value[:key], round(value[key] * factor, 4), *value[key + 1 :])
    return round(value * factor, 4)


def set_constant(name, value):
    for module in modules():
        if hasattr(module, name):
            setattr(module, name, value)


def errors(character, people, froude):
    """Return the RMS error of the first leg's thigh and knee, in degrees."""
    character = replace(character)  # a new one, so that nothing cached for the last constants is used
    speed = float(np.sqrt(froude * character.gravity * character.hip_height))
    style = style_of(character, Settings.of(gait="walk", speed=speed))
    clip, leg = finish(animate(style, finish(plan_walk(style, FPS)))), character.legs[0]
    joints = [*(leg.bones[start] for start in leg.starts[:2]), leg.bones[leg.sole.foot]]
    limbs = np.diff(clip.heads[:-1, joints], axis=1) @ character.axes
    thigh, shin = np.degrees(np.arctan2(limbs[..., 0], -limbs[..., 2])).T
    percent = 100 * (np.arange(len(thigh)) / len(thigh) - clip.plan.cycle.phases[0])
    misses = [
        np.interp(people["percent"], percent, ours, period=100) - people[name]
        for name, ours in (("thigh", thigh), ("knee", thigh - shin))
    ]
    return np.sqrt(np.mean(np.square(misses), axis=1))


def fit(cost, rounds):
    """Return the constants after a search along one number at a time, in ever smaller steps."""
    best, least = constants(), cost()
    for step in FIRST_STEP / 2 ** np.arange(rounds):
        for name, key in [(name, key) for name, value in best.items() for key in numbers_in(value)]:
            for factor in (1 + float(step), 1 - float(step)):
                set_constant(name, tried := scaled(best[name], key, factor))
                if (now := cost()) < least - LEAST_GAIN:
                    best[name], least = tried, now
                    break
            set_constant(name, best[name])
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("angles", type=Path, help="the CSV file")
    parser.add_argument("--rig", type=Path, help="a file with a human rig (default: the generated biped)")
    parser.add_argument("--froude", type=float, default=0.185, help="v² / (g × hip height) of the people's walk")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    people = np.genfromtxt(arguments.angles, delimiter=",", names=True, encoding="utf-8-sig", case_sensitive="lower")
    if missing := {"percent", "thigh", "knee"} - set(people.dtype.names):
        parser.error(f"'{arguments.angles}' has no column {', '.join(sorted(missing))}")
    if arguments.rig:
        files.load(arguments.rig)
    else:
        files.start_empty()
        api.add_creature(legs=2)
    rig = max((obj for obj in bpy.data.objects if obj.type == "ARMATURE"), key=lambda obj: len(obj.children))
    character = stand(read_skeleton(rig), api.anatomy_of(rig))

    before = constants()
    print("Now:    thigh {:.2f}, knee {:.2f} degrees RMS".format(*errors(character, people, arguments.froude)))
    after = fit(lambda: errors(character, people, arguments.froude).mean(), arguments.rounds)
    print("Fitted: thigh {:.2f}, knee {:.2f} degrees RMS".format(*errors(character, people, arguments.froude)))
    print(*(f"{name} = {value}" for name, value in after.items() if value != before[name]), sep="\n")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # Blender 4.x can crash while Python shuts down
