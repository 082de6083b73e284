"""What the page calls a scenario, a graph, a role or a defence."""

from wolfmesa.scenarios.catalogue import SCENARIOS

_SPELT_OUT = {
    **{name: scenario.heading for name, scenario in SCENARIOS.items()},
    "barabasi_albert": "Barabási–Albert",
    "erdos_renyi": "Erdős–Rényi",
    "oracle": "oracle (all-knowing upper bound)",
}


def words(name: str) -> str:
    return _SPELT_OUT.get(name, name.replace("risk_", "risk-").replace("_", " "))
