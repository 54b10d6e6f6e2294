"""From the poses of the deforming bones to the poses of the controls that drive them.

Wishes travel backwards through the constraints to the controls (`wishes`). Each control is then
posed in turn (`solve`), against a model of how Blender evaluates the rig (`mechanism`).
"""
