"""Files as people save them."""

import contextlib
import csv
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from calibration.profile_store import load_profile
from rig.base import folders, tables
from rig.base.documents import read_document
from rig.base.errors import InputError
from rig.base.shell import for_shell
from rig.base.tables import read_table, write_table
from rig.lab.jump_spec import JumpSpec
from rig.study.analysis.lap_table import from_table
from rig.study.design.protocol import Protocol
from rig.world.car import load_car
from tests.support import ROOT, write
from track.circuit import load_circuit
from track.importing import import_track

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
SAMPLES = ROOT / "tests" / "samples" / "1"
in_one_folder = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150
)


@in_one_folder
@given(
    rows=st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 2), min_size=1, max_size=5),
    encoding=st.sampled_from(ENCODINGS),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from(["", "Zoë's laps, 2026", "# notes"]),
    order=st.permutations(range(3)),
    case=st.sampled_from([str.upper, str.title, lambda name: f" {name} "]),
    commas=st.booleans(),
)
def test_a_table_reads_the_same_however_it_was_saved(
    rows, encoding, delimiter, ending, title, order, case, commas
):
    point = "," if commas and delimiter != "," else "."
    text = io.StringIO()
    cells = [
        [*map(case, ("x_m", "y_m", "note"))],
        *([*(repr(n).replace(".", point) for n in row), "a, b; é"] for row in rows),
    ]
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(
        [line[n] for n in order] for line in cells
    )
    path = Path("thé file.csv")
    path.write_bytes((title + ending + text.getvalue()).encode(encoding))
    table = read_table(path, ("x_m", "y_m"))
    assert list(zip(table.numbers("x_m"), table.numbers("y_m"))) == rows


READERS = {
    folders.shipped("cars") / "f2000.toml": load_car,
    folders.shipped("tracks") / "oval.toml": lambda path: load_circuit(path).spec,
    folders.shipped("labs") / "skydive.toml": lambda path: read_document(path, JumpSpec),
    ROOT / "tests" / "calibration" / "g29.toml": lambda path: load_profile(path).profile,
    SAMPLES / "studies" / "s" / "protocol.toml": lambda path: read_document(path, Protocol),
}


@pytest.mark.parametrize("encoding", ENCODINGS[1:3])
@pytest.mark.parametrize("source", READERS, ids=lambda path: path.name)
def test_a_toml_file_reads_the_same_from_windows(source, encoding):
    path = Path("ma copie é.toml")
    path.write_bytes(
        source.read_text("utf-8")
        .replace("\n", "\r\n")
        .replace("format =", "FORMAT =")
        .replace('"formula"', '"Formula"')
        .replace('"abba"', '"ABBA"')
        .replace('"wheel"', '"Wheel"')
        .encode(encoding)
    )
    assert READERS[source](path) == READERS[source](source)


TEXTS = {
    "a.csv": ("driver,lap,audio,time_s\nP1,1,on,90.5\nP1,2,off,91\n", from_table),
    "b.csv": ("x_m,y_m\n0,0\n300,0\n300,300\n0,300\n", import_track),
    "c.geojson": (
        '{"type":"LineString","coordinates":[[9,45],[9.01,45],[9.01,45.01],[9,45.01]]}',
        import_track,
    ),
    "d.gpx": (
        '<gpx><trk><trkpt lon="9" lat="45"/><trkpt lon="9.1" lat="45"/></trk></gpx>',
        import_track,
    ),
    **{
        f"e{n}.toml": (path.read_text("utf-8"), read)
        for n, (path, read) in enumerate(READERS.items())
    },
}


@settings(in_one_folder, max_examples=400)
@given(
    name=st.sampled_from(sorted(TEXTS)),
    share=st.floats(0, 1),
    cut=st.integers(0, 12),
    junk=st.binary(max_size=6)
    | st.sampled_from([b"nan", b"-", b"1e999", b'"', b"[", b"0", b",", b"\n"]),
)
def test_a_damaged_file_is_read_or_refused_by_name(name, share, cut, junk):
    text, read = TEXTS[name]
    data, at = text.encode(), int(share * len(text))
    Path(name).write_bytes(data[:at] + junk + data[at + cut :])
    place = name
    try:
        read(Path(name))
    except InputError as error:
        place = error.place
    assert name in place


def test_ambiguous_and_oversized_tables_are_refused_with_the_cause(monkeypatch):
    for text, words in (
        ("x_m,y_m\n1,5,2,5", "decimals with a point"),
        ('x_m,y_m\n"1,234",2', "thousands separator"),
        ("x_m,y_m\n#DIV/0!,2\n1,2", "line 2, x_m"),
        ("x_m,X_M,y_m\n1,2,3", "two columns"),
    ):
        with pytest.raises(InputError, match=words):
            read_table(write("t.csv", text), ("x_m", "y_m")).numbers("x_m")
    monkeypatch.setattr(tables, "LIMIT_MB", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_table(write("t.csv", "1,2\n" * 300_000), ("x_m",))


def test_names_are_taken_neither_for_comments_nor_for_decimals():
    text = "driver;time_s\n# a note; in passing\n#7;90,5\nA. B.;91,25\n#the end\n"
    table = read_table(write("t.csv", text), ("driver", "time_s"))
    assert table.cells["driver"] == ["#7", "A. B."]
    assert table.numbers("time_s").tolist() == [90.5, 91.25]


def test_written_text_is_never_a_formula_and_numbers_stay_numbers():
    write_table(Path("t.csv"), ("a", "b"), [("=1+1", -2.5), (" @x", np.nan)])
    assert Path("t.csv").read_text() == "a,b\n'=1+1,-2.5\n' @x,\n"


def test_a_failed_write_leaves_the_old_file():
    def rows():
        yield ("new",)
        raise KeyboardInterrupt

    write("t.csv", "old")
    with contextlib.suppress(KeyboardInterrupt):
        write_table(Path("t.csv"), ("a",), rows())
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("word", "on_posix", "on_windows"),
    [
        ("pilot-2", "pilot-2", "pilot-2"),
        ("R&D", "'R&D'", '"R&D"'),
        ("C:\\my study\\", "'C:\\my study\\'", '"C:\\my study\\\\"'),
        ('v=Speed|"mph"', "'v=Speed|\"mph\"'", '"v=Speed|""mph"""'),
    ],
)
def test_a_printed_word_is_quoted_for_the_systems_shell(monkeypatch, word, on_posix, on_windows):
    for platform, quoted in (("linux", on_posix), ("win32", on_windows)):
        with monkeypatch.context() as patch:
            patch.setattr("sys.platform", platform)
            assert for_shell(word) == quoted
