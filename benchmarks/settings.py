"""Every kind of society, small and large, and how cost grows. Each runs in a process of its own."""

from timing import episode_in_a_process as measure

SIZES = (170, 23_000)
KINDS = [
    *({"scenario": scenario} for scenario in ("s0", "s2", "s3", "s4")),
    {"population": "score"},
    *(
        {"role_mix": {role: 1}}
        for role in ("risk_averse", "value", "trend", "social", "aggressive")
    ),
    *({"placement": placement} for placement in ("random", "hubs")),
    *({"graph": graph} for graph in ("small_world", "erdos_renyi", "communities")),
    {"sender_shuffled": True},
    {"overdraft": False},
    {"alpha": 0.5},
    {"mean_degree": 64},
]
AWKWARD = [
    {"n": 10**6, "alpha": 0.5},
    {"n": 10**6, "placement": "hubs"},
    {"n": 200_000, "mean_degree": 64},
    "{'network': wolfmesa.read_network(nx.star_graph(19_999))}",
    "{'network': wolfmesa.read_network(nx.star_graph(19_999)), 'alpha': 0.5}",
]
TENFOLD = {
    "n": ({}, (100, 1000, 10_000, 100_000, 1_000_000)),
    "mean_degree": ({"n": 5000}, (6, 60, 600)),
    "days": ({"n": 700}, (30, 300, 3000)),
}

plain = {n: measure({"n": n}) for n in SIZES}
print("Time over plain S1's, and peak memory, at N = 170 and 23,000:")
for kind in [{}, *KINDS]:
    costs = {n: measure(kind | {"n": n}) if kind else plain[n] for n in SIZES}
    print(
        f"  {kind!s:<36}",
        *(f"{cost / plain[n][0]:5.2f} {peak:5.0f} MB" for n, (cost, peak) in costs.items()),
    )

print("Awkward societies:")
for settings in AWKWARD:
    print("  {:<74} {:6.1f} s {:6.0f} MB".format(str(settings), *measure(settings)))

print("Ten times as much costs this many times the time:")
for name, (base, values) in TENFOLD.items():
    costs = [measure(base | {name: value})[0] for value in values]
    steps = (
        f"→ {value:,}: {cost / before:.1f}"
        for value, cost, before in zip(values[1:], costs[1:], costs, strict=False)
    )
    print(f"  {name} {values[0]}", *steps)
