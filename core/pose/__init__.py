"""From footsteps to a pose per frame. `pipeline.posing.pose_body` has the order."""
