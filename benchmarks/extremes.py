"""Estimates against what a worker really takes, for specs of extreme shapes. It needs Linux.

A drawn spec that is refused for its size is drawn smaller, until it fits or has shrunk to nothing.
"""

import ctypes
import multiprocessing
import os
import re
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import NamedTuple

import sqlalchemy as sa

from benchmarks.extreme_specs import FAMILIES, extreme_spec
from benchmarks.tables import table
from engine.experiment import Experiment, SizeEstimate
from engine.spec.errors import SpecError
from engine.spec.limits import Limits
from tests.support.client import Json
from worker.runner import Runner
from worker.settings import Settings
from worker.store import experiments
from worker.store.database import Database

SPECS, SEED = int(os.environ.get("EXTREMES", 300)), int(os.environ.get("EXTREMES_SEED", 1))
LIMITS = Limits(cpu_seconds=1, memory_bytes=2**30)
MEMORY_CAP, TIME_CAP = 4 * 2**30, 15


class Use(NamedTuple):
    seconds: float
    memory: float
    disk: float


# What any experiment may take beyond its estimate, and by what factor it may pass that.
ALLOWANCE, FACTOR = Use(0.3, 64 * 2**20, 2**20), Use(5, 2, 2)


def _status_bytes(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _work(spec: Json, report: Connection) -> None:
    cap = _status_bytes("VmData") + MEMORY_CAP
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings.model_validate({"database_url": f"sqlite:///{folder}/manyarms.db"})
        with closing(Database(settings)) as database:
            database.migrate()
            experiment = Experiment(spec)
            record = experiments.submit(database, experiment, list(experiment.chunks()), None, 1)
            pages = sa.text("PRAGMA page_count")
            Path("/proc/self/clear_refs").write_text("5")
            memory, disk = _status_bytes("VmHWM"), database.scalar(pages)
            signal.setitimer(signal.ITIMER_VIRTUAL, TIME_CAP)
            start = time.thread_time()
            Runner(database, 60, ctypes.c_bool(False), 1).work()
            seconds, ended = time.thread_time() - start, experiments.find(database, record.id)
            assert ended
            assert ended.status == "succeeded", ended.error
            disk = 4096 * (database.scalar(pages) - disk)
            report.send(Use(seconds, _status_bytes("VmHWM") - memory, disk))


def _measured(spec: Json) -> Use:
    """In a process of its own."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(spec, theirs))
    process.start()
    process.join()
    use: Use = ours.recv() if ours.poll() else Use(TIME_CAP, 0, 0)
    return use


def _accepted(spec: Json, refusals: list[float]) -> SizeEstimate | None:
    while True:
        start = time.process_time()
        try:
            return Experiment.accept(spec, {}.get, LIMITS)[1]
        except SpecError as error:
            refusals.append(time.process_time() - start)
            sizes = [name for name in ("horizon", "runs") if spec.get(name, 0) > 20]
            if "MANYARMS_MAX" not in str(error) or not sizes:
                return None
            spec[max(sizes, key=spec.__getitem__)] //= 4


def _is_within(ratios: Use) -> bool:
    return all(ratio <= factor for ratio, factor in zip(ratios, FACTOR, strict=True))


def _ratios(spec: Json, estimate: SizeEstimate) -> Use:
    expected = Use(estimate.cpu_seconds, estimate.memory_bytes, estimate.disk_bytes)
    for _ in range(2):  # The first time may have compiled.
        terms = zip(_measured(spec), ALLOWANCE, expected, strict=True)
        ratios = Use(*(used / (allowed + own) for used, allowed, own in terms))
        if _is_within(ratios):
            return ratios
    brief = re.sub(r"\[[-\d.e, \[\]]{60,}\]", "[…]", str(spec))
    print(f"{ratios} of {expected}: {brief[:120]} … {brief[-260:]}", file=sys.stderr, flush=True)
    return ratios


def report() -> Iterator[str]:
    rows = []
    for family in os.environ.get("EXTREMES_OF", " ".join(FAMILIES)).split():
        chance, refusals, ratios = Random(f"{SEED} {family}"), [0.0], []
        while len(ratios) < SPECS // len(FAMILIES):
            if estimate := _accepted(spec := extreme_spec(chance, family), refusals):
                if not ratios:
                    Experiment(spec).compile(slice(1))  # so that children inherit the compiler
                ratios.append(_ratios(spec, estimate))
        worst = [f"{max(column):.1f}×" for column in zip(*ratios, strict=True)]
        past = sum(not _is_within(own) for own in ratios)
        rows.append(
            [family, len(ratios), *worst, past, len(refusals) - 1, f"{max(refusals):.2f} s"]
        )
    header = ["Family", "Run", "Time", "Memory", "Disk", "Past the bounds", "Refusals", "Slowest"]
    yield table(f"The worst ratios of use to estimate, seed {SEED}", header, rows)
