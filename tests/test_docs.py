"""The manual's commands, examples and links."""

import re
import shlex
import shutil
import sys
import textwrap

import pytest

from tests.manual import CHANNELS, with_todays_channels
from tests.support import ROOT, SMALL_VIEW, write
from tests.test_promises import commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OF_THE_SCRIPT = r"test|lint|benchmarks|python"
NEEDS_A_PERSON = (
    r"$|calibrate|devices --watch|track get|study run(?!.*--autopilot)"
    r"|drive --vr|replay \w+$|lab \w+( --ripcord)?$"
)
NEEDS_ITS_OWN_PROCESS = r"drive|doctor|devices|replay.*--(screenshot|video)"


def anchors_in(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_run(rig, start, page):
    text, names = page.read_text("utf-8"), {}
    shutil.copytree(ROOT / "examples", "examples")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(textwrap.dedent(block), names)
        elif language == "toml":
            rig("track", "info", write("example.toml", block))
        for _, *words in (
            shlex.split(line, comments=True)
            for line in block.strip().splitlines()
            if language == "sh"
        ):
            line = " ".join(words)
            if re.match(NEEDS_A_PERSON, line):
                flags = commands().get(" ".join(words[:2])) or commands()[" ".join(words[:1])]
                assert {word for word in words if word.startswith("--")} <= set(flags)
            elif re.match(NEEDS_ITS_OWN_PROCESS, line):
                start(*words, *(*SMALL_VIEW, "--seconds", 0.1) * (words[0] == "drive")).finish()
            elif line.endswith("build.py"):  # of an example that later commands use
                start(words[1], command=[sys.executable]).finish()
            elif not re.match(OF_THE_SCRIPT, line):
                rig(*words)


def test_the_tables_of_channels_are_the_schemas():
    text = CHANNELS.read_text("utf-8")
    assert text == with_todays_channels(text), "run `./run python -m tests.manual`"
