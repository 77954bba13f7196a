"""Rows of what was solved exactly: optima, bounds and indices."""

from collections.abc import Iterator, Sequence

from engine.metrics.results import ArmSolution
from service.outline import solved_arms
from service.tables.building import Row, ShownCase
from service.tables.table import Cell


def solution_rows(shown: ShownCase) -> Iterator[Row]:
    if solution := shown.case.solution:
        rule = solution.index_rule
        yield {
            "optimal value": solution.optimal_value,
            "error bound": solution.optimal_value_error or None,
            "relaxation bound": solution.relaxation_bound,
            "bound over the horizon": solution.horizon_bound,
            "index rule": "optimal" if rule.optimal else "not proved optimal",
            "reason": rule.reason,
        }


def grid_rows(shown: ShownCase) -> Iterator[Row]:
    """A row for each number of successes, and a column for each number of failures."""
    for arm in solved_arms(shown.case):
        for successes, line in enumerate(arm.table or ()):
            if isinstance(line, list):
                cells = {f"{n} failure{'s' * (n != 1)}": index for n, index in enumerate(line)}
                yield {"arm": arm.name, "successes": successes, **cells}


def index_rows(shown: ShownCase) -> Iterator[Row]:
    for arm in solved_arms(shown.case):
        if isinstance(arm.index, list):
            yield from _state_indices(arm, arm.index)
        elif arm.table:
            # Naming all three keeps them left of the index where priors are of both kinds.
            counts: Row = dict.fromkeys(("successes", "failures", "samples"))
            for posterior in _posterior_indices(arm.table):
                yield {"arm": arm.name, **counts, **posterior, "error bound": arm.index_error}
        elif arm.index is not None:
            yield {"arm": arm.name, "index": arm.index, "error bound": arm.index_error}


def _state_indices(arm: ArmSolution, index: list[float]) -> Iterator[Row]:
    columns: dict[str, Sequence[Cell] | None] = {
        "index": index,
        "index when not in play": arm.switching_index,
        "index without arrivals": arm.plain_index,
        "control": arm.controls,
    }
    for state in range(len(index)):
        cells: Row = {name: values[state] for name, values in columns.items() if values}
        yield {"arm": arm.name, "state": state, **cells}


def _posterior_indices(table: Sequence[list[float] | float]) -> Iterator[Row]:
    for count, entry in enumerate(table):
        if isinstance(entry, list):
            for failures, index in enumerate(entry):
                yield {"successes": count, "failures": failures, "index": index}
        else:
            yield {"samples": count, "index": entry}
