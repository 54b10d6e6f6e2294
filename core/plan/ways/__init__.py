"""Finding a way over the ground for a body of some size."""
