"""From a skeleton to its anatomy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...errors import FootfallError, NoLegsError
from ...math import Array, Z, cross
from ..skeleton import Skeleton
from .branches import Branch, find_branches, make_branch
from .clips import OwnWalks, ReadWalks
from .corrections import in_order
from .doubts import doubt_of_forward, doubt_of_knees, doubt_of_legs
from .feet import guess_foot
from .floating import floats, with_virtual_hips
from .heading import find_forward
from .knees import read_knees
from .leg_bones import leg_bones
from .legs import Footing, find_legs
from .loose import join_loose_parts
from .model import Anatomy, Chain, Doubt, Leg, Limb, Point, Side
from .symmetry import Mirror, find_mirror
from .tree import TOP, Tree
from .trunk import find_trunk
from .twins import squared

# All tuned.
_FLESH = 0.1  # leg lengths that the floor may be under a bare skeleton's lowest joint
_FLAT = 0.15  # leg lengths; a leg that is less high lies flat
_ON_FLOOR = 0.02  # share of the creature's size; skin that is this near to the lowest stands on the floor
_FORE = 0.25  # leg lengths ahead of the middle of the hips, from which a leg is a foreleg
_MOST_DOUBTS = 4  # the user is asked about at most this many doubtful legs or pairs
_TRUNK = ("body", "root", "spine", "neck", "head", "arms", "wings", "tails")
_HANGS = (
    "The rest pose does not stand: part of the body is lower than the feet. "
    "Check that the rig is upright and that the list of legs is correct."
)
_LIES_FLAT = "The legs lie flat in the rest pose. If the whole rig is lying down, stand it upright first."
_ON_ITS_HEAD = "The head is the lowest part, and was taken for a foot. Stand the rig upright, with Z up."


def find_anatomy(skeleton: Skeleton, read_walks: ReadWalks = tuple, facing: Point | None = None) -> Anatomy:
    """Detect every part. The skin is asked first; a rig whose mesh covers no legs is read by its bones alone.

    `read_walks` gives the rig's own clips. It is only called if they could change the result.
    With `facing`, the front is the end that is nearer to that direction.
    """
    for at_rest in _trees(skeleton):
        if len(at_rest.bones) < 2 or at_rest.size <= 0:
            continue
        tree, mirror = squared(at_rest, find_mirror(at_rest))
        branches, walks = find_branches(tree, mirror), OwnWalks(at_rest, read_walks)
        footing = find_legs(tree, mirror, branches, walks)
        # Bones that the mesh does cover have been judged by it.
        covered = not tree.skinned and len(skeleton.vertices_of([bone for leg in footing.legs for bone in leg.chain]))
        if footing.legs and not covered:
            anatomy = _assemble(tree, mirror, branches, footing, walks, _ground(at_rest, footing), facing)
            if not any(anatomy.body in (leg.girdle, *leg.bones) for leg in anatomy.legs):
                return anatomy
    raise NoLegsError(
        "No legs found: no chain of bones runs from the body to the ground. Stand the rig upright, with Z up, "
        "pose it standing and click Use Current Pose (--current-pose), "
        "or select a leg's bones in Pose mode and click Add Leg (--add-leg on the command line)."
    )


def _trees(skeleton: Skeleton) -> Iterator[Tree]:
    """Yield the ways to take a rig's bones, the likeliest first."""
    if len(skeleton.skin.points):
        yield (tree := join_loose_parts(Tree.of(skeleton, True)))
        floor = min(map(tree.lowest, tree.children[TOP]), default=0.0)
        ends = [tree.family(bone) for bone in tree.bones if len(tree.children[tree.parents[bone]]) > 1]
        low = [chain for chain in ends if tree.lowest(chain[0]) - floor < _ON_FLOOR * tree.size]
        if (lifted := with_virtual_hips(skeleton, [chain for chain in low if len(chain) <= 2])) is not skeleton:
            yield Tree(lifted, True, tree.parents)
    yield join_loose_parts(Tree.of(skeleton, False))


def with_ends_found_again(skeleton: Skeleton, turned: Anatomy) -> Anatomy:
    """Return a reading that was just turned round, with its head at the new front. Parts that the user set stay."""
    x, y, z = turned.forward
    try:
        before, after = (find_anatomy(skeleton, facing=way) for way in ((-x, -y, z), (x, y, z)))
    except NoLegsError:
        return turned

    def bones(anatomy: Anatomy) -> list[object]:
        limbs = ({limb.bones for limb in each} for each in (anatomy.legs, anatomy.arms, anatomy.wings))
        return [*limbs, anatomy.body, anatomy.root, anatomy.spine, anatomy.neck, anatomy.head, anatomy.tails]

    if bones(before) != bones(turned):
        return turned
    legs = after.legs if bones(after)[0] != bones(turned)[0] else turned.legs  # a foreleg has a shoulder blade
    return replace(turned, legs=legs, **{part: getattr(after, part) for part in _TRUNK})


def lies_down(anatomy: Anatomy) -> bool:
    """Return whether detection saw signs that the whole rig is not upright."""
    return not {_HANGS, _LIES_FLAT, _ON_ITS_HEAD}.isdisjoint(anatomy.notes)


def anatomy_around(skeleton: Skeleton, chain: Sequence[int]) -> Anatomy:
    """Return the anatomy of a rig on which no legs were found, given one leg by the user."""
    tree = Tree(skeleton, False, dict(enumerate(skeleton.parents.tolist())))
    mirror = find_mirror(tree)
    footing = Footing([make_branch(tree, mirror, chain)], [], True)
    return _assemble(tree, mirror, find_branches(tree, mirror), footing, OwnWalks(tree, tuple), _ground(tree, footing))


def limb_with(skeleton: Skeleton, held: int) -> Chain:
    """Return the bones, from hip to toe, of the limb that holds this bone."""
    for skinned in (True, False) if len(skeleton.skin.points) else (False,):
        tree = join_loose_parts(Tree.of(skeleton, skinned))
        line = [held, *skeleton.ancestors(held)]
        used = next((bone for bone in line if bone in tree.parents), None)
        if used is not None and len(tree.bones) > 1 and tree.size > 0:
            tree, mirror = squared(tree, find_mirror(tree))
            for branch in find_branches(tree, mirror):
                if branch.chain[0] in tree.line(used):
                    return _named(skeleton, leg_bones(tree, mirror, branch, np.zeros(3), False)[1])
    raise FootfallError(f"'{skeleton.names[held]}' is part of the trunk. Select a foot, or another bone of a limb.")


def _named(skeleton: Skeleton, bones: Sequence[int]) -> Chain:
    return tuple(skeleton.names[bone] for bone in bones)


def _assemble(
    tree: Tree,
    mirror: Mirror,
    branches: list[Branch],
    footing: Footing,
    walks: OwnWalks,
    ground: float,
    facing: Point | None = None,
) -> Anatomy:
    skeleton = tree.skeleton
    in_legs = {bone for leg in footing.legs for bone in leg.chain}
    others = [branch for branch in branches if in_legs.isdisjoint(branch.chain)]
    forward, unsure = find_forward(tree, mirror, footing.legs, others, walks)
    if facing is not None and forward @ facing < 0:
        forward = -forward
    trunk = find_trunk(tree, mirror, forward, footing.legs, others)
    leftward, middle = float(cross(Z, forward) @ mirror.normal), np.mean([leg.joints[0] for leg in footing.legs], 0)

    def name(bone: int | None) -> str | None:
        return None if bone is None else skeleton.names[bone]

    def side(across: float) -> Side:
        return "C" if not across else "L" if across * leftward > 0 else "R"

    def limbs(chains: list[list[int]]) -> tuple[Limb, ...]:
        found = (Limb(side(float(mirror.across(tree.joints(each)).mean())), _named(skeleton, each)) for each in chains)
        return tuple(sorted(found, key=lambda limb: limb.side))

    def leg(branch: Branch) -> Leg:
        is_fore = len(footing.legs) <= 4 and (branch.joints[0] - middle) @ forward > _FORE * branch.length
        girdle, bones = leg_bones(tree, mirror, branch, forward, bool(is_fore))
        chain = _named(skeleton, bones)
        return Leg("", side(branch.across), chain, name(girdle), guess_foot(skeleton, chain))

    legs, knee_doubts = _with_knees(skeleton, [leg(branch) for branch in footing.legs], forward)
    doubts = [doubt_of_forward(forward.tolist(), unsure)] if unsure else []
    for twins in footing.doubtful[:_MOST_DOUBTS]:
        taken = twins[0] in footing.legs
        if not taken or len(twins) < len(legs):
            doubts.append(doubt_of_legs([leg(branch).bones for branch in twins], taken))
    x, y = forward[:2] + 0.0
    return Anatomy(
        legs=in_order(skeleton, legs, forward),
        forward=(float(x), float(y), 0.0),
        ground=ground,
        body=skeleton.names[trunk.body],
        root=name(trunk.root),
        spine=_named(skeleton, trunk.spine),
        neck=_named(skeleton, trunk.neck),
        head=name(trunk.head),
        arms=limbs(trunk.arms),
        wings=limbs(trunk.wings),
        tails=tuple(_named(skeleton, tail) for tail in trunk.tails),
        notes=(*(doubt.taken for doubt in doubts), *_notes(tree, footing, trunk.rigid)),
        doubts=(*doubts, *knee_doubts),
    )


def _with_knees(skeleton: Skeleton, legs: list[Leg], forward: Array) -> tuple[list[Leg], list[Doubt]]:
    knees = read_knees(skeleton, [leg.bones for leg in legs], forward)
    close: dict[str, list[Chain]] = {}
    for leg, (knee, is_close) in zip(legs, knees, strict=True):
        if is_close:
            close.setdefault(knee, []).append(leg.bones)
    legs = [replace(leg, knee=knee) for leg, (knee, _) in zip(legs, knees, strict=True)]
    return legs, [doubt_of_knees(chains, knee) for knee, chains in close.items()]


def _ground(tree: Tree, footing: Footing) -> float:
    """Return the height under the soles. A bare skeleton just over its root, or over zero, stands on that."""
    if not footing.stands:
        return float(tree.points_of(tree.bones)[:, 2].min())
    lowest = min(tree.lowest(leg.chain[0]) for leg in footing.legs)
    if tree.skinned:
        return lowest
    margin = _FLESH * float(np.mean([leg.length for leg in footing.legs]))
    floors = (float(tree.heads[tree.bones[0], 2]), 0.0)
    return next((floor for floor in floors if 0 <= lowest - floor < margin), lowest)


def _notes(tree: Tree, footing: Footing, rigid: bool) -> tuple[str, ...]:
    notes = []
    if not footing.stands:
        notes.append(_HANGS)
    on_its_back = any(tree.hinted(leg.chain, "arm") for leg in footing.legs)  # its feet stick up, or down
    flat = all((leg.drop / 2 if on_its_back else leg.height) < _FLAT * leg.length for leg in footing.legs)
    if len(footing.legs) <= 4 and flat and not floats(tree.skeleton, [leg.chain for leg in footing.legs]):
        notes.append(_LIES_FLAT)
    elif any(tree.hinted(leg.chain[-1:], "head") for leg in footing.legs):
        notes.append(_ON_ITS_HEAD)
    if rigid:
        notes.append(
            "This is a control rig without its constraints, so the trunk is kept rigid. "
            "To get a spine that bends, bake on the rig in its original .blend file."
        )
    if not tree.skinned and len(tree.skeleton.skin.points):
        notes.append("No mesh is weighted to the legs, so the soles come from the bones.")
    return tuple(notes)
