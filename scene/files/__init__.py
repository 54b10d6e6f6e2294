"""Opening, importing and saving whole files."""

from .loading import DEFAULT_FPS, INPUT_SUFFIXES, absolute, direct, libraries, load, parts_of, save, saving, start_empty

__all__ = [
    "DEFAULT_FPS",
    "INPUT_SUFFIXES",
    "absolute",
    "direct",
    "libraries",
    "load",
    "parts_of",
    "save",
    "saving",
    "start_empty",
]
