"""The first swept value at which a policy meets a reader's targets, such as a power of 80%."""

import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.metrics.declarations import Metric
from engine.metrics.results import PolicyResult
from service.charts.view import ChartError, check_choice
from service.outline import Outline
from service.tables.building import KeyedRows, ShownCase
from service.tables.table import Cell, Figure, Table

_TARGET = re.compile(r"\s*(\w+)\s*([<>])=?\s*(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*(%?)\s*")


class Target(NamedTuple):
    metric: Metric
    side: str
    bound: float

    def is_met(self, policy: PolicyResult) -> bool:
        mean, compare = self.metric.figure(policy), operator.ge if self.side == ">" else operator.le
        return mean is not None and compare(mean, self.bound)

    def figure(self, policy: PolicyResult) -> Cell:
        mean, stderr = self.metric.figure(policy), self.metric.figure(policy, "stderr")
        return mean if stderr is None else Figure(mean, stderr)

    def __str__(self) -> str:
        return f"{self.metric.title.lower()} {'≥' if self.side == '>' else '≤'} {self.bound:g}"


def _parsed(outline: Outline, text: str) -> Target:
    if not (match := _TARGET.fullmatch(text)):
        raise ChartError("Write a target as `power>=0.8` or `false_positive<=0.05`")
    name, side, number, percent = match.groups()
    metrics = {own.name.rpartition(".")[2]: own for own in outline.metrics if own.axis == "run"}
    metric = metrics[check_choice("figure", name, list(metrics))]
    bound = float(number) / (100 if percent else 1)
    if metric.summary == "share" and bound > 1:
        raise ChartError(f"`{name}` is a share. Write {bound / 100:g}, or {bound:g}%")
    return Target(metric, side, bound)


def targets_of(outline: Outline, texts: Sequence[str]) -> list[Target]:
    if texts and not outline.parameters:
        raise ChartError("A target picks a swept value. Add a `sweep`, such as one over `horizon`")
    return [_parsed(outline, text) for text in texts]


class TargetRows:
    """It goes along the first swept path, with a row for each policy and value of the others."""

    def __init__(self, outline: Outline, targets: Sequence[Target]) -> None:
        self._outline, self._targets = outline, targets
        self._path, *self._others = outline.parameters
        self._rows = KeyedRows[tuple[Cell, ...]]()
        self._is_past_the_finished = False

    def add(self, shown: ShownCase, limit: int) -> None:
        outline, case = self._outline, shown.case
        # An unfinished case may yet meet the targets, and then no later one is the first.
        self._is_past_the_finished |= not outline.is_finished(case)
        for name, policy in shown.policies.items():
            key = (*(outline.value(case, other) for other in self._others), name)
            row = self._rows.row(key, limit)
            is_open = not (row or self._is_past_the_finished)
            if is_open and all(own.is_met(policy) for own in self._targets):
                row["value"] = str(outline.value(case, self._path))
                row |= {own.metric.name: own.figure(policy) for own in self._targets}

    def table(self) -> Table:
        short, metrics = self._outline.short, [own.metric for own in self._targets]
        title = f"The first swept {short(self._path)} with {' and '.join(map(str, self._targets))}"
        names = [metric.title.lower() for metric in metrics]
        columns = [*map(short, self._others), "policy", short(self._path), *names]
        missed = "none so far" if self._outline.is_partial else "none"
        rows = [
            [*key, row.get("value", missed), *(row.get(metric.name) for metric in metrics)]
            for key, row in self._rows.kept.items()
        ]
        return Table(title, columns, rows, len(self._others), omitted=len(self._rows.omitted))
