"""Programs that a test starts, stops and disturbs."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
# Generous, since the first run of a policy compiles it, perhaps on a loaded machine.
PATIENCE = 180


class MissingProgramError(Exception):
    pass


def find_program(name: str, *directories: Path) -> str:
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, directories)])
    if found := shutil.which(name, path=path):
        return found
    raise MissingProgramError(f"{name} is not installed")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def until[Value](condition: Callable[[], Value | None], seconds: float = PATIENCE) -> Value:
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not hold within {seconds} s")
        time.sleep(0.05)
    return value


class Process:
    """A program in a process group of its own, which can be started again after it has ended."""

    def __init__(
        self, command: Sequence[str], log: Path, environment: Mapping[str, str], **options: Any
    ) -> None:
        self.command = list(command)
        self.log = log
        self.environment = dict(environment)
        self._options = {"cwd": ROOT, **options}
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.popen = subprocess.Popen(
                self.command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )

    def is_alive(self) -> bool:
        return self.popen.poll() is None

    def wait_until(self, is_ready: Callable[[], object]) -> None:
        def ready() -> object:
            if not self.is_alive():
                raise RuntimeError(f"{self.command} ended:\n{self.log.read_text()[-3000:]}")
            return is_ready()

        until(ready)

    def children(self) -> list[int]:
        command = ["pgrep", "-P", str(self.popen.pid)]
        return [int(pid) for pid in subprocess.run(command, capture_output=True).stdout.split()]

    def peak_megabytes(self) -> int:
        status = Path(f"/proc/{self.popen.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) // 1024

    def signal_group(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self) -> None:
        if self.is_alive():
            self.signal_group(signal.SIGKILL)
        self.popen.wait()

    def stop(self, number: signal.Signals = signal.SIGTERM) -> int:
        self.popen.send_signal(number)
        return self.popen.wait(PATIENCE)
