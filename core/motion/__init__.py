"""Fit a body to planned footsteps."""
