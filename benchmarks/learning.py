"""Learning a style from a clip, and following a slider in it."""

import itertools
from functools import partial

import numpy as np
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
        rows.append((options["legs"], len(rig.data.bones), learning, built_in, learned, ratio(learned, built_in)))
    return table(
        ("Legs", "Bones", "Learning a cycle", "Slider, built-in", "Slider, example", "Example ÷ built-in"), rows
    )
