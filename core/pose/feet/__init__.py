"""How each foot stands and rolls, and the lock that keeps its skin still."""
