"""A dataset's answer: the effect on lap time, what may be said of it, and secondary measures."""

import contextlib
import statistics
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from rig.base.errors import InputError
from rig.study.dataset import UNCOUNTED, Dataset, StudyLap
from rig.study.procedure import RATINGS
from rig.study.statistics import DesignError, Effect, Observation, estimate_effect

_COUNTS = {
    "off_tracks": "Off-tracks a lap",
    "lock_ups": "Lock-ups a lap",
    "wheelspins": "Wheelspins a lap",
    "steering_reversals": "Steering reversals a lap",
}
SIMULATED = "Simulated data: the autopilot cannot hear, so this says nothing about people."


class Analysis:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.counted = [lap for lap in data.laps if not lap.left_out]
        try:
            self.effect = estimate_effect(self._observe(lambda lap: lap.time_s))
        except DesignError as error:
            raise InputError(data.source, *error.args) from None

    @property
    def verdict(self) -> str:
        estimate_s, (low_s, high_s), p_value, drivers = self.effect
        who = "this one driver" if len(drivers) == 1 else f"{len(drivers)} drivers"
        found = (
            f"laps with sound were {abs(estimate_s):.3f} s "
            f"{'quicker' if estimate_s < 0 else 'slower'}"
        )
        p_text = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
        words = (
            f"For {who}, {found} (95 % interval of on minus off: "
            f"{low_s:+.3f} to {high_s:+.3f} s; {p_text})."
        )
        if self.data.simulated:
            return f"{SIMULATED} {words}"
        if p_value < 0.05:
            words += " Chance alone would seldom give so large a difference."
        else:
            words += (
                " That could be chance. It does not show that sound has no "
                "effect: any within the interval fits."
            )
        scope = (
            "It says nothing about anyone else."
            if len(drivers) == 1
            else "It holds for such drivers, on this track and rig, and not for each of them."
        )
        if len(drivers) == 1 and not self.data.protocol:
            scope += " It holds only if each pair's order was drawn at random."
        return f"{words} {scope}"

    def left_out(self) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = {}
        for lap in self.data.laps:
            unpaired = lap.driver not in self.effect.differences
            reason = lap.left_out or ("driver lacks one condition" if unpaired else "")
            if reason and reason not in UNCOUNTED:
                counts.setdefault(reason, {"on": 0, "off": 0})["on" if lap.on else "off"] += 1
        return counts

    def secondary(self) -> dict[str, Effect]:
        measures = {"Consistency: a block's standard deviation (s)": list(self._spreads())}
        if self.data.protocol:
            clean = [
                lap
                for lap in self.counted
                if lap.measured and not (lap.measured.off_tracks or lap.measured.resets)
            ]
            measures = {
                "Clean laps' time (s)": self._observe(lambda lap: lap.time_s, clean),
                **measures,
            }
            for name, label in _COUNTS.items():
                measures[label] = self._observe(lambda lap, name=name: getattr(lap.measured, name))  # type: ignore[misc]
            measures |= {
                f"{name.capitalize()} (1 to 7)": list(self._ratings(name)) for name in RATINGS
            }
        effects = {}
        for label, observations in measures.items():
            with contextlib.suppress(DesignError):
                effects[label] = estimate_effect(observations)
        return effects

    def changes(self) -> list[str]:
        """Of a driver's set-up, between blocks."""
        found = []
        for driver in self.data.drivers:
            setups = [block.setup for block in driver.blocks if block.number and block.setup]
            for key in setups[0] if setups else ():
                values = [value for value, _ in groupby(setup.get(key) for setup in setups)]
                if len(values) > 1:
                    found.append(f"{driver.code}: {key} changed, {' to '.join(map(str, values))}.")
        return found

    def as_json(self) -> dict[str, Any]:
        effect = self.effect
        figures = {
            "drivers": len(effect.differences),
            "effect_s": effect.estimate,
            "ci95_s": effect.ci95,
            "p_value": effect.p_value,
        }
        notes = {
            "simulated": self.data.simulated,
            "left_out": self.left_out(),
            "changes": self.changes(),
        }
        return figures | {"conclusion": self.verdict} | notes

    def _observe(
        self, measure: Callable[[StudyLap], float], laps: list[StudyLap] | None = None
    ) -> list[Observation]:
        return [
            Observation(lap.driver, lap.lap, lap.block, lap.on, measure(lap))
            for lap in (self.counted if laps is None else laps)
        ]

    def _blocks(self) -> Iterator[list[StudyLap]]:
        return (
            list(laps) for _, laps in groupby(self.counted, lambda lap: (lap.driver, lap.block))
        )

    def _spreads(self) -> Iterator[Observation]:
        for laps in self._blocks():
            if len(laps) > 1:
                yield self._observe(lambda _: 0, laps)[0]._replace(
                    value=statistics.stdev(lap.time_s for lap in laps)
                )

    def _ratings(self, name: str) -> Iterator[Observation]:
        given = {
            (d.code, b.number): b.ratings[name]
            for d in self.data.drivers
            for b in d.blocks
            if name in b.ratings
        }
        lasts = [laps[-1] for laps in self._blocks() if (laps[0].driver, laps[0].block) in given]
        yield from self._observe(lambda lap: given[lap.driver, lap.block], lasts)
