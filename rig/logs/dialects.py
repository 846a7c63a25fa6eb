"""Which of a file's columns is which of our channels, and in what unit."""

import functools
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from rig.base import folders
from rig.base.errors import InputError, suggest
from rig.logs.columns import Column, plain, split_title
from rig.world.channels import Row, meanings


class Match(NamedTuple):
    channel: str
    column: Column
    unit: str
    factor: float | None  # to our unit; none if the unit is not known
    is_given: bool = False  # by the user, or by our own name, so its sign is not in doubt


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads((folders.shipped("loggers") / "dialects.toml").read_text("utf-8"))


def _units(channel: str) -> dict[str, float]:
    kind = _table()["channels"].get(channel, {}).get("kind")
    return _table()["units"][kind] if kind else {"": 1.0}


def _ours() -> set[str]:
    return {*meanings(Row), *_table()["channels"]}


@functools.cache
def _usual_names() -> dict[str, tuple[str, int, str]]:
    """Each with its channel, its rank, and any unit that ends it."""
    return {
        f"{name}_{unit}".rstrip("_"): (channel, rank, unit)
        for channel, about in _table()["channels"].items()
        for rank, name in enumerate(about["names"].split())
        for unit in ("", *_units(channel))
    }


def is_known(title: str, overrides: Mapping[str, str]) -> bool:
    name = split_title(title)[0]
    named = {split_title(text.lstrip("-").partition(":")[0])[0] for text in overrides.values()}
    return name in _usual_names() or name in _ours() or name in named


def dialect_of(columns: list[Column]) -> tuple[str, dict[str, Any]]:
    names = {split_title(one.title)[0] for one in columns}
    if "time_s" in names and len(names & {*meanings(Row)}) > 2:
        return "Apex Rig", {}
    fitting = (
        (name, one) for name, one in _table()["dialects"].items() if names >= {*one["marks"]}
    )
    return next(fitting, ("", {}))


def matches(columns: list[Column], overrides: Mapping[str, str], source: object) -> list[Match]:
    """`overrides` maps a channel to `COLUMN`, `COLUMN:UNIT` or `-COLUMN:UNIT`; or to nothing."""
    own_names, dialect = (found := dialect_of(columns))[0] == "Apex Rig", found[1]
    ranked: list[tuple[int, Match]] = []
    for column in (one for one in columns if np.isfinite(one.values).any()):
        name, unit = split_title(column.title)[0], plain(column.unit)
        channel, rank, ending = _usual_names().get(name, ("", 0, ""))
        if name in _ours() and (own_names or name.endswith(f"_{ending}") or not channel):
            ranked.append((-1, Match(name, column, "ours", 1.0, is_given=True)))
        elif channel := dialect.get("names", {}).get(name, channel):
            unit = unit or ending or dialect.get("units", {}).get(name, "")
            factor = _units(channel).get(
                unit, 1.0 if _units(channel).keys() >= {"", "number"} else None
            )
            ranked.append((rank + 100 * (factor is None), Match(channel, column, unit, factor)))
    best = {match.channel: match for _, match in sorted(ranked, key=lambda one: one[0])[::-1]}
    best |= {match.channel: match for match in _overridden(columns, overrides, source)}
    return [match for match in reversed(best.values()) if overrides.get(match.channel) != ""]


def _overridden(
    columns: list[Column], overrides: Mapping[str, str], source: object
) -> Iterator[Match]:
    for channel, text in overrides.items():
        place, (title, _, unit) = f"{source}, --channel {channel}={text}", text.partition(":")
        if channel not in _ours():
            raise InputError(place, "is not one of our channels", suggest(channel, _ours()))
        if not text:
            continue
        named = [
            one for one in columns if plain(title) in (plain(one.title), split_title(one.title)[0])
        ]
        if not named:
            raise InputError(
                place, "names no column", suggest(title, [one.title for one in columns])
            )
        unit = plain(unit or named[0].unit)
        if unit not in _units(channel):
            raise InputError(
                place,
                "needs a unit that we know",
                f"End it in :UNIT, one of {unit_names(channel)}.",
            )
        yield Match(
            channel,
            named[0],
            unit,
            _units(channel)[unit] * (-1 if title.startswith("-") else 1),
            True,
        )


def unit_names(channel: str) -> str:
    return ", ".join(filter(None, _units(channel)))
