"""When compiled code is used again."""

import os
from typing import NamedTuple

import pytest

from engine.numerics import compile_cache
from engine.numerics.jit import jit_outline, kernel


@pytest.fixture(autouse=True)
def directory(monkeypatch, tmp_path):
    monkeypatch.setattr(compile_cache, "DIRECTORY", tmp_path)
    return tmp_path


def call(body="x * FACTOR", factor=2):
    """Compile afresh from text. Gives the result, and whether the code came from disk."""
    names = {"kernel": kernel, "jit_outline": jit_outline, "FACTOR": factor, "__name__": "__main__"}
    source = f"@jit_outline\ndef callee(x):\n return {body}\n"
    exec(f"{source}@kernel\ndef caller(x):\n return callee(x)", names)
    return names["caller"](10), bool(names["caller"].stats.cache_hits)


def test_code_is_compiled_again_only_if_something_that_it_reaches_has_changed():
    assert call() == (20, False)
    assert call("x * FACTOR  # A comment.\n\n") == (20, True)
    assert call("x + FACTOR") == (12, False)
    assert call(factor=3) == (30, False)


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_that_was_cut_short_is_compiled_again(directory, share):
    call()
    [file] = directory.iterdir()
    os.truncate(file, int(share * file.stat().st_size))
    assert [call(), call()] == [(20, False), (20, True)]


def test_the_order_of_an_arguments_fields_counts():
    def first(pair):
        return pair.a

    for fields, expected in (("ab", 1), ("ba", 2)):
        pair = NamedTuple("Pair", [(field, int) for field in fields])
        assert kernel(first)(pair(1, 2)) == expected


def test_the_least_recently_used_code_makes_room(directory, monkeypatch):
    call()
    [oldest] = directory.iterdir()
    monkeypatch.setattr(compile_cache, "MAX_BYTES", 1.5 * oldest.stat().st_size)
    call(factor=3)
    assert [call(factor=3), call()] == [(30, True), (20, False)]


def test_code_runs_where_nothing_can_be_written(directory, monkeypatch):
    (directory / "file").touch()
    monkeypatch.setattr(compile_cache, "DIRECTORY", directory / "file")
    assert [call(), call()] == [(20, False), (20, False)]


def test_compiling_ahead_passes_over_what_another_process_has_begun(directory):
    call()
    [file] = directory.iterdir()
    file.rename(file.with_suffix(".begun")).write_text(str(os.getppid()))
    with compile_cache.IS_AHEAD.set(True), pytest.raises(InterruptedError):
        call()
    os.utime(file.with_suffix(".begun"), (0, 0))
    assert call() == (20, False)
