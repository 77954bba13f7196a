"""Walker's alias tables, which draw a next state in constant time."""

import numpy as np
from numpy.typing import NDArray

from engine.jit import kernel
from engine.schema import Floats


@kernel
def alias_tables(rows: Floats) -> tuple[Floats, NDArray[np.int32]]:
    """Thresholds [row, column] and outcomes [row, column, 2], by Vose's method.

    Draw x uniformly from (0, columns). In column ⌊x⌋ take the first outcome if x is below the
    threshold, and else the second.
    """
    count, size = rows.shape
    thresholds, outcomes = np.empty((count, size)), np.empty((count, size, 2), np.int32)
    # Columns that hold too little stack up from the front, and the others from the back.
    stacks = np.empty(size, np.int64)
    for row in range(count):
        heights, short, tall = thresholds[row], 0, size
        for column in range(size):
            heights[column] = rows[row, column] * size
            outcomes[row, column, 0] = outcomes[row, column, 1] = column
            if heights[column] < 1:
                stacks[short], short = column, short + 1
            else:
                stacks[tall - 1], tall = column, tall - 1
        while short and tall < size:
            short -= 1
            column, donor = stacks[short], stacks[tall]
            outcomes[row, column, 1] = donor
            heights[donor] -= 1 - heights[column]
            if heights[donor] < 1:
                stacks[short], short, tall = donor, short + 1, tall + 1
        for column in range(size):
            heights[column] += column
    return thresholds, outcomes
