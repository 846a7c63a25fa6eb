"""What a run sounds like, live or afterwards."""
