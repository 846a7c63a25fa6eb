"""A race's standings."""

from typing import NamedTuple

from rig.base.records import Records
from rig.world.channels import CarSample


class Standing(NamedTuple):
    position: int
    car: int  # 0 is the driver's
    laps: int
    finish_s: float | None
    best_lap_s: float | None

    @property
    def name(self) -> str:
        return car_name(self.car)

    def gap(self, winner: "Standing") -> str:
        if self.finish_s is None or winner.finish_s is None:
            return f"on lap {self.laps + 1}"
        return "winner" if self is winner else f"+{self.finish_s - winner.finish_s:.3f}"


def car_name(index: int) -> str:
    return f"Car {index + 1}" if index else "You"


def standings(field: Records[CarSample]) -> list[Standing]:
    """From one sample of every car."""
    return sorted(
        Standing(
            int(seen.position),
            int(seen.car),
            int(seen.laps_done),
            round(float(seen.finish_s), 4) or None,
            round(float(seen.best_lap_s), 4) or None,
        )
        for seen in field
    )
