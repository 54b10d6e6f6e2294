"""Where the creature is on every frame."""
