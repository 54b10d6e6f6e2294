"""Join a skeleton that an exporter left in pieces, such as the deforming bones of a control rig on their own."""

from __future__ import annotations

from itertools import compress, pairwise

import numpy as np

from ..math import Array, dot, length, unit
from .anatomy.names import named_side
from .anatomy.tree import LEAST_WEIGHT, distance_to_segment
from .skeleton import Skeleton

# All tuned. Distances are shares of the skin's size.
_FEWEST_PIECES = 4  # a body and two loose feet are not a skeleton in pieces
_LARGEST_SHARE = 0.5  # nor is one whose largest piece has over this share of the bones that move skin
_FEWEST_TWINS = 3  # joints of the skin's bones that a second, bare skeleton shares
_MOST_PIECES = 600  # each is compared with every bone
_ROOT_HEIGHT = 0.1  # share of the skin's height; a bare top bone that lies lower is a root, and no part of the body
_AIMED = 0.9995  # the least cosine at which a bone points at the next of its chain
_AIMED_BY_SKIN = 0.99  # the same for two bones that share skin
_PAST_SKIN = 2.0  # that next joint is within this many times the reach of the bone's skin
_OWN_WEIGHT = 0.2  # a vertex with more weight than this shows how far a bone reaches
_NEAR = 0.15  # or within this distance, for a bone with little skin
_SAME_SPOT = 0.002  # two joints that are this near are at one spot
_TOUCHING = 0.06  # a piece that shares no skin stays loose unless it starts this near to some
_UNSHARED = 0.05  # added to the gap between two bones that share no skin
_OTHER_SIDE = 0.3  # added where the parent is named for a side that the child is not
_ON_SLIGHT = 0.15  # added where a small piece would be the parent, since the parts of a face make no limb
_LEADS = 0.95  # the least cosine at which a small piece leads to a limb
_ON_TRUNK = 0.7  # scales the gap to a bone of the trunk, since most things hang from that


def with_pieces_joined(skeleton: Skeleton) -> Skeleton:
    """Return the skeleton as one tree, joined as its joints and skin show. One that is whole is returned as it is."""
    whole, spliced = skeleton, _spliced(skeleton)
    if spliced:
        skeleton = skeleton.reparented(np.where(np.isin(range(len(skeleton.names)), spliced), -1, skeleton.parents))
    used = skeleton.weights >= LEAST_WEIGHT
    machinery = _under_bare_bones(skeleton, used) if spliced else _on_machinery(skeleton, used)
    if len(loose := machinery or _loose_tops(skeleton)) < _FEWEST_PIECES:
        return whole
    counts = {top: count for top in loose if (count := used[skeleton.family(top)].sum())}
    if not _FEWEST_PIECES <= len(counts) <= _MOST_PIECES or (
        max(counts.values()) > _LARGEST_SHARE * used.sum() and not machinery
    ):
        return whole
    size, parents = float(np.ptp(skeleton.skin.points, axis=0).max()), skeleton.parents.copy()
    ends = _ends(skeleton)
    chains = _chains(skeleton, list(counts), used, ends, size)
    for chain in chains:
        for (_, end), (top, _) in pairwise(chain):
            parents[top], ends[end] = end, skeleton.heads[top]
    _hang(skeleton, parents, chains, ends, size)
    return skeleton.reparented(parents)


def _loose_tops(skeleton: Skeleton) -> list[int]:
    """Return the bones that hang from nothing, or from a root on the floor."""
    heights = skeleton.skin.points[:, 2]
    if not len(heights):
        return []
    floor = heights.min() + _ROOT_HEIGHT * np.ptp(heights)
    tops, waiting = [], np.flatnonzero(skeleton.parents < 0).tolist()
    for bone in waiting:
        is_root = skeleton.weights[bone] < LEAST_WEIGHT and skeleton.heads[bone, 2] <= floor
        if is_root and skeleton.children[bone]:
            waiting.extend(skeleton.children[bone])
        else:
            tops.append(bone)
    return tops


def _on_machinery(skeleton: Skeleton, used: Array) -> list[int]:
    """Return the first bone of each piece of a control rig that was exported whole, or none for any other rig.

    Its limbs hang from a bare second spine, which only its lost constraints tied to the one that has the skin.
    """
    if (~used).sum() < _FEWEST_TWINS:
        return []
    tops = _under_bare_bones(skeleton, used)
    carriers = sorted(skeleton.above(tops))
    if len(carriers) < _FEWEST_TWINS or (skeleton.connected is not None and skeleton.connected[tops].any()):
        return []
    slack, twins = _SAME_SPOT * np.ptp(skeleton.skin.points, axis=0).max(), set()
    for carrier in carriers:
        beside = np.flatnonzero(used & (length(skeleton.heads - skeleton.heads[carrier]) < slack)).tolist()
        twins |= {tuple(skeleton.heads[bone]) for bone in beside if carrier not in skeleton.ancestors(bone)}
    return tops if len(twins) >= _FEWEST_TWINS else []


def _under_bare_bones(skeleton: Skeleton, used: Array) -> list[int]:
    """Return the bones that move skin while none above them does."""
    bare = np.append(~used, True)
    for bone, parent in enumerate(skeleton.parents.tolist()):
        bare[bone] &= bare[parent]
    return np.flatnonzero(used & bare[skeleton.parents]).tolist()


def _spliced(skeleton: Skeleton) -> list[int]:
    """Return the hands and feet that hang from bare controls, while loose bones with skin lead down to them.

    The middle of each limb is so in an Auto-Rig Pro rig that was exported whole. Only constraints held it in place.
    """
    used = skeleton.weights >= LEAST_WEIGHT
    tops = _under_bare_bones(skeleton, used)
    if not _FEWEST_PIECES <= len(tops) <= _MOST_PIECES:
        return []
    nested = sorted(set(np.flatnonzero(used & ~used[skeleton.parents]).tolist()) - set(tops))
    ends = [_last(skeleton, top, used) for top in tops]
    ways = unit(skeleton.heads[nested][:, None] - skeleton.heads[ends])
    aimed = dot(ways, unit(skeleton.tails - skeleton.heads)[ends]) > _AIMED
    aimed &= skeleton.shared_skin(nested)[:, ends] > 0
    found = [bone for bone, row in zip(nested, aimed, strict=True) if set(compress(tops, row)) - skeleton.above([bone])]
    return found if len(found) > 1 else []


def _last(skeleton: Skeleton, bone: int, used: Array) -> int:
    """Return the bone at which a run of bones with skin ends or forks."""
    while len(onward := [child for child in skeleton.children[bone] if used[child]]) == 1:
        bone = onward[0]
    return bone


def _is_low(skeleton: Skeleton, bones: list[int]) -> bool:
    """Return whether the skin of these bones comes near to the floor."""
    heights = skeleton.skin.points[:, 2]
    return bool(
        heights[skeleton.vertices_of(bones)].min(initial=np.inf) < heights.min() + _ROOT_HEIGHT * np.ptp(heights)
    )


def _ends(skeleton: Skeleton) -> Array:
    """Return where each bone ends (bones, 3): as far along it as its skin reaches."""
    skin, ways = skeleton.skin, unit(skeleton.tails - skeleton.heads)
    reach = np.zeros(len(ways))
    for bones, weights in zip(skin.bones.T, skin.weights.T, strict=True):
        np.maximum.at(reach, bones, dot(skin.points - skeleton.heads[bones], ways[bones]) * (weights > _OWN_WEIGHT))
    return skeleton.heads + ways * reach[:, None]


def _chains(skeleton: Skeleton, tops: list[int], used: Array, ends: Array, size: float) -> list[list[tuple[int, int]]]:
    """Return runs of pieces in which each points at the next. A piece is given as its first bone and its last."""
    heads = skeleton.heads[tops]
    last, after, gaps, shared = {}, {}, {}, skeleton.shared_skin(tops) > 0
    for top in tops:
        end = _last(skeleton, top, used)
        last[top], span, offsets = end, ends[end] - skeleton.heads[end], heads - skeleton.heads[end]
        far = length(offsets)
        aimed = unit(offsets) @ unit(skeleton.tails[end] - skeleton.heads[end]) > np.where(
            shared[:, end], _AIMED_BY_SKIN, _AIMED
        )
        aimed &= (far > _SAME_SPOT * size) & (far < max(_PAST_SKIN * length(span), _NEAR * size))
        aimed &= (end == top) | shared[:, end]  # the tip of a whole limb may point at something by chance
        if aimed.any() and not used[list(skeleton.children[end])].any():
            nearest = int(np.where(aimed, far, np.inf).argmin())
            if (length(heads - heads[nearest]) < _SAME_SPOT * size).sum() == 1:  # otherwise the body forks there
                after[top], gaps[top] = tops[nearest], far[nearest]
    chains = {top: [top] for top in tops}
    for top in sorted(after, key=gaps.__getitem__):
        first = next(first for first, chain in chains.items() if chain[-1] == top)
        if after[top] in chains and after[top] != first:
            chains[first] += chains.pop(after[top])
    return [[(top, last[top]) for top in chain] for chain in chains.values()]


def _hang(skeleton: Skeleton, parents: Array, chains: list[list[tuple[int, int]]], ends: Array, size: float) -> None:
    """Hang each chain from the bone that suits it best, working outward from the trunk."""
    heads, skin = skeleton.heads, skeleton.skin.points
    members = [skeleton.family(*(top for top, _ in chain)) for chain in chains]
    members = [[bone for bone in each if skeleton.weights[bone] >= LEAST_WEIGHT] for each in members]
    starts = [chain[0][0] for chain in chains]
    gaps = distance_to_segment(heads[starts][:, None], heads, ends)
    spans = np.array([length(heads[each] - heads[start]).max() for each, start in zip(members, starts, strict=True)])
    # The trunk is the chain that all the long ones start near, and it does not stand on the floor.
    trunk = min(
        range(len(chains)),
        key=lambda place: (
            _is_low(skeleton, members[place]),
            (spans + _TOUCHING * size) @ gaps[:, members[place]].min(1),
        ),
    )
    for place, chain in enumerate(chains):
        from_tip = distance_to_segment(ends[chain[-1][1]], heads[members[trunk]], ends[members[trunk]]).min()
        bones = [
            bone for top, end in chain for bone in (*skeleton.ancestors(end)[::-1], end) if bone in skeleton.family(top)
        ]
        free = skeleton.connected is None or not skeleton.connected[bones].any()
        turnable = place != trunk and len(bones) > 1 and free and set(members[place]) <= set(bones)
        if turnable and from_tip < gaps[place, members[trunk]].min() / 2:  # it was built from its tip inward
            parents[bones], starts[place] = [*bones[1:], parents[bones[0]]], bones[-1]
            gaps[place] = distance_to_segment(ends[bones[-1]], heads, ends)

    sides, shared = np.array([named_side(name) for name in skeleton.names]), skeleton.shared_skin(starts) > 0
    to_skin = np.full(gaps.shape, np.inf)
    for bone, own in enumerate(skeleton.own_vertices):
        if len(own):
            to_skin[:, bone] = length(np.clip(heads[starts], skin[own].min(0), skin[own].max(0)) - heads[starts])
    gaps[:, members[trunk]] *= _ON_TRUNK
    costs = gaps / size + _UNSHARED * ~shared + _OTHER_SIDE * ((sides != 0) & (sides != sides[starts][:, None]))
    touching = shared | (np.minimum(to_skin, gaps) < _TOUCHING * size)
    for row, bones in enumerate(members):
        touching[row, bones] = False
    costs[~touching.any(1)] = np.inf
    # A small piece carries only what it leads to, as a shoulder blade leads to a limb.
    small = spans < _NEAR * size
    slight = [bone for place in np.flatnonzero(small) if place != trunk for bone in members[place]]
    leads = dot(unit(heads[starts][:, None] - heads[slight]), unit(skeleton.tails - heads)[slight])
    costs[:, slight] += _ON_SLIGHT * (leads < np.where(small, _AIMED, _LEADS)[:, None])
    joined, waiting = list(members[trunk]), [place for place in range(len(chains)) if place != trunk]
    while waiting and np.isfinite((table := costs[np.ix_(waiting, joined)]).min()):
        row, column = divmod(int(table.argmin()), len(joined))
        parents[starts[waiting[row]]] = joined[column]
        joined += members[waiting.pop(row)]
