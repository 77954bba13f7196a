"""The linear equations for the value of one arm under a fixed policy."""

import numpy as np

from engine.case import Pulse
from engine.schema import Floats

# Rows that are solved between two pulses.
PANEL = 512


def value_system(transitions: Floats, discount: float, start: int) -> tuple[Floats, Floats]:
    """A matrix A and a row e such that e·A⁻¹·r is the value from the start.

    For average reward A⁻¹·r is the bias, shifted so that its entry for the start is the gain.
    """
    observer = np.zeros(len(transitions))
    observer[start] = 1
    system = -discount * transitions
    system[np.diag_indices_from(system)] += 1
    if discount == 1:
        system += observer
    return system, observer


def right_divide(rows: Floats, system: Floats, pulse: Pulse) -> None:
    """Replace `rows` by rows·system⁻¹. The system is overwritten."""
    from scipy.linalg import lu_factor, lu_solve

    factors = lu_factor(system.T, overwrite_a=True, check_finite=False)
    for top in range(0, len(rows), PANEL):
        pulse(top / len(rows))
        panel = rows[top : top + PANEL]
        panel[:] = lu_solve(factors, panel.T, check_finite=False).T
