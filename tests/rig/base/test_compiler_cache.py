import pytest

from rig.base import jit


def double(number):
    return 2 * number


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:-100] + bytes(8) + data[-92:],
    ],
    ids=["emptied", "cut", "zeroed", "overwritten"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path, monkeypatch, files, damage):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def comes_from_the_cache():
        compiled = jit.jit(double)
        assert compiled(21) == 42
        return bool(compiled.stats.cache_hits)

    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]
    (path,) = tmp_path.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]
