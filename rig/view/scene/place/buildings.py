"""How buildings look: more parts than cars can hit, over the same ground."""

import random

import numpy as np

from rig.view.scene.painting.facades import BAY_M
from rig.view.scene.textures import ADVERTS
from track.scenery.kinds import KINDS, Colour, Part
from track.scenery.objects import Placed

WHITE = (1.0, 1.0, 1.0)
PALE = (0.86, 0.86, 0.85)
STEEL = (0.5, 0.52, 0.55)
SLATE = (0.2, 0.21, 0.24)
_STUCCO = (
    (1.0, 0.92, 0.76), (0.98, 0.8, 0.68), (1.0, 0.98, 0.93), (0.98, 0.84, 0.58), (0.93, 0.9, 0.86),
    (0.9, 0.68, 0.56),
)  # fmt: skip
_AWNINGS = (0.6, 0.13, 0.12), (0.12, 0.3, 0.24), (0.85, 0.8, 0.68), (0.13, 0.2, 0.38)
_SHOP_M = 4.0


def dice(placed: Placed) -> random.Random:
    """Returns an object's own random numbers, so that it looks the same at either quality."""
    return random.Random(round(7 * placed.x_m + 131 * placed.y_m))


def look(placed: Placed, fine: bool) -> list[Part]:
    """Returns the parts to draw. A kind with no look of its own shows those that cars hit."""
    if own := _LOOKS.get(placed.kind):
        return own(placed, fine)
    return KINDS[placed.kind].parts(*placed.size_m)


def house(placed: Placed, fine: bool, is_by_road: bool = True) -> list[Part]:
    """Returns a block of flats. Only one by the road has balconies and awnings that stand out."""
    (length, width, height), draw = placed.size_m, dice(placed)
    style = draw.choice(("shuttered",) * 3 + ("balconied",) * 3 + ("bricked",))
    paint: Colour = WHITE if style == "bricked" else draw.choice(_STUCCO)
    shop_m, front_m = min(_SHOP_M, height / 2), -width / 2
    parts = [
        Part("block", (length, width, shop_m), paint, texture="shops"),
        Part("block", (length, width, height - shop_m), paint, 0, 0, shop_m, style),
        Part("box", (length + 0.9, width + 0.9, 0.45), PALE, bottom_m=height),
    ]
    if not fine:
        return parts
    if style == "balconied":
        parts.append(Part("block", (length / 3, width / 2, 2.8), paint, 0, 0, height, "concrete"))
    else:
        parts.append(
            Part("hip", (length + 1.2, width + 1.2, 3), WHITE, 0, 0, height + 0.45, "tiles")
        )
        parts.append(
            Part("block", (1.4, 0.7, 4), paint, draw.uniform(-0.3, 0.3) * length, 2, height)
        )
    if not is_by_road:
        return parts
    parts.append(Part("box", (length + 0.3, width + 0.3, 0.3), PALE, bottom_m=shop_m - 0.15))
    for floor_m in np.arange(shop_m + BAY_M, height - 1, BAY_M).tolist():
        if style == "balconied":
            parts.append(Part("box", (length, 1.3, 0.9), paint, 0, front_m - 0.65, floor_m - 0.1))
        elif style == "shuttered":
            parts.append(Part("box", (length + 0.3, width + 0.4, 0.16), PALE, bottom_m=floor_m))
    shops = max(round(length / 5), 1)
    for x_m in (((np.arange(shops) + 0.5) / shops - 0.5) * length).tolist():
        if draw.random() < 0.5:
            awning = 0.85 * length / shops, 1.5, 0.55
            parts.append(Part("wedge", awning, draw.choice(_AWNINGS), x_m, front_m - 0.75, 2.35))
    return parts


def _skyscraper(placed: Placed, fine: bool) -> list[Part]:
    (length, width, height), draw = placed.size_m, dice(placed)
    style = draw.choice(("windows", "windows", "offices"))
    tint = draw.choice(((1, 1, 1), (0.75, 0.9, 0.9), (0.65, 0.7, 0.8), (1.05, 0.97, 0.88)))
    steps = draw.choice((((1, 0.86), (0.65, 1)), ((1, 0.6), (0.8, 0.85), (0.55, 1)), ((1, 0.96),)))
    parts, bottom_m = [], 0.0
    for share, top in steps:
        size_m = share * length, share * width, top * height - bottom_m
        parts.append(Part("block", size_m, tint, 0, 0, bottom_m, style))
        bottom_m = top * height
        if fine:
            parts.append(
                Part("block", (size_m[0] + 1, size_m[1] + 1, 3.6), STEEL, 0, 0, bottom_m - 1)
            )
    if fine:
        parts.append(Part("block", (0.3 * length, 0.3 * width, 8), STEEL, bottom_m=bottom_m))
        parts.append(Part("cone", (3.6, 3.6, draw.choice((8, 8, 40))), PALE, bottom_m=bottom_m))
    return parts


def _pits(placed: Placed, fine: bool) -> list[Part]:
    length, width, height = placed.size_m
    parts = [Part("block", (length, width, height / 2), WHITE, texture="garages")]
    return parts + lounge(length, width, height / 2, height / 2, dice(placed).choice(ADVERTS), fine)


def lounge(
    length: float, width: float, floor_m: float, tall_m: float, advert: str, fine: bool
) -> list[Part]:
    """Returns the glazed floor over garages, with a balcony and a roof that overhangs it."""
    front_m, roof_m = -width / 2, floor_m + tall_m
    parts = [
        Part("block", (length, width - 3, tall_m), WHITE, 0, 1.5, floor_m, "windows"),
        Part("box", (length, width + 2, 0.45), PALE, 0, -1, roof_m),
    ]
    if fine:
        parts.append(Part("box", (length, 0.2, 1.15), WHITE, 0, front_m - 0.1, floor_m, advert))
        for x_m in np.arange(0.2 - length / 2, length / 2 - 2, 9.5).tolist():
            parts.append(Part("post", (0.28, 0.28, tall_m), PALE, x_m, front_m + 0.5, floor_m))
    return parts


def _bridge(placed: Placed, fine: bool) -> list[Part]:
    (length, width, height), advert = placed.size_m, dice(placed).choice(ADVERTS)
    deck_m, towers_m = 0.3 * height, (width / 2 - 1, 1 - width / 2)
    parts = [
        Part("block", (length, 2, height + 0.8), PALE, 0, y_m, 0, "cladding") for y_m in towers_m
    ]
    parts.append(
        Part(
            "box", (length - 0.4, width - 4, deck_m - 0.6), WHITE, 0, 0, 0.7 * height + 0.3, advert
        )
    )
    if fine:
        parts += [
            Part("box", (length, width - 4, 0.32), STEEL, 0, 0, z_m)
            for z_m in (0.7 * height, height - 0.3)
        ]
    return parts


def _gantry(placed: Placed, fine: bool) -> list[Part]:
    length, width, height = placed.size_m
    parts = [
        Part("block", (length, 0.8, height), SLATE, y_m=side * (width / 2 - 0.4))
        for side in (1, -1)
    ]
    parts.append(Part("box", (length, width - 1.6, 1.5), WHITE, 0, 0, height - 1.5, ADVERTS[0]))
    parts.append(Part("box", (length, 6.4, 1.4), (0.05, 0.05, 0.06), bottom_m=height - 2.9))
    if fine:
        for y_m in np.linspace(-2.4, 2.4, 5).tolist():  # a hood over each lamp
            parts.append(
                Part("box", (0.5, 0.95, 0.06), SLATE, -length / 2 - 0.2, y_m, height - 1.68)
            )
            parts.append(
                Part("box", (0.1, 0.7, 0.7), (0.16, 0.07, 0.07), -length / 2, y_m, height - 2.55)
            )
    return parts


_LOOKS = {
    "house": house,
    "skyscraper": _skyscraper,
    "pits": _pits,
    "bridge": _bridge,
    "gantry": _gantry,
}
