"""An Agent subclass per role and per kind of harmful agent, each with its rule beside it."""
