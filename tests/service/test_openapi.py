"""The API does what its OpenAPI document says."""

import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from service.openapi import EXAMPLES
from tests.support.client import TINY, body, run

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_and_fits_the_schemas(api, name):
    document, spec = body(api.get("/openapi.json")), EXAMPLES[name]["value"]
    for schema, instance in (("Spec", spec), ("ExperimentResults", run(api, spec))):
        root = {"$ref": f"#/components/schemas/{schema}", "components": document["components"]}
        assert list(jsonschema_rs.iter_errors(root, instance)) == []


def test_schemathesis_finds_nothing(deploy, tmp_path):
    # Whatever it submits must end at once.
    service = deploy("embedded", API_KEYS="key", MAX_CPU_SECONDS=1)
    known = run(service.client, TINY)["id"]
    (tmp_path / "schemathesis.toml").write_text(
        f'[[operations]]\ninclude-method = "GET"\ninclude-path-regex = "experiments/"\n'
        f'parameters = {{ "path.id" = "{known}" }}\n'
        # Negating the spec's schema takes it half a minute. test_bad_input.py spoils specs instead.
        '[[operations]]\ninclude-operation-id = ["submit_experiment", "validate_spec"]\n'
        'generation.mode = "positive"\n'
    )
    options = f"--checks {CHECKS} --phases fuzzing --max-examples 10 --seed 1"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"]
    command += [*options.split(), "--header", "Authorization: Bearer key"]
    command += ["--suppress-health-check", "all", "--generation-database", "none"]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout[-8000:]
