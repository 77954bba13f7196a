"""Final regret against a policy's own parameter, with the other policies as level lines."""

from collections.abc import Collection, Iterator

from engine.metrics.results import CaseResult
from engine.spec.base import as_words
from service.charts.curves import bars_caption
from service.charts.figure import VegaLite, figure, quantity, styles, sweep_coverage, tooltip
from service.charts.sweeps import final_point, panel_rows, parameter_axis, point_layers, point_row
from service.charts.view import MAX_PANELS, ChartError, View, check_choice
from service.outline import Outline


def tuning(outline: Outline, view: View) -> VegaLite:
    varied = [values for _, values, _ in outline.tuned(outline.cases[0])]
    parameters = list(dict.fromkeys(name for values in varied for name in values))
    against = check_choice("varied parameter", view.against or parameters[0], parameters)
    shown = set(view.policy_names(outline))
    panels: dict[str, list[VegaLite]] = {}
    drawn_points = set()
    for case in outline.cases:
        title = outline.title(case, outline.instance_paths)
        if (rows := panel_rows(panels, title)) is not None:
            for row in _points(outline, view, case, against, shown):
                # A policy that the sweep leaves alone is the same in several cases.
                if (point := (title, row["name"], row["group"])) not in drawn_points:
                    drawn_points.add(point)
                    rows.append(row)
    every = [row for rows in panels.values() for row in rows]
    names = list(dict.fromkeys(row["name"] for row in every))
    settings = [row["group"] for row in every if row["group"] is not None]
    if not settings:
        raise ChartError(f"Choose a policy in which `{against}` varies")
    x = parameter_axis(view, against, settings)
    y = quantity("value", "regret at the horizon", view.y)
    hint = tooltip(name="policy", group=against, value="regret")

    def panel(rows: Collection[VegaLite]) -> VegaLite:
        level = {"values": [row for row in rows if row["group"] is None]}
        curves = {"values": [row for row in rows if row["group"] is not None]}
        dashed = {"type": "rule", "strokeDash": [5, 4], "strokeWidth": 1.6}
        return {
            "encoding": styles(view, names, names),
            "layer": [
                {"data": level, "mark": dashed, "encoding": {"y": y}},
                {"data": curves, "encoding": {"x": x}, "layer": point_layers(y, hint, {})},
            ],
        }

    caption = bars_caption(outline)
    caption += f" Dashed lines do not depend on {against}." * (len(settings) < len(every))
    caption += " The log axis leaves out values of 0 or less." * (view.y == "log")
    caption += sweep_coverage(outline, view, len(panels))
    drawn = [(title, panel(rows)) for title, rows in panels.items()]
    return figure(view, f"Final regret by {against}", caption, drawn[:MAX_PANELS])


def _points(
    outline: Outline, view: View, case: CaseResult, against: str, shown: Collection[str]
) -> Iterator[VegaLite]:
    for own, (name, values, policy) in zip(
        outline.policies(case), outline.tuned(case), strict=True
    ):
        if own in shown:
            setting = values.pop(against, None)
            label = " ".join([name, *as_words(values)])
            yield {"name": label, "group": setting} | point_row(
                final_point(outline, case, policy), view
            )
