"""Blender data in and out. The only place that tells Blender's versions apart."""
