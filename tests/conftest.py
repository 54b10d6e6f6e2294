"""Tests run in real Blender. The `scene` fixture is an empty scene at 30 frames a second."""

import gc
import os
import sys

import bpy
import pytest

from footfall.scene import files

_STATUS = pytest.StashKey[int]()
_YOUNG_OBJECTS = 100_000  # between two collections; Blender's importers make millions that are no garbage


def pytest_collection_finish():
    """Python's collector would go through all of pytest's own objects again and again."""
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)


def pytest_report_header():
    return f"Blender {bpy.app.version_string}"


@pytest.fixture
def scene():
    files.start_empty()
    return bpy.context.scene


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    # Blender 4.x can hang or crash while the interpreter shuts down.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(config.stash.get(_STATUS, pytest.ExitCode.USAGE_ERROR))
