"""Writing clips into the file, and noticing when they are out of date."""
