"""A container's health check: `python -m worker.health` fails unless a worker here is reporting."""

import sys

from worker.settings import load_settings
from worker.store.database import Database
from worker.store.workers import slots_on_this_host

if __name__ == "__main__" and not slots_on_this_host(Database(load_settings())):
    sys.exit("No worker on this host has reported within its lease")
