"""Plans from the car's physics, against the real tick."""

import pytest

from tests.rig.strategy.driven import driven_s, predicted_s, race


@pytest.mark.parametrize(
    ("plan", "flags"),
    [
        ("SOFT:8,HARD:9", {"car": "f2023", "wear": 12}),
        ("INTERMEDIATE:3,WET:3", {"rain": 0.5, "mode": "practice"}),
        ("SOFT:4,SOFT:8", {"assignments": ["fuel.start_kg=3", "fuel.tank_kg=4"]}),
    ],
)
def test_a_plan_takes_as_long_as_it_does_when_driven(plan, flags):
    scenario = race(plan, track="oval", **flags)
    assert predicted_s(scenario).sum() == pytest.approx(driven_s(scenario).sum(), rel=0.005)


def test_more_wear_needs_more_stops_and_rain_needs_other_tyres(rig):
    def best(*flags):
        return rig("strategy", "--track", "paddock", "--laps", 30, *flags, "--json").json["plans"][
            0
        ]

    assert best("--wear", 0)["plan"] == "SOFT:30"
    assert best("--track", "kestrel", "--laps", 8, "--wear", 20)["stops"] > 0
    assert best("--wear", 0, "--rain", 1)["plan"] == "WET:30"
    assert best("--wear", 0, "--two-compounds")["stops"] == 1


def test_a_run_tells_its_stints_and_its_starting_tyres(rig):
    flags = "lap", "--track", "oval", "--mode", "race"
    plan = "--plan", "HARD:1,SOFT:2"
    results = rig(*flags, *plan, "--opponents", 1, "--grid", 1, "--json").json["results"]
    own = next(one for one in results if one["car"] == 0)
    assert own["stints"] == [{"compound": "HARD", "laps": 1}, {"compound": "SOFT", "laps": 2}]
    assert (own["places"][0], own["places"][2:]) == (1, [2, 2])
    assert "H1 S2" in rig(*flags, *plan).out
    (own, _) = rig(*flags, "--tyres", "hard", "--opponents", 1, "--grid", 1, "--json").json[
        "results"
    ]
    assert own["stints"] == [{"compound": "HARD", "laps": 1}]
    assert "does not go with --plan" in rig(*flags, *plan, "--tyres", "soft", status=2).err
