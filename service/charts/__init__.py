"""Charts as Vega-Lite, which the page draws and the command line exports."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from engine.metrics.declarations import REGRET, REWARD, Metric
from service.charts import bars, curves, indices, sweeps
from service.charts.figure import VegaLite
from service.charts.tuning import tuning
from service.charts.view import View, check_choice
from service.outline import Outline


class Chart(NamedTuple):
    title: str
    draw: Callable[[Outline, View], VegaLite]
    options: tuple[str, ...]
    """The fields of `View` that change it."""


PANELS = ("case", "policy")
TICKS = (*PANELS, "x", "y", "until")
SWEPT = ("policy", "x", "y", "against")


def _of_metric(outline: Outline, metric: Metric) -> Iterator[tuple[str, Chart]]:
    name = metric.name.rpartition(".")[2]
    if metric.axis == "run":
        if outline.parameters:
            yield name, Chart(metric.title, partial(sweeps.swept_metric, metric), SWEPT)
        else:
            yield name, Chart(metric.title, partial(bars.by_policy, metric), PANELS)
    elif metric.axis != "tick":
        if metric in outline.survey.nonzero:
            yield name, Chart(metric.title, partial(bars.by_place, metric), PANELS)
    elif metric not in (REGRET, REWARD):
        yield name, Chart(metric.title, partial(curves.series, metric), TICKS)


def charts_of(outline: Outline) -> dict[str, Chart]:
    """The charts that these results can fill, the most telling first."""
    filled, is_swept = outline.survey.fields, bool(outline.parameters)
    is_simulated, has_gaps = "regret" in filled, "gap" in filled
    bound = ("bound",) if "asymptotic_bound" in filled else ()
    varies = any(policy.variant for policy in outline.cases[0].policies)
    declared = dict(chart for metric in outline.metrics for chart in _of_metric(outline, metric))
    grouped = [metric for metric in outline.metrics if "." in metric.name]
    charts = {
        **dict(chart for metric in grouped for chart in _of_metric(outline, metric)),
        "tuning": is_simulated
        and varies
        and outline.is_ranked
        and Chart("Tuning", tuning, ("policy", "x", "y")),
        "regret": is_simulated and Chart("Regret", curves.regret, (*TICKS, "band", *bound)),
        "final_regret": is_simulated
        and is_swept
        and Chart("Final regret", sweeps.final_regret, SWEPT),
        "overtaking": is_simulated
        and "comparisons" in filled
        and is_swept
        and Chart("Overtaking", sweeps.overtaking, (*SWEPT, "baseline")),
        "spread": is_simulated and Chart("Spread", bars.spread, (*PANELS, "x")),
        "reward": is_simulated and Chart("Reward", curves.reward, TICKS),
        **declared,
        "found": bool(filled & {"found", "plan"}) and Chart("Target found", curves.found, TICKS),
        "gap": has_gaps and Chart("Gap to the optimum", bars.gap, PANELS),
        "swept_gap": has_gaps and is_swept and Chart("Gap by parameter", sweeps.swept_gap, SWEPT),
        "indices": "index" in filled and Chart("Indices", indices.indices, ("case",)),
    }
    return {name: chart for name, chart in charts.items() if chart}


def draw(outline: Outline, name: str, view: View) -> VegaLite:
    """Raises `ChartError` for a chart or a view that these results do not have."""
    charts = charts_of(outline)
    return charts[check_choice("chart", name, list(charts))].draw(outline, view)
