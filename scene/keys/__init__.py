"""From a clip's world-space poses to the keys of an action."""
