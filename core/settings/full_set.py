"""The full set: the clips that a third-person controller needs. It holds the standard ten under their own names."""

from __future__ import annotations

from typing import Any

Entry = dict[str, Any]

# Degrees to the left of forward.
WAYS = {
    "ForwardLeft": 45.0,
    "Left": 90.0,
    "BackLeft": 135.0,
    "Back": 180.0,
    "BackRight": -135.0,
    "Right": -90.0,
    "ForwardRight": -45.0,
}
_SIDES = {"Left": 1, "Right": -1}
_SPRINT = 2.0  # Times the run's speed, for a creature that cannot gallop. Tuned.
CROUCH = 0.7  # The Crouch setting of the crouched clips. Tuned.
_CROUCH_SPEED = 0.65  # Times the walk's speed, since bent legs take shorter steps. Tuned.
_ARC_RATES = {"Walk": 40.0, "Run": 45.0, "Sprint": 35.0}  # Degrees a second. Tuned.


def full_set(legs: int) -> list[Entry]:
    gallops = legs == 4
    gaits: dict[str, Entry] = {
        "Walk": {},
        "Run": {"gait": "run"},
        "Sprint": {"gait": "gallop"} if gallops else {"gait": "run", "speed_factor": _SPRINT},
    }
    clips: dict[str, Entry] = {
        "Idle": {"motion": "idle"},
        **{f"Idle{kind.title()}": {"motion": "idle", "idle_kind": kind} for kind in ("shift", "look", "restless")},
        **gaits,
        "CrouchIdle": {"motion": "idle", "crouch": CROUCH},
        "CrouchWalk": {"crouch": CROUCH, "speed_factor": _CROUCH_SPEED},
    }
    for gait in ("Walk", "Run"):
        clips |= {gait + way: {**gaits[gait], "direction": angle} for way, angle in WAYS.items()}
    clips |= {f"CrouchWalk{way}": {**clips["CrouchWalk"], "direction": WAYS[way]} for way in ("Left", "Back", "Right")}
    for side, sign in _SIDES.items():
        clips[f"Strafe{side}"] = {"direction": 90.0 * sign}
    for side, sign in _SIDES.items():
        clips[f"Turn{side}"] = {"motion": "turn", "direction": 90.0 * sign}
        clips |= {f"Turn{side}{angle}": {"motion": "turn", "turn_angle": float(angle * sign)} for angle in (90, 180)}
    for gait, rate in _ARC_RATES.items():
        for side, sign in _SIDES.items():
            inside_lead = {"lead": side.lower()} if gallops and gait == "Sprint" else {}
            clips[f"{gait}Arc{side}"] = {**gaits[gait], "turn_rate": rate * sign, **inside_lead}
    clips |= {
        "Start": {"motion": "start"},
        "Stop": {"motion": "stop"},
        "RunStart": {"motion": "start", "to_clip": "Run"},
        "RunStop": {"motion": "stop", "from_clip": "Run"},
    }
    for slow, fast in [("Walk", "Run"), *[("Run", "Sprint")] * gallops]:
        for first, last in ((slow, fast), (fast, slow)):
            clips[f"{first}To{last}"] = {"motion": "transition", "from_clip": first, "to_clip": last}
    for name, part in (("JumpStart", "start"), ("Fall", "fall"), ("Land", "land")):
        clips[name] = {"motion": "jump", "jump_part": part}
    in_run = {"from_clip": "Run", "to_clip": "Run"}
    clips["RunJump"] = {"motion": "leap", **in_run}
    for side, sign in _SIDES.items():
        clips[f"RunPivot{side}"] = {"motion": "pivot", "turn_angle": 180.0 * sign, **in_run}
    return [{"name": name, **values} for name, values in clips.items()]
