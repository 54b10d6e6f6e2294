"""Footsteps along a trajectory."""
