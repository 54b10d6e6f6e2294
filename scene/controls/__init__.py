"""Keying a rig through its controls, and checking that it really follows."""
