"""The society as a Mesa model. `society.py` has the four phases of a day."""

from wolfmesa.model.society import WolfSociety

__all__ = ["WolfSociety"]
