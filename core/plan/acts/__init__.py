"""Routes whose walks lie between the user's own motion: clips at marks, and locked frames."""
