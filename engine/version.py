"""Names this exact engine, since any change to it may change numbers."""

import hashlib
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parent


def fingerprint(*patterns: str) -> str:
    """A hash of the engine's sources that match, and of the libraries that compute for them."""
    digest = hashlib.sha256(" ".join(map(version, ("numba", "numpy", "scipy"))).encode())
    for source in sorted(source for pattern in patterns for source in ROOT.glob(pattern)):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


ENGINE_VERSION = f"{version('manyarms')}+{fingerprint('**/*.py')}"
