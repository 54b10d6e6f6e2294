"""Gaits, and the law that ties speed, stride and duty factor together."""
