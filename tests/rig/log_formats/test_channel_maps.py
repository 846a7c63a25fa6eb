from pathlib import Path

import pytest

from rig.logs.log import open_log
from tests.support import write

ROWS = "0,10,0\n0.1,11,50\n0.2,12,100\n0.3,13,100\n"


@pytest.mark.parametrize(
    ("source", "export"),
    [("a.csv", "a.parquet"), ("a.csv", "a.ld"), ("a.txt", "a.csv"), ("a.txt", "a.parquet")],
)
@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("time_s,speed_mps,throttle", "throttle"),
        ("time_s,gear,throttle", "throttle"),
        ("Time,Speed (m/s),Gas", "Gas"),
    ],
)
def test_a_map_is_applied_to_its_log_and_not_again_to_the_export(
    rig, source, export, header, column
):
    write(source, f"{header}\n{ROWS}")
    write("a.channels.toml", f'[channels]\nthrottle = "{column}:%"')
    rig("export", source, export)
    for name in (source, export):
        assert open_log(name).channels["throttle"] == pytest.approx([0, 0.5, 1, 1])


def test_an_export_whose_log_has_gone_is_not_mapped_but_may_lose_a_channel(rig):
    write("a.csv", f"time_s,gear,throttle\n{ROWS}")
    write("a.channels.toml", '[channels]\nthrottle = "throttle:%"')
    rig("export", "a.csv", "a.parquet")
    Path("a.csv").unlink()
    write("a.channels.toml", '[channels]\nthrottle = "throttle:%"\ngear = ""')
    channels = open_log("a.parquet").channels
    assert (channels["throttle"].max(), "gear" in channels) == (1, False)


def test_a_log_keeps_its_map_beside_another_log_of_its_name():
    write("a.csv", f"time_s,gear,gas\n{ROWS}")
    write("a.gpx", "<gpx/>")
    write("a.channels.toml", '[channels]\nthrottle = "gas:%"')
    assert open_log("a.csv").channels["throttle"].max() == 1


def test_a_brake_pressure_in_percent_is_the_brake():
    write("a.csv", f"Time,Speed (m/s),Brake Pressure (%)\n{ROWS}")
    assert open_log("a.csv").channels["brake"] == pytest.approx([0, 0.5, 1, 1])
