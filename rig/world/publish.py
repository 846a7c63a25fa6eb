"""Writes the world onto a ring buffer."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from rig.base.jit import inline, subroutine
from rig.base.records import Records
from rig.world.channels import FURTHEST_GAP_M, LONGEST_HEADWAY_S, TICKS_PER_SAMPLE, CarSample, Row
from rig.world.ring_buffer import RingBuffer
from rig.world.state import Entrant, Inputs, Rules
from rig.world.vehicle_channels import write_motion, write_workings
from rig.world.weather import Weather, stretch_at
from vehicle.model import Chassis, Model
from vehicle.units import STEP_S


@subroutine
def publish(
    ring: RingBuffer, cars: Records[Entrant], models: Records[Model], inputs: Inputs, rules: Rules
) -> None:
    tick = rules.tick
    if tick % TICKS_PER_SAMPLE == 0 and len(cars) > 1:
        for index in range(len(cars)):
            sample = ring.samples[(ring.written[1] + index) % len(ring.samples)]
            _write_common(sample, cars, index, models[cars[index].model].chassis, tick)
            timing = cars[index].timing
            sample.car = index
            sample.best_lap_s, sample.finish_s = timing.best_lap_s, timing.finish_s
        _release()
        ring.written[1] += len(cars)
    row = ring.rows[ring.written[0] % len(ring.rows)]
    chassis = models[cars[0].model].chassis
    _write_common(row, cars, 0, chassis, tick)
    _write_driver(row, cars[0], inputs, chassis)
    _write_weather(row, cars[0], rules.weather)
    _write_damage(row, cars[0])
    _write_pits(row, cars[0], inputs, rules)
    row.fallen_cone, row.state_hash = rules.fallen_cone, _hash(cars)
    _release()
    ring.written[0] += 1


@inline
def _write_common(
    into: Row | CarSample, cars: Records[Entrant], index: int, chassis: Chassis, tick: int
) -> None:
    car = cars[index]
    crash = car.crash
    write_motion(into, car, chassis)
    into.tick, into.jumps, into.roll_rad = tick, car.jumps, crash.roll_rad
    into.surface_front, into.surface_rear = car.surface_front, car.surface_rear
    into.surface_front_left, into.surface_front_right = car.wheel_surfaces[0], car.wheel_surfaces[1]
    into.surface_rear_left, into.surface_rear_right = car.wheel_surfaces[2], car.wheel_surfaces[3]
    into.impacts, into.impact_mps = crash.impacts, crash.impact_mps
    into.impact_material, into.wetness = crash.material, car.wetness
    into.laps_done, into.cones_hit = car.timing.laps_done, car.timing.cones_hit
    standing = car.standing
    into.position, into.behind_s = max(standing.position, 1), standing.behind_s
    into.penalty_s, into.broken = standing.penalty_s, crash.broken
    into.in_pit_lane, into.pit_stops = car.pit.is_in_lane, car.pit.stops
    into.pit_service_s = car.pit.service_s


@inline
def _write_driver(row: Row, car: Entrant, inputs: Inputs, chassis: Chassis) -> None:
    timing = car.timing
    write_workings(row, car, car.next_state, chassis)
    row.time_s, row.drs_button = row.tick / round(1 / STEP_S), inputs.drs_button
    row.reset, row.stalled = car.was_reset, inputs.stalled
    row.lap, row.distance_m, row.left_m = timing.lap, car.distance_m, car.left_m
    row.lap_time_s = row.time_s - timing.started_s if timing.lap else 0.0
    row.lap_valid, row.last_lap_s = timing.valid, timing.last_lap_s
    row.sector_1_s = timing.sector_ends_s[0]
    row.sector_2_s = max(timing.sector_ends_s[1] - timing.sector_ends_s[0], 0.0)
    row.impact_bearing_rad, row.scrape_mps = car.crash.bearing_rad, car.crash.scrape_mps
    row.audio_on, row.audio_faults = inputs.audio_on, inputs.audio_faults
    row.force_nm, row.late_us = inputs.force_nm, inputs.late_us
    row.grip_loss_front, row.grip_loss_rear = inputs.grip_loss_front, inputs.grip_loss_rear
    row.rival_order, row.clock_s, row.resumed = inputs.rival_order, inputs.clock_s, inputs.resumed
    row.flag, row.excursions = car.standing.flag, car.standing.excursions
    row.jumped_start, row.slipstream = car.standing.jumped_start, car.condition.drag_spared
    row.stimulus, row.response, row.event = inputs.stimulus, inputs.response, inputs.event
    row.step, row.autopilot, row.cruise_mps = inputs.step, inputs.autopilot, inputs.cruise_mps
    row.lead_order_mps = inputs.lead_order_mps
    _write_car_ahead(row, car)
    row.sound = inputs.sound
    row.head_x_m, row.head_y_m, row.head_z_m = inputs.head_x_m, inputs.head_y_m, inputs.head_z_m
    row.head_yaw_rad, row.head_pitch_rad = inputs.head_yaw_rad, inputs.head_pitch_rad
    row.head_roll_rad = inputs.head_roll_rad


@inline
def _write_weather(row: Row, car: Entrant, weather: Weather) -> None:
    at = stretch_at(weather, car.distance_m)
    row.rain, row.dirty_air = weather.rain, car.dirty_air
    row.wetness_line, row.wetness_off_line = weather.on_line[at], weather.off_line[at]
    row.wind_east_mps, row.wind_north_mps = weather.wind_mps[0], weather.wind_mps[1]


@inline
def _write_damage(row: Row, car: Entrant) -> None:
    wings, corners = car.damage.wings, car.damage.corners
    row.damage_front_wing, row.damage_rear_wing = wings[0], wings[1]
    row.damage_front_left, row.damage_front_right = corners[0], corners[1]
    row.damage_rear_left, row.damage_rear_right = corners[2], corners[3]


@inline
def _write_pits(row: Row, car: Entrant, inputs: Inputs, rules: Rules) -> None:
    pit, ready, caution = car.pit, car.pit.ready, rules.safety_car.caution
    row.pit_buttons, row.pit_limiter = inputs.pit_buttons, pit.is_limited
    row.pit_called, row.pit_lap, row.pit_entry_m = pit.is_called, pit.advice.lap, pit.to_entry_m
    row.pit_compound, row.pit_fuel_kg, row.pit_repair = ready.compound, ready.fuel_kg, ready.repairs
    row.pit_box_m = pit.crew.box_m - pit.along_m if pit.is_in_lane and not pit.is_served else 0.0
    row.vsc, row.vsc_delta_s = caution, car.caution.delta_s if caution else 0.0


@inline
def _write_car_ahead(row: Row, car: Entrant) -> None:
    ahead, speed_mps = car.ahead, car.state.body.vx_mps
    row.gap_m, row.lead_speed_mps = FURTHEST_GAP_M, 0.0
    row.headway_s = row.time_to_collision_s = LONGEST_HEADWAY_S
    if ahead.is_seen and ahead.gap_m < FURTHEST_GAP_M:
        row.gap_m, row.lead_speed_mps = ahead.gap_m, ahead.speed_mps
        row.headway_s = min(ahead.gap_m / max(speed_mps, 1e-9), LONGEST_HEADWAY_S)
        closing_mps = max(speed_mps - ahead.speed_mps, 1e-9)
        row.time_to_collision_s = min(ahead.gap_m / closing_mps, LONGEST_HEADWAY_S)


@inline
def _hash(cars: Records[Entrant]) -> int:
    """Hashes whole words by FNV-1a. Whatever else differs reaches these within a tick or two."""
    digest = np.uint64(0xCBF29CE484222325)
    for index in range(len(cars)):
        state = cars[index].next_state
        body = state.body
        motion = body.vx_mps, body.vy_mps, body.yaw_rate_radps, state.engine_radps
        for value in (
            body.x_m,
            body.y_m,
            state.front.left.spin_radps,
            state.rear.right.spin_radps,
        ) + motion:
            digest = (digest ^ np.float64(value).view(np.uint64)) * np.uint64(0x100000001B3)
    return int((digest ^ (digest >> np.uint64(32))) & np.uint64(0xFFFFFFFF))


@intrinsic
def _release(_: Any) -> Any:
    """Keeps another process from seeing a count before the rows that it counts."""
    return types.void(), lambda _context, builder, *_: builder.fence("release") and None
