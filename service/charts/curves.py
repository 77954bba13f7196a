"""Series over ticks: regret, reward, the share of best actions, and a search's success."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.metrics.comparisons import student_margin
from engine.metrics.declarations import Metric
from engine.metrics.results import CaseResult, MeanSeries, PolicyResult, RegretSeries
from service.charts.figure import (
    MUTED,
    VegaLite,
    coverage,
    figure,
    line_styles,
    quantity,
    weighting_caption,
)
from service.charts.view import ChartError, View
from service.outline import Outline
from service.tables.table import rounded

BAND_CAPTIONS = {
    "ci95": " Bands are 95% confidence intervals of the mean.",
    "quantiles": " Bands run from the 5th to the 95th percentile of runs.",
    "none": "",
}


class Curve(NamedTuple):
    t: list[int]
    mean: list[float]
    low: list[float]
    high: list[float]

    def until(self, tick: int | None) -> Curve:
        end = bisect_right(self.t, tick) if tick else None
        return Curve(self.t[:end], self.mean[:end], self.low[:end], self.high[:end])

    def of_shares(self) -> Curve:
        """With its band kept between 0 and 1."""
        return self._replace(low=[max(x, 0) for x in self.low], high=[min(x, 1) for x in self.high])

    def positive(self) -> Curve:
        """Without the points whose mean has no place on a log axis."""
        kept = [mean > 0 for mean in self.mean]
        return Curve._make(list(compress(values, kept)) for values in self)


ReadCurve = Callable[[CaseResult, PolicyResult], Curve | None]


def runs_caption(outline: Outline) -> str:
    # A partial figure's caption counts its runs itself.
    if "runs" in outline.parameters or outline.is_partial:
        return "Mean over runs."
    runs = outline.planned_runs(outline.cases[0])
    return f"Mean of {runs:,} runs." if runs > 1 else "A single run."


def bars_caption(outline: Outline) -> str:
    return runs_caption(outline) + " Bars are 95% confidence intervals." * _has_errors(outline)


def _has_errors(outline: Outline) -> bool:
    return any(runs > 1 for runs in outline.settings("runs"))


def regret(outline: Outline, view: View) -> VegaLite:
    def read(case: CaseResult, policy: PolicyResult) -> Curve | None:
        return _banded(case, policy.regret, view.band, outline.runs(case, policy))

    caption = runs_caption(outline) + _band_caption(outline, view.band) + weighting_caption(outline)
    if view.bound:
        caption += " The dashed line is the asymptotic bound, where it is defined."
    return _curves(outline, view, "Regret", caption, "regret", read, view.bound)


def reward(outline: Outline, view: View) -> VegaLite:
    band = "none" if view.band == "none" else "ci95"

    def read(case: CaseResult, policy: PolicyResult) -> Curve | None:
        return _banded(case, policy.reward, band, outline.runs(case, policy))

    caption = runs_caption(outline) + _band_caption(outline, band) + weighting_caption(outline)
    return _curves(outline, view, f"Cumulative {outline.total}", caption, outline.total, read)


def series(metric: Metric, outline: Outline, view: View) -> VegaLite:
    def read(case: CaseResult, policy: PolicyResult) -> Curve | None:
        mean, stderr = metric.figure(policy), metric.figure(policy, "stderr")
        figures = mean and MeanSeries(mean=mean, stderr=stderr)
        curve = _banded(case, figures, band, outline.runs(case, policy))
        return curve.of_shares() if curve and metric.summary == "share" else curve

    band = "none" if view.band == "none" or metric.summary == "bare" else "ci95"
    caption = (metric.caption or runs_caption(outline)) + _band_caption(outline, band)
    return _curves(outline, view, metric.title, caption, metric.unit or metric.title.lower(), read)


def found(outline: Outline, view: View) -> VegaLite:
    def read(case: CaseResult, policy: PolicyResult) -> Curve | None:
        if policy.found or not policy.plan:
            return _bare(case.t, policy.found)
        return _bare(list(range(1, len(policy.plan.found) + 1)), policy.plan.found)

    caption = "The chance of having found the target by that tick."
    return _curves(outline, view, "Target found", caption, "chance", read)


def _band_caption(outline: Outline, band: str) -> str:
    return BAND_CAPTIONS[band] if _has_errors(outline) else ""


def _bare(ticks: list[int] | None, values: list[float] | None) -> Curve | None:
    return Curve(ticks, values, [], []) if ticks and values else None


def _banded(case: CaseResult, series: MeanSeries | None, band: str, runs: int) -> Curve | None:
    if not (case.t and series):
        return None
    if band == "none" or series.stderr is None:
        return _bare(case.t, series.mean)
    if band == "quantiles" and isinstance(series, RegretSeries):
        return Curve(case.t, series.mean, series.q05, series.q95)
    mean, margin = np.array(series.mean), student_margin(runs - 1) * np.array(series.stderr)
    return Curve(case.t, series.mean, (mean - margin).tolist(), (mean + margin).tolist())


def _curves(
    outline: Outline,
    view: View,
    title: str,
    caption: str,
    unit: str,
    read: ReadCurve,
    with_bound: bool = False,
) -> VegaLite:
    def curves_of(case: CaseResult) -> tuple[str, dict[str, Curve], dict[str, Curve]]:
        curves = {
            name: curve.until(view.until)
            for name, policy in view.policies(outline, case).items()
            if (curve := read(case, policy))
        }
        if curves and not any(curve.t for curve in curves.values()):
            raise ChartError(f"No checkpoint lies within {view.until:,} ticks. Raise `until`")
        bound = _bare(case.t, case.asymptotic_bound) if with_bound else None
        return outline.title(case), curves, {"bound": bound.until(view.until)} if bound else {}

    # One whole case at a time, of which only what is drawn stays.
    cases = [curves_of(outline.whole_case(number)) for number in view.case_numbers(outline)]
    points: dict[str, list[float]] = {}
    for name, curve in (item for _, curves, _ in cases for item in curves.items()):
        points.setdefault(name, []).extend(curve.mean)
    look = line_styles(outline, view, points)

    def draw(curves: dict[str, Curve], bounds: dict[str, Curve]) -> VegaLite:
        if view.y == "log":
            curves = {name: kept for name, c in curves.items() if (kept := c.positive()).t}
            bounds = {name: curve.positive() for name, curve in bounds.items()}
        x = quantity("t", "tick", view.x, nice=False)
        x["axis"]["format"] = ".8~s"
        drawn = [*curves.values(), *bounds.values()]
        y = quantity("mean", unit, view.y, **_floor(drawn) if view.y == "log" else {})
        is_sparse = all(len(curve.t) <= 12 for curve in curves.values())
        band = {"x": x, "y": y | {"field": "low"}, "y2": {"field": "high"}}
        layers = []
        if bands := {name: curve for name, curve in curves.items() if curve.low}:
            area = {"type": "area", "opacity": 0.16, "aria": False}
            layers.append(_layer(bands, area, band | {"color": look["color"]}))
        means = {name: curve._replace(low=[], high=[]) for name, curve in curves.items()}
        line = {"type": "line", "strokeWidth": 1.8, "point": is_sparse}
        layers.append(_layer(means, line, {"x": x, "y": y, **look}))
        if bounds:
            mark = {"type": "line", "color": MUTED, "strokeWidth": 1.2, "strokeDash": [5, 4]}
            layers.append(_layer(bounds, mark, {"x": x, "y": y}))
        if view.tooltips:
            layers.append(_readout(curves, x))
        return {"layer": layers}

    panels = [(name, draw(curves, bounds)) for name, curves, bounds in cases]
    caption += _overlaps(points)
    if view.y == "log":
        if not any(mean > 0 for values in points.values() for mean in values):
            raise ChartError("A log axis needs positive values. Choose a linear y axis")
        if cut := [name for name, values in points.items() if min(values, default=1) <= 0]:
            caption += f" The log axis leaves out {', '.join(cut)} wherever the mean is 0 or less."
    return figure(view, title, caption + coverage(outline, view), panels)


def _overlaps(means: dict[str, list[float]]) -> str:
    """Names the policies whose curves hide one another in every panel."""
    alike: dict[tuple[float, ...], list[str]] = {}
    for name, values in means.items():
        alike.setdefault(tuple(values), []).append(name)
    groups = (" and ".join(names) for names in alike.values() if len(names) > 1)
    return "".join(f" The curves of {group} coincide." for group in groups)


def _floor(curves: list[Curve]) -> VegaLite:
    """A log axis has no zero, so a band that reaches below the least mean rests on the axis."""
    tops = [value for curve in curves for value in curve.mean + curve.high if value > 0]
    return {"domain": [min(tops), max(tops)], "clamp": True} if tops else {}


def _layer(curves: dict[str, Curve], mark: VegaLite, encoding: VegaLite) -> VegaLite:
    # A row of lists for each curve is a third of the size of a row for each point.
    fields = [field for field in Curve._fields if any(getattr(c, field) for c in curves.values())]
    rows = [
        {"name": name} | {field: getattr(curve, field) for field in fields}
        for name, curve in curves.items()
    ]
    transform = [{"flatten": fields or ["t"]}]
    return {"data": {"values": rows}, "transform": transform, "mark": mark, "encoding": encoding}


def _readout(curves: dict[str, Curve], x: VegaLite) -> VegaLite:
    """An unseen rule at each checkpoint, whose tooltip lists every curve there."""
    lines: dict[int, list[str]] = {}
    for name, curve in curves.items():
        for tick, value in zip(curve.t, curve.mean, strict=True):
            lines.setdefault(tick, [f"tick {tick:,}"]).append(f"{name}: {rounded(value)}")
    return {
        "data": {"values": [{"t": tick, "text": "\n".join(text)} for tick, text in lines.items()]},
        "mark": {"type": "rule", "strokeWidth": 5, "opacity": 0, "aria": False},
        "encoding": {"x": x, "tooltip": {"field": "text"}},
    }
