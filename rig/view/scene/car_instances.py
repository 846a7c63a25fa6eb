"""The columns of an instance, as `shaders/car.glsl` takes them."""

import numpy as np

CAR_WIDTHS = (4,) * 9
RIGID_WIDTHS = (4, 4, 4, 4, 2)  # of a thing with no moving parts, such as a cone

PLACE, YAW = np.s_[:3], 3
ROLLOVER, STEER, RIM = 4, 5, 7
PAINT, OPACITY = np.s_[8:11], 11
TRIM, SHOWN = np.s_[12:15], 15
PITCH, ROLL, TILT = 16, 17, np.s_[16:18]

# Only a car has these.
NUMBER, COMPOUND = 18, 19
TRAVEL = np.s_[20:24]  # of each wheel
SPINS, BLURS, FLAP = np.s_[6:25:18], np.s_[25:27], 27  # the first two are of each axle
STEERING_COLUMN, LIVERY = np.s_[28:32], np.s_[32:36]
