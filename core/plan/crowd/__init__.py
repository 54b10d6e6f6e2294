"""Trajectories for creatures that move together, or past each other."""
