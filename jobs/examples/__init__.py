"""Reading the user's clips: checking one, learning from it, and taking a posture from it."""
