"""Which of a file's columns is which of our channels, and in what unit."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rig.base.errors import InputError, suggest
from rig.base.shell import for_shell
from rig.log_formats.aliases import alias_table, kind_of, meaning_of, plain, split_title, units_of
from rig.log_formats.columns import Column


@dataclass(frozen=True)
class Dialect:
    """One logger's habits. `dialects.toml` explains each key."""

    name: str = ""
    marks: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    rate_hz: float = 0.0
    is_one_lap: bool = False
    drs_from: float = 0.0
    is_above_sea: bool = False
    is_map_matched: bool = False


OURS = Dialect("Apex Rig")


class Match(NamedTuple):
    channel: str
    column: Column
    unit: str
    factor: float | None  # to our unit; none if the unit is not known
    is_given: bool = False  # by the user, so it is never corrected


def usual_channel(title: str) -> str:
    """Returns the channel that a title usually means, or nothing."""
    return meaning_of(split_title(title)[0]).name


def is_known(title: str, overrides: Mapping[str, str], more: Collection[str]) -> bool:
    """Returns whether a title is one of our names, an alias, or a column that the user named."""
    name = split_title(title)[0]
    named = {split_title(column_and_unit(text)[0])[0] for text in overrides.values() if text}
    is_ours = name in more or name in alias_table()["channels"]
    return bool(meaning_of(name).name or meaning_of(name, "road").name) or is_ours or name in named


def dialect_of(columns: list[Column], more: Collection[str]) -> Dialect:
    names = {split_title(one.title)[0] for one in columns if np.isfinite(one.values).any()}
    if "time_s" in names and len(names & {*more, *alias_table()["channels"]}) > 2:
        return OURS
    known = (Dialect(name, **keys) for name, keys in alias_table()["dialects"].items())
    fitting = (one for one in known if any(names >= {*marks.split()} for marks in one.marks))
    return next(fitting, Dialect())


def matches(
    columns: list[Column], overrides: Mapping[str, str], more: Collection[str], source: object
) -> list[Match]:
    """Returns the best column for each channel.

    `overrides` maps a channel to `COLUMN`, `COLUMN:UNIT` or `-COLUMN:UNIT`, or to nothing.
    """
    dialect, ours = dialect_of(columns, more), {*more, *alias_table()["channels"]}
    ranked: list[tuple[float, Match]] = []
    for column in (one for one in columns if np.isfinite(one.values).any()):
        name, unit = split_title(column.title)[0], plain(column.unit)
        channel, rank, ending = meaning_of(name)
        if name in ours and (dialect is OURS or ending or not channel):
            factor = units_of(name).get(unit, None if unit == "on_off" and kind_of(name) else 1.0)
            match, rank = Match(name, column, unit or "ours", factor), -1
        elif channel := dialect.names.get(name, channel):
            named = name if name in units_of(channel) else ""  # a column called KPH
            unit = unit or ending or dialect.units.get(name, named)
            if channel == "brake_pressure_pa" and unit and unit in units_of("brake"):
                channel = "brake"  # a share of the most pressure
            known = units_of(channel).get(unit, 1.0 if kind_of(channel) == "count" else None)
            match = Match(channel, column, unit, known)
        else:
            continue
        match = match if _is_believable(match) else match._replace(factor=None)
        is_dead = np.nanmin(column.values) == np.nanmax(column.values)  # no sensor is fitted
        later = 100 * (match.factor is None) + 50 * is_dead + 0.5 * ("*gps" not in column.title)
        ranked.append((rank + later, match))
    best = {match.channel: match for _, match in sorted(ranked, key=lambda one: one[0])[::-1]}
    best |= {match.channel: match for match in _overridden(columns, overrides, ours, source)}
    return [match for match in reversed(best.values()) if overrides.get(match.channel) != ""]


def _is_believable(match: Match) -> bool:
    """Returns whether its values are possible in its unit, but for a few spikes."""
    most, values = alias_table()["most"].get(kind_of(match.channel)), match.column.values
    return not (most and match.factor) or (np.abs(values) > most / abs(match.factor)).mean() < 0.05


def asking_for_unit(match: Match) -> tuple[str, str]:
    """Returns the problem with a column's unit, and the hint."""
    if not match.unit:
        why = "is not given"
    elif match.unit == "ours" or match.unit in units_of(match.channel):
        why = f"cannot be {'ours' if match.unit == 'ours' else repr(match.unit)} for such values"
    else:
        why = f"is {match.unit!r}"
    flag = for_shell(f"{match.channel}={match.column.title}:UNIT")
    return (
        f"has '{match.column.title}', which was left out as its unit {why}",
        f"Add --channel {flag}, with one of {_unit_names(match.channel)}.",
    )


def column_and_unit(text: str) -> tuple[str, str]:
    """Returns the two parts of `-COLUMN:UNIT`."""
    title, colon, unit = text.lstrip("-").rpartition(":")
    return (title, unit) if colon else (unit, "")


def _overridden(
    columns: list[Column], overrides: Mapping[str, str], ours: Collection[str], source: object
) -> Iterator[Match]:
    for channel, text in overrides.items():
        place, (title, unit) = f"{source}, --channel {channel}={text}", column_and_unit(text)
        if channel not in ours:
            raise InputError(place, "is not one of our channels", suggest(channel, ours))
        if not text:
            continue
        named = [one for one in columns if plain(title) == plain(one.title)] or [
            one for one in columns if plain(title) == split_title(one.title)[0]
        ]
        if not named:
            titles = [one.title for one in columns]
            raise InputError(place, "names no column", suggest(title, titles))
        unit = plain(unit or named[0].unit)
        if unit not in units_of(channel):
            hint = f"End it in :UNIT, one of {_unit_names(channel)}."
            hint = hint if kind_of(channel) else "Give it in our own unit, and name none."
            raise InputError(place, "needs a unit that we know", hint)
        sign = -1 if text.startswith("-") else 1
        yield Match(channel, named[0], unit, sign * units_of(channel)[unit], is_given=True)


def _unit_names(channel: str) -> str:
    return ", ".join(filter(None, units_of(channel)))
