"""What the browser tests do on the page."""

import json

from playwright.sync_api import expect

from tests.support.client import body, run


def click(scope, name, role="button"):
    scope.get_by_role(role, name=name, exact=True).click()


def group(scope, name):
    return scope.get_by_role("group", name=name, exact=True)


def control(scope, label):
    return scope.get_by_label(label, exact=True)


def chart(page, name):
    return page.locator(f".chart:not([aria-busy]) [data-chart={name}] svg")


def saved(scope, label):
    page = getattr(scope, "page", scope)
    with page.expect_download() as download:
        click(scope, label)
    return download.value.path().read_bytes()


def results_page(visit, service, spec, **options):
    return visit(service, f"#/experiments/{run(service.client, spec)['id']}", **options)


def editor_page(visit, service, question="regret", spec=None, refusals=(422,)):
    page = visit(service, f"#/new?question={question}", refusals=refusals)
    source(page).wait_for()
    if spec:
        source(page).fill(json.dumps(spec))
    return page


def source(page):
    return page.get_by_label("Spec as JSON")


def draft(page):
    return json.loads(source(page).input_value())


def estimate(page):
    return page.get_by_role("region", name="Estimate")


def submitted_spec(page, api):
    """Runs the draft to its results."""
    click(page, "Run experiment")
    expect(page.get_by_role("region", name="Data", exact=True)).to_be_visible()
    return body(api.get(f"/v1/experiments/{page.url.split('/')[-1]}/spec"))


def upload(page, name, text):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a file…").first.click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})
