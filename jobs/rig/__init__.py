"""Finding and correcting a rig's parts, and generating a creature."""
