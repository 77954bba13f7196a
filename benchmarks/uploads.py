"""How long a log takes to upload, beside the time that polars needs to read it."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from benchmarks.service import seconds
from benchmarks.tables import table
from tests.support.deployment import Deployment

LINKS = np.array(["wifi", "lte", "satellite", "fibre"])


def probe_log(rows: int, seed: int) -> bytes:
    rng, row = np.random.default_rng(seed), np.arange(rows)
    milliseconds = (
        1_770_000_000_000 + row // 4 * 60_000 + row % 4 * 200 + rng.integers(99, size=rows)
    )
    rtt = pl.Series(rng.lognormal(3, 1, rows).round(2)).cast(pl.String)
    columns = {
        "time": pl.from_epoch(pl.Series(milliseconds), "ms"),
        "link": LINKS[row % 4],
        "rtt_ms": rtt.set(pl.Series(rng.random(rows) < 0.01), "timeout"),
    }
    return pl.DataFrame(columns).write_csv().encode()


def visitor_log(rows: int, seed: int) -> bytes:
    """With no dates to parse, which is most of polars' work on a probe log."""
    rng = np.random.default_rng(seed)
    variants, bought = rng.choice(["A", "B"], rows), rng.integers(2, size=rows)
    log = pl.DataFrame({"id": np.arange(rows), "variant": variants, "bought": bought})
    return log.write_csv().encode()


def _row(make: Callable[[int, int], bytes], rows: int) -> list[str]:
    own, plain, replies = [], [], []
    with Deployment("embedded") as service:
        post = service.client.post
        post("/v1/datasets", content=probe_log(100, 0))
        idle = service.api.peak_megabytes()
        for seed in range(3 if rows <= 10**6 else 1):
            log = make(rows, seed)
            plain.append(
                seconds(partial(pl.read_csv, log, try_parse_dates=True, null_values="timeout"))
            )
            own.append(seconds(lambda log=log: replies.append(post("/v1/datasets", content=log))))
        figures = [
            make.__name__.replace("_", " "),
            f"{rows:,}",
            f"{len(log) / 1e6:.0f}",
            f"{min(plain):.3f}",
            f"{min(own):.3f}",
        ]
        if not replies[-1].is_success:
            return [*figures, f"refused with {replies[-1].status_code}", ""]
        memory = service.api.peak_megabytes() - idle
    return [*figures, f"{min(own) / min(plain):.1f}×", str(memory)]


def report() -> Iterator[str]:
    header = ["File", "Rows", "MB", "polars, s", "Upload, s", "Ratio", "Memory, MB"]
    rows = [_row(probe_log, size) for size in (10**5, 10**6, 10**7)]
    rows += [_row(visitor_log, size) for size in (10**6, 6 * 10**6)]
    yield table("Uploads", header, rows)
