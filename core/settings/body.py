"""Settings for the body above the feet: character, layers and oscillators."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .declare import Read, setting

USUAL_EXAGGERATION = 0.5
WAVEFORMS = {"sine": "Slows at each end", "triangle": "Moves at a constant rate"}
AXES = {
    "pitch": "Nods, about the body's side-to-side axis",
    "yaw": "Wags, about the body's vertical axis",
    "roll": "Tilts, about the body's forward axis",
    "x": "About the bone's own X axis",
    "y": "About the bone's own Y axis",
    "z": "About the bone's own Z axis",
}


def _layer(label: str, what: str) -> Any:
    return setting(1.0, "number", label, f"Strength of {what}. 0 turns it off", "layers", low=0, high=3, read="frame")


def _slider(label: str, help: str, low: float = -1, read: Read = "frame") -> Any:
    return setting(0.0, "number", label, help, "character", low=low, high=1, read=read)


def _carriage(label: str, help: str, low: float, high: float, read: Read = "frame") -> Any:
    return setting(0.0, "number", label, help, "carriage", unit="degrees", low=low, high=high, read=read)


# fmt: off
@dataclass(frozen=True)
class Spring:
    bone: str = setting("", "text", "Bone", "A bone of a tail or a loose chain, or the first of a new chain", "spring")
    strength: float = setting(
        1.0, "number", "Strength", "How much this chain swings. 0 holds it still", "spring", low=0, high=3)
    stiffness: float = setting(
        1.0, "number", "Stiffness", "A stiffer chain returns sooner and swings less", "spring", low=0.1, high=10)


@dataclass(frozen=True)
class Oscillator:
    bone: str = setting("", "text", "Bone", "The bone to swing, or the first of a chain", "oscillator")
    chain: int = setting(
        1, "integer", "Chain Length", "How many bones swing, from this one down", "oscillator", low=1, high=256)
    wave: str = setting("sine", "choice", "Wave", "Shape of the swing", "oscillator", choices=WAVEFORMS)
    axis: str = setting("pitch", "choice", "Axis", "What the bone turns about", "oscillator", choices=AXES)
    amplitude: float = setting(
        10.0, "number", "Amplitude", "How far each bone swings each way",
        "oscillator", unit="degrees", low=-180, high=180)
    beats: int = setting(1, "integer", "Beats", "Swings in one cycle", "oscillator", low=1, high=32)
    phase: float = setting(
        0.0, "number", "Phase", "Delay of the swing", "oscillator", unit="degrees", low=-360, high=360)
    lag: float = setting(
        30.0, "number", "Lag", "Delay from each bone to the next", "oscillator", unit="degrees", low=-360, high=360)


@dataclass(frozen=True)
class BodySettings:
    exaggeration: float = setting(
        USUAL_EXAGGERATION, "number", "Exaggeration",
        "From true to life at 0 to a cartoon at 1. The middle suits the creature's proportions",
        "character", low=0, high=1, read="frame")
    weight: float = _slider("Weight", "From light and quick to heavy, slow and swaying")
    energy: float = _slider("Energy", "From weary to lively: bounce, arm swing and step height")
    crouch: float = _slider("Crouch", "How far the hips are lowered", low=0)
    lean: float = setting(
        0.0, "number", "Lean", "Forward lean of the trunk; negative leans back",
        "character", unit="degrees", low=-45, high=60, read="frame")
    stance_width: float = setting(
        1.0, "number", "Stance Width", "Multiplies the distance between the left and right feet",
        "character", low=0.3, high=3, read="step")
    limp: float = _slider("Limp", "Limps on the left leg. A negative value limps on the right leg")
    tiptoe: float = _slider("Tiptoe", "Lands on the toes and keeps the heels up", low=0)
    irregularity: float = _slider(
        "Irregularity", "Makes the steps uneven in time and place. A loop still closes", low=0, read="step")
    seed: int = setting(0, "integer", "Seed", "Picks another random pattern", "character", low=0, high=2**31 - 1)
    posture: str = setting(
        "", "text", "Base Posture", "An action, such as your idle, that poses the trunk, head, arms and tail",
        "carriage")
    own_carriage: bool = setting(
        True, "switch", "Carriage from Clips",
        "Carry the tail, head, wings, pincers and hands as the rig's own walk, idle and run do", "carriage")
    head_height: float = _carriage("Head Height", "Raises the neck and head; negative lowers them", -60, 45)
    chest_height: float = _carriage("Chest Height", "Lifts the chest; negative lowers it", -40, 30)
    tail_height: float = _carriage("Tail Height", "Raises the tail; negative lowers it", -90, 90)
    elbow_bend: float = _carriage("Elbow Bend", "Bends the elbows by this much more", -30, 120)
    arm_spread: float = _carriage("Arm Spread", "Holds the arms out from the body", -10, 90)
    toe_out: float = _carriage("Toe Out", "Turns the feet outward; negative turns them in", -30, 45, read="clip")
    bounce: float = _layer("Bounce", "the body's rise and fall")
    pelvis: float = _layer("Pelvis", "the pelvis's sway, roll and turn")
    spine: float = _layer("Spine", "the back's twisting, bending and winding")
    shoulder_blades: float = _layer("Shoulder Blades", "the swing of the bones that carry the legs")
    foot_roll: float = _layer("Foot Roll", "the roll from heel to toe, and the folding of paws")
    arms: float = _layer("Arms", "the arm swing")
    head: float = _layer("Head", "the motion that steadies the head and nods it")
    tail: float = _layer("Tail", "the tail's sway")
    wings: float = _layer("Wings", "the shake of folded wings at each step")
    follow_through: float = _layer("Follow Through", "the springs of tails, ears, antennae, hair, capes and skirts")
    fidget: float = _layer("Fidget", "the shifts of weight, glances and flicks of ears and tail while it waits")
    springs: tuple[Spring, ...] = setting(
        (), "records", "Springs", "The strength and stiffness of single chains", "layers", record=Spring)
    oscillators: tuple[Oscillator, ...] = setting(
        (), "records", "Oscillators", "Extra swings for any bone or chain", "layers", record=Oscillator)
# fmt: on
