"""The scenarios' names. This module is light, so that `--help` can list them."""

from typing import Literal

ScenarioName = Literal["s0", "s1", "s2", "s3", "s4"]

TITLES = {
    "s0": "clean market",
    "s1": "pump-and-dump",
    "s2": "scalping",
    "s3": "spoofing",
    "s4": "wash trading",
}
DEFAULT_SCENARIO: ScenarioName = "s1"
LISTED = ", ".join(f"{name} {title}" for name, title in TITLES.items())
