"""IK chains that cannot be steered one at a time, because they share a pole or a bone."""

from __future__ import annotations

from collections import Counter

from .model import IN_CHARGE, Graph


def tangles(graph: Graph) -> list[set[int]]:
    """Return, for each such group, the nodes that decide how it bends but not where its chains end.

    Those are the chains' bones, their poles, and the target of a chain that only aims the top of a longer one.
    """
    iks, groups = [ik for ik in graph.iks if ik.influence >= IN_CHARGE], list[list[int]]()
    parts = [{*ik.chain, ik.pole} - {-1} for ik in iks]
    for place, own in enumerate(parts):
        touched = [group for group in groups if any(own & parts[other] for other in group)]
        groups = [group for group in groups if group not in touched]
        groups.append([place, *(other for group in touched for other in group)])
    found = []
    for group in (group for group in groups if len(group) > 1):
        inner = {node for place in group for node in iks[place].chain[:-1]}
        aims = {iks[place].target for place in group if iks[place].chain[-1] in inner}
        found.append(aims.union(*(parts[place] for place in group)))
    return found


def shared_bones(graph: Graph) -> set[int]:
    """Return the bones that more than one IK chain bends."""
    counts = Counter(bone for ik in graph.iks if ik.influence >= IN_CHARGE for bone in ik.chain)
    return {bone for bone, count in counts.items() if count > 1}
