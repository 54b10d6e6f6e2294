"""Paths, marks, keyed settings, terrain and footprints, from the scene to a route."""
