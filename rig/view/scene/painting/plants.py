"""Plants. Each tree is grown in space as a cloud of leaves, shaded by itself, and seen side on.

A tree fills x and y from −½ to ½, and z from 0 to 1.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from rig.base.records import Floats
from rig.view.scene.painting.brushes import SIZE, Sketch, V, cut_out, noise

_VOXELS = 40
_BROWN, _SILVER, _RUST = (0.30, 0.25, 0.20), (0.55, 0.55, 0.52), (0.38, 0.28, 0.21)


class _Tree:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self._specks: list[Floats] = []  # x, y, z, colour, and 1 for a leaf

    def add(self, points: Floats, colour: ArrayLike, is_leaf: bool = True) -> None:
        mottled = np.multiply(colour, self.rng.uniform(0.75, 1.25, (*points.shape[:-1], 1)))
        specks = np.concatenate([points, mottled, np.full_like(points[..., :1], is_leaf)], axis=-1)
        self._specks.append(specks.reshape(-1, 7))

    def limb(self, start: ArrayLike, end: ArrayLike, radii: ArrayLike, bark: ArrayLike) -> None:
        """Grows wood that curves upwards, and tapers from one radius to the other."""
        span = np.subtract(end, start)
        count = int(40 + 1.6e6 * np.linalg.norm(span) * np.ravel(radii).mean())
        share, around = self.rng.random((2, count, 1))
        middle = start + span * np.hstack([share**0.75, share**0.75, share])
        middle[:, :1] += 0.005 * np.sin(17 * share) * np.sin(np.pi * share)
        ring = np.hstack([np.cos(7 * around), np.sin(7 * around), 0 * around])
        self.add(middle + ring * np.interp(share, [0, 1], np.ravel(radii)), bark, False)

    def bough(self, centre: Floats, radius: float, green: ArrayLike, flat: float = 0.7) -> None:
        """Grows a mass of foliage, made of sprays of leaves."""
        sprays = self.directions(22) * radius * self.rng.uniform(0.5, 1, (22, 1))
        leaves = sprays[:, None] + self.rng.normal(0, 0.15 * radius, (22, int(330 * radius), 3))
        sunned = np.multiply(green, 1 + self.rng.normal(0, 0.06) * np.array([2, 1.2, 0.5]))
        self.add(centre + leaves * (1, 1, flat), sunned)

    def directions(self, count: int) -> Floats:
        ways = self.rng.normal(size=(count, 3))
        return ways / np.linalg.norm(ways, axis=1, keepdims=True)

    def picture(self, leaf_pixels: int = 3, density: float = 1.0) -> Floats:
        specks = np.concatenate(self._specks)
        specks = specks[np.argsort(-specks[:, 1])]
        at, is_leaf = np.clip(specks[:, :3] + (0.5, 0.5, 0), 0, 0.99), specks[:, 6] > 0
        light = _daylight(at, is_leaf, density)
        colours = specks[:, 3:6] * (0.3 + light[:, None] * (1.12, 1.05, 0.85))
        steps = np.indices((leaf_pixels, leaf_pixels)).reshape(2, -1)
        is_drawn = self.rng.random((len(at), steps.shape[1])) < 0.75 * is_leaf[:, None]
        is_drawn[:, :2] = True
        speck, step = np.nonzero(is_drawn)
        rows, columns = (at[speck][:, [2, 0]].T * SIZE).astype(int) + steps[:, step]
        image = np.zeros((SIZE, SIZE, 4), np.float32)
        image[rows, columns, :3], image[rows, columns, 3] = colours[speck], 1  # the nearest is last
        image[-6:, :, 3] = image[:, :3, 3] = image[:, -6:, 3] = 0
        return cut_out(image)


def _daylight(at: Floats, is_leaf: Floats, density: float) -> Floats:
    """Returns how much of the sky each point sees, from above and from the front."""
    voxels = tuple((at * _VOXELS).astype(int).T)
    leaves = np.zeros((_VOXELS,) * 3)
    np.add.at(leaves, voxels, is_leaf)
    leaves *= density / leaves[leaves > 0].mean()
    above = leaves[..., ::-1].cumsum(axis=2)[..., ::-1] - leaves / 2
    before = leaves.cumsum(axis=1) - leaves / 2
    return (0.62 * np.exp(-0.4 * above) + 0.42 * np.exp(-0.25 * before))[voxels]


def _leafy(
    seed: int, crown_from: float, boughs: int, radius: float, green: ArrayLike, bark: ArrayLike
) -> _Tree:
    tree, half = _Tree(seed), (1 - crown_from) / 2
    tree.limb((0, 0, 0), (0.01, 0, 0.8), (0.023, 0.003), bark)
    reach = np.array([0.47 - radius, 0.47 - radius, half - 0.75 * radius])
    for way in tree.directions(boughs):
        centre = way * reach * tree.rng.uniform(0.3, 1) ** 0.4
        centre[:2] *= 1 - 0.22 * way[2] - 0.05
        centre[2] += crown_from + half - 0.02
        fork = max(centre[2] - 0.7 * np.hypot(*centre[:2]) - 0.05, 0.8 * crown_from)
        if tree.rng.random() < 0.35:
            tree.limb((0, 0, fork), centre, (0.006, 0.001), bark)
        tree.bough(centre, radius * tree.rng.uniform(0.7, 1.15), green)
    return tree


@cache
def oak() -> Floats:
    return _leafy(1, 0.1, 105, 0.1, (0.26, 0.36, 0.16), _BROWN).picture()


@cache
def lime() -> Floats:
    return _leafy(5, 0.05, 150, 0.08, (0.33, 0.42, 0.18), _BROWN).picture()


def birch() -> Floats:
    return _leafy(3, 0.14, 110, 0.078, (0.33, 0.42, 0.2), _SILVER).picture(2, 0.6)


def bush() -> Floats:
    tree = _Tree(4)
    for way in tree.directions(70):
        centre = way * tree.rng.uniform(0.5, 1) * (0.34, 0.34, 0.78)
        tree.bough(np.array([*centre[:2], abs(centre[2]) + 0.03]), 0.12, (0.3, 0.4, 0.17), 1.2)
    return tree.picture(5)


@cache
def spruce() -> Floats:
    tree = _Tree(6)
    tree.limb((0, 0, 0), (0, 0, 0.98), (0.028, 0.002), _BROWN)
    for height in np.repeat(1 - 0.8 * np.linspace(0.03, 1, 25) ** 1.1, 9):
        reach = (0.015 + 0.49 * (1 - height) ** 0.9) * tree.rng.uniform(0.6, 1)
        out = tree.rng.random(int(30 + 3600 * reach**1.5)) ** 0.7
        flat = reach * (out + 0.22j * tree.rng.normal(size=len(out)) * np.sin(3 * out))
        flat *= np.exp(7j * tree.rng.random())
        droop = reach * (0.42 * out - 0.26 * out**3 + tree.rng.exponential(0.035, len(out)))
        needles = np.column_stack(
            [flat.real, flat.imag, height - droop + tree.rng.normal(0, 0.006)]
        )
        tree.add(needles, np.add((0.19, 0.31, 0.18), out[:, None] ** 3 * (0.08, 0.09, 0.02)))
    return tree.picture(2)


@cache
def scots_pine() -> Floats:
    tree = _Tree(8)
    tree.limb((0, 0, 0), (0.02, 0, 0.86), (0.03, 0.008), _RUST)
    for height in 0.4 + 0.52 * tree.rng.random(52) ** 0.8:
        flat = 0.36 * np.sqrt(1 - ((height - 0.58) / 0.38) ** 2) * tree.rng.uniform(0.35, 1)
        flat *= np.exp(7j * tree.rng.random())
        centre = np.array([flat.real, flat.imag, height])
        tree.limb((0.015, 0, height - 0.06), centre, (0.005, 0.002), _RUST)
        tree.bough(centre, 0.115, (0.25, 0.37, 0.21), 0.4)
    return tree.picture(2)


def palm() -> Floats:
    tree, top = _Tree(9), np.array([0.0, 0, 0.74])
    tree.limb((0, 0, 0), top, (0.04, 0.028), (0.47, 0.39, 0.29))
    along, aside = np.linspace(0.1, 1, 34)[:, None], np.linspace(-1, 1, 40)
    for rise in np.linspace(-0.6, 1.3, 40):
        flat = 0.47 * np.cos(rise) * along + 0.06j * aside * np.sin(2.9 * along) + 0.02 * abs(aside)
        flat = flat * np.exp(7j * tree.rng.random())
        height = 0.3 * np.sin(rise) * along - 0.11 * along**2.5 - 0.03 * np.abs(aside)
        green = (0.5, 0.44, 0.22) if rise < -0.35 else (0.3, 0.4, 0.19)
        tree.add(top + np.dstack([flat.real, flat.imag, height]), green)
    return tree.picture(2, 0.5)


def tufts() -> Floats:
    """Paints a clump of long grass, with a few flowers."""
    rng, sketch = np.random.default_rng(10), Sketch(1, 1)
    for _ in range(190):
        foot, lean = rng.uniform(0.14, 0.86), rng.normal(0, 0.05)
        tall = rng.uniform(0.3, 0.95) * np.sin(np.pi * foot) ** 0.8
        colour = np.add((0.29, 0.41, 0.16), rng.random() ** 3 * np.array([0.26, 0.13, 0.13]))
        bend, tip = (foot + 0.3 * lean, 0.6 * tall), (foot + lean, tall)
        sketch.shape([(foot, 0), bend, tip, (bend[0] + 0.008, bend[1]), (foot + 0.01, 0)], colour)
        if rng.random() < 0.03:
            sketch.oval(*tip, 0.008, 0.018, (0.9, 0.85, rng.choice([0.2, 0.85])))
    picture = sketch.picture()
    picture[..., :3] *= 0.9 + 0.3 * V[..., None]
    return cut_out(picture)


def woods(trees: list[Floats]) -> Floats:
    """Paints the edge of a wood, four times as wide as it is high, which tiles."""
    rng, edge = np.random.default_rng(11), Image.new("RGBA", (2 * SIZE, SIZE))
    cards = [Image.fromarray((255 * np.clip(tree, 0, 1)).astype(np.uint8)) for tree in trees]
    for tall in np.linspace(0.98, 0.3, 60):
        size = int(SIZE * rng.uniform(0.16, 0.24)), int(SIZE * tall)
        card = cards[rng.integers(len(cards))].resize(size, Image.Resampling.BILINEAR)
        edge.alpha_composite(card, (int(rng.integers(SIZE)), 0))
    whole = edge.crop((0, 0, SIZE, SIZE))
    whole.alpha_composite(edge.crop((SIZE, 0, 2 * SIZE, SIZE)))
    picture = np.asarray(whole, np.float32) / 255
    is_depths = (picture[..., 3] < 0.5) & (V + 0.03 * noise(12, 30, 2) < 0.25)
    picture[is_depths] = 0.1, 0.15, 0.08, 1
    return cut_out(picture)


SPECIES = oak, lime, birch, spruce, scots_pine, palm, bush
