"""What all charts share: colours, type, and a grid of titled panels.

Users' text goes only into data and plain titles, never into a field name or an expression.
"""

import math
import re
import textwrap
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

from engine.metrics.results import CaseResult
from service.charts.view import MAX_PANELS, View
from service.outline import Outline

VegaLite = dict[str, Any]

INK, MUTED, GRID = "#1c2430", "#5b6675", "#e9ecf1"
# Okabe and Ito's colours, which stay apart under colour blindness, without their pale yellow.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
    # Bars have no dashes to tell them apart, so a second round has colours of its own.
    *("#882255", "#999933", "#5e3cb8", "#8c8c8c", "#8c510a", "#e7298a", "#0b5d2a"),
)
ROUND = 7
# A dash lasts for a round of colours, so that no two of 70 lines look alike.
DASHES = ([1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4])

AXIS_WIDTH = 78
MIN_PANEL_WIDTH = 290
MAX_PANEL_WIDTH = 820
LETTER_WIDTH = 5.8
LINE_HEIGHT = 13
# Longer names are wrapped. Cutting them short could make two alike.
AXIS_LETTERS, LEGEND_LETTERS = 24, 36

CONFIG: VegaLite = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    "padding": 8,
    "view": {"stroke": None},
    "concat": {"spacing": 22},
    "title": {"anchor": "start", "color": INK, "subtitleColor": MUTED, "subtitleFontSize": 12},
    "axis": {
        "domainColor": MUTED,
        "tickColor": MUTED,
        "gridColor": GRID,
        "labelColor": MUTED,
        "labelFontSize": 11,
        "titleColor": INK,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
    },
    "legend": {
        "orient": "top",
        "title": None,
        "labelFontSize": 12,
        "labelLimit": 0,
        "rowPadding": 4,
        "symbolOpacity": 1,
    },
}
# Sets bars side by side. Left to order them itself, Vega-Lite puts names into an expression.
SLOT = {"field": "slot", "sort": "ascending"}


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def styles(
    view: View, names: Sequence[str], shown: Sequence[str], dashed: bool = False
) -> dict[str, VegaLite]:
    """Channels that tell series apart by `name`. Hiding one changes no other's colour."""
    places = {name: number for number, name in enumerate(names)}
    numbers = [places[name] for name in shown]
    letters = min(LEGEND_LETTERS, max(map(len, shown), default=0))
    legend: VegaLite = {
        "columns": max(1, int(view.width / (6.4 * letters + 56))),
        "labelExpr": _wrapping(LEGEND_LETTERS),
    }

    def channel(values: Sequence[object]) -> VegaLite:
        scale = {"domain": shown, "range": values}
        return {"field": "name", "type": "nominal", "scale": scale, "legend": legend}

    channels = {"color": channel([colour(number) for number in numbers])}
    if dashed and len(names) > ROUND:
        legend |= {"symbolType": "stroke", "symbolSize": 800, "symbolStrokeWidth": 2.5}
        channels["strokeDash"] = channel([DASHES[n // ROUND % len(DASHES)] for n in numbers])
    return channels


def line_styles(outline: Outline, view: View, drawn: Container[str]) -> dict[str, VegaLite]:
    """The legend lists those drawn. Vega can't size an empty one, so with none it lists all."""
    shown = view.policy_names(outline)
    listed = [name for name in shown if name in drawn] or shown
    return styles(view, outline.policy_names, listed, dashed=True)


def _line(letters: int) -> str:
    """A pattern for one line of a name, which both Python and Vega read."""
    return f"(.{{1,{letters}}})(?: +|$)|(.{{{letters}}})"


def _wrapping(letters: int) -> str:
    broken = f"replace('' + datum.label, regexp('{_line(letters)}', 'gu'), '$1$2\\n')"
    return f"split(trim({broken}), '\\n')"


def row_height(names: Iterable[str], least: int) -> int:
    """Enough for the longest of these names on a y axis."""
    lines = max((len(re.findall(_line(AXIS_LETTERS), name)) for name in names), default=1)
    return max(least, LINE_HEIGHT * lines + 8)


def quantity(field: str, title: str, scale: str = "linear", **scaling: object) -> VegaLite:
    axis: VegaLite = {"tickCount": 5, "format": ",.8~g", "labelFlush": True}
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"type": scale, **({"zero": True} if scale == "linear" else {}), **scaling},
        "axis": axis,
    }


def category(field: str, names: Sequence[object], title: str | None = None) -> VegaLite:
    axis = {"labelAngle": 0, "labelLimit": 130, "ticks": False, "labelPadding": 6}
    scale = {"domain": list(dict.fromkeys(names))}
    return {"field": field, "type": "nominal", "title": title, "scale": scale, "axis": axis}


def named_rows(field: str, names: Sequence[str]) -> VegaLite:
    """A y axis of whole names."""
    y, lines = category(field, names), _wrapping(AXIS_LETTERS)
    # Vega centres only a label's first line.
    lift = {"expr": f"(1 - length({lines})) * {LINE_HEIGHT / 2}"}
    y["axis"] |= {"labelLimit": 0, "labelExpr": lines, "labelOffset": lift}
    return y


def tooltip(**titles: str) -> list[VegaLite]:
    """Fields and their titles. Those not called `name` or `group` are numbers."""
    return [
        {"field": field, "title": title}
        | ({} if field in ("name", "group") else {"type": "quantitative", "format": ",.6~g"})
        for field, title in titles.items()
    ]


def figure(
    view: View,
    title: str,
    caption: str,
    panels: Sequence[tuple[str, VegaLite]],
    label_width: int = 0,
) -> VegaLite:
    """Titled panels in as many columns as fit. `label_width` is room for names on the y axis."""
    margin = AXIS_WIDTH + label_width
    fitting = max(1, view.width // (MIN_PANEL_WIDTH + margin - 50))
    columns = math.ceil(len(panels) / math.ceil(len(panels) / fitting))
    width = max(120, min(MAX_PANEL_WIDTH, view.width // columns - margin))
    size = {"width": width, "height": max(190, min(380, round(width * 0.62)))}
    heading = {"fontSize": 12, "frame": "group", "limit": width, "offset": 8}
    letters = int(columns * (width + margin) / LETTER_WIDTH)
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "description": f"{title}. {caption}",
        "title": {
            "text": textwrap.wrap(title, letters * 2 // 3),
            "subtitle": textwrap.wrap(caption, letters),
            "fontSize": 15,
            "offset": 14,
        },
        "columns": columns,
        "concat": [
            size | ({"title": {"text": name, **heading}} if name else {}) | panel
            for name, panel in panels
        ],
        "config": CONFIG,
    }


def case_figure(
    outline: Outline,
    view: View,
    title: str,
    caption: str,
    draw: Callable[[CaseResult], VegaLite],
    label_width: int = 0,
) -> VegaLite:
    """One panel for each chosen case."""
    panels = [(outline.title(case), draw(case)) for case in view.cases(outline)]
    return figure(view, title, caption + coverage(outline, view), panels, label_width)


def coverage(outline: Outline, view: View) -> str:
    """What a figure with a panel for each case leaves out."""
    numbers = view.case_numbers(outline)
    is_cut = not view.case and len(numbers) < outline.case_count
    words = _first_cases(outline, len(numbers)) * is_cut
    return words + _runs_so_far(outline, view, numbers)


def sweep_coverage(outline: Outline, view: View, panel_count: int) -> str:
    """What a figure with a point for each case leaves out."""
    count = len(outline.cases)
    words = _first_cases(outline, count) * (count < outline.case_count)
    if panel_count > MAX_PANELS:
        words += f" These are the first {MAX_PANELS} of {panel_count:,} panels."
    return words + _runs_so_far(outline, view, range(count))


def _first_cases(outline: Outline, count: int) -> str:
    first = f"These are the first {count:,}" if count > 1 else "This is the first"
    return f" {first} of {outline.case_count:,} cases."


def _runs_so_far(outline: Outline, view: View, numbers: Iterable[int]) -> str:
    if not outline.is_partial:
        return ""
    cases = (outline.cases[number] for number in numbers)
    counts = {
        outline.runs(case, policy)
        for case in cases
        for policy in view.policies(outline, case).values()
        if case.t
    }
    if not counts:
        return " The results are partial."
    span = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
    return f" The results are partial, with {span} run{'s' * (span != '1')} of each policy so far."


def weighting_caption(outline: Outline) -> str:
    return f" {outline.weighting.capitalize()}." if outline.weighting else ""


def label_width(names: Sequence[str]) -> int:
    return max(0, round(LETTER_WIDTH * min(AXIS_LETTERS, max(map(len, names), default=0))) - 24)
