"""Which states of a Markov chain recur, judged only by which moves are possible."""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from engine.spec.schema import Floats


def closed_classes(transitions: Floats) -> tuple[int, NDArray[np.bool_]]:
    """How many classes of states the chain never leaves, and whether each state is in one.

    They are the strongly connected components of the possible moves that no move leads out of.
    """
    moves = transitions > 0
    if moves.all():
        return 1, np.ones(len(moves), bool)
    count, classes = connected_components(csr_array(moves), connection="strong")
    left = np.unique(classes[(moves & (classes[:, None] != classes)).any(axis=1)])
    return count - len(left), ~np.isin(classes, left)
