"""Comparisons and rankings in plain words."""

from engine.metrics.results import CaseResult, Comparison, Ranking
from service.tables.table import rounded


def answer(case: CaseResult, ranking: Ranking) -> str:
    """Which policy is best, and whether its lead over the next is clear."""
    (best, second, *_), rivals = ranking.order, ranking.tied[1:]
    pairs = (pair for pair in case.comparisons if {pair.a, pair.b} == {best, second})
    if (pair := next(pairs, None)) is None:
        if rivals:
            return f"{listed(ranking.tied)} share the best exact value."
        values = {policy.label: policy.value or 0 for policy in case.policies}
        lead = rounded(abs(values[best] - values[second]))
        return f"{best} has the best exact value. Its lead over {second} is {lead}."
    lead = rounded(abs(pair.difference))
    more, most = ("less", "least") if ranking.lower_is_better else ("more", "most")
    if not rivals:
        return f"{best} is best. Its lead over {second}, {lead} {more} {ranking.by}, is clear."
    if pair.difference == 0:
        level = [{own.a, own.b} for own in case.comparisons if own.difference == 0]
        equals = [best, *(label for label in ranking.order if {best, label} in level)]
        return f"No single best: {listed(equals)} share the {most} {ranking.by}."
    why = "is not clear" if pair.ci95 else "may be luck, as there is one run"
    return f"{best} has the {most} {ranking.by}, but its lead over {listed(rivals)} {why}."


def listed(labels: list[str]) -> str:
    *first, last = labels if len(labels) <= 4 else [*labels[:3], f"{len(labels) - 3} others"]
    return f"{', '.join(first)} and {last}" if first else last


def verdict(comparison: Comparison, ranking: Ranking | None = None) -> str:
    """A comparison in plain words, which claim no more than its test does."""
    a, b, difference = comparison.a, comparison.b, comparison.difference
    by, lower_is_better = (ranking.by, ranking.lower_is_better) if ranking else ("regret", True)
    if difference == 0 and comparison.ci95 in (None, (0, 0)):
        return f"{a} and {b} end with the same {by}."
    better, worse = (a, b) if (difference < 0) == lower_is_better else (b, a)
    sign = -1 if difference < 0 else 1
    lead = f"{rounded(abs(difference))} {'less' if lower_is_better else 'more'} {by}"
    if comparison.ci95 is None:
        return f"{better} has {lead} than {worse}, in one run, which may be luck."
    low, high = sorted(sign * end for end in comparison.ci95)
    interval = f"95% interval {rounded(low)} to {rounded(high)}"
    # Release 0.1.0 stored no corrected verdict.
    if low > 0 if comparison.clear is None else comparison.clear:
        return f"{better} beats {worse}, with {lead} ({interval})."
    allowing = ", given the number of pairs" if low > 0 else ""
    return f"Too close to call{allowing}: {better} has {lead} than {worse} ({interval})."


def lead_over_time(comparison: Comparison) -> str:
    if not comparison.crossings:
        return "The lead never changes."
    last, count = comparison.crossings[-1], len(comparison.crossings)
    changes = f", after {count} changes of lead" if count > 1 else ""
    return f"{last.leader} leads from tick {last.t:,}{changes}."


def caution(case: CaseResult) -> str:
    if unclear := [pair.b for pair in case.arm_differences if not pair.clear]:
        return (
            f" That takes the log's means for true, but the log itself does not show that "
            f"{case.arm_differences[0].a} is better than {listed(unclear)}."
        )
    return ""
