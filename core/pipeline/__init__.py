"""From a style, which holds the character and the settings, to a clip. Every stage is called from here.

settings, route ─▶ trajectory ─▶ steps ─▶ swings ─▶ Plan
Plan ─▶ feet ─▶ trunk ─▶ body layers ─▶ legs, foot lock ─▶ layers on the legs ─▶ Animation ─▶ Clip, Quality
"""

from .planning import cycle_of, plan_walk
from .posing import animate, fix_take

__all__ = ["animate", "cycle_of", "fix_take", "plan_walk"]
