"""Measurements that `trace` arms replay."""

from collections.abc import Callable
from typing import NamedTuple

from engine.schema import Floats


class Dataset(NamedTuple):
    columns: list[str]
    values: Floats
    """Finite numbers, [row, column], in time order."""


# Gives the dataset with that id, or None if there is none.
LoadDataset = Callable[[str], Dataset | None]
