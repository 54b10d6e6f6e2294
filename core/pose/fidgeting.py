"""What the trunk of a waiting creature does, in any style."""

from __future__ import annotations

import numpy as np

from ..math import DEGREE
from ..math.curves import soft_limit
from ..rig.backbone import Backbone
from ..rig.character import Character
from ..styles.rhythm import Rhythm
from ..styles.style import TrunkSway

# Captured people move their hips 0.09 leg lengths each way, which is 0.8 of the way to a foot. The rest is tuned.
_BIPED_SHIFT = 0.09  # leg lengths
_OVER_THE_FOOT = 0.9  # of the way to a foot, that the hips go at most
_MANY_LEGS_SHIFT = 0.045  # leg lengths
_HIP_ROLL = 4.5 * DEGREE  # up on the side that bears the weight
_STIFF_ROLL = 0.4  # of that, on more legs than two or on legs with no knee to give
_CHEST_ROLL = 3.5 * DEGREE  # the other way
_HIPS_GLANCE = 5 * DEGREE  # that the hips, or the front of a back, turn after a glance
_CHEST_GLANCE = 14 * DEGREE  # the same for the chest
_GLANCE_LAG = 0.3  # seconds over which they follow the head
_MOST = 1.6  # times these, at any strength, since the legs have to reach


def with_fidgets(character: Character, rhythm: Rhythm, backbone: Backbone, sway: TrunkSway) -> TrunkSway:
    """Add the shifts of weight, and the turn after each glance."""
    if (fidgets := rhythm.fidgets) is None:
        return sway
    settings, time = rhythm.settings, rhythm.time
    weight = soft_limit(fidgets.weight * np.minimum(settings.pelvis, 1), _MOST)
    glance = soft_limit(time.smooth(fidgets.glance, time.cycles_in(_GLANCE_LAG)), _MOST) * np.minimum(settings.spine, 1)
    shift = (_BIPED_SHIFT if backbone.one_row else _MANY_LEGS_SHIFT) * character.leg_length
    sway.shift[:, 1] += min(shift, _OVER_THE_FOOT * float(np.ptp(rhythm.cycle.homes[:, 1])) / 2) * weight
    supple = backbone.one_row and character.has_knee.all()
    sway.carrying[..., 0] += (_HIP_ROLL * (1 if supple else _STIFF_ROLL) * weight)[:, None]
    sway.carrying[..., 2] += _HIPS_GLANCE * np.outer(glance, backbone.places if backbone.places.any() else 1)
    sway.chest[:, 0] -= _CHEST_ROLL * weight
    sway.chest[:, 2] += _CHEST_GLANCE * glance
    return sway
