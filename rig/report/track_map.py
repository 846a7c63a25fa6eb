"""A circuit's map, for the terminal or as a picture."""

from pathlib import Path

import numpy as np

from rig.base.files import atomic_path
from rig.base.records import Floats, Records
from rig.world.corner_table import NumberedCorner
from rig.world.scenario import Scenario
from track.path import beside
from track.stations import LEFT, RIGHT, RoadStation

_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_SLOW, _FAST = np.array([220, 50, 40]), np.array([40, 110, 220])


def _fitted(
    points: Floats, road: Records[RoadStation], size: tuple[int, int], margin: float
) -> Floats:
    """North is up."""
    whole = beside(road)
    per_m = ((np.array(size) - 2 * margin) / np.ptp(whole, axis=0)).min()
    return (points - (whole[:, 0].min(), whole[:, 1].max())) * (per_m, -per_m) + margin


def _label_places(
    road: Records[RoadStation], corners: list[NumberedCorner], away_m: float
) -> Floats:
    stations = road[
        np.searchsorted(road["distance_m"], [corner.apex_m for corner in corners]) % len(road)
    ]
    return beside(stations, np.array([-away_m if c.side == "left" else away_m for c in corners]))


def braille_map(
    road: Records[RoadStation], corners: list[NumberedCorner], columns: int = 76, rows: int = 26
) -> str:
    """S marks the start line."""
    size = (2 * columns, 4 * rows)
    cells = np.zeros((rows, columns), int)
    across, down = _fitted(beside(road), road, size, 6).astype(int).T
    np.bitwise_or.at(cells, (down // 4, across // 2), _BRAILLE_BITS[down % 4, across % 2])
    text = [[chr(0x2800 + cell) if cell else " " for cell in row] for row in cells.tolist()]
    places = np.vstack(
        [_label_places(road, corners, np.ptp(beside(road), axis=0).max() / 32), beside(road[:1])]
    )
    spots = _fitted(places, road, size, 6).clip(0, np.array(size) - 3).astype(int).tolist()
    for label, (x, y) in zip([*(str(corner.number) for corner in corners), "S"], spots):
        text[y // 4][x // 2 : x // 2 + len(label)] = label
    return "\n".join("".join(row).rstrip() for row in text).strip("\n")


def save_map(scenario: Scenario, corners: list[NumberedCorner], path: Path) -> None:
    """The racing line runs from red where it is slowest to blue where it is fastest."""
    import font_roboto
    from PIL import Image, ImageDraw, ImageFont

    road, line, size = scenario.circuit.road, scenario.line, (2800, 2000)

    def pixels(points: Floats) -> list[tuple[float, float]]:
        return [(x, y + 60) for x, y in _fitted(points, road, size, 130).tolist()]

    extent = np.max(pixels(beside(road)), axis=0) + 130
    image = Image.new("RGB", (max(int(extent[0]), 1500), int(extent[1])), "white")
    pen = ImageDraw.Draw(image)
    font = ImageFont.truetype(font_roboto.font_files["RobotoMedium"], 40)
    left = pixels(beside(road, road["edge_m"][:, LEFT]))
    right = pixels(beside(road, -road["edge_m"][:, RIGHT]))
    for at in range(len(road)):
        pen.polygon([left[at - 1], left[at], right[at], right[at - 1]], "#c9ccd2")
    speeds, points = scenario.ideal_speeds_mps, pixels(beside(line))
    for at, share in enumerate((speeds - speeds.min()) / (np.ptp(speeds) + 1e-9)):
        pen.line(
            [points[at - 1], points[at]], tuple((_SLOW + share * (_FAST - _SLOW)).astype(int)), 7
        )
    away_m = np.ptp(beside(road), axis=0).max() / 48
    pen.line(
        pixels(np.vstack([beside(road[:1], away_m / 2), beside(road[:1], -away_m / 2)])), "black", 8
    )
    for corner, place in zip(corners, pixels(_label_places(road, corners, away_m))):
        pen.text(place, str(corner.number), "black", font, "mm")
    title = f"{scenario.circuit.spec.name} · {scenario.circuit.length_m:,.0f} m · "
    pen.text(
        (40, 30),
        title + f"red {speeds.min() * 3.6:.0f} to blue {speeds.max() * 3.6:.0f} km/h",
        "black",
        font,
    )
    with atomic_path(path) as draft:
        image.reduce(2).save(draft)
