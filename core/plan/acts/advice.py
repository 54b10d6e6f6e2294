"""What to tell the user about a fault in a clip that a mark plays, where no setting of the walk helps."""

from __future__ import annotations

from collections.abc import Sequence

from ..plan import Played


def clip_advice(acts: Sequence[Played], frame: float, of_legs: bool = True) -> str | None:
    """Return the advice for a fault on this frame of a plan, if a mark's clip moves that part then."""
    for each in acts:
        if each.mark and each.first <= frame <= each.first + each.act.last and not (each.upper_body and of_legs):
            way_out = "Mend the clip there" + ("" if each.upper_body else ", or move the mark to more even ground")
            return f"The mark '{each.mark}' plays '{each.act.name}' then. {way_out}."
    return None
