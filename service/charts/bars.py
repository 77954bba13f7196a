"""Figures at the horizon, side by side: the spread of regret, counts per arm, and exact gaps."""

import numpy as np

from engine.metrics.declarations import Metric
from engine.metrics.results import CaseResult
from service.charts.figure import (
    INK,
    SLOT,
    VegaLite,
    case_figure,
    label_width,
    named_rows,
    quantity,
    row_height,
    styles,
    tooltip,
    weighting_caption,
)
from service.charts.view import View
from service.outline import Outline
from service.tables.table import rounded

MAX_ARMS = 20
VALUE_LABELS = {"type": "text", "align": "left", "dx": 4, "fontSize": 11, "color": INK}
# Its white edge shows it on dark bars.
MEDIAN = {"type": "tick", "color": INK, "stroke": "white", "thickness": 4, "size": 22, "opacity": 1}


def _colours(outline: Outline, view: View) -> VegaLite:
    """Policies down the y axis, which makes a legend needless."""
    return styles(view, outline.policy_names, view.policy_names(outline))["color"] | {
        "legend": None
    }


def spread(outline: Outline, view: View) -> VegaLite:
    def draw(case: CaseResult) -> VegaLite:
        rows: list[VegaLite] = [
            {"name": name, "q05": regret.q05[-1], "q95": regret.q95[-1]}
            | final.model_dump(include={"mean", "median", "max"})
            for name, policy in view.policies(outline, case).items()
            if (regret := policy.regret) and (final := policy.final_regret)
        ]
        # Runs may end without regret, and symlog is a log scale that keeps its zero.
        has_zero = any(min(row["q05"], row["median"], row["mean"]) <= 0 for row in rows)
        scale = "symlog" if view.x == "log" and has_zero else view.x
        x = quantity("q05", "regret at the horizon", scale)
        if scale == "symlog":
            x["axis"]["values"] = [0, *(10**power for power in range(13))]
        colour = _colours(outline, view)
        marks = [
            ({"type": "rule"}, "q95", {"x2": {"field": "max"}, "color": colour}),
            ({"type": "bar", "size": 14}, "q05", {"x2": {"field": "q95"}, "color": colour}),
            (MEDIAN, "median", {}),
            ({"type": "point", "fill": "white", "color": INK, "opacity": 1}, "mean", {}),
        ]
        titles = {"q05": "5%", "median": "median", "mean": "mean", "q95": "95%", "max": "worst"}
        return {
            "data": {"values": rows},
            "height": len(rows) * row_height((row["name"] for row in rows), 34),
            "encoding": {
                "y": named_rows("name", [row["name"] for row in rows]),
                "tooltip": tooltip(name="policy", **titles),
            },
            "layer": [
                {"mark": mark, "encoding": {"x": x | {"field": field}, **more}}
                for mark, field, more in marks
            ],
        }

    caption = (
        "Bars run from the 5th to the 95th percentile of runs, and lines on to the worst run. "
        "The stroke is the median and the dot the mean."
    )
    names = label_width(outline.policy_names)
    return case_figure(outline, view, "Spread of final regret", caption, draw, names)


def by_place(metric: Metric, outline: Outline, view: View) -> VegaLite:
    """A group of bars for each arm or player."""
    unit, read = metric.unit or metric.title.lower(), metric.figure

    def draw(case: CaseResult) -> VegaLite:
        policies = view.policies(outline, case)
        counts = {name: values for name, policy in policies.items() if (values := read(policy))}
        totals = np.atleast_1d(np.sum(list(counts.values()), axis=0))
        arms = sorted(np.argsort(-totals, kind="stable")[:MAX_ARMS].tolist())
        # Arms may share a name, but not a row.
        places = outline.places(case, metric, len(totals))
        names = [places[arm] for arm in arms]
        if len(set(names)) < len(names):
            names = [f"{arm}: {name}" for arm, name in zip(arms, names, strict=True)]
        rows = [
            {"name": name, "slot": slot, "group": group, "value": values[arm]}
            for slot, (name, values) in enumerate(counts.items())
            for arm, group in zip(arms, names, strict=True)
        ]
        colours = styles(view, outline.policy_names, view.policy_names(outline))["color"]
        place = {"y": named_rows("group", names), "yOffset": SLOT}
        return _bars(rows, unit, colours, place) | {
            "height": len(arms) * row_height(names, 13 * len(counts) + 12)
        }

    caption, arm_names = metric.caption, outline.places(outline.cases[0], metric, 1)
    if len(arm_names) > MAX_ARMS:
        caption += f" These are the {MAX_ARMS} arms with the most, of {len(arm_names):,}."
    title = f"{metric.title} of each {metric.axis}"
    return case_figure(outline, view, title, caption, draw, label_width(arm_names))


def gap(outline: Outline, view: View) -> VegaLite:
    caption = "What each policy loses against the optimum, exactly." + weighting_caption(outline)
    return by_policy(
        Metric("gap", "run", "bare", "Gap to the optimum", caption, "gap"), outline, view
    )


def by_policy(metric: Metric, outline: Outline, view: View) -> VegaLite:
    def draw(case: CaseResult) -> VegaLite:
        rows = [
            {"name": name, "value": value}
            for name, policy in view.policies(outline, case).items()
            if (value := metric.figure(policy)) is not None
        ]
        place = {"y": named_rows("name", [row["name"] for row in rows])}
        return _bars(rows, metric.unit or metric.title.lower(), _colours(outline, view), place) | {
            "height": len(rows) * row_height((row["name"] for row in rows), 32)
        }

    names = label_width(outline.policy_names)
    return case_figure(outline, view, metric.title, metric.caption, draw, names)


def _bars(rows: list[VegaLite], unit: str, colours: VegaLite, place: VegaLite) -> VegaLite:
    values = [0, *(row["value"] for row in rows)]
    # The axis runs on, to leave room for the longest bar's label.
    x = quantity(
        "value", unit, domainMax=max(values) + 0.2 * (max(values) - min(values)) or 1, nice=False
    )
    # A negative bar's label stands right of zero, where it covers no bar.
    labelled: list[VegaLite] = [
        {**row, "text": rounded(row["value"]), "end": max(row["value"], 0)} for row in rows
    ]
    return {
        "data": {"values": labelled},
        # To order a stack, Vega-Lite would put the names into an expression.
        "encoding": {"x": x | {"stack": None}, **place},
        "layer": [
            {"mark": "bar", "encoding": {"color": colours}},
            {
                "mark": VALUE_LABELS,
                "encoding": {"x": x | {"field": "end"}, "text": {"field": "text"}},
            },
        ],
    }
