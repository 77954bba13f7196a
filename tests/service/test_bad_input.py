"""Bad input gets a 4xx that names the field, and stores nothing."""

import json

import pytest

from service.openapi import EXAMPLES
from tests.support.client import TINY, body

JSON = {"Content-Type": "application/json"}


def spec_with(member):
    """The text of a good spec, with one member added or replaced as it is written here."""
    key = json.loads(member.partition(":")[0])
    return json.dumps({k: v for k, v in TINY.items() if k != key})[:-1] + f", {member}}}"


def arms(text):
    return spec_with(f'"problem": {{"type": "stochastic", "arms": {text}}}')


@pytest.mark.parametrize(
    ("text", "pointer", "hint"),
    [
        (arms("[0.5, 1.5]"), "/problem/arms/1", "from 0 to 1"),
        (arms("[0.5, NaN]"), "/problem/arms/1", "finite"),
        (arms('[{"type": "constant", "value": 1e999}]'), "/problem/arms/0/value", "finite"),
        (arms('[{"type": "bernouli"}]'), "/problem/arms/0/type", "`bernoulli`"),
        (
            arms('[{"type": "trace", "dataset": "\\u0000", "column": "a"}]'),
            "/problem/arms/0/dataset",
            "",
        ),
        (spec_with('"horizont": 5'), "/horizont", "`horizon`"),
        (spec_with('"runs": true'), "/runs", "integer"),
        (spec_with('"horizon": 1e15'), "/horizon", "MANYARMS_MAX_"),
        (spec_with('"seed": 9007199254740992'), "/seed", "9007199254740991"),
        (spec_with('"name": "a\\u0000b"'), "/name", "control characters"),
        (spec_with('"name": "\\ud800"'), "/name", ""),
        (spec_with('"\\ud800": 1'), "", "`\\ud800`"),
        (spec_with('"policies": ["\\ud800"]'), "", "surrogate"),
        (spec_with('"sweep": {"runs": [2, NaN]}'), "/sweep/runs/1", ""),
        (spec_with('"sweep": {"problem.nope": [1]}'), "/sweep/problem.nope", "Unknown key"),
        (spec_with('"runs": 5, "runs": 6'), "", "`runs` twice"),
        ("{}", "/problem", "required"),
        ("[]", "", ""),
        ("null", "", ""),
    ],
    ids=range(19),
)
def test_a_bad_spec_is_refused_at_its_field(embedded, text, pointer, hint):
    stored = embedded.query("SELECT count(*) FROM experiments")
    response = embedded.client.post("/v1/experiments", content=text, headers=JSON)
    assert response.headers["Content-Type"] == "application/problem+json"
    error = body(response, 422)["errors"][0]
    assert error["pointer"] == pointer
    assert hint in error["detail"]
    assert embedded.query("SELECT count(*) FROM experiments") == stored


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        (b"", "line 1 column 1"),
        (b'{\n"runs": 5\n"seed": 1}', "line 3 column 1"),
        (b'{"name": "\xe9"}', "utf-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b"1" * 100_000, "digits"),
    ],
    ids=["empty", "comma", "latin-1", "deep", "long"],
)
def test_a_body_that_is_not_json_gets_a_400(api, content, hint):
    assert hint in body(api.post("/v1/validate", content=content, headers=JSON), 400)["detail"]


def spoiled(node):
    """Copies of a document, each with one value replaced by one of another kind or size."""
    yield from (
        None,
        True,
        -1,
        0,
        1e300,
        10**30,
        float("nan"),
        "",
        "\0",
        [],
        [[]],
        {},
        {"type": []},
    )
    if isinstance(node, dict):
        for key, value in node.items():
            yield from (node | {key: other} for other in spoiled(value))
    elif isinstance(node, list):
        yield from ([*node[:-1], other] for other in spoiled(node[-1]))


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_spoiled_value_causes_a_server_error(api, name):
    for text in map(json.dumps, spoiled(EXAMPLES[name]["value"])):
        assert api.post("/v1/validate", content=text, headers=JSON).status_code in (200, 422), text


def test_deep_nesting_in_a_sweep_is_refused(api):
    text = spec_with(f'"sweep": {{"runs": {"[" * 600}{"]" * 600}}}')
    assert api.post("/v1/validate", content=text, headers=JSON).status_code == 422


def test_curls_default_content_type_gets_the_fix(api):
    assert "--json" in body(api.post("/v1/experiments", data={"a": "b"}), 415)["detail"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_as_windows_saves_it_is_fine(api, encoding):
    content = spec_with('"horizon":\r\n1e2').encode(encoding)
    answer = api.post("/v1/validate", content=content, headers=JSON)
    assert body(answer) == body(api.post("/v1/validate", json=TINY))


def test_a_refusal_stays_short_whatever_it_quotes(api):
    response = api.post("/v1/validate", json=TINY | {"x" * 10**6: 1})
    assert response.status_code == 422
    assert len(response.content) < 5000


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/v1/experiments?status=done", 422),
        ("/v1/experiments?page_size=0", 422),
        ("/v1/experiments?page_token=99999999999999999999", 422),
        ("/v1/experiments?name=%00", 422),
        ("/v1/experiments/%00", 404),
        ("/v1/datasets/%00", 404),
        ("/v1/experiment", 404),
        ("/v1/validate", 405),
    ],
)
def test_a_bad_address_gets_a_problem(any_api, path, status):
    assert body(any_api.get(path), status)["status"] == status
