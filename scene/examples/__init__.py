"""The user's own clips: finding one, reading its poses, opening another file for one, and storing the choice."""
