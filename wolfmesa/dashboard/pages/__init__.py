"""A Solara component for each page."""
