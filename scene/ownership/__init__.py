"""The rule that a bake changes the rig's own clip and nothing else.

Each module draws one line between what is Footfall's and what is the user's. `scene/clips/` writes clips by them.

    clips         Which actions are a rig's.
    actions       Finding those clips, reading their records and playing them.
    copies        Which rig a clean copy was made from.
    belongings    What is appended with a rig or a path.
    blocks        Changing and deleting generated meshes, curves and objects.
    targets       Which other objects are a rig's controls.
    movers        What is animated, and what carries what.
    dependencies  What Blender reads to evaluate an object.
    given_motion  The motion that the user gave the rig.
    blocking      The travel that the user has keyed.
    leftovers     Keeping one action's values out of the next.
    strips        The strip that a clip plays in.
    polish        The layers that belong to each clip.
    showing       Playing a clip with its layers, to read it.
    playback      The scene's frame range.
    files         Which files may be replaced.
"""
