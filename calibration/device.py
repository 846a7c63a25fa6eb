"""An attached controller, whichever way it is read."""

from dataclasses import dataclass, field
from typing import Literal

MotorKind = Literal["force", "rumble", "none"]
HAT_DIRECTIONS = ("up", "right", "down", "left")


@dataclass(eq=False)
class Device:
    """Axes run from −1 to 1. A hat's four directions follow the real buttons."""

    key: str  # unique while it stays attached
    name: str
    usb_id: str
    serial: str = ""
    is_gamepad: bool = False
    motor: MotorKind = "none"
    hats: int = 0
    axes: list[float | None] = field(default_factory=list)  # None until there is a reading
    moved: list[bool] = field(default_factory=list)  # till then, a reading may be a guess
    presses: list[int] = field(default_factory=list)  # how many so far, of each button

    def set_axis(self, index: int, value: float) -> None:
        if self.axes[index] is not None and self.axes[index] != value:
            self.moved[index] = True
        self.axes[index] = value

    @property
    def buttons(self) -> int:
        return len(self.presses) - len(HAT_DIRECTIONS) * self.hats
