"""The rule that a bake changes the rig's own clip and nothing else.

Each module draws one line between Footfall's and the user's, and `transaction` is the one way to write clips:

    clips        which actions are a rig's
    belongings   what is appended with a rig or a path
    blocks       changing and deleting generated meshes, curves and objects
    targets      which other objects are its controls
    movers       what is animated, and what carries what
    given_motion the motion that the user gave the rig
    layers       what in the NLA stack is a clip, and what a layer over it
    strips       the strip that a clip plays in
    polish       the layers that belong to each clip
    showing      playing a clip with its layers, to read it
    files        which files may be replaced
    playback     the scene's frame range
"""
