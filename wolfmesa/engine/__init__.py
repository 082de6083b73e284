"""The society's state as named arrays, and the compiled rules that every agent shares."""
