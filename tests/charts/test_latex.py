"""The LaTeX tables, compiled by pdfLaTeX."""

import subprocess

from service.tables.formats import LATEX_SIGNS, as_latex
from service.tables.table import Table
from tests.support.client import TINY, body, run
from tests.support.processes import PATIENCE, find_program
from tests.support.specs import AWKWARD, AWKWARD_LABELS, PATIENCE_PAYS

LABELS = [*AWKWARD_LABELS, "*ε≤√2 ~ {x}^$#", "Größe – 5 µs ×2", "-1"]
LABELLED = [{"type": "round_robin", "label": label} for label in LABELS]
SPECS = [
    AWKWARD,
    TINY | {"policies": [{"type": "ucb1", "label": "α_{alpha}", "vary": {"alpha": [1, 2]}}]},
    TINY | {"policies": LABELLED, "decision": {"type": "z_test"}, "sweep": {"horizon": [50, 99]}},
    PATIENCE_PAYS | {"sweep": {"problem.arms.1.rewards": [[0, 10], [-1, -2]]}},
    {
        "mode": "solve",
        "problem": {
            "type": "bayesian",
            "discount": 0.5,
            "arms": [{"type": "beta"}],
            "table_depth": 2,
        },
    },
]


def test_every_table_compiles(api, tmp_path):
    command = [find_program("pdflatex"), "-halt-on-error", "-no-shell-escape", "tables.tex"]
    names, written = set(), [as_latex(Table("", ["sign"], [[sign] for sign in LATEX_SIGNS]))]
    for spec in SPECS:
        path = f"/v1/experiments/{run(api, spec)['id']}/tables"
        query = {"target": "power>=0.1"} if "decision" in spec else {}
        for table in body(api.get(path, params=query))["items"]:
            response = api.get(f"{path}/{table['name']}", params=query | {"format": "latex"})
            names.add(table["name"])
            written.append(response.raise_for_status().text)
    head = r"\documentclass{article}\usepackage{booktabs}\tracinglostchars=3\begin{document}"
    document = "\n".join([head, *(rf"{own}\clearpage" for own in written), r"\end{document}"])
    (tmp_path / "tables.tex").write_text(document)

    done = subprocess.run(
        command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    assert (tmp_path / "tables.pdf").read_bytes().startswith(b"%PDF")
    assert names >= {"answer", "target", "decision", "tuning", "overview", "policies"}
    assert names >= {"comparisons", "by_arm", "solution", "index_grid", "indices", "notes"}
