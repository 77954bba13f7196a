"""Tables that grow a case at a time, and keep only their first rows."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from engine.metrics.results import CaseResult, Comparison, PolicyResult
from service.outline import Outline
from service.tables.table import Cell, Table

Row = dict[str, Cell]


class ShownCase(NamedTuple):
    """A case, and those of its policies that the reader chose."""

    outline: Outline
    case: CaseResult
    policies: dict[str, PolicyResult]

    @property
    def labels(self) -> set[str]:
        return {policy.label for policy in self.policies.values()}

    @property
    def comparisons(self) -> list[Comparison]:
        if len(self.policies) == len(self.case.policies):
            return self.case.comparisons
        labels = self.labels
        return [pair for pair in self.case.comparisons if pair.a in labels and pair.b in labels]


class TableBuilder(Protocol):
    def add(self, shown: ShownCase, limit: int) -> None:
        """Take in the next case. Rows past `limit` are only counted."""

    def table(self) -> Table: ...


class CaseRows:
    """The rows of every case after its swept values, without columns that are always empty."""

    def __init__(
        self,
        outline: Outline,
        title: str,
        rows_of: Callable[[ShownCase], Iterable[Row]],
        digits: int = 4,
        items_of: Callable[[ShownCase], Collection[object]] | None = None,
    ) -> None:
        """`items_of` gives one item for each row, where that is faster than making the rows."""
        self._outline, self._title, self._digits = outline, title, digits
        self._rows_of, self._items_of = rows_of, items_of
        self._is_filled: dict[str, bool] = {}
        self._rows: list[tuple[Cell, ...]] = []
        self._omitted = 0

    def add(self, shown: ShownCase, limit: int) -> None:
        if self._items_of and len(self._rows) >= limit:
            self._omitted += len(self._items_of(shown))
        else:
            keys = [self._outline.value(shown.case, path) for path in self._outline.parameters]
            self.add_rows(keys, self._rows_of(shown), limit)

    def add_rows(self, keys: Sequence[Cell], rows: Iterable[Row], limit: int) -> None:
        for row in rows:
            if len(self._rows) >= limit:
                self._omitted += 1
                continue
            for name, cell in row.items():
                self._is_filled[name] = self._is_filled.get(name) or cell is not None
            self._rows.append((*keys, *map(row.get, self._is_filled)))

    def table(self) -> Table:
        keys = list(map(self._outline.short, self._outline.parameters))
        names = [*keys, *self._is_filled]
        places = [n for n, name in enumerate(names) if n < len(keys) or self._is_filled[name]]
        for number, row in enumerate(self._rows):
            self._rows[number] = tuple(row[n] if n < len(row) else None for n in places)
        columns = [names[n] for n in places]
        return Table(self._title, columns, self._rows, len(keys), self._digits, self._omitted)


class KeyedRows[Key]:
    """Rows that later cases add to."""

    def __init__(self) -> None:
        self.kept: dict[Key, Row] = {}
        self.omitted: set[Key] = set()

    def row(self, key: Key, limit: int) -> Row:
        """One past the limit is made anew each time, and forgotten."""
        if key in self.kept or len(self.kept) < limit:
            return self.kept.setdefault(key, {})
        self.omitted.add(key)
        return {}
