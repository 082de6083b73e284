"""The dashboard. `shell`, `pages` and `components` are Solara; the rest says what they show."""
