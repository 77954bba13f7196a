"""One pass in Firefox. Playwright cannot drive its stock build, so this speaks Marionette."""

import json
import os
import shutil
import socket

import pytest

from tests.support.processes import PATIENCE, Process, find_program, free_port, until

pytestmark = pytest.mark.xdist_group("browser")


class Firefox:
    """WebDriver's commands, as JSON with its length in front."""

    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self.call("NewSession", timeouts={"implicit": 1000 * PATIENCE // 3})

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def on(self, selector, command, **parameters):
        """Waits for the element."""
        [element] = self.call("FindElement", using="css selector", value=selector).values()
        return self.call(command, id=element, **parameters)

    def text(self, selector):
        return self.on(selector, "GetElementProperty", name="textContent")


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or find_program("firefox")
    port = free_port()
    (tmp_path / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [program, "--headless", "--marionette", "--profile", str(tmp_path)]
    process = Process(command, tmp_path / "firefox.log", os.environ | {"HOME": str(tmp_path)})

    def connect():
        try:
            return socket.create_connection(("127.0.0.1", port), PATIENCE)
        except ConnectionRefusedError:
            return None

    try:
        with until(connect) as connection, connection.makefile("rwb") as stream:
            yield Firefox(stream)
    finally:
        process.kill()


def test_from_a_question_through_an_error_to_a_chart(firefox, embedded):
    firefox.call("Navigate", url=f"{embedded.url}/#/new")
    firefox.on("a[href$='=markov']", "ElementClick")
    cell = "[aria-label='row 0, column 0']"
    firefox.on(cell, "ElementClick")
    firefox.on(cell, "ElementSendKeys", text=".9")
    assert "sum to 1" in firefox.text(".error span")
    firefox.on(cell, "ElementClear")
    firefox.on(cell, "ElementSendKeys", text=".5")
    assert "Cases1" in firefox.text(".verdict dl")
    firefox.on(".launcher button", "ElementClick")
    assert "myopic" in firefox.text("[data-chart=gap] svg")
    assert "gittins" in firefox.text("table")
    assert firefox.text("#toast") == ""
