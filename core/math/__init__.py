"""Mathematics that knows nothing of creatures. The everyday vector and rotation functions are gathered here."""

from .rotations import (
    axis_angle,
    from_rotvec,
    inverse,
    look_rotation,
    rotate,
    rotation_between,
    slerp,
    to_quaternion,
    to_rotvec,
    unrotate,
)
from .vectors import (
    DEGREE,
    TINY,
    Array,
    Values,
    X,
    Y,
    Z,
    any_perpendicular,
    cross,
    dot,
    length,
    path_length,
    reject,
    signed_angle,
    smoothstep,
    unit,
)
