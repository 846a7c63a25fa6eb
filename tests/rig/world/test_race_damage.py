"""What blows and wakes cost in a Grand Prix, through the real tick."""

import math

import numpy as np
import pytest

from rig.world.damage import repair, repair_s
from rig.world.state import Broken
from tests.rig.simulation.driving import drive, place, scenario
from tests.rig.world.test_collisions import APRON, WALL
from tests.support import write

PARTS = "front_wing", "rear_wing", "front_left", "front_right", "rear_left", "rear_right"


def apron(grand_prix=True, changes=None, **rules):
    track = write("apron-for-damage.toml", APRON.format(WALL))
    plan = scenario(track, "f2023", changes, grand_prix=grand_prix, **rules)
    return plan, plan.world()


def hit_wall(yaw_deg, speed_mps, y_m=8.6, grand_prix=True):
    plan, world = apron(grand_prix)
    place(plan, world, 0, 280, y_m, math.radians(yaw_deg), speed_mps)
    row = drive(world, 1.5, clutch=1)[-1]
    assert row.impacts
    return plan, world, {part: row[f"damage_{part}"] for part in PARTS if row[f"damage_{part}"]}


def along_the_road(plan, world, seconds=0.3):
    place(plan, world, 0, 20, 0, 0, 60)
    return drive(world, seconds)[-1]


def test_a_blow_harms_the_part_that_takes_it_by_how_hard_it_is():
    assert hit_wall(90, 1.9)[2] == {}
    assert hit_wall(1.2, 60, 10.4)[2] == {}
    firm, hard = (hit_wall(90, speed_mps)[2] for speed_mps in (5, 9))
    assert (set(firm), hard) == ({"front_wing"}, {"front_wing": 1})
    assert 0.2 < firm["front_wing"] < 0.6
    assert set(hit_wall(-90, -8)[2]) == {"rear_wing"}
    left, right = hit_wall(6, 60)[2], hit_wall(174, 60)[2]
    assert left["front_left"] == pytest.approx(right["front_right"], rel=0.01)
    assert not {"front_right", "rear_right"} & set(left)
    assert hit_wall(90, 9, grand_prix=False)[2] == {}


def test_a_car_without_its_front_wing_has_the_loads_of_one_that_was_built_so():
    plan, world, _ = hit_wall(90, 9)
    assert drive(world, 0.05, reset=lambda time_s: time_s == 0)[-1].broken == Broken.FRONT
    broken, whole = along_the_road(plan, world), along_the_road(*apron())
    wingless = {"aero.front_wing.area_m2": 0, "aero.front_wing.polar.factor": 0}
    built_so = along_the_road(*apron(changes=wingless))
    for axle in ("load_front_n", "load_rear_n"):
        assert broken[axle] == pytest.approx(built_so[axle], rel=0.01)
    assert broken.load_front_n < 0.75 * whole.load_front_n

    assert repair_s(world.cars[0]) > 0
    repair(world.cars[0])
    mended = along_the_road(plan, world)
    assert (mended.broken, repair_s(world.cars[0])) == (0, 0)
    assert mended.load_front_n == pytest.approx(whole.load_front_n, rel=0.001)


def test_a_bent_corner_pulls_to_its_own_side():
    left, right = (along_the_road(*hit_wall(deg, 60)[:2], 1).yaw_rad for deg in (6, 174))
    assert left == pytest.approx(-right, rel=0.05)
    assert left > 0.02
    plan, world = apron()
    world.cars[0].damage.corners[:2] = 1  # whose pulls cancel
    both, whole = along_the_road(plan, world), along_the_road(*apron())
    assert both.yaw_rad == pytest.approx(0, abs=1e-6)
    assert both.load_front_n < 0.9 * whole.load_front_n


def test_following_closely_costs_downforce_and_most_at_the_front():
    def behind(ahead_m, aside_m=0, grand_prix=True):
        plan, world = apron(grand_prix, opponents=1)
        place(plan, world, 0, 20, 0, 0, 60)
        place(plan, world, 1, 20 + ahead_m, aside_m, 0, 60)
        rows, condition = drive(world, 0.012), world.cars[0].condition
        assert not world.cars[1].dirty_air
        return rows[-1].dirty_air, condition.front_downforce_lost, condition.rear_downforce_lost

    near, middle, far = (behind(ahead_m) for ahead_m in (10, 20, 80))
    assert 0.18 < near[0] < 0.47  # as was published for the cars of 2022 and 2021
    assert 0.1 < middle[0] < near[0]
    assert far[0] < 0.01
    assert near[1] > near[0] > near[2]
    assert not np.any([behind(10, aside_m=3), behind(10, grand_prix=False)])
