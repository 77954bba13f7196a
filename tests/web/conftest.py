import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import PATIENCE, find_program

expect.set_options(timeout=1000 * PATIENCE / 3)


# Playwright runs an event loop in this thread, which must end before other modules' tests start.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium-browser") or find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page, which must log no error and ask nothing of another host."""
    faults = []
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(1000 * PATIENCE)

    def open_page(service, path="", refusals=(), width=1280):
        """Chromium logs each refused request, so a test names the statuses or errors to expect."""

        def check_message(message):
            causes = re.findall(r"(?:status of |net::)(\w+)", message.text)
            is_provoked = any(str(own) in causes for own in refusals)
            # Results so far are refused until there are any, which depends on the machine's pace.
            is_provoked |= "409" in causes and "partial=true" in message.location["url"]
            if message.type in ("error", "warning") and not is_provoked:
                faults.append(message.text)

        def check_request(request):
            if not request.url.startswith((f"{service.url}/", "data:", "blob:")):
                faults.append(request.url)

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", check_message)
        page.on("request", check_request)
        page.on("pageerror", faults.append)
        page.goto(f"{service.url}/{path}")
        return page

    yield open_page
    context.close()
    assert not faults
