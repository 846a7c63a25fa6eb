"""Two eyes, side by side in one picture."""

import math
from typing import NamedTuple

from rig.settings import DisplaySettings
from rig.view.head import HeadPose
from rig.view.scene.cameras import Camera, View, moved, view_from


class Eye(NamedTuple):
    """An eye, and the tangents of the angles from its axis to the edges of what it sees."""

    pose: HeadPose  # from the middle of the head
    left: float
    right: float
    bottom: float
    top: float


def eyes_for(display: DisplaySettings, size: tuple[int, int], zoom: float) -> list[Eye]:
    """Returns the left eye and the right for a stereo display. Their axes are parallel.

    A viewer has a lens for each eye, so far things are at one place in both pictures. On a screen
    they must be as far apart as the eyes are, and each picture is stretched to the whole width.
    """
    is_screen, apart_m = display.stereo == "screen", display.eyes_apart_mm / 1000
    top = math.tan(math.radians(display.vertical_view_deg(size)) / 2) / zoom
    half = top * size[0] / size[1] / (1 if is_screen else 2)
    shift = half * apart_m / (display.screen_width_cm / 100) if is_screen else 0.0
    return [
        Eye(HeadPose(y_m=side * apart_m / 2), side * shift - half, side * shift + half, -top, top)
        for side in (1, -1)
    ]


def eye_views(camera: Camera, eyes: list[Eye], size: tuple[int, int], sight: float) -> list[View]:
    """Returns each eye's view of its half of a picture."""
    width, height = size[0] // 2, size[1]
    return [
        view_from(
            moved(camera, eye.pose),
            (number * width, 0, width, height),
            (eye.left, eye.right),
            eye.top,
            sight,
            bottom=eye.bottom,
        )
        for number, eye in enumerate(eyes)
    ]
