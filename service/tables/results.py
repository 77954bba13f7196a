"""The tables that an experiment's results fill."""

import sys
from collections.abc import Container, Iterator, Sequence
from functools import partial

from service.outline import Outline
from service.tables import figures, solutions
from service.tables.answers import answer_rows
from service.tables.building import CaseRows, Row, ShownCase, TableBuilder
from service.tables.notes import NoteRows
from service.tables.table import Table
from service.tables.targets import Target, TargetRows
from service.tables.verdicts import lead_over_time, verdict

EXACT_DIGITS = 6


def tables_of(
    outline: Outline,
    policies: Container[str],
    targets: Sequence[Target] = (),
    limit: int = sys.maxsize,
    only: str | None = None,
) -> dict[str, Table]:
    """The tables that have rows, the most telling first, from one pass over the cases."""
    builders = {
        name: own for name, own in _builders(outline, targets).items() if only in (None, name)
    }
    for case in outline.cases if builders else ():
        chosen = {name: own for name, own in outline.policies(case).items() if name in policies}
        for builder in builders.values():
            builder.add(ShownCase(outline, case, chosen), limit)
    tables = ((name, builder.table()) for name, builder in builders.items())
    mark = " (partial)" * outline.is_partial
    return {name: own._replace(title=own.title + mark) for name, own in tables if own.rows}


def _builders(outline: Outline, targets: Sequence[Target]) -> dict[str, TableBuilder]:
    rows, is_simulated = partial(CaseRows, outline), bool(outline.cases[0].t)
    weighting = f": {outline.weighting}" if outline.weighting else ""
    by_regret = outline.is_ranked and is_simulated
    digits = 4 if is_simulated else EXACT_DIGITS
    builders = {
        "target": bool(targets) and TargetRows(outline, targets),
        "answer": rows("Answer", answer_rows),
        **{
            name: rows(name.capitalize().replace("_", " "), partial(figures.group_rows, name))
            for name in figures.groups(outline)
        },
        "tuning": by_regret and outline.is_tuning and figures.TuningRows(),
        "overview": by_regret
        and bool(outline.parameters)
        and rows("Final regret: mean ± standard error", figures.overview_rows),
        "policies": outline.is_ranked and rows(f"Policies{weighting}", figures.policy_rows, digits),
        "comparisons": rows("Paired comparisons", _comparisons, items_of=lambda s: s.comparisons),
        "by_arm": rows("By arm", partial(figures.place_rows, "arm")),
        "by_player": rows("By player", partial(figures.place_rows, "player")),
        "arms": rows("The arms' means, by the log's own rows", _arm_differences),
        "solution": rows(f"Solution{weighting}", solutions.solution_rows, EXACT_DIGITS),
        "index_grid": rows("Indices by successes and failures", solutions.grid_rows),
        "indices": rows("Indices", solutions.index_rows, EXACT_DIGITS),
        "notes": NoteRows(outline),
    }
    return {name: builder for name, builder in builders.items() if not isinstance(builder, bool)}


def _comparisons(shown: ShownCase) -> Iterator[Row]:
    has_curves = any(policy.regret for policy in shown.case.policies)
    for pair in shown.comparisons:
        over_time = lead_over_time(pair) if has_curves else None
        yield {"finding": verdict(pair, shown.case.ranking), "over time": over_time}


def _arm_differences(shown: ShownCase) -> Iterator[Row]:
    for pair in shown.case.arm_differences:
        yield {
            "best arm": pair.a,
            "against": pair.b,
            "difference": pair.difference,
            "95% from": pair.ci95[0],
            "95% to": pair.ci95[1],
            "rows": "{:,} and {:,}".format(*pair.rows),
            "verdict": "clear" if pair.clear else "not clear",
        }
