"""Slow specs keep out of the way of quick ones."""

import asyncio
import json

import pytest

from service.dependencies import Parts
from service.intake import digest_spec
from tests.support.client import TINY
from worker.settings import Settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("cases", "takes_turns"), [(2, False), (2000, True), (2001, False)], ids=["few", "many", "over"]
)
def test_a_long_sweep_takes_turns_with_large_bodies(cases, takes_turns, encoding):
    spec = TINY | {"problem": {"arms": [0.5] * 3000}, "sweep": {"seed": list(range(cases))}}
    body = json.dumps(spec).encode(encoding)

    async def large_lane_in_use():
        parts = Parts(Settings(database_url="sqlite:///unused.db"), None, None, None)
        return await digest_spec(parts, body, lambda: parts.large_bodies.borrowed_tokens > 0)

    assert asyncio.run(large_lane_in_use()) == takes_turns
