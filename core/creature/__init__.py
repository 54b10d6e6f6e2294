"""Designs a robot with any number of legs."""

from __future__ import annotations

from ..errors import SettingError
from ..math import X
from . import trunks
from .blueprint import Blueprint
from .extremities import add_arms, add_head, add_tail
from .legs import HIND, HUMAN, PISTON, SPIDER, add_leg
from .settings import CreatureSettings

__all__ = ["Blueprint", "CreatureSettings", "design"]

_MOST_POD_ROWS = 4  # with more rows of legs, a sprawling creature gets a body of segments
_ROOT_LENGTH = 0.3  # units at size 1


def design(options: CreatureSettings) -> Blueprint:
    """Return the creature at size 1, in creature space."""
    legs, build = options.legs, options.build
    if build == "auto":
        build = "upright" if legs in (1, 2, 4) else "sprawling"
    bones = options.bones or (4 if build == "upright" else 3)
    if build == "piston" and bones not in (3, 4):
        raise SettingError(
            f"'bones' must be 3 or 4 for the piston build (sleeve, rod, shin and perhaps a foot), not {bones}."
        )
    rows = trunks.rows_of(legs)
    shape = {"upright": HUMAN if rows == 1 else HIND, "sprawling": SPIDER, "piston": PISTON}[build]
    if build == "sprawling":
        add_trunk = trunks.pod if rows <= _MOST_POD_ROWS else trunks.train
    else:
        add_trunk = {1: trunks.torso, 2: trunks.barrel}.get(rows, trunks.train)

    blueprint = Blueprint()
    trunk = add_trunk(blueprint, blueprint.bone("root", None, (0, 0, 0), -_ROOT_LENGTH * X), legs, shape)
    add_head(blueprint, trunk)
    if trunk.upright if options.arms is None else options.arms:
        add_arms(blueprint, trunk)
    if (legs == 4 and build == "upright") if options.tail is None else options.tail:
        add_tail(blueprint, trunk)
    for socket in trunk.sockets:
        add_leg(blueprint, socket, options, bones)
    return blueprint
