"""The path of each foot in the air."""
