"""Other programs' tables of laps, as people save and mistype them."""

import unicodedata

import numpy as np
import pytest

from rig.base.errors import InputError
from rig.study.analysis.lap_table import from_table
from tests.rig.study.synthetic import crossover, table
from tests.support import write


@pytest.fixture
def lines():
    laps = crossover(np.random.default_rng(5), [-0.7, 0], 4).laps
    return table(laps).read_text().replace('"', "").replace("P1", "Invité").splitlines()


def reported(rig, lines):
    return rig("study", "report", write("t.csv", "\n".join(lines)), "--json").json


def test_other_programs_marks_and_spellings_change_nothing(rig, lines):
    plain = reported(rig, lines)
    assert (plain["drivers"], plain["warnings"]) == (4, [])
    marks = ["-", "0.0", "0", "NA", ".", "#N/A", "#NULL!", "FALSE", "", "<NA>", "NaN", " "] * 4
    missing = [
        f"P4,{90 + n},on,{mark}"
        for n, mark in enumerate(["NA", ".", "#N/A", "#NULL!", "-", "#DIV/0!"])
    ]
    for changed in (
        [f"{line},{mark}" for line, mark in zip(lines, ["left_out", *marks])],
        [line.replace(",on,", ",1,").replace(",off,", ",0.0,") for line in lines],
        [
            lines[0].replace("audio", "Condition"),
            *(line.replace(",on,", ",ON,") for line in lines[1:]),
        ],
        [*(unicodedata.normalize("NFD", line).upper() for line in lines[:7]), *lines[7:]],
        [*lines, *missing, "P4,99,NA,NA"],
    ):
        report = reported(rig, changed)
        assert (report["effect_s"], report["drivers"], report["warnings"]) == (
            plain["effect_s"],
            4,
            [],
        )


def test_a_table_may_give_reasons_for_leaving_laps_out():
    text = "driver,lap,audio,time_s,left_out\nP1,1,on,90,false\np1,2,on,91,1.0\nP1,3,off,92,rain"
    assert [lap.left_out for lap in from_table(write("t.csv", text)).laps] == [
        "",
        "marked in the table",
        "rain",
    ]


def test_slips_in_a_table_get_a_warning_that_names_their_lines(rig, lines):
    def in_ms(rows):
        return [line.replace(".", "") for line in rows]

    for changed, kind, words in (
        (
            [*lines[:19], *(x.replace("P2", "P2.") for x in lines[19:25]), *lines[25:]],
            "similar-names",
            "lines 20 to 25",
        ),
        (
            [*lines[:19], *(x.replace("P2", "p 02") for x in lines[19:25]), *lines[25:]],
            "similar-names",
            "lines 14 to 19",
        ),
        ([*lines[:14], *in_ms(lines[14:15]), *lines[15:]], "outlier", "line 15"),
        (in_ms(lines), "units", "lines 2 to 49"),
        ([*lines[:37], *in_ms(lines[37:])], "units", "lines 38 to 49"),
        ([*lines, "P4,99,NA,91.0"], "missing", "line 50"),
    ):
        warnings = reported(rig, changed)["warnings"]
        assert any(one["kind"] == kind and words in one["text"] for one in warnings), warnings


def test_a_misspelt_condition_is_named_and_a_misspelt_column_is_refused(tmp_path):
    rows = [
        f"P{driver},{lap},{'wet' if (driver + lap) % 2 else 'dry'},9{lap}.{driver}"
        for driver in range(3)
        for lap in range(1, 5)
    ]
    path = tmp_path / "laps.csv"
    path.write_text("\n".join(["driver,lap,condition,time_s", *rows, "P2,5,wte,90.1"]))
    assert "'wte' (line 14)" in from_table(path).cautions[0].text
    path.write_text("\n".join(["driver,lap,condition,time_s,leftout", *(f"{r},0" for r in rows)]))
    with pytest.raises(InputError, match="Rename it left_out"):
        from_table(path)
    path.write_text(path.read_text().replace("leftout", "Excluded"))
    assert "excluded leaves out no lap" in from_table(path).cautions[-1].text


def test_a_reason_among_marks_leaves_out_just_its_lap_and_the_report_says_so(rig, lines):
    marks = ["left_out", "-", "spin", *["-", ""] * len(lines)]
    marked = [f"{line},{mark}" for line, mark in zip(lines, marks)]
    effects_s = [reported(rig, one)["effect_s"] for one in (lines, lines[:2] + lines[3:], marked)]
    assert effects_s[0] != effects_s[1] == effects_s[2]
    assert "Laps left out: 1 (spin)." in rig("study", "report", "t.csv").out


@pytest.fixture
def crossed():
    laps = crossover(np.random.default_rng(6), [-2, 0, 3, 5]).laps
    cells = {"a": "dry,on", "b": "dry,off", "c": "wet,on", "d": "wet,off"}
    laps = [lap._replace(condition=cells[lap.condition]) for lap in laps]
    return table(laps, column="condition,audio").read_text().splitlines()


def test_condition_and_audio_are_crossed_factors(rig, crossed):
    report = reported(rig, crossed)
    assert [one["first"] for one in report["factors"]][:2] == ["condition dry", "audio on"]
    assert [one["effect"] for one in report["factors"]] == pytest.approx([-5, -2, 0], abs=0.4)
    assert "audio on minus audio off was -" in report["conclusion"]


def test_a_factor_with_a_cell_that_nobody_drove_is_not_estimated(rig, crossed):
    report = reported(rig, [line for line in crossed if "wet,off" not in line])
    assert (len(report["contrasts"]), report["factors"]) == (3, [])
    assert any("audio on minus audio off" in one["text"] for one in report["warnings"])


def test_audio_that_only_repeats_the_condition_is_no_factor(rig, lines):
    both = [line.replace(",on,", ",loud,on,").replace(",off,", ",silent,off,") for line in lines]
    report = reported(rig, ["driver,lap,condition,audio,time_s", *both[1:]])
    assert (list(report["conditions"]), report["factors"]) == (["loud", "silent"], [])
    assert [one["kind"] for one in report["warnings"]] == ["not-estimated"]
    dry = [line.replace(",o", ",dry,o") for line in lines[1:]]
    report = reported(rig, ["driver,lap,condition,audio,time_s", *dry])
    assert report["effect_s"] == reported(rig, lines)["effect_s"]


def test_rows_of_means_and_totals_are_no_drivers(rig):
    young, old = (
        ["Max,young,1", "SD,young,3", "Mean Joe,young,2.5"],
        ["average 7,old,-1", "B,old,-4"],
    )

    def report(*rows):
        path = write("t.csv", "\n".join(["driver,group,error", *rows]))
        return rig("study", "report", path, "--outcome", "error", "--json").json

    plain = report(*young, *old)
    assert (plain["drivers"], plain["warnings"]) == (5, [])
    for of_young, of_old in (
        (["Mean young,young,2.2"], ["Mean of old,old,-2.5"]),
        (["Mean,young,2.2", "S.D.,young,1"], ["n,old,2", "Mean,old,-2.5"]),
        ([",young Average,2.2"], [",old Average,-2.5", ",Grand Average,0.3"]),
    ):
        found = report(*young, *of_young, *old, *of_old)
        assert found["groups"] == plain["groups"]
        assert "(line 5)" in found["warnings"][0]["text"]


def test_a_row_for_each_driver_under_a_column_of_conditions_is_pointed_to_groups():
    path = write("t.csv", "driver,condition,error\nA,loud,1\nB,loud,2\nC,quiet,4\nD,quiet,3")
    with pytest.raises(InputError, match="name that column `group`"):
        from_table(path, "error")


@pytest.mark.parametrize(("between", "mark"), [(",", "."), (";", ",")])
def test_a_number_is_one_name_however_many_zeros_end_it(between, mark):
    rows = "driver group error|7 1 1|7.0 1.0 2|8 1.00 4|1.1 1.5 3|1.10 1.50 5|9 15 2|10 15.0 6"
    text = rows.replace(" ", between).replace(".", mark).replace("|", "\n")
    data = from_table(write("t.csv", text), "error")
    assert data.groups == {
        "1": ["7", "8"],
        f"1{mark}5": [f"1{mark}1", f"1{mark}10"],
        "15": ["9", "10"],
    }
    assert data.cautions == []
