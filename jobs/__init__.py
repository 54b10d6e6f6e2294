"""Each folder puts core and scene together for one job."""
