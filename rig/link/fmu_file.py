"""A controller that is a co-simulation FMU, of FMI 2.0 or 3.0."""

import ctypes
import itertools
import os
import struct
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import fmpy
from fmpy import fmi2, fmi3

from rig.base.errors import InputError
from rig.base.files import MEGABYTE
from rig.base.shell import for_shell
from rig.link.signals import Values
from rig.link.transport import ControllerError

_MOST_UNPACKED_MB = 4096
_WARNING = 1
_STATUSES = {2: "fmiDiscard", 3: "fmiError", 4: "fmiFatal", 5: "fmiPending"}
# For each of FMI's numeric types, its name in the functions that set it, and its code in `struct`
_TYPES_2 = {"Real": "d", "Integer": "i", "Boolean": "i"}
_TYPES_3 = {
    "Float64": "d", "Float32": "f", "Int8": "b", "UInt8": "B", "Int16": "h", "UInt16": "H",
    "Int32": "i", "UInt32": "I", "Int64": "q", "UInt64": "Q", "Boolean": "?",
}  # fmt: skip


_LOG_3 = fmi3.fmi3LogMessageCallback(fmi3.printLogMessage)


class _Instance:
    """An FMU's library with one instance.

    It is called directly, since FMPy's own wrappers take longer than a whole tick, and want
    functions that we never call.
    """

    def __init__(self, model: Any, folder: Path) -> None:
        self.version = int(model.fmiVersion[0])
        self._library = ctypes.CDLL(str(_binary(model, folder)))
        name, token, resources = b"controller", model.guid.encode(), folder / "resources"
        if self.version == 2:
            make, callbacks = self.function("Instantiate"), ctypes.byref(fmi2.defaultCallbacks)
            given: Any = (
                name,
                fmi2.fmi2CoSimulation,
                token,
                resources.as_uri().encode(),
                callbacks,
                0,
                0,
            )
        else:
            make, path = self.function("InstantiateCoSimulation"), f"{resources}{os.sep}".encode()
            given = name, token, path, 0, 0, 0, 0, None, ctypes.c_size_t(0), None, _LOG_3, None
        make.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(make(*given))
        if not self.handle:
            raise ControllerError(f"{make.__name__} made no instance")

    def function(self, name: str) -> Any:
        return self._library[f"fmi{self.version}{name}"]

    def call(self, name: str, *arguments: object) -> None:
        function = self.function(name)
        if (status := function(self.handle, *arguments)) > _WARNING:
            raise _StatusError(function.__name__, status)

    def enter_initialisation(self) -> None:
        """Sets up an experiment that starts at 0, with no tolerance and no end."""
        experiment = 0, ctypes.c_double(0), ctypes.c_double(0), 0, ctypes.c_double(0)
        if self.version == 2:
            self.call("SetupExperiment", *experiment)
        self.call("EnterInitializationMode", *(experiment if self.version == 3 else ()))

    def free(self) -> None:
        """Frees the library too, so that its static variables start afresh."""
        self.function("FreeInstance")(self.handle)
        fmpy.freeLibrary(self._library._handle)


class _Port:
    """Variables of one type, which one call sets or gets."""

    def __init__(self, fmu: _Instance, verb: str, kind: str, variables: list[Any]) -> None:
        version = fmu.version
        self.size, self._kind = len(_names(variables)), kind
        self._code = (_TYPES_2 if version == 2 else _TYPES_3)[kind]
        self._layout = struct.Struct(f"{self.size}{self._code}")
        self._buffer = ctypes.create_string_buffer(self._layout.size)
        references = (ctypes.c_uint * len(variables))(*(one.valueReference for one in variables))
        self._function = fmu.function(verb + kind)
        self._arguments = (
            *(fmu.handle, references, ctypes.c_size_t(len(variables))),
            *(self._buffer, *([ctypes.c_size_t(self.size)] if version == 3 else [])),
        )

    def set(self, values: Iterable[float]) -> None:
        if self._code not in "df":
            values = map(bool if self._kind == "Boolean" else self._whole, values)
        self._layout.pack_into(self._buffer, 0, *values)
        if (status := self._function(*self._arguments)) > _WARNING:
            raise _StatusError(self._function.__name__, status)

    def get(self) -> Values:
        if (status := self._function(*self._arguments)) > _WARNING:
            raise _StatusError(self._function.__name__, status)
        return self._layout.unpack_from(self._buffer)

    def _whole(self, value: float) -> int:
        """Rounds a value, and saturates it as a converter would."""
        span = 256 ** struct.calcsize(self._code)
        least = 0 if self._code.isupper() else -span // 2
        return min(max(round(value), least), least + span - 1)


class _StatusError(Exception):
    def __init__(self, function: str, status: int) -> None:
        super().__init__(f"{function} gave {_STATUSES.get(status, status)}")


class FmuFile:
    """An array's items are variables of their own, named as in `wheel_speeds[1]`."""

    def __init__(self, path: Path, folder: Path, every_ticks: int) -> None:
        self._path, self._folder, self._every_ticks = path, folder, every_ticks
        model = self._model = _unpack(path, folder)
        self._version = int(model.fmiVersion[0])
        self._inputs, self._outputs, self._parameters = map(
            self._numeric, ("input", "output", "parameter")
        )
        self.inputs = _names(self._inputs)
        self._output_names = _names(self._outputs)
        self.outputs: tuple[str, ...] | None = self._output_names
        self.parameters = {
            name: value
            for one in self._parameters
            for name, value in zip(_names([one]), _starts(one))
        }
        self.units = {
            name: one.unit or getattr(one.declaredType, "unit", None) or ""
            for one in (*self._inputs, *self._outputs)
            for name in _names([one])
        }
        self.notices = self._rate_notices()
        self._fmu: Any = None

    def begin(self, parameters: Mapping[str, float]) -> None:
        """Makes a new instance, whose initialisation ends once it has its first inputs."""
        try:
            self.close()
            self._fmu = _Instance(self._model, self._folder)
            self._is_stepping, self._next_tick = False, 0
            values = self.parameters | dict(parameters)
            for one in self._parameters:
                if parameters.keys() & (names := _names([one])):
                    self._ports("Set", [one])[0].set(values[name] for name in names)
            self._fmu.enter_initialisation()
            ports = self._ports("Set", self._inputs)
            ends = [*itertools.accumulate((port.size for port in ports), initial=0)]
            self._setters = [*zip(ports, ends, ends[1:])]
            self._getters = self._ports("Get", self._outputs)
            self._prepare_step()
        except Exception as error:
            raise self._failure(error, "as it started") from None

    def step(self, tick: int, values: Values) -> tuple[tuple[str, ...], Values]:
        try:
            if not self._is_stepping:
                self._set(values)
                self._fmu.call("ExitInitializationMode")
                self._is_stepping = True
            while self._next_tick < tick:  # it runs on with its old inputs where a state was lost
                self._do_step()
            self._set(values)
            self._do_step()
            outputs: Values = ()
            for port in self._getters:
                outputs += port.get()
        except Exception as error:
            raise self._failure(error, f"at {tick / 1000:.3f} s") from None
        return self._output_names, outputs

    def close(self) -> None:
        if fmu := self._fmu:
            self._fmu = None
            if self._is_stepping:
                fmu.function("Terminate")(fmu.handle)
            fmu.free()

    def _set(self, values: Values) -> None:
        for port, start, stop in self._setters:
            port.set(values[start:stop])

    def _prepare_step(self) -> None:
        self._time_s, self._wants_to_end = ctypes.c_double(), ctypes.c_bool()
        answers: Any = ctypes.c_bool(), self._wants_to_end, ctypes.c_bool(), ctypes.c_double()
        self._step = self._fmu.function("DoStep")
        self._step_arguments = (
            *(self._fmu.handle, self._time_s),
            *(ctypes.c_double(self._every_ticks / 1000), 1),
            *([ctypes.byref(one) for one in answers] if self._version == 3 else []),
        )

    def _do_step(self) -> None:
        self._time_s.value = self._next_tick / 1000
        self._next_tick += self._every_ticks
        if (status := self._step(*self._step_arguments)) > _WARNING:
            raise _StatusError(self._step.__name__, status)
        if self._wants_to_end:
            raise ControllerError("it asked to end the simulation")

    def _kind(self, variable: Any) -> str:
        whole = "Integer" if self._version == 2 else "Int64"
        return whole if variable.type == "Enumeration" else str(variable.type)

    def _numeric(self, causality: str) -> list[Any]:
        """Returns the variables of a causality that are numbers, with those of a type together."""
        types = _TYPES_2 if self._version == 2 else _TYPES_3
        found = (one for one in self._model.modelVariables if one.causality == causality)
        return sorted((one for one in found if self._kind(one) in types), key=self._kind)

    def _ports(self, verb: str, variables: list[Any]) -> list[_Port]:
        groups = itertools.groupby(variables, self._kind)
        return [_Port(self._fmu, verb, kind, [*group]) for kind, group in groups]

    def _rate_notices(self) -> list[str]:
        interface, usual = self._model.coSimulation, self._model.defaultExperiment
        is_fixed = usual and not interface.canHandleVariableCommunicationStepSize
        own_s = float(interface.fixedInternalStepSize or (is_fixed and usual.stepSize) or 0)
        steps = self._every_ticks / 1000 / own_s if own_s else 1
        if abs(steps - round(steps)) < 1e-6 * steps:
            return []
        return [
            f"{self._path} is made for steps of {own_s * 1000:g} ms, but is given "
            f"{self._every_ticks} ms. Set its rate with --controller-hz."
        ]

    def _failure(self, error: Exception, when: str) -> ControllerError:
        self._fmu = None  # after an error, the standard allows hardly any call
        return ControllerError(
            f"The controller {self._path} failed {when}: {str(error).rstrip('.')}."
        )


def _unpack(path: Path, folder: Path) -> Any:
    """Unpacks an FMU that we can run, and returns its model description."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(one.file_size for one in archive.infolist()) > _MOST_UNPACKED_MB * MEGABYTE:
                raise ValueError(f"it unpacks to over {_MOST_UNPACKED_MB} MB")
        fmpy.extract(path, folder)
        if not (folder / "modelDescription.xml").is_file():
            raise ValueError("it has no modelDescription.xml")
        model = fmpy.read_model_description(str(folder), validate=False)
    except Exception as error:  # FMPy raises no narrower one
        raise InputError(path, f"is not an FMU ({error!s:.200})", "Export it again.") from None
    if model.fmiVersion[0] not in "23" or not model.coSimulation:
        problem = "is not for co-simulation in FMI 2.0 or 3.0"
        raise InputError(path, problem, "Export it again as that.")
    if not _binary(model, folder).is_file():
        hint = "Export it again for this system."
        if "c-code" in fmpy.supported_platforms(folder):
            hint = f"Build one from its source, with `fmpy compile {for_shell(path)}`."
        raise InputError(path, f"has no binary for {fmpy.platform}", hint)
    return model


def _binary(model: Any, folder: Path) -> Path:
    platform = fmpy.platform if model.fmiVersion[0] == "2" else fmpy.platform_tuple
    name = model.coSimulation.modelIdentifier + fmpy.sharedLibraryExtension
    return folder / "binaries" / platform / Path(name).name


def _names(variables: Sequence[Any]) -> tuple[str, ...]:
    return tuple(
        f"{one.name}[{','.join(map(str, place))}]" if place else one.name
        for one in variables
        for place in itertools.product(*(range(1, size + 1) for size in one.shape or ()))
    )


def _starts(variable: Any) -> Iterable[float]:
    """Returns the values with which a parameter's items start. One may stand for all."""
    words = str(variable.start or 0).replace("true", "1").replace("false", "0").split()
    return itertools.cycle(map(float, words))
