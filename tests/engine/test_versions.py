"""What changes a family's version, and numbers that change only on purpose."""

import ast
import shutil
from collections import Counter

import pytest

from engine import version
from engine.experiment import Experiment
from engine.families import FAMILIES
from engine.presets import presets

SOURCES = sorted(version.ENGINE.rglob("*.py"))


@pytest.mark.parametrize(
    ("file", "text", "changed"),
    [
        ("policies/ucb.py", '\n# A comment.\n"""A docstring."""\n', set()),
        ("markov/model.py", "SEED = 1\n", {"markov"}),
        ("policies/ucb.py", "SEED = 1\n", {family.name for family in FAMILIES} - {"markov"}),
        ("numerics/draws.py", 'SEED = "#"\n', {family.name for family in FAMILIES}),
    ],
)
def test_only_a_change_to_its_own_code_changes_a_familys_version(
    monkeypatch, tmp_path, file, text, changed
):
    def versions():
        version._code.cache_clear()
        version._fingerprint.cache_clear()
        return {(family.name, version.family_version(family)) for family in FAMILIES}

    before = versions()
    with monkeypatch.context() as patch:
        patch.setattr(version, "ENGINE", shutil.copytree(version.ENGINE, tmp_path / "engine"))
        with (version.ENGINE / file).open("a") as source:
            source.write(text)
        after = versions()
    assert versions() == before
    assert {name for name, _ in after - before} == changed


def test_leaving_out_prose_leaves_out_no_code():
    for file in SOURCES:
        source = file.read_text("utf-8")
        kept = version.without_prose(source)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name):
                assert node.id in kept, (file, node.id)


def test_no_two_types_share_a_name():
    trees = (ast.parse(file.read_text("utf-8")) for file in SOURCES)
    names = Counter(
        node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


# People cite these. If one must change, say so in the changelog.
PINNED = {
    "measure-use": [230.34857143, 174.53928571, 59.490714286, 48.486428571],
    "standard-policies": [320.21, 204.505, 47.67, 34.85, 36.195, 32.675],
    "besson-changes": [389.845, 267.355, 177.46, 72.78, 96.75],
    "restless": [0.0, 0.0, 0.0, 4.1835588053, 15.229985262],
}


@pytest.mark.parametrize("name", PINNED)
def test_seeded_numbers_stay_the_same(name):
    spec = presets()[name].spec | {"runs": 20, "seed": 1}
    policies = Experiment(spec).outcomes()[-1].result.policies
    assert [policy.final_regret.mean for policy in policies] == pytest.approx(PINNED[name], 1e-9)
