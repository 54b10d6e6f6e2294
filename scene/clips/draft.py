"""A clip that is ready to be written."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from ...core.clip import Clip
from ...core.settings import Settings
from ...core.work import Work
from ..controls.driving import Drive
from ..controls.space import LocalClip
from ..keys.copying import Original
from ..keys.motion import is_object_path
from ..keys.tracks import Keying
from ..ownership.given_motion import GivenMotion


@dataclass(frozen=True, eq=False)
class Draft:
    """All that goes into a clip's actions."""

    armature: bpy.types.Object
    local: LocalClip
    settings: Settings
    first_frame: int
    keying: Keying
    given: GivenMotion
    inputs: dict[str, Any]  # prints of the path and the terrain; empty unless the clip is a route
    slack: float = 0.1  # share of the key tolerance that is left to whatever carries a planted foot
    only_over: bpy.types.Action | None = None  # refuse, rather than write the clip into any other action
    layered: bool = False  # the clip plays in the NLA stack, so the active action stays
    spared: tuple[bpy.types.Action, ...] = ()  # what the clip was made from, which it never replaces
    original: Original | None = None  # if the clip is a corrected copy
    sketched: bool = False  # it only follows a drag, and the checked bake has yet to take its place
    path: bpy.types.Object | None = None  # of a route whose marks this clip keeps

    @property
    def span(self) -> tuple[float, float]:
        return self.original.span if self.original else (self.first_frame, self.first_frame + len(self.local.heads) - 1)

    @property
    def followed(self) -> bpy.types.Action | None:
        """The user's action whose keys block out the route."""
        return self.given.blocking.action if self.given.blocking else None

    def carries(self, path: str) -> bool:
        """Return whether the user's keys with this path go on into the clip, because they move the rig."""
        return path.startswith(self.given.paths) or (self.local.object_motion is not None and is_object_path(path))


class Fallback(NamedTuple):
    """Another way to key a clip, which is taken if one of these bones does not follow the first way."""

    bones: Collection[int]
    prepare: Callable[[], Work[Prepared]]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A clip that has been worked out but not yet written."""

    draft: Draft
    drive: Drive | None  # for a rig with constraints
    warnings: tuple[str, ...]
    fallback: Fallback | None = None

    @property
    def armature(self) -> bpy.types.Object:
        return self.draft.armature

    @property
    def clip(self) -> Clip:
        return self.draft.local.clip

    @property
    def settings(self) -> Settings:
        return self.draft.settings
