"""The sentence that opens a case's results."""

from collections.abc import Iterator

from engine.metrics.comparisons import rank, rank_exactly
from engine.metrics.declarations import Metric
from engine.metrics.results import Ranking
from service.outline import is_unranked
from service.tables.building import Row, ShownCase
from service.tables.figures import groups
from service.tables.table import rounded
from service.tables.verdicts import answer, caution, listed

# A family declares its most telling metrics first.
LEADING_METRICS = 3


def answer_rows(shown: ShownCase) -> Iterator[Row]:
    is_judged = shown.policies and shown.outline.is_finished(shown.case)
    if is_judged and (sentence := _sentence(shown)):
        yield {"answer": sentence}


def _sentence(shown: ShownCase) -> str | None:
    case, is_narrowed = shown.case, len(shown.policies) < len(shown.case.policies)
    chosen, everyone = "Of those chosen: " * is_narrowed, "Of all the policies: " * is_narrowed
    if is_unranked(case):
        return (figures := _leading_figures(shown)) and chosen + figures
    if case.answer:
        return everyone + case.answer
    if not (case.ranking and len(case.ranking.order) > 1):
        return None
    if is_narrowed and (ranking := _ranking_of_chosen(shown, case.ranking)):
        return chosen + answer(case, ranking) + caution(case)
    return everyone + answer(case, case.ranking) + caution(case)


def _ranking_of_chosen(shown: ShownCase, ranking: Ranking) -> Ranking | None:
    """Leads stay corrected for all of the case's pairs, so choosing can't make one clear."""
    labels, solution = shown.labels, shown.case.solution
    places = {label: float(n) for n, label in enumerate(ranking.order) if label in labels}
    if len(places) < 2:
        return None
    if shown.case.comparisons or not solution:
        chosen = rank(places, shown.comparisons)
        return ranking.model_copy(update={"order": chosen.order, "tied": chosen.tied})
    values = {own.label: own.value for own in shown.policies.values() if own.value is not None}
    return rank_exactly(values, solution.optimal_value_error or 0, ranking.lower_is_better)


def _leading_figures(shown: ShownCase) -> str | None:
    """Where none may be called best: one policy's figures, or their range over several."""
    metrics = [metric for group in groups(shown.outline).values() for metric in group]
    found = {
        metric: means for metric in metrics[:LEADING_METRICS] if (means := _means(shown, metric))
    }
    labels = {label for means in found.values() for label in means}
    if len(labels) < 2:
        clauses = [_clause(metric, means, 1) for metric, means in found.items()]
        return f"{labels.pop()} has {listed(clauses)}." if labels else None
    clauses = [_clause(metric, means, len(labels)) for metric, means in found.items()]
    clauses[-1] = "and " * (len(clauses) > 1) + clauses[-1]
    return f"The {len(labels)} designs have {'; '.join(clauses)}."


def _means(shown: ShownCase, metric: Metric) -> dict[str, float]:
    means = {policy.label: metric.figure(policy) for policy in shown.policies.values()}
    return {label: mean for label, mean in means.items() if mean is not None}


def _clause(metric: Metric, means: dict[str, float], count: int) -> str:
    def text(label: str) -> str:
        if metric.summary == "share":
            return f"{rounded(100 * means[label])}%"
        return f"{rounded(means[label])} {metric.unit}".strip()

    name = "a mean " * (metric.summary != "share") + metric.title.lower()
    low, high = (pick(means, key=means.__getitem__) for pick in (min, max))
    span = f"from {text(low)} ({low}) to {text(high)} ({high})"
    if text(low) == text(high):
        span = f"of {text(low)}"
    return f"{name} {span}" + f", in the {len(means)} for which that is known" * (
        len(means) < count
    )
