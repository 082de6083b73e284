"""Every parameter of an episode in one checked object, and what users' settings make of it."""

from wolfmesa.parameters.inert import InertSettingWarning, inert_settings, notes_on
from wolfmesa.parameters.schema import Parameters, resolve
from wolfmesa.parameters.settings import DEFAULT_SEED, Settings, check_seed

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
