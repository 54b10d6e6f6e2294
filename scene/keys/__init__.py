"""Actions, curves, NLA strips and the record on a clip."""
