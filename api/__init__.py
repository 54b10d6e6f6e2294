"""The public functions. The sidebar and the command line both call these."""
