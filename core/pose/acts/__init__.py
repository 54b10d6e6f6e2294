"""The user's own motion in a walk's pose: clips, locked frames, hands and polish."""
