"""Jumps: a trajectory with a gap in its footsteps."""
