"""The service as the commands see it, whether it runs elsewhere or inside this process."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer
lazy import httpx

from service.cli.exits import Exit, stop
from service.cli.processes import importing, starting
lazy from worker.compilers import stand_by

Json = dict[str, Any]

ID = re.compile("[0-9a-f]{32}")
# Large specs and results take a while, but a service that hangs should not hang a script.
TIMEOUT_SECONDS = 300


def _whole_id(text: str) -> str:
    if not ID.fullmatch(text):
        raise typer.BadParameter("An id is 32 hexadecimal digits, as the `list` commands show it")
    return text


Id = Annotated[str, typer.Argument(metavar="ID", parser=_whole_id)]
Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        envvar="MANYARMS_URL",
        metavar="URL",
        help="A running service. Without it, the command works on the database itself.",
    ),
]
Key = Annotated[
    str | None,
    typer.Option("--key", envvar="MANYARMS_API_KEY", metavar="KEY", help="The service's key."),
]


class Service:
    def __init__(self, client: httpx.Client) -> None:
        self.client = client

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        return checked(self.client.request(method, f"/v1/{path}", **options))

    def get(self, path: str, **query: Any) -> Json:
        body: Json = self.send("GET", path, params=query).json()
        return body

    def post(self, path: str, content: bytes, media_type: str, **query: Any) -> Json:
        headers = {"Content-Type": media_type}
        body: Json = self.send("POST", path, content=content, headers=headers, params=query).json()
        return body

    def items(self, path: str, **query: Any) -> Iterator[Json]:
        """The items of every page of a list."""
        while True:
            page = self.get(path, **query)
            yield from page["items"]
            if not page["next_page_token"]:
                return
            query["page_token"] = page["next_page_token"]


def checked(response: httpx.Response) -> httpx.Response:
    """The response, unless it is a refusal: that ends the command with its reason."""
    if not response.is_success or "html" in response.headers.get("Content-Type", ""):
        _refuse(response)
    return response


def _refuse(response: httpx.Response) -> NoReturn:
    if "problem+json" not in response.headers.get("Content-Type", ""):
        answer = f"{response.status_code} {response.reason_phrase}"
        stop(Exit.UNAVAILABLE, f"The answer, {answer}, is not from manyarms. Check --url")
    problem = response.json()
    if response.status_code == 401:
        stop(Exit.UNAVAILABLE, "The service needs a valid key. Set MANYARMS_API_KEY, or give --key")
    lines = [
        f"{where}: {fault['detail']}"
        if (where := fault.get("parameter") or fault["pointer"])
        else fault["detail"]
        for fault in problem.get("errors") or ()
    ]
    is_unavailable = response.status_code in (403, 429) or response.is_server_error
    stop(
        Exit.UNAVAILABLE if is_unavailable else Exit.REFUSED, "\n".join(lines) or problem["detail"]
    )


@contextmanager
def connect(
    url: str | None, key: str | None, work: bool = False, concurrency: int | None = None
) -> Iterator[Service]:
    """Without a URL this starts a service for the command, with a worker if it has `work`."""
    if url is None:
        with starting():
            with importing():
                if work:
                    stand_by(concurrency)
                from service.serve import embedded

            with embedded(concurrency, work) as client:
                yield Service(client)
        return
    if key and not (key.isascii() and key.isprintable()):
        stop(Exit.REFUSED, "The key has characters that no header can carry. Copy it again")
    headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
    address = url if "://" in url else f"http://{url}"
    timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=10)
    try:
        with httpx.Client(base_url=address, headers=headers, timeout=timeout) as client:
            yield Service(client)
    except httpx.InvalidURL:
        stop(Exit.REFUSED, "--url is not an address. Give one such as http://127.0.0.1:8000")
    except httpx.TransportError as error:
        host = httpx.URL(address).netloc.decode()
        stop(Exit.UNAVAILABLE, f"No service answers at {host} ({error}). Start it, or check --url")
