"""The docs match the code."""

import re
import subprocess
import sys

import pytest

from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_is_what_the_catalog_says():
    made = subprocess.check_output([sys.executable, ROOT / "docs/reference.py"], encoding="utf-8")
    assert (ROOT / "docs/reference.md").read_text("utf-8") == made, "run `make reference`"


def test_the_architecture_page_lists_exactly_the_packages():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `([\w/]+)/`", page, re.MULTILINE))
    packages = {
        file.parent.relative_to(ROOT).as_posix()
        for top in ("engine", "worker", "service")
        for file in (ROOT / top).rglob("__init__.py")
    }
    assert packages <= listed
    assert all((ROOT / folder).is_dir() for folder in listed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
