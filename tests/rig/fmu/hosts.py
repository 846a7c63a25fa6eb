"""FMPy as a host, and the rig's own answer to the same inputs."""

import tempfile
from pathlib import Path
from typing import ClassVar

import fmpy
import numpy as np
import pytest

from rig.base.records import zeros
from rig.fmu.archive import write_fmu
from rig.simulation.open_loop import endless_asphalt
from rig.simulation.tick import advance
from rig.world.car import load_car
from rig.world.channels import CarSample, Row, meanings
from rig.world.ring_buffer import RingBuffer
from rig.world.state import Inputs
from tests.support import WINDOWS

FMI_HEADERS = Path(fmpy.__file__).with_name("c-code")
_FOLDER = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def unpacked(car, fmi=2, manual=False):
    """Returns the folder of a car's FMU, which lies beside it as car.fmu."""
    if WINDOWS:
        pytest.skip("the linker cannot open its cache under Wine")
    path = Path(_FOLDER.name, f"{car}-{fmi}-{manual}", "car.fmu")
    if not path.exists():
        write_fmu(path, spec_of(car, manual), fmi, with_binaries=True)
        fmpy.extract(path, path.with_suffix(""))
    return path.with_suffix("")


def spec_of(car, manual=False):
    return load_car(car, {"gearbox.manual": True} if manual else {})


class Host:
    said: ClassVar = []  # by any instance, since FMPy has one logger for them all

    def __init__(self, folder, **parameters):
        described = fmpy.read_model_description(folder)
        self.variables = {one.name: one for one in described.modelVariables}
        self.outputs = [one.variable.name for one in described.outputs]
        self.time_s = 0.0
        self.fmu = fmpy.instantiate_fmu(str(folder), described, logger=self._log)
        is_2 = described.fmiVersion == "2.0"
        self._get = self.fmu.getReal if is_2 else self.fmu.getFloat64
        self._set = self.fmu.setReal if is_2 else self.fmu.setFloat64
        self.set(**parameters)
        if is_2:
            self.fmu.setupExperiment()
        self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()

    def _log(self, *parts):
        self.said.append(parts[-1].decode())

    def references(self, names):
        return [self.variables[name].valueReference for name in names]

    def set(self, **values):
        self._set(self.references(values), list(values.values()))

    def get(self, *names):
        return self._get(self.references(names or self.outputs))

    def __getitem__(self, name):
        return self.get(name)[0]

    def step(self, step_s=0.001, **inputs):
        self.set(**inputs)
        self.fmu.doStep(self.time_s, step_s)
        self.time_s += step_s

    def play(self, inputs):
        """Returns each output after each tick."""
        given, wanted, rows = self.references(inputs), self.references(self.outputs), []
        for tick, values in enumerate(np.transpose(list(inputs.values())).tolist()):
            self._set(given, values)
            self.fmu.doStep(tick / 1000, 0.001)
            rows.append(self._get(wanted))
        return dict(zip(self.outputs, np.transpose(rows)))


def random_inputs(host, ticks, seed=0):
    """Returns every control, each released half the time and else held anywhere in its range."""
    rng, inputs = np.random.default_rng(seed), {}
    for name, one in host.variables.items():
        if one.causality == "input" and name in Inputs.__annotations__:
            values = rng.uniform(float(one.min), float(one.max), 200)
            values *= rng.random(200) < (0.8 if name in ("steer_rad", "throttle") else 0.15)
            values = np.repeat(values, rng.integers(ticks // 200, ticks // 30, 200))[:ticks]
            inputs[name] = values.round() if one.variability == "discrete" else values
    inputs["paddle"] *= np.arange(ticks) % 100 == 0
    return inputs


def rigs_rows(spec, inputs, speed_mps, wear=0):
    ticks = len(inputs["throttle"])
    given = zeros(Inputs, ticks)
    for name, values in inputs.items():
        given[name] = values
    ring = RingBuffer(zeros(Row, ticks + 1), zeros(CarSample, 1), np.zeros(2, np.int64))
    advance(endless_asphalt(spec, speed_mps, wear), given, ticks + 1, ring, True)
    return ring.rows


def unlike_the_rig(outputs, rows):
    """Returns the channels with any bit unlike the tick's row, or for a state the next row."""
    # The sign of a slip ratio follows the direction of travel, which may turn within the tick.
    keeps_way = (rows["vx_mps"][1:] < 0) == (rows["vx_mps"][:-1] < 0)
    return [
        name
        for name in outputs.keys() & meanings(Row)
        if not any(
            (outputs[name].astype(recorded.dtype) == recorded)[
                keeps_way | ("slip_ratio" not in name)
            ].all()
            for recorded in (rows[name][1:], rows[name][:-1])
        )
    ]
