"""The rig: its bones at rest, which part each plays, and the creature that they make standing."""
