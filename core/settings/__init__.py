"""Every setting of a bake, declared once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .body import BodySettings
from .cycle import CycleSettings
from .declare import build
from .herd import CrowdSettings
from .output import OutputSettings
from .shot import ShotSettings
from .style import StyleSettings
from .terrain import TerrainSettings


@dataclass(frozen=True)
class Settings(
    OutputSettings, CrowdSettings, ShotSettings, TerrainSettings, BodySettings, StyleSettings, CycleSettings
):
    """Lengths are world units and angles are degrees. None means automatic."""

    @staticmethod
    def of(**values: Any) -> Settings:
        """Settings from outside values. Raises SettingError, naming the one at fault."""
        return build(Settings, values)
