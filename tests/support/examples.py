"""The fenced examples of a Markdown page, as a reader would run them.

Blocks run in order, in one shell and one empty folder:

- `sh` and `python` blocks must succeed.
- `json` blocks must parse, and those with a `problem` must be valid specs.
- `sql` blocks must find rows in the service's database.
- `file=NAME` after the language saves a block under that name instead, and `skip` leaves it out.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support.deployment import Deployment, clean_environment
from tests.support.processes import PATIENCE, find_program

LANGUAGES = ("sh", "bash", "python", "json", "sql")
# These install, serve or measure, and never end or have tests of their own.
SET_UP = re.compile(
    r"^\s*(\w+=\S+ )*(make|git|docker|pipx?|uv|sudo"
    r"|python -m benchmarks|manyarms (serve|worker))\b",
    re.MULTILINE,
)
DEFAULT_ADDRESS = re.compile(r"(127\.0\.0\.1|localhost):8000")
TOOLS = ("curl", "jq")
END = "--- end of example ---"


class Example(NamedTuple):
    language: str
    code: str
    file: str | None


def examples_of(page: Path) -> list[Example]:
    examples = []
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        language, *words = block.info.split() or [""]
        file = next((word[5:] for word in words if word.startswith("file=")), None)
        is_set_up = language in ("sh", "bash") and SET_UP.search(block.content)
        if (file or language in LANGUAGES) and "skip" not in words and not is_set_up:
            examples.append(Example(language, block.content, file))
    return examples


def run_examples(examples: list[Example], service: Deployment, folder: Path) -> list[str]:
    """What each example printed, or for a query its rows."""
    address = service.url.removeprefix("http://")
    script = "".join(f"{_command(example)}\necho '{END}'\n" for example in examples)
    for tool in TOOLS:
        if re.search(rf"\b{tool}\b", script):
            find_program(tool)
    environment = clean_environment(DATABASE_URL=f"sqlite:///{folder}/manyarms.db")
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    environment["NO_PROXY"] = "127.0.0.1"
    shell = subprocess.run(
        [find_program("bash"), "-euo", "pipefail", "-c", DEFAULT_ADDRESS.sub(address, script)],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
    )
    *outputs, unfinished = shell.stdout.split(f"{END}\n")
    assert shell.returncode == 0, f"{examples[len(outputs)].code}\n{unfinished}\n{shell.stderr}"
    for number, example in enumerate(examples):
        if example.language == "json":
            _check_json(example, service)
        elif example.language == "sql":
            rows = service.query(example.code)
            assert rows, example.code
            outputs[number] = str(rows)
    return outputs


def _command(example: Example) -> str:
    code = shlex.quote(example.code)
    if example.file:
        return f"printf %s {code} > {shlex.quote(example.file)}"
    if example.language == "python":
        return f"python -c {code}"
    return example.code if example.language in ("sh", "bash") else ""


def _check_json(example: Example, service: Deployment) -> None:
    document = json.loads(example.code)
    # A spec that reads a dataset is valid only once the page has uploaded it.
    if isinstance(document, dict) and "problem" in document and '"dataset"' not in example.code:
        response = service.client.post("/v1/validate", json=document)
        assert response.is_success, f"{example.code}\n{response.text}"
