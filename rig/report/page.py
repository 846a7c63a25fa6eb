"""One self-contained HTML page of text, tables and plots. It fetches nothing."""

import importlib.util
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from rig.base.files import write_atomically
from rig.base.shell import with_own_command
from rig.base.version import VERSION
from rig.report.charts import Chart


class Link(NamedTuple):
    """A table's cell that leads to the heading with this text."""

    heading: str


class HtmlPage:
    """A page that is built block by block, and then written."""

    def __init__(self, title: str) -> None:
        self._title, self._blocks = title, list[tuple[str, Any]]()

    def heading(self, text: str) -> None:
        self._blocks.append(("heading", text))

    def text(self, text: str, style: str = "") -> None:
        """Adds a paragraph. `style` is "verdict", "warning" or "aside"."""
        self._blocks.append(("text", (with_own_command(text), style)))

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Adds a table. A column whose heading starts with > is aligned to the right."""
        self._blocks.append(("table", (headings, list(rows))))

    def charts(self, *charts: Chart) -> None:
        """Adds charts, side by side where they fit."""
        self._blocks.append(("charts", charts))

    def write(self, path: Path) -> None:
        template = jinja2.Template(
            Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
        )
        plotly = importlib.util.find_spec("plotly")  # only its script is needed
        assert plotly
        script = Path(str(plotly.origin)).parent / "package_data" / "plotly.min.js"
        own = {"title": self._title, "blocks": self._blocks, "version": VERSION}
        write_atomically(path, template.render(own, plotly=script.read_text("utf-8")))
