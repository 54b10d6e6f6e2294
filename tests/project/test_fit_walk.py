"""The script that fits the biped's constants finds them in the source, and finds its way back to them."""

import runpy
from pathlib import Path

import numpy as np

from footfall import api
from footfall.core.rig.standing import stand
from footfall.scene.rig.reading import read_skeleton
from support import motion, rigs


def test_a_spoilt_constant_is_fitted_back(scene):
    tool = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "fit_walk.py"))
    rig, before = rigs.humanoid(), tool["constants"]()
    character = stand(read_skeleton(rig), api.anatomy_of(rig))
    api.bake(rig, speed=np.sqrt(0.185 * character.gravity * character.hip_height), fps=60)
    thigh, shin = motion.pitches(rig, rigs.LEGS["humanoid"][0][:3])[:-1].T
    own = {"percent": 100 * np.arange(len(thigh)) / len(thigh), "thigh": thigh, "knee": thigh - shin}

    def cost():
        return tool["errors"](character, own, 0.185).mean()

    assert cost() < 0.05
    try:
        tool["set_constant"]("_KNEE_GIVE", 1.2 * before["_KNEE_GIVE"])
        spoilt = cost()
        assert tool["fit"](cost, rounds=1)["_KNEE_GIVE"] < 1.1 * before["_KNEE_GIVE"]
        assert cost() < 0.7 * spoilt
    finally:
        for name, value in before.items():
            tool["set_constant"](name, value)
