"""Tables as CSV, Markdown and LaTeX. In each of them users' text stays text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Literal

from service import downloads
from service.tables.table import Figure, Table

Format = Literal["csv", "markdown", "latex"]


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.title() if letter.isupper() else name.lower()


# pdfLaTeX stops at these, and knows them only as commands of its mathematics.
_RELATIONS = {"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∈": "in"}
_SYMBOLS = {"±": "pm", "∞": "infty", "√": "surd", "∑": "sum", "∆": "Delta", "ℓ": "ell"}
_LETTERS = {letter: _greek(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
MATHEMATICS = _RELATIONS | _SYMBOLS | _LETTERS
LATEX_SIGNS = {
    **{sign: f"$\\{command}$" for sign, command in MATHEMATICS.items()},
    **{sign: f"$^{plain}$" for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)},
    **{sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    # After a line's end or a rule, these would start an optional argument.
    "[": "{[}",
    "*": "{*}",
} | {sign: "\\" + sign for sign in "&%$#_{}"}


def as_csv(table: Table) -> str:
    """Every digit is kept."""
    has_errors = [
        any(isinstance(row[number], Figure) for row in table.rows)
        for number in range(len(table.columns))
    ]

    def line(pairs: Iterable[Sequence[object]]) -> list[object]:
        parts = (pair[: 1 + both] for pair, both in zip(pairs, has_errors, strict=True))
        return [downloads.cell(own) for part in parts for own in part]

    head = line((name, f"{name} stderr") for name in table.columns)
    rows = (line(own if isinstance(own, Figure) else (own, None) for own in r) for r in table.rows)
    pieces = downloads.csv_pieces(chain([head], rows))
    return "".join(piece.decode().replace("\r\n", "\n") for piece in pieces)


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = (re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell) for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    rules = ["---:" if table.is_numeric(number) else "---" for number in range(len(table.columns))]
    return "".join(map(line, (table.columns, rules, *table.texts())))


def as_latex(table: Table) -> str:
    """A `tabular` with the rules of the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        signed = (re.sub(r"^-(?=\d)", "−", cell) for cell in cells)
        return " & ".join(cell.translate(str.maketrans(LATEX_SIGNS)) for cell in signed) + r" \\"

    sides = "".join("r" if table.is_numeric(n) else "l" for n in range(len(table.columns)))
    head = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", line(table.columns), r"\midrule"]
    return "\n".join([*head, *map(line, table.texts()), r"\bottomrule", "\\end{tabular}\n"])


WRITERS: dict[Format, Callable[[Table], str]] = {
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}
