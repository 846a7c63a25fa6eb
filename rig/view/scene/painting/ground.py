"""What is driven or walked on, and the marks on it."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.painting.brushes import (
    RED,
    WHITE,
    Sketch,
    U,
    V,
    cells,
    mix,
    noise,
    ramp,
    shade,
    with_alpha,
)


def asphalt() -> Floats:
    chips = noise(1, 256, 70, 0)
    light = 1 + 0.07 * chips + 0.2 * ramp(chips, 1.5, 2.5) + 0.022 * noise(12, 60, 2, 0.8)
    return shade((0.345, 0.345, 0.355), light + 0.018 * noise(13, 90, 3, 0.6, tall=9))


def grass() -> Floats:
    green = mix((0.28, 0.38, 0.18), (0.37, 0.45, 0.22), ramp(noise(2, 40, 3, 0.9), -2, 2))
    dry = ramp(noise(14, 120, 3, 0.7), 0.8, 2.6)
    blades = 0.1 * noise(15, 256, 60, 0) + 0.05 * noise(16, 60, 14, 0.3)
    return shade(mix(green, (0.53, 0.51, 0.29), 0.7 * dry), 1 + blades)


def gravel() -> Floats:
    stones = noise(3, 170, 50, 0)
    relief = stones - np.roll(stones, 1, axis=0)
    raked = 0.015 * np.sin(2 * np.pi * 14 * U + 0.8 * noise(17, 4, 1))
    colour = mix((0.62, 0.56, 0.46), (0.73, 0.69, 0.61), ramp(noise(18, 160, 30, 0), -1, 1))
    return shade(colour, 1 + 0.07 * stones + 0.06 * relief + raked + 0.025 * noise(19, 30, 2))


def sand() -> Floats:
    ripples = np.sin(2 * np.pi * (30 * U + 9 * V) + 3 * noise(20, 9, 1)) * ramp(
        noise(21, 6, 2), 0, 2
    )
    colour = mix((0.72, 0.64, 0.51), (0.64, 0.56, 0.45), ramp(noise(11, 90, 2, 0.9), -1, 2))
    pebbles = ramp(noise(22, 150, 60, 0), 2.2, 2.8)
    return shade(colour, 1 + 0.03 * noise(23, 256, 60, 0) + 0.04 * ripples - 0.3 * pebbles)


def kerb() -> Floats:
    """Paints two stripes along u, with ribs, chips, and rubber that is thickest at v = 0."""
    paint = shade(
        mix(RED, WHITE, U > 0.5), 1 - 0.13 * (U * 8 % 1) ** 3 + 0.02 * noise(24, 256, 9, 0)
    )
    chipped = mix(paint, (0.5, 0.49, 0.47), 0.7 * ramp(noise(25, 140, 6, 0.6), 1.9, 2.4))
    rubber = ramp(noise(26, 70, 2, 0.6, tall=14).T + 1.2 - 2.4 * V, -0.3, 3.2)
    return mix(chipped, (0.13, 0.13, 0.13), 0.6 * rubber)


def paving() -> Floats:
    slab, across, up = cells(27, 6, 8, bond=0.5)
    light = 0.93 + 0.12 * slab + 0.025 * noise(28, 200, 2, 0.5)
    return shade((0.63, 0.61, 0.57), light - 0.25 * ((across < 0.025) | (up < 0.035)))


def rubber() -> Floats:
    """Paints the racing line: two dark wheel tracks along v, in streaks."""
    across = np.abs(2 * U - 1)
    tracks = 0.62 * (1 - across**2) ** 2 + 0.42 * np.exp(-(((across - 0.36) / 0.17) ** 2))
    return with_alpha((0.07, 0.07, 0.075), tracks * (0.8 + 0.13 * noise(29, 110, 4, 0.5, tall=22)))


def skid() -> Floats:
    """Paints the marks that a pair of locked wheels left, along v."""
    across = np.abs(2 * U - 1)
    tread = ramp(np.abs(across - 0.8), 0.17, 0.1) * (0.75 + 0.2 * noise(30, 120, 4, 0.3, tall=30))
    return with_alpha((0.05,) * 3, tread * ramp(V, 0, 0.6) * ramp(V, 1, 0.93))


def cracks() -> Floats:
    """Paints cracks that have been sealed with tar."""
    rng, sketch = np.random.default_rng(31), Sketch(1, 1)
    for _ in range(5):
        turns = rng.choice([0, 1.57]) + rng.normal(0, 0.55, 40) + rng.normal(0, 0.1, 40).cumsum()
        path = np.cumsum(0.016 * np.exp(1j * turns))
        path += complex(*rng.uniform(0.36, 0.64, 2)) - path.mean()
        sketch.stroke(list(zip(path.real, path.imag)), 0.008, (0, 0, 0))
    return with_alpha((0.1, 0.1, 0.11), sketch.picture()[..., 3])


def repair() -> Floats:
    """Paints a patch of newer asphalt, with a seam of tar round it."""
    seam = np.maximum(np.abs(2 * U - 1), np.abs(2 * V - 1)) + 0.004 * noise(32, 40, 4) > 0.965
    return mix(asphalt(), (0.17, 0.17, 0.18), 0.7 * seam)


def fringe() -> Floats:
    """Paints the bare earth where grass meets asphalt, which is at u = 0."""
    earth = shade((0.40, 0.36, 0.27), 1 + 0.1 * noise(33, 256, 20, 0.2))
    return with_alpha(
        earth, 0.85 * ramp(U + 0.16 * noise(34, 90, 2, 0.8), 0.6, 0.1) * ramp(U, 1, 0.8)
    )


def blob(power: float, edge: float) -> Floats:
    radius = (np.abs(2 * U - 1) ** power + np.abs(2 * V - 1) ** power) ** (1 / power)
    return with_alpha(np.ones(3), np.clip((0.97 - radius) / edge, 0, 1) ** 1.5)
