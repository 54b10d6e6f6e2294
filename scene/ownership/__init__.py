"""The rule that a bake changes the rig's own clip and nothing else.

Each module draws one line between Footfall's and the user's, and `transaction` is the one way to write clips:

    clips        which actions are a rig's
    targets      which other objects are its controls
    movers       what is animated, and what carries what
    given_motion the motion that the user gave the rig
    layers       the NLA stack and the active action
    files        which files may be replaced
    playback     the scene's frame range
"""
