"""Walks along a route and over terrain: from a curve and a ground to a Plan."""
