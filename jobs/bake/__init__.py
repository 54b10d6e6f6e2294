"""From a request to clips in the file: one, a set, a crowd or a corrected copy."""
