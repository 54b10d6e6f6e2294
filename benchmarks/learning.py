"""Learning a style from a clip, and following a slider in it."""

import itertools
from functools import partial

import bpy
import numpy as np
from timed_jobs import FEW_FRAMES
from timing import best_of, in_turns, ratio, table

from footfall import api
from footfall.jobs.bake.live import preview
from footfall.jobs.examples.learning import learn_examples
from footfall.jobs.examples.memory import forget_examples
from footfall.jobs.rig.anatomy import character_of
from footfall.scene import files
from footfall.scene.examples.choice import Choice

CREATURES = ({"legs": 2}, {"legs": 4}, {"legs": 12, "bones": 8})


def slider(rig, **keywords):
    """A timer. Its first tick begins a drag in this style."""
    energies = itertools.cycle(np.linspace(0.01, 0.05, 7).tolist())
    return partial(best_of, 4, lambda: preview(rig, energy=next(energies), **keywords))


def at_rate(fps, timer):
    bpy.context.scene.render.fps = fps
    return timer()


def with_floor(rig, walk, options):
    """The slider in an example, and the same on a twin whose example has next to no frames."""
    usual, twin = bpy.context.scene.render.fps, api.add_creature(**options)
    few = round(FEW_FRAMES / api.bake(twin).clip.seconds)
    short = at_rate(few, lambda: api.bake(twin, name="Short").action)
    api.bake(twin)
    return in_turns(
        5, partial(at_rate, usual, slider(rig, example=walk)), partial(at_rate, few, slider(twin, example=short))
    )


def example_table():
    rows = []
    for options in CREATURES:
        files.start_empty()
        rig = api.add_creature(**options)
        walk = api.bake(rig, name="Example").action
        learn = partial(learn_examples, rig, character_of(rig), Choice((walk,)))
        learning = best_of(5, learn, before=forget_examples)
        api.bake(rig)
        built_in, learned = in_turns(9, slider(rig), slider(rig, example=walk))
        again, floor = with_floor(rig, walk, options)
        times = learning, built_in, learned, ratio(learned, built_in), floor, ratio(again, floor)
        rows.append((options["legs"], len(rig.data.bones), *times))
    header = "Learning a cycle", "Slider, built-in", "Slider, example", "Example ÷ built-in", "Floor", "÷ floor"
    return table(("Legs", "Bones", *header), rows)
