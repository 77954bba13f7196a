"""The web page and the API's documentation. Neither loads anything from another host."""

import subprocess
import sys
from functools import cache
from importlib.metadata import version

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

FILES = StaticFiles(packages=[("service", "web"), ("fastapi_offline", "static")])
HEADERS = {
    # Browsers ask each time whether a file has changed, so an upgrade never mixes versions.
    "Cache-Control": "no-cache",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}


@router.get("/")
async def page(request: Request) -> Response:
    return await static_file(request, "index.html")


@router.get("/docs")
async def docs(request: Request) -> Response:
    return await static_file(request, "docs.html")


@cache
def _vega_bundle() -> bytes:
    # Bundling holds the GIL for over a second, which would stall every other request.
    program = "import sys, vl_convert as v; sys.stdout.buffer.write(v.javascript_bundle().encode())"
    return subprocess.run([sys.executable, "-Pc", program], capture_output=True, check=True).stdout


@router.get("/static/vega.js")
def vega(request: Request) -> Response:
    """Vega, Vega-Lite and Vega-Embed, in the versions that the command line exports with."""
    headers = HEADERS | {"ETag": f'"{version("vl-convert-python")}"'}
    if headers["ETag"] in request.headers.get("If-None-Match", ""):
        return Response(status_code=304, headers=headers)
    return Response(_vega_bundle(), media_type="text/javascript", headers=headers)


@router.get("/static/{path:path}")
async def static_file(request: Request, path: str) -> Response:
    response = await FILES.get_response(path, request.scope)
    response.headers.update(HEADERS)
    return response
