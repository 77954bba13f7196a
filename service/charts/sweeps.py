"""One number for each case and policy, against a swept parameter."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from engine.metrics.comparisons import student_margin
from engine.metrics.declarations import Metric
from engine.metrics.results import CaseResult, PolicyResult
from service.charts.curves import bars_caption, runs_caption
from service.charts.figure import (
    VegaLite,
    category,
    figure,
    line_styles,
    quantity,
    sweep_coverage,
    tooltip,
    weighting_caption,
)
from service.charts.view import MAX_PANELS, ChartError, View, check_choice
from service.outline import Outline, Setting

# A value and the half-width of its error bar, or None where the case has none.
ReadPoint = Callable[[CaseResult, PolicyResult], tuple[float, float] | None]


def final_point(
    outline: Outline, case: CaseResult, policy: PolicyResult
) -> tuple[float, float] | None:
    if not (final := policy.final_regret):
        return None
    runs = outline.runs(case, policy)
    return final.mean, student_margin(runs - 1) * final.stderr if final.stderr else 0


def final_regret(outline: Outline, view: View) -> VegaLite:
    read = partial(final_point, outline)
    caption = bars_caption(outline)
    return _against(outline, view, "Final regret", caption, "regret at the horizon", read)


def swept_metric(metric: Metric, outline: Outline, view: View) -> VegaLite:
    def read(case: CaseResult, policy: PolicyResult) -> tuple[float, float] | None:
        mean, stderr = metric.figure(policy), metric.figure(policy, "stderr")
        margin = student_margin(outline.runs(case, policy) - 1) * stderr if stderr else 0
        # An error that comes from a log has its own interval, however many the runs.
        if interval := metric.figure(policy, "ci95"):
            margin = (interval[1] - interval[0]) / 2
        return None if mean is None else (mean, margin)

    # Some figures are estimated without any run.
    has_runs = any(
        own.runs != 0 for own in outline.cases[0].policies if metric.figure(own) is not None
    )
    caption = metric.caption + f" {runs_caption(outline)}" * has_runs
    caption += " Bars are 95% confidence intervals." * (metric.summary != "bare")
    return _against(
        outline, view, metric.title, caption.strip(), metric.unit or metric.title.lower(), read
    )


def overtaking(outline: Outline, view: View) -> VegaLite:
    names = outline.policy_names
    baseline = check_choice("policy", view.baseline or names[0], names)

    def read(case: CaseResult, policy: PolicyResult) -> tuple[float, float] | None:
        rival = outline.policies(case).get(baseline)
        tick = rival and overtaking_tick(case, policy.label, rival.label)
        return (tick, 0) if tick else None

    caption = (
        f"The checkpoint from which mean regret stays below that of {baseline}. "
        "Where it does not end below, the point is missing."
    )
    others = [name for name in view.policy_names(outline) if name != baseline]
    if not others:
        raise ChartError(f"Choose a policy to set against `{baseline}`")
    view = view.model_copy(update={"policy": others})
    return _against(outline, view, f"Time to overtake {baseline}", caption, "ticks", read)


def overtaking_tick(case: CaseResult, label: str, rival: str) -> int | None:
    for comparison in case.comparisons:
        if (comparison.a, comparison.b) in ((label, rival), (rival, label)) and case.t:
            if comparison.difference * (1 if comparison.b == label else -1) <= 0:
                return None
            return comparison.crossings[-1].t if comparison.crossings else case.t[0]
    return None


def swept_gap(outline: Outline, view: View) -> VegaLite:
    def read(case: CaseResult, policy: PolicyResult) -> tuple[float, float] | None:
        return None if policy.gap is None else (policy.gap, 0)

    caption = "What each policy loses against the optimum, exactly." + weighting_caption(outline)
    return _against(outline, view, "Gap to the optimum", caption, "gap", read)


def _against(
    outline: Outline, view: View, title: str, caption: str, unit: str, read: ReadPoint
) -> VegaLite:
    paths = list(outline.parameters)
    path = check_choice("swept path", view.against or paths[0], paths)
    others = [other for other in paths if other != path]
    settings: dict[Setting, None] = {}
    panels: dict[str, list[VegaLite]] = {}
    for case in outline.cases:
        setting = outline.value(case, path)
        settings[setting] = None
        if (rows := panel_rows(panels, outline.title(case, others))) is not None:
            for name, policy in view.policies(outline, case).items():
                rows.append({"name": name, "group": setting} | point_row(read(case, policy), view))
    x = parameter_axis(view, outline.short(path), list(settings))
    if view.y == "log":
        caption += " The log axis leaves out values of 0 or less."
    caption += sweep_coverage(outline, view, len(panels))
    y = quantity("value", unit, view.y)
    filled = {row["name"] for rows in panels.values() for row in rows if row["value"] is not None}
    look = line_styles(outline, view, filled)
    hint = tooltip(name="policy", group="swept value", value=unit)
    layers = point_layers(y, hint, look)
    panel = {"encoding": {"x": x, "color": look["color"]}, "layer": layers}
    drawn = [(name, {"data": {"values": rows}, **panel}) for name, rows in panels.items()]
    return figure(view, title, caption, drawn[:MAX_PANELS])


def panel_rows(panels: dict[str, list[VegaLite]], title: str) -> list[VegaLite] | None:
    """None for a panel past those that are drawn, which is only counted."""
    rows = panels.setdefault(title, [])
    return rows if title in islice(panels, MAX_PANELS) else None


def point_row(point: tuple[float, float] | None, view: View) -> VegaLite:
    if point is None or (view.y == "log" and point[0] <= 0):
        return {"value": None, "low": None, "high": None}
    value, margin = point
    low = value if view.y == "log" and value <= margin else value - margin
    return {"value": value, "low": low, "high": value + margin}


def point_layers(y: VegaLite, hint: list[VegaLite], line: VegaLite) -> list[VegaLite]:
    """Joined points with error bars."""
    return [
        {"mark": "line", "encoding": {"y": y, **line}},
        {"mark": "rule", "encoding": {"y": y | {"field": "low"}, "y2": {"field": "high"}}},
        {
            "mark": {"type": "circle", "size": 45, "opacity": 1},
            "encoding": {"y": y, "tooltip": hint},
        },
    ]


def parameter_axis(view: View, name: str, values: Sequence[Setting]) -> VegaLite:
    numbers = [value for value in values if not isinstance(value, str)]
    if len(numbers) < len(values):
        return category("group", values, name)
    if view.x == "log" and min(numbers) <= 0:
        raise ChartError(f"`{name}` is not always positive. Choose a linear x axis")
    x = quantity("group", name, view.x, zero=False, nice=False, padding=12)
    if all(isinstance(number, int) for number in numbers):
        x["axis"] |= {"tickMinStep": 1, "tickCount": 8}
    return x
