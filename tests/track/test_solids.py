import math

import numpy as np
import pytest

from track.circuit import load_circuit
from track.scenery.solids import build_solids, candidates

REACH_M = 2.5


@pytest.fixture(scope="module")
def kestrel():
    return load_circuit("kestrel")


def near(solids, place):
    first, last = candidates(solids, place.real, place.imag)
    return solids.members[first:last]


def test_a_solid_is_found_from_anywhere_that_could_touch_it(kestrel):
    solids, rng = build_solids(kestrel.scenery, REACH_M), np.random.default_rng(0)
    for index in rng.integers(len(solids.all), size=5000):
        solid = solids.all[index]
        along, across = rng.choice([-1, -0.3, 1], 2)
        core = complex(along * solid.half_length_m, across * solid.half_width_m)
        away = (solid.rounding_m + 0.999 * REACH_M) * np.exp(1j * rng.uniform(0, math.tau))
        turned = complex(solid.cos_yaw, solid.sin_yaw)
        assert index in near(solids, complex(solid.x_m, solid.y_m) + core * turned + away)


def test_most_of_the_road_has_no_solid_to_try(kestrel):
    solids, road = build_solids(kestrel.scenery, REACH_M), kestrel.road
    tried = [len(near(solids, place)) for place in road["x_m"] + 1j * road["y_m"]]
    assert np.median(tried) == 0
