"""Every parameter of an episode, declared once with its range and one line of help."""

from wolfmesa.parameters.inert import InertSettingWarning, inert_settings, notes_on
from wolfmesa.parameters.schema import Parameters
from wolfmesa.parameters.settings import DEFAULT_SEED, Settings, check_seed, resolve

__all__ = [
    "DEFAULT_SEED",
    "InertSettingWarning",
    "Parameters",
    "Settings",
    "check_seed",
    "inert_settings",
    "notes_on",
    "resolve",
]
