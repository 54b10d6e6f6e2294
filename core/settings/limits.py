"""The largest jobs that Footfall takes on. Each is refused before anything is allocated.

benchmarks/memory.py measures the largest job of each kind, which must fit in 8 GB.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..errors import FootfallError, SettingError

MOST_LEGS = 500  # Legs on a rig. One cycle of so many takes seconds to bake.
MOST_FRAMES = 100_000  # Frames in a clip, which is nearly an hour at 30 a second.
MOST_KEYS = 10_000_000  # Keys in one job: a clip, a set, a crowd or an export.
MOST_CROWD_KEYS = 20_000_000  # Keys in a crowd whose clips are all short.
MEMBER_KEYS = 1_000_000  # Keys in such a clip.
MOST_IN_HERD = (
    500  # Creatures in a herd or a crowd. The time that its bake takes grows a little faster than their number.
)
MOST_TRIANGLES = 50_000_000  # Triangles of terrain, and as many vertices. An instanced mesh counts once.
MOST_NEAR_TRIANGLES = 10_000_000  # Triangles of terrain near the route. Every instance counts, as rays must hit it.
MOST_MOVING_VERTICES = 100_000_000  # Vertices of deforming terrain times frames, since every frame is kept.
MOST_JSON_BYTES = 10_000_000  # Bytes. A larger file is most likely the wrong file.
MOST_FOOTSTEPS = 200_000  # Footsteps on a route. Each one needs a search for its foothold.
MOST_CYCLE_FRAMES = 10_000  # Frames in one cycle on a route, where the filters are a cycle wide.
MOST_CLIP_FRAMES = 10_000  # Frames of a user's clip that is checked, fixed or learned from.
MOST_EXAMPLES = 24  # Clips in a style. This is enough for three gaits in eight directions.
FEWEST_ROUTE_FRAMES = 2  # Frames. No foot can move in fewer.
FRAME_RATES = (1, 1000)  # The fewest and the most frames a second.
SMALLEST = 1e-9  # The least value of a setting that must be over 0. Dividing by it stays finite in single precision.
LARGEST = 1e9  # The greatest value of any setting. Its square stays finite in single precision.
_KEYS_PER_POSE = 4  # Keys for one bone on one frame, which are the four parts of a quaternion.


def check_size(legs: int, bones: int, frames: float) -> None:
    if legs > MOST_LEGS:
        raise FootfallError(f"The rig has {legs} legs and the limit is {MOST_LEGS}. Remove some from the list.")
    if not frames <= MOST_FRAMES:
        raise FootfallError(
            f"The clip would last {_count(frames)} frames and the limit is {MOST_FRAMES:,}. "
            "Raise the speed, shorten the route or lower the frame rate."
        )
    keys = bones * frames * _KEYS_PER_POSE
    if keys > MOST_KEYS:
        raise FootfallError(
            f"The clip would need {keys:,.0f} keys and the limit is {MOST_KEYS:,}. Bake the route in shorter parts."
        )


def most_frames(bones: int) -> int:
    """Return the length of the longest clip that a rig may have."""
    return min(MOST_FRAMES, MOST_KEYS // (_KEYS_PER_POSE * bones))


def check_job(poses: Sequence[float], is_crowd: bool = False) -> None:
    """Refuse clips that are baked together and each hold this many bone poses (frames times bones)."""
    # A crowd is posed one creature at a time, so it may be larger if none of them is large.
    most = MOST_CROWD_KEYS if is_crowd and max(poses) * _KEYS_PER_POSE <= MEMBER_KEYS else MOST_KEYS
    if sum(poses) * _KEYS_PER_POSE > most:
        raise FootfallError(
            f"Together the clips would need more than {most:,} keys, which is the limit. Bake fewer at a time"
            + (", as with --share." if is_crowd else ".")
        )


def check_crowd(count: int) -> None:
    if count > MOST_IN_HERD:
        raise FootfallError(
            f"There are {count:,} rigs and the limit for one bake is {MOST_IN_HERD}. Bake fewer at a time."
        )


def check_clip_size(name: str, bones: int, frames: float) -> None:
    """Refuse to read this many frames of a user's clip."""
    most = min(MOST_CLIP_FRAMES, MOST_KEYS // (_KEYS_PER_POSE * bones))
    if not frames <= most:
        raise FootfallError(
            f"'{name}' lasts {_count(frames)} frames and the limit on this rig is {most:,}. "
            "Choose a shorter range of frames, or look for a stray key far from the rest."
        )


def check_capture_size(name: str, joints: int, frames: int) -> None:
    """Refuse to import a BVH of this size, whichever part of it is wanted."""
    most = min(MOST_FRAMES, MOST_KEYS // (_KEYS_PER_POSE * joints))
    if frames > most:
        raise FootfallError(
            f"'{name}' lasts {frames:,} frames and the limit for a file with {joints} joints is {most:,}. "
            "Save a shorter part of it."
        )


def check_example_count(count: int) -> None:
    if count > MOST_EXAMPLES:
        raise SettingError(f"There are {count} examples and the limit is {MOST_EXAMPLES}. Leave some out.")


def check_export(frames: Mapping[str, float], bones: int) -> None:
    """Refuse to sample these clips, given as their lengths by name."""
    for name, count in frames.items():
        if not count <= MOST_FRAMES:
            raise FootfallError(
                f"'{name}' lasts {_count(count)} frames and the limit is {MOST_FRAMES:,}. "
                "Look for a stray key far from the rest, or leave that action out."
            )
    check_export_keys(sum(frames.values()) * bones * _KEYS_PER_POSE)


def check_export_keys(keys: float) -> None:
    if keys > MOST_KEYS:
        raise FootfallError(
            f"These clips need {_count(keys)} keys, and the limit for one export is {MOST_KEYS:,}. "
            "Export fewer at a time."
        )


def check_terrain(name: str, triangles: int, vertices: int) -> None:
    for count, what in ((triangles, "triangles"), (vertices, "vertices")):
        if count > MOST_TRIANGLES:
            raise FootfallError(
                f"'{name}' has {count:,} {what} and the limit is {MOST_TRIANGLES:,}. "
                "Leave out grass and other scatter, or use a simpler copy as the terrain."
            )


def check_terrain_near_route(name: str, triangles: int) -> None:
    if triangles > MOST_NEAR_TRIANGLES:
        raise FootfallError(
            f"'{name}' has more than {MOST_NEAR_TRIANGLES:,} triangles near the route, which is the limit. "
            "Leave out grass and other scatter, or use a simpler copy as the terrain."
        )


def check_deforming_terrain(name: str, vertices: int, frames: int) -> None:
    if vertices * frames > MOST_MOVING_VERTICES:
        raise FootfallError(
            f"'{name}' has {vertices:,} vertices that move for {frames:,} frames, and the limit is "
            f"{MOST_MOVING_VERTICES:,} vertices times frames. Use a simpler copy, or a shorter walk."
        )


def check_footsteps(footsteps: float) -> None:
    if not footsteps <= MOST_FOOTSTEPS:
        raise FootfallError(
            f"The walk would take {_count(footsteps)} footsteps and the limit is {MOST_FOOTSTEPS:,}. "
            "Lengthen the stride or shorten the route."
        )


def check_route_cycle(frames: float) -> None:
    if not frames <= MOST_CYCLE_FRAMES:
        raise FootfallError(
            f"One cycle of steps would last {_count(frames)} frames and the limit on a route is "
            f"{MOST_CYCLE_FRAMES:,}. Raise the speed, shorten the stride or lower the frame rate."
        )


def check_route_speed(speed: float, frames: float) -> None:
    """Refuse a speed at which the route, taking this many frames, is over before a foot can move."""
    if frames < FEWEST_ROUTE_FRAMES:
        raise SettingError(
            f"At a speed of {speed:.3g} the route is over in less than {FEWEST_ROUTE_FRAMES} frames. "
            "Lower the speed, lengthen the route or raise the frame rate."
        )


def check_path_speed(speed: float) -> None:
    if not speed <= LARGEST:
        raise FootfallError(f"The path's speed reaches {speed:.3g} and the limit is {LARGEST:g}. Lower it.")


def check_frame_rate(fps: float) -> None:
    """Refuse a scene's own frame rate that could not be asked for with `fps`."""
    low, high = FRAME_RATES
    if not low <= round(fps, 3) <= high:  # Blender stores the rate in single precision.
        raise FootfallError(
            f"The scene runs at {fps:.6g} frames a second, and Footfall takes {low} to {high:,}. "
            "Change Frame Rate in the Output properties, or give another with --fps."
        )


def _count(number: float) -> str:
    return f"{number:,.0f}" if number < 1e15 else f"{number:.3g}"
