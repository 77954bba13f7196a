"""The whole service as real processes, for tests and benchmarks."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Literal, Self

import httpx
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import PATIENCE, Process, free_port
from tests.support.servers import Postgres, Redis

Mode = Literal["embedded", "distributed"]

MANYARMS = [str(Path(sys.executable).with_name("manyarms"))]
SABOTAGED = [sys.executable, "-m", "tests.support.sabotage"]


def clean_environment(**settings: object) -> dict[str, str]:
    """This process's environment, with only these MANYARMS_* settings."""
    inherited = {key: value for key, value in os.environ.items() if "MANYARMS_" not in key}
    return inherited | {f"MANYARMS_{key}": str(value) for key, value in settings.items()}


class Deployment:
    """Embedded is one `manyarms serve` on SQLite. Distributed adds Redis, PostgreSQL and workers.

    Keywords in capitals become MANYARMS_* settings.
    """

    def __init__(
        self,
        mode: Mode,
        workers: int = 2,
        concurrency: int | None = None,
        program: Sequence[str] = MANYARMS,
        **settings: object,
    ) -> None:
        self.mode = mode
        self.workers: list[Process] = []
        self._worker_count = workers if mode == "distributed" else 0
        self._concurrency = concurrency or (1 if mode == "distributed" else 2)
        self._program = program
        self._settings = settings

    def __enter__(self) -> Self:
        with ExitStack() as self._cleanup:
            self._start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def _start(self) -> None:
        keep = self._cleanup.enter_context
        self.directory = Path(keep(tempfile.TemporaryDirectory(prefix="manyarms-")))
        settings: dict[str, object] = {"DATABASE_URL": f"sqlite:///{self.directory}/manyarms.db"}
        if self.mode == "distributed":
            self.redis = keep(closing(Redis(self.directory)))
            self.postgres = keep(closing(Postgres()))
            settings = {"DATABASE_URL": self.postgres.new_database(), "BROKER_URL": self.redis.url}
        settings |= self._settings
        self.database_url = str(settings["DATABASE_URL"])
        self.environment = clean_environment(**settings)

        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        key = str(settings.get("API_KEYS", "")).partition(",")[0]
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.client = keep(
            httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False)
        )
        self.api = self._launch("api", "serve", "--port", str(port))
        for _ in range(self._worker_count):
            self.add_worker()
        self.wait_until_ready()

    def _launch(self, name: str, *arguments: str, **variables: str) -> Process:
        command = [*self._program, *arguments, "--concurrency", str(self._concurrency)]
        process = Process(command, self.directory / f"{name}.log", self.environment | variables)
        self._cleanup.callback(process.kill)
        return process

    def add_worker(self, **variables: str) -> Process:
        self.workers.append(self._launch(f"worker-{len(self.workers)}", "worker", **variables))
        return self.workers[-1]

    def wait_until_ready(self) -> None:
        """Until the API answers and all running workers have reported."""
        running = [worker for worker in self.workers if worker.is_alive()]

        def is_ready() -> bool:
            try:
                slots = self.client.get("/readyz").json().get("worker_slots", -1)
            except httpx.TransportError:
                return False
            return bool(slots >= len(running) * self._concurrency)

        for process in (self.api, *running):
            process.wait_until(is_ready)

    def query(self, statement: str, **parameters: object) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        with sa.create_engine(self.database_url, poolclass=sa.NullPool).connect() as connection:
            return connection.execute(sa.text(statement), parameters).all()

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return next(s.value for s in samples if (s.name, s.labels) == (f"manyarms_{name}", labels))

    def logs(self) -> str:
        """All that the API and the workers have written."""
        return "".join(process.log.read_text() for process in (self.api, *self.workers))
