"""The graphs that a society can live on: generated ones, and the user's own."""
