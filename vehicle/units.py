"""Constants that the parts of the car share."""

import math

STEP_S = 0.001
GRAVITY_MPS2 = 9.81
AMBIENT_C = 20.0
RADPS_PER_RPM = math.tau / 60
