"""Each quicker compilation of the step gives what the general one does."""

import numpy as np
import pytest

from rig.base.records import layout, packed
from tests.vehicle.proving_ground import NO_AIDS, drive, model, random_holds
from vehicle.model import (
    BICYCLE,
    FOUR_MOTORS,
    FOUR_WHEELS,
    KINDS,
    PLAIN,
    Model,
    kind_numbers,
    shared_kind,
)


def wandering(seed):
    rng = np.random.default_rng(seed)
    spans = {"steer_rad": 0.02, "throttle": 1, "brake": 0.3, "brake_front_left": 0.1}
    time_s = np.arange(4000) / 1000
    return {
        name: random_holds(rng, -most if "rad" in name else 0, most)(time_s)
        for name, most in spans.items()
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("changes", [{}, NO_AIDS, {"tyres.rear.reference_load_n": 9000}])
@pytest.mark.parametrize("name", ["f2000", "saloon"])
def test_a_plain_car_drives_the_same_when_compiled_in_full(name, changes, seed):
    car, inputs = model(name, changes), wandering(seed)
    assert shared_kind(packed(car)) == PLAIN
    plain, full = (drive(car, 4, 30.0, kind=kind, **inputs) for kind in (PLAIN, BICYCLE))
    for field in ("x_m", "y_m", "yaw_rad", "vx_mps"):
        assert full(field) == pytest.approx(plain(field), abs=1e-6)


def test_no_number_of_a_model_is_lost_on_the_compilation_that_is_chosen_for_it():
    """Whichever is changed, the car either stops being plain, or drives alike in both."""
    inputs, count = wandering(0), layout(Model).fields["consumables"][1] // 8  # which no step reads
    cars = np.repeat(packed(model()), count)
    numbers = cars.view(float).reshape(count, -1)
    numbers[range(count), range(count)] = numbers.diagonal() * 1.01 + 1e-3 * (
        numbers.diagonal() == 0
    )
    still_plain = cars[kind_numbers(cars) == KINDS.index(PLAIN)]
    assert 50 < len(still_plain) < count / 2
    for car in still_plain:
        plain, full = (drive(car, 4, 30.0, kind=kind, **inputs) for kind in (PLAIN, BICYCLE))
        assert full("y_m") == pytest.approx(plain("y_m"), abs=1e-5)


def test_a_car_with_differentials_drives_the_same_when_compiled_for_wheel_motors():
    car, inputs = model("hatch"), wandering(0)
    assert shared_kind(packed(car)) == FOUR_WHEELS
    geared, full = (drive(car, 4, 30.0, kind=kind, **inputs) for kind in (FOUR_WHEELS, FOUR_MOTORS))
    assert np.array_equal(geared.states, full.states)


def test_four_wheels_converge_on_the_bicycle_as_the_track_narrows():
    low = {"chassis.cg_height_m": 0, "tyres.front.friction_slope": -0.1}
    inputs = {"steer_rad": lambda t: 0.03 * np.sin(2 * t), "throttle": lambda t: 0.5 * (t < 3)}
    inputs["brake"] = lambda t: 0.3 * (t > 3)
    bicycle = drive(model("saloon", low), 5, 25.0, **inputs)

    def apart_m(track_m):
        car = model("saloon", low | {"chassis.track_width_m": track_m})
        assert shared_kind(packed(car)) == FOUR_WHEELS
        return np.abs(drive(car, 5, 25.0, **inputs)("y_m") - bicycle("y_m")).max()

    wide_m, narrow_m, narrowest_m = map(apart_m, (1.6, 0.4, 0.1))
    assert narrowest_m < narrow_m / 3 < wide_m / 9
    assert narrowest_m < 0.002 * np.abs(bicycle("y_m")).max()
