"""The ripcord game: reach the ground soonest, at no more than 3.1 m/s."""

from rig.base import folders
from rig.base.documents import Document, read_document, write_document
from rig.lab.integrators import GRAVITY_MPS2, integrate

HEIGHT_M, SAFE_MPS = 600.0, 3.1
FREE_MPS, CANOPY_MPS, MOST_DRAG_G = 50.0, 3.0, 2.0
STEP_S = 0.001


class Record(Document):
    time_s: float


class Ripcord:
    def __init__(self) -> None:
        self.altitude_m, self.down_mps, self.time_s, self.pulled = HEIGHT_M, 0.0, 0.0, False

    @property
    def landed(self) -> bool:
        return self.altitude_m <= 0

    @property
    def safe(self) -> bool:
        return self.landed and self.down_mps <= SAFE_MPS

    def step(self) -> None:
        terminal_mps = CANOPY_MPS if self.pulled else FREE_MPS

        def acceleration(down_mps: float) -> float:
            return GRAVITY_MPS2 * (1 - min(down_mps / terminal_mps, MOST_DRAG_G))

        if not self.landed:
            fallen_m, self.down_mps = integrate("verlet", 0.0, self.down_mps, acceleration, STEP_S)
            self.altitude_m = max(self.altitude_m - fallen_m, 0.0)
            self.time_s += STEP_S


def play(pull_m: float) -> Ripcord:
    game = Ripcord()
    while not game.landed:
        game.pulled = game.altitude_m <= pull_m
        game.step()
    return game


def lowest_safe_pull_m() -> float:
    low_m, high_m = 0.0, 200.0
    while high_m - low_m > 0.01:
        middle_m = (low_m + high_m) / 2
        low_m, high_m = (low_m, middle_m) if play(middle_m).safe else (middle_m, high_m)
    return high_m


def keep_record(game: Ripcord | None = None) -> float | None:
    """Returns the record, after this game."""
    path = folders.home() / "bests" / "ripcord.toml"
    best_s = read_document(path, Record).time_s if path.is_file() else None
    if game and game.safe and (not best_s or game.time_s < best_s):
        best_s = round(game.time_s, 3)
        write_document(path, Record(time_s=best_s))
    return best_s
