"""Logs on standard error: one JSON object a line, or plain text on a terminal."""

import json
import logging
import re
import sys
from datetime import UTC, datetime

FIELDS = ("experiment", "chunk")
_PASSWORD = re.compile(r"(://[^\s:/@]*:)[^\s@]+(?=@)|(password=)[^\s&]+")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = _PASSWORD.sub(r"\1\2***", super().format(record))
        fields = {name: getattr(record, name) for name in FIELDS if hasattr(record, name)}
        time = datetime.fromtimestamp(record.created, UTC)
        if sys.stderr.isatty():
            details = (f"{name}={value}" for name, value in fields.items())
            return " ".join((f"{time.astimezone():%X}", record.levelname, message, *details))
        head = {"time": time.isoformat(), "level": record.levelname, "logger": record.name}
        return json.dumps({**head, "message": message, **fields})


def configure_logs(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("service", "worker"):
        logging.getLogger(package).setLevel(level)
    if level == "DEBUG":
        logging.getLogger("uvicorn.access").setLevel(logging.INFO)
