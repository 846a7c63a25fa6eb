"""What surrounds a circuit: verges, run-off, land and scenery. A new theme is declared here."""

from typing import NamedTuple


class Theme(NamedTuple):
    verge: str = "grass"  # the surface beside the road, and of the land beyond the barriers
    trap: str | None = "gravel"  # the surface outside a tight corner
    run_off_m: tuple[float, float] = (8.0, 18.0)  # to the barrier, and how much more at a corner
    escape_m: float = 34.0  # of paved run-off, straight on from where cars brake hard
    kerb_height_m: float | None = 0.03  # none for a road without kerbs
    hills_m: float = 35.0
    plants_per_km: int = 330
    plants: tuple[str, str] = ("pine", "tree")
    first_plant_share: float = 0.4
    clearings: float = 9.0  # how unevenly they grow
    scenery: tuple[str, ...] = ("spans", "stands", "boards", "barriers")
    walls: bool = False  # all round, and not only by the line and the traps
    lane_m: float | None = None  # a public road has lanes of about this width, and no grid
    woods: float = 0.45  # the share of the country round about, which is only seen
    paved_m: float = 0.0  # how far behind the barriers the ground is paved, before grass begins


THEMES = {
    "parkland": Theme(),
    "forest": Theme(
        run_off_m=(5.0, 14.0),
        hills_m=70.0,
        plants_per_km=800,
        first_plant_share=0.8,
        clearings=3.0,
        woods=0.9,
    ),
    "desert": Theme(
        verge="sand",
        trap="run_off",
        hills_m=28.0,
        plants_per_km=110,
        plants=("palm", "rock"),
        woods=0.0,
    ),
    "street": Theme(
        verge="run_off",
        trap=None,
        run_off_m=(2.0, 0.0),
        escape_m=16.0,
        hills_m=0.0,
        plants_per_km=0,
        scenery=("spans", "skyline", "houses", "boards", "barriers"),
        walls=True,
        paved_m=230.0,
    ),
    # As format 1 has it. Its runs are replayed on what this builds, so its plan must not change.
    "city": Theme(
        escape_m=0.0,
        kerb_height_m=0.0,
        hills_m=0.0,
        scenery=("spans", "stands", "skyline", "boards", "barriers"),
        woods=0.3,
    ),
    "motorway": Theme(
        trap=None,
        escape_m=0.0,
        kerb_height_m=None,
        hills_m=20.0,
        plants_per_km=200,
        clearings=0.0,
        scenery=(),
        lane_m=3.5,
    ),
    "airfield": Theme(
        verge="run_off",
        trap=None,
        run_off_m=(6.0, 0.0),
        escape_m=0.0,
        kerb_height_m=None,
        hills_m=0.0,
        plants_per_km=0,
        scenery=("cones",),
        paved_m=110.0,
    ),
}
