"""Styles: how the body looks at each phase of a gait."""
