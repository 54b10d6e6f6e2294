"""Settings that decide when and where the feet land."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting

GAITS = {
    "walk": "A walk that suits the number of legs",
    "auto": "The gait that an animal of this size would choose at this speed",
    "run": "A run that suits the number of legs",
    "sneak": "Two legs: low, slow and on the toes",
    "hop": "Two legs: both feet together",
    "amble": "Four legs: a quick four-beat walk",
    "trot": "Four legs: diagonal pairs",
    "pace": "Four legs: the legs of each side together",
    "canter": "Four legs: three beats",
    "gallop": "Four legs: a horse's transverse gallop",
    "rotary-gallop": "Four legs: a dog's or cheetah's gallop",
    "bound": "Four legs: hind pair, then front pair",
    "pronk": "Four legs: all together",
    "tripod": "Six or eight legs: two alternating groups",
    "tetrapod": "Six or eight legs: three groups",
    "wave": "Six or eight legs: one leg at a time",
    "even": "Each side's legs spread evenly round the cycle",
    "metachronal": "Waves of steps that run along the body",
    "custom": "The walk, with the timing that you give to each leg",
}
MOTIONS = {
    "cycle": "A travelling loop",
    "turn": "A loop that turns on the spot. With a Turn Angle, it is one turn that starts and ends in the idle pose",
    "idle": "A loop in which the creature stands, breathes and shifts its weight",
    "start": "From the idle pose to the cycle's first frame",
    "stop": "From the cycle's first frame to the idle pose",
    "transition": "From one loop's first frame to another's, as from a walk to a run",
    "jump": "One jump that starts and ends in the idle pose",
    "pivot": "From a loop's first frame to the same frame, turned by the Turn Angle. At 0 it turns right round",
    "leap": "One jump in a run, from that loop's first frame to the same frame",
}
LOOP_TO_LOOP = ("transition", "pivot", "leap")
IDLE_KINDS = {
    "calm": "It only breathes",
    "shift": "It rests its weight on one side and then on the other",
    "look": "It looks round",
    "restless": "It shifts, looks round and fidgets, as it does on a mark",
}
JUMP_PARTS = {
    "whole": "The whole jump, which starts and ends in the idle pose",
    "start": "The take-off, from the idle pose to the falling pose, in place",
    "fall": "A loop in the air, with the legs ready to land",
    "land": "The landing, from the falling pose to the idle pose, in place",
}
SOLVERS = {
    "fabrik": "Forward and backward reaching, for any number of joints",
    "two-bone": "The law of cosines at the main knee; other joints keep their angles",
    "ccd": "Cyclic coordinate descent",
}
LEADS = {"right": "The right foreleg reaches farthest", "left": "The left foreleg reaches farthest"}
WAVES = {"forward": "From tail to head, like a millipede", "backward": "From head to tail, like a centipede"}


# fmt: off
@dataclass(frozen=True)
class CycleSettings:
    gait: str = setting(
        "walk", "choice", "Gait", "The order in which the feet land", "main", choices=GAITS, read="step")
    phase_spacing: float | None = setting(
        None, "number", "Phase Spacing", "Delay from each leg to the leg in front of it. A cycle is 360°",
        "main", unit="degrees", low=-360, high=360, read="step")
    speed: float | None = setting(
        None, "number", "Speed", "Distance travelled in a second. Set any two of speed, stride and cycle time",
        "main", unit="speed", low=0, positive=True, read="step")
    stride: float | None = setting(
        None, "number", "Stride", "Distance between two prints of the same foot",
        "main", unit="length", low=0, positive=True, read="step")
    step_height: float | None = setting(
        None, "number", "Step Height", "How high a foot rises in its swing",
        "main", unit="length", low=0, positive=True, read="step")
    cycle_time: float | None = setting(
        None, "number", "Cycle Time", "Time for every leg to step once, rounded to whole frames",
        "timing", unit="seconds", low=0.05, high=120, positive=True, read="step")
    duty_factor: float | None = setting(
        None, "number", "Duty Factor", "Share of the cycle that a foot is down",
        "timing", low=0.1, high=0.95, read="step")
    side_offset: float | None = setting(
        None, "number", "Side Offset", "Delay from the left legs to the right legs",
        "timing", unit="degrees", low=-360, high=360, read="step")
    phase_offset: float = setting(
        0.0, "number", "Phase Offset", "Delay of the whole cycle, to keep a crowd out of step",
        "timing", unit="degrees", low=-360, high=360)
    leg_phases: dict[str, float] = setting(
        {}, "per_leg", "Phase", "When this leg lands in the cycle. It replaces the gait's timing",
        "timing", unit="degrees", low=-360, high=360)
    leg_duty_factors: dict[str, float] = setting(
        {}, "per_leg", "Duty Factor", "Share of the cycle that this foot is down", "timing", low=0.1, high=0.95)
    lead: str = setting(
        "right", "choice", "Lead", "The leading side in a canter or gallop", "timing", choices=LEADS, read="step")
    wave_count: float | None = setting(
        None, "number", "Waves", "Waves along the body in the metachronal gait",
        "timing", low=0.1, high=100, read="step")
    wave_direction: str = setting(
        "forward", "choice", "Wave Direction", "Which way the metachronal waves run",
        "timing", choices=WAVES, read="step")
    motion: str = setting("cycle", "choice", "Motion", "What kind of clip to make", "travel", choices=MOTIONS)
    idle_kind: str = setting(
        "calm", "choice", "Idle Kind", "What an idle does. Each kind begins and ends on the calm one's first pose",
        "travel", choices=IDLE_KINDS)
    direction: float = setting(
        0.0, "number", "Direction", "Direction of travel: 0 is forward, 90 left, -90 right, 180 backward",
        "travel", unit="degrees", low=-360, high=360)
    turn_rate: float = setting(
        0.0, "number", "Turn Rate",
        "How fast the creature turns left. A negative value turns right. For the motion Turn, 0 picks a rate, and "
        "Direction picks the side",
        "travel", unit="degrees_per_second", low=-720, high=720)
    turn_angle: float = setting(
        0.0, "number", "Turn Angle",
        "How far a Turn or a Pivot turns left. Negative turns right, and 0 makes a Turn loop",
        "travel", unit="degrees", low=-1080, high=1080)
    jump_height: float | None = setting(
        None, "number", "Jump Height", "How high the creature jumps", "travel", unit="length", low=0, positive=True)
    jump_distance: float = setting(
        0.0, "number", "Jump Distance", "How far the creature jumps. Direction sets which way",
        "travel", unit="length", low=0)
    jump_part: str = setting(
        "whole", "choice", "Jump Part", "Which part of a jump to make. Use the parts if your game moves the character",
        "travel", choices=JUMP_PARTS)
    from_clip: str = setting(
        "", "text", "From Clip", "This clip starts in the first pose of that clip of the set. By default Idle or Walk",
        "travel")
    to_clip: str = setting(
        "", "text", "To Clip", "This clip ends in the first pose of that clip of the set. By default Idle, Walk or Run",
        "travel")
    speed_factor: float = setting(
        1.0, "number", "Speed Factor", "Multiplies the automatic speed", "timing", low=0.1, high=3)
    forward_speed: float | None = setting(
        None, "number", "Forward Speed",
        "Keep pace with a forward loop of this speed. Backward and sideways are slower, unless One Speed is on",
        "timing", unit="speed", low=0, positive=True)
    run_speed: float | None = setting(
        None, "number", "Run Speed", "The speed of a set's Run, which its other directions, arcs and one-shots follow",
        "timing", unit="speed", low=0, positive=True)
    sprint_speed: float | None = setting(
        None, "number", "Sprint Speed", "The speed of a set's Sprint, which its arcs and transitions follow",
        "timing", unit="speed", low=0, positive=True)
    one_speed: bool = setting(
        False, "switch", "One Speed", "Go as fast backward and sideways as forward, with quicker steps", "timing")
    gravity: float | None = setting(
        None, "number", "Gravity", "Gravity for jumps, in units a second squared. By default, the scene's gravity",
        "travel", low=0, positive=True)
    root_motion: bool = setting(
        False, "switch", "Root Motion", "Travel with the root bone instead of walking in place", "output")
    solver: str = setting("fabrik", "choice", "Solver", "The IK method that bends the legs", "timing", choices=SOLVERS)
# fmt: on
