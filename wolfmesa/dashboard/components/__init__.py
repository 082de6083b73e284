"""Solara components. Those that take only a model work in Mesa's `SolaraViz` too."""
