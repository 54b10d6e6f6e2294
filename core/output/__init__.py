"""From a clip to keys and to an engine's files."""
