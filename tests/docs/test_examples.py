import json
import re

import pytest

from tests.support.client import run
from tests.support.examples import examples_of, run_examples
from tests.support.processes import ROOT

HOW_TO = ROOT / "docs" / "how-to.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != HOW_TO and examples_of(page)], ids=lambda p: p.name
)
def test_every_example_runs(page, embedded, tmp_path):
    examples = examples_of(page)
    assert len(run_examples(examples, embedded, tmp_path)) == len(examples)


def test_every_tool_of_the_how_to_reads_the_same_regret(embedded, tmp_path):
    examples = examples_of(HOW_TO)
    outputs = run_examples(examples, embedded, tmp_path)

    results = run(embedded.client, json.loads(examples[0].code))
    regret = results["cases"][0]["policies"][0]["final_regret"]["mean"]
    readers = [
        example.code
        for example, output in zip(examples, outputs, strict=True)
        if pytest.approx(regret, abs=1e-3) in map(float, re.findall(r"\d+\.\d+", output))
    ]
    for tool in ("jq", "pandas", "manyarms_client", "regret_series"):
        assert any(tool in code for code in readers), tool


def test_a_broken_example_fails(embedded, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```sh\nmake serve\n```\n```sh\ncurl -sf localhost:8000/v1/nothing | cat\n```")
    with pytest.raises(AssertionError, match="v1/nothing"):
        run_examples(examples_of(page), embedded, tmp_path)
