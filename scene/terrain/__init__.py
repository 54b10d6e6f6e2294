"""Ground as Blender evaluates it, still or moving."""
