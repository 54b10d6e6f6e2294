"""From a rig's clips to files for a game."""
