"""The car and the scenario that a run was driven in."""

import functools
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, create_model

from rig.base.documents import Document, check_document
from rig.base.dotted import with_value
from rig.base.errors import InputError
from rig.runs.manifest import CIRCUIT, MANIFEST
from rig.runs.recording import Recording
from rig.runs.stored_circuit import read_circuit
from rig.simulation.scenario import PLAIN_METADATA, Scenario
from rig.world.car import CarSpec
from rig.world.modes import MOST_OPPONENTS
from track.circuit import build_circuit
from track.spec import TrackSpec

_Table = dict[str, Any]


def car_of(run: Recording) -> CarSpec:
    return _recorded_car(run, _checked(run).get("car", {}))


@functools.cache
def _schema() -> type[Document]:
    """Returns the types of the keys that a scenario is made from. Any may be left out."""
    types = {name: Scenario.__annotations__[name] for name in PLAIN_METADATA}
    types |= {"car": _Table, "track": _Table, "rival_cars": list[_Table]}
    types["opponents"] = Annotated[int, Field(ge=0, le=MOST_OPPONENTS)]
    fields: Any = {name: (kind, None) for name, kind in types.items()}
    return create_model("Driven", __base__=Document, **fields)


def _checked(run: Recording) -> _Table:
    """Returns those keys of a run's manifest, or names the one that has been spoilt."""
    keys = run.manifest.keys() & _schema().model_fields.keys() - {"format"}
    given = {key: run.manifest[key] for key in keys}
    checked = check_document(given, _schema(), run.folder / MANIFEST)
    return {key: getattr(checked, key) for key in keys}


def _recorded_car(run: Recording, data: Any) -> CarSpec:
    car = check_document(data, CarSpec, run.folder / MANIFEST, recorded=True)
    for number, sound in enumerate(car.sound.files, 1):
        if sound.file:
            copy = run.folder.absolute() / Path(sound.file).name
            car = with_value(car, f"sound.files.{number}.file", str(copy))
    return car


def scenario_of(run: Recording) -> Scenario:
    metadata, source = _checked(run), run.folder / MANIFEST
    if "track" not in metadata:
        hint = "Use `rig export`, or `rig replay` with --wav or --verify."
        raise InputError(run.folder, "was driven on endless asphalt, and has no track", hint)
    spec = check_document(metadata["track"], TrackSpec, source, recorded=True)
    stored = run.manifest.get("stores_circuit")
    return Scenario(
        car_of(run),
        read_circuit(run.folder / CIRCUIT, spec) if stored else build_circuit(spec, source),
        rival_cars=tuple(_recorded_car(run, data) for data in metadata.get("rival_cars", ())),
        **{name: metadata[name] for name in PLAIN_METADATA if name in metadata},
    )
