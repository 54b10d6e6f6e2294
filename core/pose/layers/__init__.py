"""Additions to a pose."""
