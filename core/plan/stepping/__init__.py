"""When each foot lifts and lands."""
