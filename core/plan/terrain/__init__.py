"""Fitting a walk to uneven ground."""
