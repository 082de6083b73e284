"""The dashboard. Python decides what a page says (`pages`); the scripts in `assets` draw it."""
