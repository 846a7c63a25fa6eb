import pytest

from rig.base.errors import InputError
from rig.drivers.pit_plan import PlannedStint, parse_plan, plan_text


@pytest.mark.parametrize(
    "text",
    [
        "MEDIUM:20,HARD:37",
        " medium : 20 , Hard:37, ",
        "medium:20 hard:37",
        "M:20;H:037",
        "M20 H37",
        "medium 20, hard 37",
        "MEDIUM\N{FULLWIDTH COLON}20\N{FULLWIDTH COMMA}\N{NO-BREAK SPACE}HARD:37\n",
    ],
)
def test_a_plan_as_people_type_it(text):
    assert parse_plan(text) == (PlannedStint("MEDIUM", 20), PlannedStint("HARD", 37))
    assert plan_text(parse_plan(text)) == "MEDIUM:20,HARD:37"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" , ", "has no stints"),
        ("SOFT:3,MEDUIM:20", "stint 2.*no compound 'MEDUIM'"),
        ("SOFT", "not a compound, a colon and laps"),
        ("20:SOFT", "no compound '20'"),
        *((f"SOFT:{laps}", "not a number of laps") for laps in ("0", "-3", "2.5", "9" * 5000)),
        ("SOFT:1," * 17, "the limit is 16"),
    ],
)
def test_a_bad_plan_names_its_fault(text, words):
    with pytest.raises(InputError, match=words):
        parse_plan(text)
