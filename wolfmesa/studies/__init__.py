"""Studies: defining, running, resuming and storing many episodes."""
