"""Every kind of scenery, as the few simple parts that cars hit.

To add a kind, write one function here. Its x runs along the road, and its y away from it. The view
draws these parts, in their colours and textures, unless it has a look of its own for the kind.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

Colour = tuple[float, float, float]
Size = tuple[float, float, float]


class Material(IntEnum):
    """What a crash sounds like."""

    METAL = 1
    CONCRETE = 2
    WOOD = 3
    CAR = 4


class Part(NamedTuple):
    shape: str  # box, wedge (rising along y), post, cone or ball
    size_m: Size
    colour: Colour = (1.0, 1.0, 1.0)
    x_m: float = 0.0
    y_m: float = 0.0
    bottom_m: float = 0.0
    texture: str = "plain"


Builder = Callable[[float, float, float], list[Part]]


class Kind(NamedTuple):
    parts: Builder
    size_m: Size
    material: Material
    spans_road: bool
    solid: bool = True


KINDS: dict[str, Kind] = {}
# A grandstand's front wall and its rake, as shares of its height, and where its columns stand
STAND_BASE, STAND_RAKE, STAND_COLUMNS = 0.14, 0.6, (-0.49, -0.17, 0.17, 0.49)


def _kind(size_m: Size, material: Material, spans_road: bool = False) -> Callable[[Builder], None]:
    def register(parts: Builder) -> None:
        KINDS[parts.__name__] = Kind(parts, size_m, material, spans_road)

    return register


@_kind((9, 9, 12), Material.WOOD)
def tree(length: float, width: float, height: float) -> list[Part]:
    return [
        Part("post", (0.7, 0.7, height * 0.35)),
        Part("ball", (length, width, height * 0.78), bottom_m=height * 0.22),
    ]


@_kind((7, 7, 16), Material.WOOD)
def pine(length: float, width: float, height: float) -> list[Part]:
    return [
        Part("post", (0.6, 0.6, height * 0.2)),
        Part("cone", (length, width, height * 0.6), bottom_m=height * 0.16),
        Part("cone", (length * 0.7, width * 0.7, height * 0.55), bottom_m=height * 0.45),
    ]


@_kind((6, 6, 10), Material.WOOD)
def palm(length: float, width: float, height: float) -> list[Part]:
    return [
        Part("post", (0.5, 0.5, height * 0.85)),
        Part("ball", (length, width, height * 0.2), bottom_m=height * 0.72),
    ]


@_kind((5, 4, 2.4), Material.CONCRETE)
def rock(length: float, width: float, height: float) -> list[Part]:
    size_m, sandstone = (length, width, height), (1.0, 0.93, 0.85)
    return [Part("ball", size_m, sandstone, bottom_m=-0.4 * height, texture="gravel")]


@_kind((24, 16, 19), Material.CONCRETE)
def house(length: float, width: float, height: float) -> list[Part]:
    return [
        Part("box", (length, width, 4)),
        Part("box", (length, width, height - 4), bottom_m=4),
        Part("box", (length + 0.8, width + 0.8, 0.7), bottom_m=height),
    ]


@_kind((8, 0.4, 1.0), Material.METAL)
def barrier(length: float, width: float, height: float) -> list[Part]:
    return [Part("box", (length, width, height))]


@_kind((8, 0.5, 1.15), Material.CONCRETE)
def wall(length: float, width: float, height: float) -> list[Part]:
    return [Part("box", (length, width, height))]


@_kind((70, 16, 14), Material.CONCRETE)
def grandstand(length: float, width: float, height: float) -> list[Part]:
    back_m, base_m = width / 2 - 0.25, height * STAND_BASE
    post = Part("post", (0.35, 0.35, height), y_m=-width * 0.42)
    return [
        Part("box", (length, width, base_m)),
        Part("wedge", (length, width, height * STAND_RAKE), bottom_m=base_m),
        Part("box", (length, 0.5, height), y_m=back_m),
        Part("box", (length + 2, width, 0.7), bottom_m=height),
        *(post._replace(x_m=at * length) for at in STAND_COLUMNS),
    ]


@_kind((110, 14, 9), Material.CONCRETE)
def pits(length: float, width: float, height: float) -> list[Part]:
    floor_m = height / 2
    return [
        Part("box", (length, width, floor_m)),
        Part("box", (length, width - 2, floor_m), bottom_m=floor_m),
        Part("box", (length + 2, width + 2, 0.5), bottom_m=height),
    ]


@_kind((19, 16, 4.5), Material.CONCRETE)
def garage(length: float, width: float, height: float) -> list[Part]:
    return [Part("box", (length, width, height), texture="garages")]


@_kind((40, 40, 150), Material.CONCRETE)
def skyscraper(length: float, width: float, height: float) -> list[Part]:
    return [
        Part("box", (length, width, height * 0.86)),
        Part("box", (length * 0.65, width * 0.65, height * 0.14), bottom_m=height * 0.86),
    ]


@_kind((4, 40, 9), Material.CONCRETE, spans_road=True)
def bridge(length: float, width: float, height: float) -> list[Part]:
    deck_m = height * 0.3
    return [
        *(Part("box", (length, 2, height), y_m=side * (width / 2 - 1)) for side in (1, -1)),
        Part("box", (length, width - 4, deck_m), bottom_m=height - deck_m),
    ]


@_kind((1, 30, 8), Material.METAL, spans_road=True)
def gantry(length: float, width: float, height: float) -> list[Part]:
    legs_m = width / 2 - 0.4
    return [
        *(Part("box", (length, 0.8, height), y_m=side * legs_m) for side in (1, -1)),
        Part("box", (length, width - 1.6, 1.5), bottom_m=height - 1.5),
        Part("box", (length, 6.4, 1.4), bottom_m=height - 2.9),
    ]


def _braking_board(metres: int) -> None:
    def board(length: float, width: float, height: float) -> list[Part]:
        face = (length, width, height * 0.5)
        return [
            Part("post", (0.15, 0.15, height * 0.5), (0.16, 0.17, 0.2)),
            Part("box", face, bottom_m=height * 0.5, texture=f"board_{metres}"),
        ]

    KINDS[f"board_{metres}"] = Kind(board, (0.1, 2.2, 3.0), Material.WOOD, False)


for _metres in (50, 100, 150):
    _braking_board(_metres)


def _cone(colour: str, paint: Colour) -> None:
    def cone(length: float, width: float, height: float) -> list[Part]:
        return [Part("cone", (length, width, height), paint)]

    KINDS[f"cone_{colour}"] = Kind(cone, (0.3, 0.3, 0.42), Material.WOOD, False, solid=False)


_cone("blue", (0.1, 0.25, 0.95))
_cone("yellow", (1.0, 0.85, 0.05))
_cone("orange", (1.0, 0.4, 0.05))
