"""Every texture: what paints it, how large it is, and how it takes the light."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Floats
from rig.view.scene.array_cache import cached_array
from rig.view.scene.finishes import Finish, SurfaceKind
from rig.view.scene.painting import facades, ground, people, plants, trackside
from rig.view.scene.painting.brushes import SIZE

_PAVED, _SOIL = Finish(SurfaceKind.PAVED, 0.8, relief_m=0.002), Finish(SurfaceKind.SOIL, 0.95)
_GLAZED = Finish(SurfaceKind.GLAZED)
_LEAVES = Finish(SurfaceKind.LEAVES, 1.0)
_CUT_OUT = Finish(SurfaceKind.CUT_OUT)
_FLOORS_M = 4 * facades.BAY_M


class Texture(NamedTuple):
    paint: Callable[[], Floats]
    width_m: float = 0.0  # 0 stretches it over the face
    height_m: float = 0.0
    bays: int = 1  # a face may end after any of them
    finish: Finish = Finish()


def _facade(paint: Callable[[], Floats], width_m: float, height_m: float, bays: int) -> Texture:
    return Texture(lambda: facades.glazed(paint()), width_m, height_m, bays, _GLAZED)


def _woods(*species: Callable[[], Floats]) -> Texture:
    return Texture(lambda: plants.woods([paint() for paint in species]), finish=_LEAVES)


TEXTURES = {
    "plain": Texture(lambda: np.ones((SIZE, SIZE, 3))),
    "asphalt": Texture(ground.asphalt, 4, finish=_PAVED),
    "grass": Texture(ground.grass, 7, finish=_SOIL),
    "gravel": Texture(ground.gravel, 5, 5, finish=_SOIL._replace(relief_m=0.02)),
    "sand": Texture(ground.sand, 12, finish=_SOIL),
    "paving": Texture(ground.paving, 5, 5, finish=_PAVED),
    "kerb": Texture(ground.kerb, 3.6, finish=Finish(SurfaceKind.PAVED, 0.55)),
    **{
        paint.__name__: Texture(paint, finish=Finish(SurfaceKind.PAVED, 0.7))
        for paint in (ground.rubber, ground.skid, ground.cracks, ground.repair, trackside.numbers)
    },
    "fringe": Texture(ground.fringe, finish=_SOIL),
    "concrete": Texture(facades.concrete, 6, 4.5, 2),
    "masonry": Texture(facades.masonry, 6, 6, 7),
    "cladding": Texture(facades.cladding, 6, 6, 4, Finish(roughness=0.5)),
    "tiles": Texture(facades.tiles, 5, 2, 20),
    "girder": Texture(facades.girder, 4),
    "shuttered": _facade(facades.shuttered, _FLOORS_M, _FLOORS_M, 4),
    "balconied": _facade(facades.balconied, _FLOORS_M, _FLOORS_M, 4),
    "bricked": _facade(facades.bricked, _FLOORS_M, _FLOORS_M, 4),
    "shops": _facade(facades.shops, 15, 0, 3),
    "windows": _facade(facades.curtain_wall, 32, 32, 16),
    "offices": _facade(facades.offices, 30, 30, 12),
    "garages": Texture(facades.garage, 8),
    "armco": Texture(trackside.armco, 4, finish=Finish(roughness=0.5, metal=0.4)),
    "tyres": Texture(trackside.tyres, 2.6, 0, 4),
    "fence": Texture(trackside.fence, 1, 1),
    "chequer": Texture(trackside.chequer, 1.5, 1.5),
    **{
        brand.name: Texture(partial(trackside.advert, brand), 0, finish=Finish(roughness=0.55))
        for brand in trackside.BRANDS
    },
    **{f"board_{at}": Texture(partial(trackside.braking_board, at)) for at in (50, 100, 150)},
    "crowd": Texture(people.crowd, 9, 4.5),
    "people": Texture(people.sheet, finish=_CUT_OUT),
    **{paint.__name__: Texture(paint, finish=_LEAVES) for paint in plants.SPECIES},
    "tufts": Texture(plants.tufts, finish=_CUT_OUT._replace(roughness=1.0)),
    "woods": _woods(plants.oak, plants.lime),
    "firs": _woods(plants.spruce, plants.spruce, plants.scots_pine, plants.oak),
    "puff": Texture(partial(ground.blob, 2, 0.95)),
    "disc": Texture(partial(ground.blob, 2, 0.3)),
    "slab": Texture(partial(ground.blob, 6, 0.3)),
}
LAYERS = {name: layer for layer, name in enumerate(TEXTURES)}
ADVERTS = [brand.name for brand in trackside.BRANDS]


def paint_all(fine: bool) -> NDArray[np.uint8]:
    """Returns every layer, at half the size unless `fine`. Painting is slow, so it is cached."""
    sources = [Path(__file__), *sorted(Path(ground.__file__).parent.glob("*.py"))]
    return cached_array("textures", "high" if fine else "low", sources, partial(_paint_all, fine))


def _paint_all(fine: bool) -> NDArray[np.uint8]:
    with ThreadPoolExecutor(4) as painters:
        return np.array([*painters.map(partial(_painted, shrink=2 - fine), TEXTURES.values())])


def _painted(texture: Texture, shrink: int) -> NDArray[np.uint8]:
    picture, side = np.ones((SIZE, SIZE, 4), np.float32), SIZE // shrink
    painted = texture.paint()
    picture[..., : painted.shape[2]] = np.clip(painted, 0, 1)
    return (255 * picture.reshape(side, shrink, side, shrink, 4).mean(axis=(1, 3))).astype(np.uint8)
