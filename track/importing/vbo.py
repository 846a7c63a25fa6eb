"""The layout of Racelogic's VBO files, for the readers of circuits and of logs."""

import re


def sections_of(text: str) -> dict[str, str]:
    """By their headings, in lower case."""
    parts = re.split(r"(?m)^\[(.+)\]\s*$", text)
    return dict(zip(map(str.lower, parts[1::2]), parts[2::2]))


def start_line_minutes(sections: dict[str, str]) -> tuple[float, float] | None:
    """North and west, in either order, since loggers differ on which comes first."""
    line = re.search(r"Start\s+([-+]\d+\.\d+)\s+([-+]\d+\.\d+)", sections.get("laptiming", ""))
    return (float(line[1]), float(line[2])) if line else None
