"""The trunk, within the interval of heights that each row of legs allows."""
