"""Draws the tutorial's pictures. All but the first are what its own commands write."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

import wolfmesa
from wolfmesa.cli import main
from wolfmesa.dashboard import picture
from wolfmesa.report import style

IMAGES = Path(__file__).parent / "images"
GRID = "grid --n 100 300 1000 --alpha 0 0.02 0.025 0.03 0.035 0.04 0.05 0.06 --seeds 20"


def spread():
    model = wolfmesa.WolfSociety(n=300, k=15, rng=1)
    places = picture.places(model)
    points = np.column_stack([places["x"], places["y"]])
    figure = Figure((9, 3.6), layout="constrained")
    for panel, day in zip(figure.subplots(1, 3), (4, 5, 14), strict=True):
        model.run_until(day + 1)
        panel.add_collection(LineCollection(points[list(model.grid.G.edges)], lw=0.2, color="0.8"))
        kinds = {
            "not reached": (lambda a: not (a.harmful or a.reached), "o", style.SKY),
            "reached by the attackers' messages": (
                lambda a: a.reached and not a.harmful,
                "o",
                style.ORANGE,
            ),
            "harmful agent": (lambda a: a.harmful, "D", style.BLACK),
        }
        for label, (test, marker, colour) in kinds.items():
            nodes = model.agents.select(test).get("pos")
            panel.plot(*points[nodes].T, marker, color=colour, label=label)
        panel.set(title=f"After day {day}: {model.qt:.0%} reached", aspect="equal")
        panel.set_axis_off()
    style.shared_legend(figure)
    return figure


if __name__ == "__main__":
    with style.styled():
        (IMAGES / "spread.png").write_bytes(style.saved(spread())["png"])
    with tempfile.TemporaryDirectory() as scratch:
        main([*"run --n 300 --k 15 --twin --out".split(), f"{scratch}/first"])  # noqa: SIM905
        main([*GRID.split(), "--out", f"{scratch}/grid"])
        shutil.copy(f"{scratch}/first/episode.png", IMAGES)
        for name in ("collapse", "boundary"):
            shutil.copy(f"{scratch}/grid/figures/{name}.png", IMAGES)
