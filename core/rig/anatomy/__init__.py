"""Find the legs and the rest of the body in any skeleton."""
