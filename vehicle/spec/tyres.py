"""A car's tyres, by their figures or by the coefficients of a file."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rig.base.documents import (
    AnyCase,
    ConflictError,
    Fraction,
    Positive,
    Section,
    refuse_missing,
)
from vehicle.curves.tyre_file import unusable
from vehicle.curves.tyre_fit import fit_tyre
from vehicle.spec.wear import CompoundName, CompoundsSpec, TreadSpec

MOST_FRICTION = 4
Friction = Annotated[float, Field(ge=0.05, le=MOST_FRICTION)]
Slope = Annotated[float, Field(ge=-0.5, le=1)]
CURVE_KEYS = (
    "friction", "load_exponent", "cornering_stiffness_n_per_rad", "peak_slip_ratio", "shape_factor",
)  # fmt: skip
MOST_FIT_ERROR = 0.15


class TyreSpec(Section):
    """One axle's pair of tyres, at their reference load, which by default is the static one."""

    friction: Friction = 1.0
    load_exponent: Annotated[float, Field(ge=-0.4, le=0)] = 0.0
    cornering_stiffness_n_per_rad: Annotated[float, Field(ge=100, le=1e8)] = 1e5
    peak_slip_ratio: Annotated[float, Field(ge=0.02, le=0.5)] = 0.1
    shape_factor: Annotated[float, Field(ge=1.1, le=1.9)] = 1.4
    longitudinal_relaxation_m: Annotated[float, Field(ge=0.001, le=2)]
    lateral_relaxation_m: Annotated[float, Field(ge=0, le=2)]
    wheel_inertia_kgm2: Positive
    reference_load_n: Positive | None = None
    longitudinal_friction: Friction | None = None
    # Each is the share by which the figure changes, for each further reference load.
    friction_slope: Annotated[float, Field(ge=-0.5, le=0)] = 0.0
    peak_slip_ratio_slope: Slope = 0.0
    peak_slip_angle_slope: Slope = 0.0
    camber_thrust: Fraction = 0.1
    camber_grip_per_rad: Annotated[float, Field(ge=-3, le=3)] = 0.5
    camber_loss_per_rad2: Annotated[float, Field(ge=-10, le=50)] = 3.0
    magic_formula: dict[str, float] = Field(default_factory=dict)  # from a .tir file

    @model_validator(mode="after")
    def _has_a_curve(self) -> Self:
        if not self.magic_formula:
            refuse_missing(self, *CURVE_KEYS)
        elif problem := unusable(self.magic_formula):
            raise ConflictError("magic_formula", problem, "Name a .tir file with `file` instead.")
        elif (error := fit_tyre(self.magic_formula).error) > MOST_FIT_ERROR:
            problem = f"is no tyre that the step can follow: it misses by {error:.0%} of the load"
            raise ConflictError("magic_formula", problem, "Check the file's coefficients.")
        return self


class TyresSpec(Section):
    rolling_radius_m: Annotated[float, Field(ge=0.05, le=1.5)]
    rolling_resistance: Fraction
    pneumatic_trail_m: Fraction
    mechanical_trail_m: Fraction
    front: TyreSpec
    rear: TyreSpec
    compound: Annotated[CompoundName, AnyCase] | None = None  # by default, the first that is listed
    compounds: CompoundsSpec = CompoundsSpec()
    tread: TreadSpec = TreadSpec()

    @property
    def listed_compounds(self) -> list[str]:
        return [name for name, listed in self.compounds if listed]

    @property
    def own_compound(self) -> str | None:
        """The compound that the car starts on, if it lists any."""
        return self.compound or next(iter(self.listed_compounds), None)

    @property
    def own_grip(self) -> float:
        return getattr(self.compounds, self.own_compound).grip if self.own_compound else 1.0

    @model_validator(mode="after")
    def _lists_its_compound(self) -> Self:
        if self.compound and self.compound not in (listed := self.listed_compounds):
            hint = f"Add [tyres.compounds.{self.compound}]"
            hint += f", or use one of: {', '.join(listed)}." if listed else "."
            raise ConflictError("compound", f"the car has no {self.compound} tyres", hint)
        return self
