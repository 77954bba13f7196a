"""Rows of what was recorded of each policy."""

from collections.abc import Iterable, Iterator

from engine.metrics.declarations import REWARD, Metric
from engine.metrics.results import FinalRegret, PolicyResult
from engine.spec.base import as_words
from service.outline import Outline
from service.tables.building import KeyedRows, Row, ShownCase
from service.tables.table import Cell, Figure, Table


def overview_rows(shown: ShownCase) -> Iterator[Row]:
    row = {name: _with_error(policy.final_regret) for name, policy in shown.policies.items()}
    if any(cell is not None for cell in row.values()):
        yield row


class TuningRows:
    """A row for each setting of a policy, and so one for a baseline; a column for each instance."""

    def __init__(self) -> None:
        self._rows = KeyedRows[str]()

    def add(self, shown: ShownCase, limit: int) -> None:
        outline, labels = shown.outline, shown.labels
        instance = outline.title(shown.case, outline.instance_paths) or "final regret"
        for name, values, policy in outline.tuned(shown.case):
            if policy.final_regret and policy.label in labels:
                is_labelled = policy.variant and values == policy.variant.values
                label = policy.label if is_labelled else " ".join([name, *as_words(values)])
                self._rows.row(label, limit)[instance] = _with_error(policy.final_regret)

    def table(self) -> Table:
        rows, title = self._rows.kept, "Tuning: final regret ± standard error"
        instances = list(dict.fromkeys(instance for row in rows.values() for instance in row))
        cells = [[label, *map(row.get, instances)] for label, row in rows.items()]
        return Table(title, ["policy", *instances], cells, omitted=len(self._rows.omitted))


def _with_error(final: FinalRegret | None) -> Cell:
    if final is None or final.stderr is None:
        return final.mean if final else None
    return Figure(final.mean, final.stderr)


def _figures(metrics: Iterable[Metric], policy: PolicyResult) -> Row:
    """Each metric's mean, at the horizon if it is a series."""
    row: Row = {}
    for metric in metrics:
        mean, stderr = metric.figure(policy), metric.figure(policy, "stderr")
        if metric.axis == "tick" and mean:
            mean, stderr = mean[-1], stderr and stderr[-1]
        if metric.axis in ("tick", "run"):
            row[metric.title.lower()] = Figure(mean, stderr) if stderr is not None else mean
    return row


def _named(shown: ShownCase, policy: PolicyResult) -> Row:
    is_counted = shown.outline.is_partial and shown.case.t
    runs = shown.outline.runs(shown.case, policy) if is_counted else None
    return {"policy": policy.label, "runs so far": runs}


def _group(metric: Metric) -> str:
    return metric.name.rpartition(".")[0]


def groups(outline: Outline) -> dict[str, list[Metric]]:
    """Metrics that are nested under one name get a table of that name, with one figure each."""
    return {
        name: [own for own in outline.metrics if _group(own) == name and own.axis == "run"]
        for name in filter(None, map(_group, outline.metrics))
    }


def group_rows(group: str, shown: ShownCase) -> Iterator[Row]:
    outline = shown.outline
    metrics, total = groups(outline)[group], outline.total
    for policy in shown.policies.values():
        row = _named(shown, policy) | _figures(metrics, policy)
        if not outline.is_ranked:
            regret, reward = _with_error(policy.final_regret), _figures([REWARD], policy)["reward"]
            yield row | {"final regret": regret, total: reward}
        elif policy.read(group.split(".")):
            yield row


def place_rows(axis: str, shown: ShownCase) -> Iterator[Row]:
    outline = shown.outline
    metrics = [own for own in outline.metrics if own.axis == axis and not own.is_common]
    for policy in shown.policies.values():
        means = {metric: values for metric in metrics if (values := metric.figure(policy))}
        for metric, values in list(means.items())[:1]:
            for number, place in enumerate(outline.places(shown.case, metric, len(values))):
                cells = {own.title.lower(): means[own][number] for own in means}
                yield {"policy": policy.label, axis: place, **cells}


def policy_rows(shown: ShownCase) -> Iterator[Row]:
    own = [metric for metric in shown.outline.metrics if not (metric.is_common or _group(metric))]
    total, ranking = shown.outline.total, shown.case.ranking
    places = {label: place for place, label in enumerate(ranking.order if ranking else ())}
    for policy in sorted(shown.policies.values(), key=lambda p: places.get(p.label, len(places))):
        final = vars(policy.final_regret) if policy.final_regret else {}
        yield {
            **_named(shown, policy),
            "final regret": final.get("mean"),
            "standard error": final.get("stderr"),
            "median": final.get("median"),
            "worst run": final.get("max"),
            total: policy.reward.mean[-1] if policy.reward else None,
            "exact value": policy.value,
            "gap to optimum": policy.gap,
            **_figures(own, policy),
        }
