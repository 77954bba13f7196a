"""Running the API: as a server, or inside the process of a command."""

import gc
import logging
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import httpx
import uvicorn
from pydantic import SecretStr

from service.access import is_loopback
from service.app import create_app
from service.dependencies import Parts
from service.waiting import Waiters
from worker.broker import Waker, celery_app
from worker.embedded import EmbeddedWorker
from worker.logs import configure_logs
from worker.runner import pin_blas, usable_cores
from worker.settings import Settings, StartupError, load_settings
from worker.store.database import Database

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    """The API over an up-to-date database, with a worker of its own if it is given slots."""

    def __init__(self, settings: Settings, slots: int, stays: bool = False) -> None:
        pin_blas()
        # A request gives up the GIL some twenty times, and by default waits 5 ms to get it back.
        sys.setswitchinterval(0.0005)
        self._database = database = Database(settings)
        database.await_server()
        database.migrate()
        self._worker = EmbeddedWorker(database, settings, slots, stays) if slots else None
        broker_url = settings.broker_url and settings.broker_url.get_secret_value()
        self._waker = self._worker.waker if self._worker else Waker(celery_app(broker_url or None))
        self._waiters = Waiters(database)
        app = create_app(Parts(settings, database, self._waker, self._waiters))
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=2,
            )
        )
        gc.freeze()  # or each full collection stalls requests to walk through the libraries

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._waiters.close()
        await super().shutdown(sockets)

    def close(self) -> None:
        self._waker.close()
        if self._worker:
            self._worker.stop()
        self._database.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise StartupError(f"Cannot listen: {error}. Choose another --host or --port") from None


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(host: str, port: int, concurrency: int | None) -> None:
    """Serve until SIGTERM or Ctrl-C, and then end the process."""
    settings = load_settings()
    if not (settings.api_keys or is_loopback(host)):
        raise StartupError(
            f"Anyone who can reach `{host}` could use the service. Set MANYARMS_API_KEYS, or "
            "listen on 127.0.0.1"
        )
    configure_logs(settings.log_level)
    listener = _listen(host, port)
    slots = 0 if settings.broker_url else concurrency or usable_cores()
    with closing(_Server(settings, slots, stays=True)) as server:
        # uvicorn raises the signal again once it has stopped, which would skip the worker's stop.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        workers = f"{slots} embedded worker threads" if slots else "workers on Redis"
        log.info("Serving on %s, with %s", _url(listener), workers)
        server.run([listener])
    # All is saved, and Python would wait for any thread that is compiling or replaying.
    os._exit(0)


@contextmanager
def embedded(concurrency: int | None = None, work: bool = True) -> Iterator[httpx.Client]:
    """A client of a private service in this process, on the configured database."""
    key = secrets.token_urlsafe()
    settings = load_settings().model_copy(update={"api_keys": [SecretStr(key)]})
    configure_logs("WARNING")
    slots = (concurrency or usable_cores()) if work else 0
    with _listen("127.0.0.1", 0) as listener, closing(_Server(settings, slots)) as server:
        headers = {"Authorization": f"Bearer {key}"}
        # There is no TLS, so skip the slow loading of certificates.
        client = httpx.Client(
            base_url=_url(listener), headers=headers, timeout=None, trust_env=False, verify=False
        )
        thread = threading.Thread(target=server.run, args=[[listener.dup()]], daemon=True)
        thread.start()
        try:
            with client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
