"""How commands end. Scripts rely on these codes."""

import sys
from enum import IntEnum
from typing import NoReturn

import typer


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
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def tell(message: str) -> None:
    """Speak to the person, and leave standard output to the results."""
    print(plain(message), file=sys.stderr, flush=True)


def stop(code: Exit, message: str) -> NoReturn:
    tell(message)
    raise typer.Exit(code)
