"""The index of every state of every arm."""

from collections.abc import Iterator

from engine.metrics.results import ArmSolution, CaseResult
from service.charts.figure import (
    INK,
    SLOT,
    VegaLite,
    case_figure,
    category,
    quantity,
    styles,
    tooltip,
)
from service.charts.view import View
from service.outline import Outline, solved_arms

# More states than this are drawn as a cloud of small points on a numeric axis.
FEW_STATES = 12
DIAMOND = {"type": "point", "shape": "diamond", "fill": "white", "color": INK, "opacity": 1}


def _indexed_arms(case: CaseResult) -> list[ArmSolution]:
    return [arm for arm in solved_arms(case) if arm.index is not None]


def _rows(case: CaseResult) -> Iterator[VegaLite]:
    for slot, arm in enumerate(_indexed_arms(case)):
        for state, value in enumerate(arm.index if isinstance(arm.index, list) else [arm.index]):
            row = {"name": arm.name, "slot": slot, "state": state, "value": value}
            yield row | ({"waiting": arm.switching_index[state]} if arm.switching_index else {})


def indices(outline: Outline, view: View) -> VegaLite:
    arms = (arm for case in view.cases(outline) for arm in _indexed_arms(case))
    names = list(dict.fromkeys(arm.name for arm in arms))

    def draw(case: CaseResult) -> VegaLite:
        rows = list(_rows(case))
        states = len({row["state"] for row in rows})
        place: VegaLite
        if states <= 1:
            place = {"x": category("name", [row["name"] for row in rows], "arm")}
            place["x"]["axis"]["labelOverlap"] = True
        elif states <= FEW_STATES:
            place = {"x": category("state", range(states), "state"), "xOffset": SLOT}
        else:
            place = {"x": quantity("state", "state", nice=False)}
        if states <= FEW_STATES:
            place["x"]["scale"] |= {"paddingInner": 0.4, "paddingOuter": 0.3}
        mark = {"type": "bar"} if states <= FEW_STATES else {"type": "circle", "size": 18}
        y = quantity("value", "index") | {"stack": None}
        colour = styles(view, names, names)["color"] | ({} if states > 1 else {"legend": None})
        hint = tooltip(name="arm", state="state", value="index")
        layers = [{"mark": mark, "encoding": {"y": y, "color": colour, "tooltip": hint}}]
        if any("waiting" in row for row in rows):
            hint = tooltip(name="arm", state="state", waiting="index when not in play")
            diamond = DIAMOND | {"size": 60 if states <= FEW_STATES else 14}
            layers.append(
                {"mark": diamond, "encoding": {"y": y | {"field": "waiting"}, "tooltip": hint}}
            )
        return {"data": {"values": rows}, "encoding": place, "layer": layers, "height": 220}

    caption = "An index rule plays the arm whose present state has the highest index."
    if any(arm.switching_index for case in view.cases(outline) for arm in _indexed_arms(case)):
        caption += " Diamonds mark the switching index, which holds while an arm is not in play."
    return case_figure(outline, view, "Indices", caption, draw)
