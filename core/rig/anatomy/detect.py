"""From a skeleton to its anatomy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import NoLegsError
from ...math import Array, Z, cross
from ..skeleton import Skeleton
from .branches import Branch, find_branches, make_branch
from .corrections import in_order
from .feet import guess_foot
from .heading import find_forward
from .knees import guess_knees
from .legs import Footing, find_legs, split_girdle
from .loose import join_loose_parts
from .model import Anatomy, Chain, Leg, Limb, Side
from .symmetry import Mirror, find_mirror
from .tree import Tree
from .trunk import find_trunk
from .twins import squared


def find_anatomy(skeleton: Skeleton) -> Anatomy:
    """Detect every part. The skin is asked first; a rig whose mesh covers no legs is read by its bones alone."""
    for skinned in (True, False) if len(skeleton.skin.points) else (False,):
        tree = join_loose_parts(Tree.of(skeleton, skinned))
        if len(tree.bones) < 2 or tree.size <= 0:
            continue
        at_rest, (tree, mirror) = tree, squared(tree, find_mirror(tree))
        branches = find_branches(tree, mirror)
        footing = find_legs(tree, mirror, branches)
        if footing.legs:
            anatomy = replace(_assemble(tree, mirror, branches, footing), ground=_ground(at_rest, footing))
            if not any(anatomy.body in (leg.girdle, *leg.bones) for leg in anatomy.legs):
                return anatomy
    raise NoLegsError(
        "No legs found: no chain of bones runs from the body to the ground. Stand the rig upright, with Z up, "
        "or select a leg's bones in Pose mode and click Add Leg."
    )


def anatomy_around(skeleton: Skeleton, chain: Sequence[int]) -> Anatomy:
    """The anatomy of a rig on which no legs were found, given one leg by the user."""
    tree = Tree(skeleton, False, dict(enumerate(skeleton.parents.tolist())))
    mirror = find_mirror(tree)
    return _assemble(
        tree, mirror, find_branches(tree, mirror), Footing([make_branch(tree, mirror, tuple(chain))], [], True)
    )


def _assemble(tree: Tree, mirror: Mirror, branches: list[Branch], footing: Footing) -> Anatomy:
    skeleton = tree.skeleton
    in_legs = {bone for leg in footing.legs for bone in leg.chain}
    others = [branch for branch in branches if in_legs.isdisjoint(branch.chain)]
    forward, sure = find_forward(tree, mirror, footing.legs, others)
    trunk = find_trunk(tree, mirror, forward, footing.legs, others)
    leftward = float(cross(Z, forward) @ mirror.normal)

    def named(bones: Sequence[int]) -> Chain:
        return tuple(skeleton.names[bone] for bone in bones)

    def name(bone: int | None) -> str | None:
        return None if bone is None else skeleton.names[bone]

    def side(across: float) -> Side:
        return "C" if not across else "L" if across * leftward > 0 else "R"

    def limbs(chains: list[list[int]]) -> tuple[Limb, ...]:
        found = (Limb(side(float(mirror.across(tree.joints(chain)).mean())), named(chain)) for chain in chains)
        return tuple(sorted(found, key=lambda limb: limb.side))

    splits = [split_girdle(tree, mirror, branch) for branch in footing.legs]
    chains = [named([bone for bone in chain if skeleton.deforms[bone]] or chain) for _, chain in splits]
    knees = guess_knees(skeleton, chains, forward)
    legs = [
        Leg("", side(branch.across), chain, name(girdle), guess_foot(skeleton, chain), knee)
        for branch, (girdle, _), chain, knee in zip(footing.legs, splits, chains, knees, strict=True)
    ]
    x, y = forward[:2] + 0.0
    return Anatomy(
        legs=in_order(skeleton, legs, forward),
        forward=(float(x), float(y), 0.0),
        ground=_ground(tree, footing),
        body=skeleton.names[trunk.body],
        root=name(trunk.root),
        spine=named(trunk.spine),
        neck=named(trunk.neck),
        head=name(trunk.head),
        arms=limbs(trunk.arms),
        wings=limbs(trunk.wings),
        tails=tuple(map(named, trunk.tails)),
        notes=_notes(tree, footing, forward, sure, trunk.rigid),
    )


def _ground(tree: Tree, footing: Footing) -> float:
    """Under the soles. Joints lie inside the flesh, so a bare skeleton just over its root or zero stands on that."""
    lowest = min(float(tree.points_of(tree.family(leg.chain[0]))[:, 2].min()) for leg in footing.legs)
    if not footing.stands:
        return float(tree.points_of(tree.bones)[:, 2].min())
    if tree.skinned:
        return lowest
    margin = 0.1 * float(np.mean([leg.length for leg in footing.legs]))
    floors = (float(tree.heads[tree.bones[0], 2]), 0.0)
    return next((floor for floor in floors if 0 <= lowest - floor < margin), lowest)


def _notes(tree: Tree, footing: Footing, forward: Array, sure: bool, rigid: bool) -> tuple[str, ...]:
    notes = []
    if not sure:
        notes.append(
            f"The rig shows no clear front, so ({forward[0] + 0:.2f}, {forward[1] + 0:.2f}, 0) is a guess. "
            "Set Forward if it walks the wrong way."
        )
    if not footing.stands:
        notes.append(
            "The rest pose does not stand: part of the body is lower than the feet. "
            "Check that the rig is upright, and the list of legs."
        )
    on_its_back = any(tree.hinted(leg.chain, "arm") for leg in footing.legs)  # its feet stick up, or down
    if len(footing.legs) <= 4 and all(
        (leg.drop / 2 if on_its_back else leg.height) < 0.15 * leg.length for leg in footing.legs
    ):
        notes.append("The legs lie flat in the rest pose. If the whole rig is lying down, stand it upright first.")
    elif any(tree.hinted(leg.chain[-1:], "head") for leg in footing.legs):
        notes.append("The head is the lowest part, and was taken for a foot. Stand the rig upright, with Z up.")
    if rigid:
        notes.append(
            "This is a control rig without its constraints, so the trunk is kept rigid. "
            "Bake on the rig in its original .blend for a spine that bends."
        )
    if footing.doubtful:
        listed = ", ".join(f"'{tree.names[branch.chain[0]]}'" for branch in footing.doubtful[:4])
        notes.append(f"Near the ground but not taken for legs: {listed}. Use Add Leg if they should walk.")
    if not tree.skinned and len(tree.skeleton.skin.points):
        notes.append("No mesh is weighted to the legs, so the soles come from the bones.")
    return tuple(notes)
