"""A program written against the first release keeps working."""

from pathlib import Path

from support.addon import sidebar  # noqa: F401
from support.interface import public_names

# What tests/support/interface.py printed with release 1.0.0 importable as `footfall`.
RELEASED = Path(__file__).parents[1] / "released" / "interface.txt"


def test_every_released_name_is_still_there(sidebar):  # noqa: F811
    released = set(RELEASED.read_text(encoding="utf-8").splitlines())
    assert len(released) > 600
    assert sorted(released - public_names()) == []
