"""What a car uses up: its fuel, and the treads and compounds of its tyres."""

from typing import Annotated, Literal

from pydantic import Field

from rig.base.documents import NotNegative, Positive, Section

CompoundName = Literal["soft", "medium", "hard", "intermediate", "wet"]
Celsius = Annotated[float, Field(ge=-30, le=160)]
GripShare = Annotated[float, Field(ge=0.1, le=2)]
Width = Annotated[float, Field(ge=0.02, le=1)]
PerArea = Annotated[float, Field(ge=0, le=5000)]


class FuelSpec(Section):
    """Fuel is carried on top of `chassis.mass_kg`, at the centre of gravity."""

    start_kg: NotNegative | None = None  # by default, enough for the run
    tank_kg: Positive = 100.0
    g_per_kwh: Annotated[float, Field(ge=0, le=2000)] = 0.0  # of work at the crankshaft
    idle_kg_per_h: Annotated[float, Field(ge=0, le=100)] = 0.0


class TreadSpec(Section):
    """The treads' sizes, and how each square metre of them holds and loses heat."""

    front_width_m: Width = 0.22
    rear_width_m: Width = 0.22
    rear_life_scale: Annotated[float, Field(ge=0.1, le=10)] = 1.0  # on every compound's life
    surface_kj_per_m2k: Annotated[float, Field(ge=0.5, le=100)] = 3.0
    core_kj_per_m2k: Annotated[float, Field(ge=2, le=500)] = 14.0
    conduction_w_per_m2k: PerArea = 500.0  # between the two
    cooling_w_per_m2k: PerArea = 15.0
    airflow_w_per_m2k_per_mps: Annotated[float, Field(ge=0, le=20)] = 1.2


class CompoundSpec(Section):
    """Its grips are shares of the tyres' friction, when it is new and at its best temperature."""

    grip: GripShare = 1.0
    damp_grip: GripShare = 0.8  # at half the most water
    wet_grip: GripShare = 0.65
    best_temp_c: Celsius
    window_c: Annotated[float, Field(ge=2, le=200)] = 20.0  # from there, at which 1 % is lost
    blanket_c: Celsius | None = None  # without one, it starts as warm as the air
    life_mj_per_m2: Annotated[float, Field(ge=0.01, le=1e6)]  # of sliding, until it is worn out
    worn_loss: Annotated[float, Field(ge=0, le=0.5)] = 0.06  # of grip by then, besides the cliff


class CompoundsSpec(Section):
    soft: CompoundSpec | None = None
    medium: CompoundSpec | None = None
    hard: CompoundSpec | None = None
    intermediate: CompoundSpec | None = None
    wet: CompoundSpec | None = None
