"""The user's clips that play once: at a mark, or as a jump, a start, a stop or a turn."""
