"""The user's own network, from a file or from networkx."""
