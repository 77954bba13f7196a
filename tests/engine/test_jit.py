"""Where compiled code is kept."""

from pathlib import Path

from engine import jit


def test_each_family_has_a_directory_named_by_its_sources(monkeypatch, tmp_path):
    monkeypatch.setattr(jit, "_CACHE_ROOT", tmp_path)
    directories = {
        Path(jit._cache_directory.__wrapped__(name)) for name in ("markov", "stochastic")
    }
    assert directories == set(tmp_path.iterdir())
    assert len(directories) == 2


def test_an_unusable_cache_gives_way_to_a_fresh_directory(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr(jit, "_CACHE_ROOT", tmp_path / "file")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    directory = Path(jit._cache_directory.__wrapped__("markov"))
    assert (directory.parent, list(directory.iterdir())) == (tmp_path, [])
