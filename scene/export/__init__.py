"""Writing a game skeleton and its clips to files, through Blender's own exporters."""
