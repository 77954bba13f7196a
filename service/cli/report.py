"""Print an experiment's results, and write its figure."""

import math
from itertools import batched
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
lazy import vl_convert

from service.cli.client import Json, Service
from service.cli.exits import Exit, plain, stop, tell
from service.cli.output import Format, print_text

FIGURE_SUFFIXES = (".svg", ".png", ".pdf")
PNG_SCALE = 2
# Unasked, longer tables than these are cut short or only named.
ROWS_SHOWN = 60
NOTES_SHOWN = 8
# In columns of numbers.
WIDEST = 8


def _figure_path(path: Path | None) -> Path | None:
    """Checked before the experiment runs, not after."""
    if path and path.suffix.lower() not in FIGURE_SUFFIXES:
        raise typer.BadParameter(f"End the name in one of {', '.join(FIGURE_SUFFIXES)}")
    if path and not path.parent.is_dir():
        raise typer.BadParameter(plain(f"There is no folder {path.parent}"))
    return path


TableOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Such as answer, tuning, overview, policies, comparisons or notes.",
    ),
]
TargetOption = Annotated[
    list[str] | None,
    typer.Option(metavar="'power>=0.8'", help="Name the first swept value that meets it."),
]
PlotOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", callback=_figure_path, help="Write a .svg, .png or .pdf figure."),
]
ChartOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="What to plot: regret, final_regret, overtaking, …"),
]
ViewOption = Annotated[
    list[str] | None,
    typer.Option(metavar="OPTION=VALUE", help="How to plot: y=log, case=2, until=1000, …"),
]


class Report(NamedTuple):
    as_json: bool
    form: Format
    table: str | None
    plot: Path | None
    chart: str | None
    view: list[str] | None
    targets: list[str] | None

    def check(self) -> None:
        if self.as_json and (self.table or self.targets or self.form != "text"):
            stop(
                Exit.REFUSED, "--json prints no table. Leave out --json, or the options for tables"
            )
        if (self.chart or self.view) and not self.plot:
            stop(Exit.REFUSED, "--chart and --view shape a figure. Add --plot FILE")

    def deliver(self, service: Service, experiment: str) -> None:
        path = f"experiments/{experiment}"
        # The figure comes first, since a reader such as `head` may end the command while it prints.
        if self.plot:
            _write_figure(self._chart(service, path), self.plot)
        if self.as_json:
            print(service.send("GET", f"{path}/results").text)
        elif self.form != "text":
            self._print_written(service, path)
        elif self.table:
            _print(self._tables(service, path, 10**7, only=self.table)[0])
        else:
            _print_digest(self._tables(service, path, ROWS_SHOWN), experiment)

    def _tables(self, service: Service, path: str, limit: int, **query: str) -> list[Json]:
        listed = service.get(f"{path}/tables", limit=limit, target=self.targets or [], **query)
        return list(listed["items"])

    def _print_written(self, service: Service, path: str) -> None:
        name = self.table
        if not name:
            names = [table["name"] for table in self._tables(service, path, 1)]
            # An overview has a column for each policy, which suits a paper but not a program.
            unsuited = {"answer", "tuning", "overview"} if self.form == "csv" else {"answer"}
            name = next(name for name in names if name not in unsuited)
        query = {"format": self.form, "target": self.targets or []}
        written = service.send("GET", f"{path}/tables/{name}", params=query)
        print(plain(written.text), end="")

    def _chart(self, service: Service, path: str) -> Json:
        charts = [chart["name"] for chart in service.get(f"{path}/charts")["items"]]
        if not charts:
            stop(Exit.REFUSED, "These results have nothing to plot")
        name = _choice("chart", self.chart or charts[0], charts)
        query = [option.partition("=")[::2] for option in self.view or ()]
        chart: Json = service.send("GET", f"{path}/charts/{name}", params=query).json()
        return chart


def _choice(kind: str, name: str, names: list[str]) -> str:
    if name not in names:
        stop(Exit.REFUSED, f"These results have no {kind} `{name}`. Use one of: {', '.join(names)}")
    return name


def _print(table: Json, limit: int | None = None) -> None:
    title, rows = table["title"], table["rows"][:limit]
    for places in _blocks(table["numeric"]):
        columns, numeric, *cells = (
            [line[n] for n in places] for line in (table["columns"], table["numeric"], *rows)
        )
        print_text(title, columns, numeric, cells)
        title = f"{table['title']}, continued"


def _blocks(numeric: list[bool]) -> list[list[int]]:
    """The columns of a wide table in several blocks, each with those that say what a row is."""
    keys = list(range(numeric.index(True) if True in numeric else len(numeric)))
    rest = range(len(keys), len(numeric))
    if len(rest) <= WIDEST or not all(numeric[len(keys) :]):
        return [[*keys, *rest]]
    size = math.ceil(len(rest) / math.ceil(len(rest) / WIDEST))
    return [[*keys, *block] for block in batched(rest, size, strict=False)]


def _print_digest(tables: list[Json], experiment: str) -> None:
    """What fits on a screen, and the way to the rest."""
    names = {table["name"] for table in tables}
    skipped = {"policies", "comparisons"} if names & {"overview", "tuning"} else set()
    skipped |= {"by_arm", "by_player"}
    skipped |= names - {"target", "notes"} if "target" in names else set()
    skipped |= {"overview"} if "tuning" in names else set()
    skipped |= {"indices"} if "index_grid" in names else set()
    longer = []
    for table in tables:
        name = table["name"]
        fitting = max(1, ROWS_SHOWN // len(_blocks(table["numeric"])))
        limit = 0 if name in skipped else NOTES_SHOWN if name == "notes" else fitting
        if limit:
            _print(table, limit)
        if table["row_count"] > limit:
            longer.append(name)
    if longer:
        tell(f"\nMore is in the tables {', '.join(longer)}. For example:")
        tell(f"manyarms results {experiment} --table {longer[0]}")


def _write_figure(chart: Json, path: Path) -> None:
    match path.suffix.lower():
        case ".svg":
            figure = vl_convert.vegalite_to_svg(chart).encode()
        case ".png":
            figure = vl_convert.vegalite_to_png(chart, scale=PNG_SCALE)
        case _:
            figure = vl_convert.vegalite_to_pdf(chart)
    try:
        path.write_bytes(figure)
    except OSError as error:
        stop(Exit.REFUSED, f"Cannot write {path}: {error.strerror}")
    tell(f"Wrote {path}")
