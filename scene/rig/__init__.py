"""Reading an armature and its meshes."""
