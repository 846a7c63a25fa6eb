"""The table of channels in the manual. `./run python -m tests.manual` writes it afresh."""

from rig.world.channels import Row, meanings, unit_of
from tests.support import ROOT

FORMATS = ROOT / "docs" / "formats.md"
_HEAD = "| Channel | Unit | Meaning |\n| --- | --- | --- |\n"


def with_todays_channels(text):
    rows = (f"| `{name}` | {unit_of(name)} | {words} |\n" for name, words in meanings(Row).items())
    return text[: text.index(_HEAD)] + _HEAD + "".join(rows)


if __name__ == "__main__":
    FORMATS.write_text(with_todays_channels(FORMATS.read_text("utf-8")), "utf-8")
