"""Apart from `scenario`, so that a command's flags can name them without loading the compiler."""

from typing import Literal

Mode = Literal["practice", "time-trial", "race"]
MOST_OPPONENTS = 19
GRAND_PRIX_M = 305_000
MOST_WEAR = 50
MOST_WIND_MPS = 30
EASIEST, HARDEST = 70, 100  # difficulties
