"""The manual's tables of the Python interface say what the code does."""

import inspect
import re

import rig
from rig.env import OBSERVATIONS
from rig.env.batch import CarBatch
from tests.support import ROOT


def table_rows(page, heading):
    section = (ROOT / "docs" / page).read_text("utf-8").partition(f"## {heading}\n")[2]
    return re.findall(r"^\| `(.+?)` \| `?(.*?)`? ?\|", section.partition("\n## ")[0], re.MULTILINE)


def as_called(name, thing):
    if not callable(thing):
        return name
    given = inspect.signature(thing).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def test_the_reference_has_every_name_and_signature():
    never_made_by_users, expected = {"Car", "Track", "InputError"}, set()
    for name in rig.__all__:
        thing = getattr(rig, name)
        expected.add(name if name in never_made_by_users else as_called(name, thing))
        members = vars(thing) if inspect.isclass(thing) else {}
        expected |= {as_called(f"{name}.{m}", members[m]) for m in members if m[0] != "_"}
    assert {name for name, _ in table_rows("python.md", "Reference")[1:]} == expected


def test_the_environments_settings_and_observations_are_as_the_manual_says():
    _, *settings = inspect.signature(CarBatch).parameters.values()
    assert table_rows("learning.md", "Settings") == [(s.name, repr(s.default)) for s in settings]
    units = {name.partition("_at_")[0]: f"{unit:g}" for name, unit in OBSERVATIONS.items()}
    assert table_rows("learning.md", "Observations") == list(units.items())
    assert f"There are {len(OBSERVATIONS)}," in (ROOT / "docs" / "learning.md").read_text("utf-8")
