"""How commands end. Scripts rely on these codes."""

import re
import sys
from enum import IntEnum
from typing import NoReturn

import typer

# Control characters but the line feed, and those that reverse the direction of text.
STEERING = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Exit(IntEnum):
    FAILED = 1
    """The experiment failed or was cancelled."""
    REFUSED = 2
    """The command line, spec, file or id is wrong."""
    UNAVAILABLE = 3
    """The service cannot start, cannot be reached, is too busy or wants a key."""
    UNFINISHED = 4
    """The experiment is still queued or running."""
    INTERRUPTED = 130


def plain(text: str) -> str:
    """Text that cannot steer a terminal."""
    return STEERING.sub(" ", text)


def tell(message: str) -> None:
    """Speak to the person, and leave standard output to the results."""
    print(plain(message), file=sys.stderr, flush=True)


def stop(code: Exit, message: str) -> NoReturn:
    tell(message)
    raise typer.Exit(code)
