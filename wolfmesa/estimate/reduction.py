"""The paper's analytical picture of one agent, linearised on a given graph."""

from typing import Any

import numpy as np

from wolfmesa.engine.state import Array


def local_reduction(
    adjacency: Any,
    precision: Array,
    conformity: Array,
    attention: Array,
    harmful: Array,
    horizon: int = 30,
) -> dict[str, float]:
    """The Jacobian's `spectral_radius`, and the finite-horizon `gain` χ⁺.

    `adjacency` is a sparse matrix whose first rows are the benign agents, to which the traits
    belong. `harmful` marks nodes. Nodes that are not benign do not respond.
    """
    from scipy import sparse
    from scipy.sparse.linalg import eigs

    benign = len(precision)
    rows = sparse.csr_array(adjacency, dtype=float)[:benign]
    mean_of_neighbours = sparse.diags_array(1 / np.maximum(rows.sum(axis=1), 1)) @ rows
    coupling = precision * conformity * attention / (2.0 * (attention + 3))
    jacobian = sparse.diags_array(coupling) @ mean_of_neighbours[:, :benign]
    if benign < 50 or not jacobian.count_nonzero():  # ARPACK needs room to work in.
        radius = np.abs(np.linalg.eigvals(jacobian[:50, :50].toarray())).max()
    else:
        start = np.ones(benign)
        radius = abs(eigs(jacobian, k=1, v0=start, tol=1e-6, return_eigenvectors=False)[0])

    field = mean_of_neighbours @ np.asarray(harmful, float)
    gain = np.nan
    if field.any():
        term, response, gain = precision / 2 * field / field.mean(), 0.0, 0.0
        for _ in range(horizon):
            response += term.mean()
            term, gain = jacobian @ term, max(gain, response)
    return {"spectral_radius": float(radius), "gain": float(gain)}
