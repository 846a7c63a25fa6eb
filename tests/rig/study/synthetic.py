"""Made-up drivers, with a known effect of sound."""

import numpy as np

from rig.study.protocol import Protocol
from rig.study.statistics import Observation
from tests.support import write

SPIN_S, SPINS_ON, SPINS_OFF = 4.0, 0.04, 0.1


def study(
    rng, effect_s, drivers=12, laps_in_block=3, response_sd_s=0.3, spins_on=SPINS_ON, **design
):
    """`effect_s` is the whole effect on the mean lap, spins included."""
    protocol = Protocol(title="", seed=int(rng.integers(10**6)), track="", car="", design=design)
    steady_s, observations = effect_s - SPIN_S * (spins_on - SPINS_OFF), []
    for place in range(1, drivers + 1):
        on = np.repeat([letter == "A" for letter in protocol.sequence(place)], laps_in_block)
        index = np.arange(len(on))
        lap = index + index // laps_in_block + 2 + rng.integers(0, 9)  # after practice and warm-ups
        time_s = rng.normal(95, 4) + rng.uniform(4, 16) * lap ** -rng.uniform(0.2, 0.9)
        time_s += on * rng.normal(steady_s, response_sd_s) + rng.normal(
            0, rng.uniform(0.2, 0.8), len(on)
        )
        time_s += rng.exponential(SPIN_S, len(on)) * (
            rng.random(len(on)) < np.where(on, spins_on, SPINS_OFF)
        )
        rows = np.flatnonzero(rng.random(len(on)) > 0.08).tolist()
        observations += [
            Observation(
                f"P{place}", int(lap[n]), n // laps_in_block + 1, bool(on[n]), float(time_s[n])
            )
            for n in rows
        ]
    return observations


def table(observations, name="laps.csv"):
    rows = (f'"{o.driver}",{o.lap},{"on" if o.on else "off"},{o.value:.3f}\n' for o in observations)
    return write(name, "driver,lap,audio,time_s\n" + "".join(rows))
