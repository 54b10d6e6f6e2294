"""From footsteps to a pose per frame. `pipeline.pose_body` has the order."""
