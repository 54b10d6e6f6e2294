"""What a shot is made of: curves, marks, keyed settings, footprints and the frame rate."""
