"""Request bodies: bounded as they arrive, and worked on away from the event loop."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from anyio import to_thread
from fastapi import Depends, Request

from service.dependencies import Parts, Service
from service.problems import Problem

LARGE_BODY_BYTES = 2**20

Value = TypeVar("Value")


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _read(request: Request, service: Parts) -> bytes:
    limit = service.settings.max.body_bytes
    too_large = Problem(
        413, f"The body is over {limit:,} bytes. Send less, or raise MANYARMS_MAX_BODY_BYTES"
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    pieces, size = [], 0
    async for piece in request.stream():
        if (size := size + len(piece)) > limit:
            raise too_large
        pieces.append(piece)
    return b"".join(pieces)


async def _json_body(request: Request, service: Service) -> bytes:
    if _media_type(request) != "application/json":
        detail = (
            "Send the header `Content-Type: application/json`; with curl, use --json @spec.json"
        )
        raise Problem(415, detail)
    return await _read(request, service)


async def _csv_body(request: Request, service: Service) -> bytes:
    if _media_type(request).startswith("multipart/"):
        detail = "Send the file itself as the body, not a form; with curl, use --data-binary @FILE"
        raise Problem(415, detail)
    return await _read(request, service)


JsonBody = Annotated[bytes, Depends(_json_body)]
CsvBody = Annotated[bytes, Depends(_csv_body)]


async def digest(service: Parts, body: bytes, work: Callable[[], Value]) -> Value:
    """Work on a body in a thread. Large ones take turns, as they need many times their size."""
    lane = service.large_bodies if len(body) > LARGE_BODY_BYTES else service.small_bodies
    return await to_thread.run_sync(work, limiter=lane)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Problem(422, f"An object has the key `{key}` twice. Keep one of them")
    return members


def parse_json(body: bytes) -> object:
    try:
        # With a callback in Python, other threads get to run while a large matrix is read.
        return json.loads(body, object_pairs_hook=_unique_keys, parse_float=lambda x: float(x))
    except ValueError as error:
        raise Problem(400, f"The body is not valid JSON: {error}") from None
    except RecursionError:
        raise Problem(400, "The body is nested too deeply") from None
