"""Print the named benchmarks as Markdown, or all but the long `soak` and `extremes`."""

import os
import sys
from importlib import import_module

BENCHMARKS = (
    "everyday",
    "policies",
    "decisions",
    "multiplayer",
    "shapes",
    "peers",
    "markov",
    "restless",
    "contextual",
    "service",
    "uploads",
    "load",
    "large",
    "startup",
)

# Figures are per core. BLAS reads this when it is first imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

for name in sys.argv[1:] or BENCHMARKS:
    for section in import_module(f"benchmarks.{name}").report():
        print(section, flush=True)
