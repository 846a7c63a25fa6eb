"""The verdict on each of a log's channels, and the corrections that go with it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.base.shell import for_shell
from rig.log_formats.aliases import unit_in_words, units_of
from rig.log_formats.clock import is_within, usual_step_s
from rig.log_formats.dialects import Match
from rig.log_formats.samples import Samples
from rig.logs.agreement import CLOSE, LOOSE, Agreement, Grid, rescaling, units_that_agree
from rig.world.channels import unit_of

Outcome = Literal["agrees", "corrected", "doubtful", "left out", "unchecked", "derived"]
_AGREES_WITHIN, _KEPT_WITHIN = 1.2, 1.45  # factors. Roll, banking and slopes all move the gain
_PEERS_WITHIN = 1.11  # where nothing else would show knots in place of miles an hour
_STUCK_S, _STUCK_EDGE_S, _OFFSET_NEEDS_S = 3.0, 1.0, 20.0


class Reference(NamedTuple):
    """What a channel should be, by the rest of the log."""

    words: str
    cells: Floats
    least: float = 0.0  # a reference that varies less than this shows nothing
    offset: float = np.inf  # a channel that is further off has the offset removed
    peer: str = ""  # a channel that it rests on, and that nothing else vouches for


@dataclass
class Verdict:
    outcome: Outcome = "unchecked"
    words: str = "Nothing else in the log shows it."
    against: str = ""
    gain: float | None = None  # these three are as the file has it
    offset: float | None = None
    correlation: float | None = None
    traces: Floats | None = None  # rows of times, the channel as it is read, and its reference


class Judge:
    """Holds a log's channels while they are checked, and corrects them or leaves them out."""

    def __init__(self, log: Samples) -> None:
        self.log, self.verdicts = log, dict[str, Verdict]()
        self.matches = {match.channel: match for match in log.understood + log.unitless}
        self.values, log.channels, log.unscaled = log.channels | log.unscaled, {}, {}
        self.fix_step_s = 0.0 if log.fixes_s is None else min(usual_step_s(log.fixes_s), 10.0)
        self.grid = Grid(self.values["time_s"], self.fix_step_s)
        self.exchanged: set[str] = set()
        self._mended: dict[str, list[str]] = {}

    def has(self, *names: str) -> bool:
        """Returns whether all these channels are there, in units that are known."""
        return all(
            name in self.values and (name not in self.matches or self.matches[name].factor)
            for name in names
        )

    def is_sure(self, name: str) -> bool:
        """Returns whether a channel was given by the user, or bears our own name or signature."""
        match = self.matches[name]
        return match.is_given or match.column.title == name or self.log.is_signed

    def cells(self, name: str) -> Floats:
        return self.grid.cells(self.values[name], self.log.dropouts_s.get(name))

    def compare(self, name: str, reference: Reference) -> Agreement | None:
        return self.grid.compare(self.cells(name), reference.cells, reference.least)

    def exchange(self, name: str, other: str, why: str) -> None:
        title = self.matches[other].column.title
        for table in (self.values, self.matches, self.log.dropouts_s):
            moved = {
                new: table.pop(old) for old, new in ((name, other), (other, name)) if old in table
            }
            table.update(moved)  # type: ignore[arg-type]
        for one in (name, other):
            if one in self.matches:
                self.matches[one] = self.matches[one]._replace(channel=one)
        self.exchanged.add(name)
        self._note(name, f"was exchanged for '{title}', since that follows {why}")

    def level(self, name: str, other: str, tilt_rad: float) -> None:
        """Adds to a channel the share that a tilted sensor has put on another of its axes."""
        own, others = self.values[name], self.values[other]
        self.values[name] = np.cos(tilt_rad) * own + np.sin(tilt_rad) * others
        title, tilt_deg = self.matches[other].column.title, abs(np.degrees(tilt_rad))
        self._note(
            name, f"was joined with '{title}', since the sensor is tilted by {tilt_deg:.0f}°"
        )

    def set_unit(self, name: str, unit: str, why: str) -> None:
        match = self.matches[name]
        if (scale := rescaling(match, unit)) == 1 and match.factor is not None:
            return
        self.values[name] = self.values[name] * scale
        self.matches[name] = match._replace(unit=unit, factor=(match.factor or 1) * scale)
        stated = f", and not in {unit_in_words(match.unit)}" if match.unit else ""
        self._note(
            name, f"is in {unit_in_words(unit)}{stated}, to judge by {why}", is_habit=not match.unit
        )

    def turn_round(self, name: str) -> None:
        self.values[name] = -self.values[name]
        self._note(
            name, "is positive the other way in the file, and was turned round", is_habit=True
        )

    def _note(self, name: str, words: str, is_habit: bool = False) -> None:
        """Records a change. A mere habit of loggers needs no notice in every command."""
        self._mended.setdefault(name, []).append(f"It {words}.")
        self.log.assumed.append(f"{name} {words}.")
        if not is_habit:
            self.log.corrections.append(self.log.assumed[-1])

    def check(self, name: str, reference: Reference) -> None:
        """Checks a channel that should equal its reference, in sign, scale and offset."""
        if (found := self.follows(name, reference)) is None:
            return
        slack = 1 / abs(found.correlation)  # noise leaves the gain this uncertain
        units = units_that_agree(found.gain, _KEPT_WITHIN * slack, self.matches[name])
        gain = abs(found.gain) * (rescaling(self.matches[name], units[0]) if units else 1)
        said = f"is {gain:.3g} times {reference.words}"
        if units and self.may_change(name, found):
            self.set_unit(name, units[0], reference.words)
            self.mend_sign_and_offset(name, found, gain, reference)
        elif not (units and self.has(name)) or gain != found.gain:
            self.refuse(name, f"is {found.gain:.3g} times {reference.words}", reference, found)
            self.doubt(reference.peer, f"may be at fault in place of {name}")
            return
        self.accept(name, reference, found)
        if abs(found.correlation) < CLOSE:
            self.doubt(name, f"follows {reference.words} only loosely")
        elif abs(np.log(gain)) > np.log(
            (_PEERS_WITHIN if reference.peer else _AGREES_WITHIN) * slack
        ):
            self.doubt(name, said)
            self.doubt(reference.peer, f"may be at fault in place of {name}")

    def follows(self, name: str, reference: Reference) -> Agreement | None:
        """Returns how a channel follows its reference. One that plainly does not is left out."""
        if name not in self.values:
            return None
        self.find_stuck(name, reference)
        found = self.compare(name, reference)
        if found and abs(found.correlation) >= (LOOSE if found.is_credible else CLOSE):
            return found
        if found and found.is_credible:
            self.refuse(name, f"does not follow {reference.words}", reference, found)
            self.doubt(reference.peer, f"may be at fault in place of {name}")
        else:
            why = f"Too little shows in {reference.words} to check it by."
            self.verdicts[name] = Verdict(words=" ".join([*self._mended.get(name, ()), why]))
            if found and reference.peer and not self.is_sure(name):
                self.doubt(name, f"does not follow {reference.words}")
                self.doubt(reference.peer, f"may be at fault in place of {name}")
        return None

    def may_change(self, name: str, found: Agreement) -> bool:
        is_plain = abs(found.correlation) > 0.9
        return not self.matches[name].is_given and (is_plain or not self.is_sure(name))

    def mend_sign_and_offset(
        self, name: str, found: Agreement, gain: float, reference: Reference
    ) -> None:
        """Corrects a channel whose unit is settled, and which is now `gain` times its reference."""
        if found.gain < 0:
            self.turn_round(name)
        offset = found.offset / found.gain * gain
        is_long = np.isfinite(reference.cells).sum() * self.grid.step_s > _OFFSET_NEEDS_S
        least = reference.offset * gain * (1 if abs(found.correlation) >= CLOSE else 2)
        if abs(offset) > least and is_long:
            if self.is_sure(name):
                self.log.warnings.append(
                    f"{name} is offset by {offset:.3g} {unit_of(name)} from {reference.words}."
                )
            else:
                self.values[name] = self.values[name] - offset
                self._note(name, f"was offset by {offset:.3g} {unit_of(name)}, which was removed")

    def find_stuck(self, name: str, reference: Reference) -> None:
        """Makes a dropout of each span in which a sensor holds one value while the car does not."""
        values, time_s, theirs = self.values[name], self.values["time_s"], reference.cells
        changes = np.r_[0, np.flatnonzero(np.diff(values)) + 1, len(values)]
        held = np.flatnonzero(time_s[changes[1:] - 1] - time_s[changes[:-1]] >= _STUCK_S)
        if not len(held) or len(changes) < 50 or not np.isfinite(theirs).any():
            return
        theirs, spans_s = self.grid.smoothed(theirs), []
        much = max(float(np.nanstd(reference.cells)), 4 * reference.least)
        for first, after in zip(changes[held], changes[held + 1]):
            inner_s = time_s[first] + _STUCK_EDGE_S, time_s[after - 1] - _STUCK_EDGE_S
            during = theirs[slice(*np.searchsorted(self.grid.time_s, inner_s))]
            during = during[np.isfinite(during)]
            if len(during) and np.ptp(during if values[first] else np.append(during, 0)) > much:
                spans_s.append((time_s[first] - 1e-6, time_s[after - 1] + 1e-6))
        self.drop_out(name, np.reshape(spans_s, (-1, 2)))

    def drop_out(self, name: str, spans_s: Floats) -> None:
        """Discards a channel's readings within some spans, and bridges them."""
        time_s, dropouts_s = self.values["time_s"], self.log.dropouts_s
        if len(spans_s) and (is_read := ~is_within(time_s, spans_s)).any():
            self.values[name] = np.interp(time_s, time_s[is_read], self.values[name][is_read])
            dropouts_s[name] = np.unique([*dropouts_s.get(name, ()), *spans_s], axis=0)

    def accept(self, name: str, reference: Reference, found: Agreement, words: str = "") -> None:
        mended = self._mended.get(name, [])
        if name in self.verdicts and self.verdicts[name].outcome == "doubtful":
            return
        words = " ".join([*mended, words or f"It follows {reference.words}."])
        self._record(name, "corrected" if mended else "agrees", words, reference, found)

    def doubt(self, name: str, why: str) -> None:
        if name in self.values:
            verdict = self.verdicts.setdefault(name, Verdict())
            verdict.outcome = "doubtful"
            verdict.words = " ".join([*self._mended.get(name, ()), f"It {why}."])
            self.log.warnings.append(f"{name} {why}.")

    def refuse(self, name: str, why: str, reference: Reference, found: Agreement) -> None:
        """Leaves out a channel that disagrees, unless the user or our own title vouches for it."""
        self._record(name, "left out", f"It {why}.", reference, found)
        if self.is_sure(name) and self.has(name):
            self.doubt(name, f"{why}, but is kept as it was given")
            return
        match = self.matches.pop(name)
        del self.values[name]
        self.log.refused.append(match)
        self.log.ignored.append(match.column.title)
        flag = for_shell(f"{name}={match.column.title}:{_unit_to_give(match)}")
        self.log.warnings.append(
            f"'{match.column.title}' was left out, since as {name} it {why}. "
            f"Add --channel {flag} to keep it."
        )

    def _record(
        self, name: str, outcome: Outcome, words: str, reference: Reference, found: Agreement
    ) -> None:
        smooth = (self.grid.smoothed(cells) for cells in (self.cells(name), reference.cells))
        traces = np.array([self.grid.time_s, *smooth], np.float32)
        gain, offset, correlation = (round(figure, 4) for figure in found[:3])
        self.verdicts[name] = Verdict(
            outcome, words, reference.words, gain, offset, correlation, traces
        )

    def mended_only(self, name: str) -> Verdict:
        """Returns the verdict on a channel that had no check of its own."""
        mended = self._mended.get(name)
        return Verdict("corrected", " ".join(mended)) if mended else Verdict()


def _unit_to_give(match: Match) -> str:
    if match.factor is None:
        return "UNIT"
    sizes = units_of(match.channel)
    return match.unit if match.unit in sizes else next(one for one in sizes if sizes[one] == 1)
