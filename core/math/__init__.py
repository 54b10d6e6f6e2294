"""Mathematics that knows nothing of creatures. The everyday vector and rotation functions are gathered here."""

from .allocator import keep_freed_memory
from .rotations import (
    axis_angle,
    from_quaternion,
    from_rotvec,
    inverse,
    look_rotation,
    nearest_rotation,
    rotate,
    rotation_between,
    slerp,
    to_quaternion,
    to_rotvec,
    unrotate,
)
from .vectors import (
    DEGREE,
    GOLDEN_ANGLE,
    TINY,
    Array,
    Values,
    X,
    Y,
    Z,
    any_perpendicular,
    cos_and_sin,
    cross,
    dot,
    least,
    length,
    outermost,
    path_length,
    reject,
    signed_angle,
    smoothstep,
    sphere_directions,
    unit,
)

keep_freed_memory()
