"""Renders the frames that `test_light` looks at: plain shapes in the open, and then real scenes."""

import math

import numpy as np

from rig.settings import DisplaySettings
from rig.simulation.scenario import Scenario
from rig.view.scene.cameras import Camera, view_from
from rig.view.scene.daylight import daylight
from rig.view.scene.triangles import UP, WIDTHS, quads
from rig.view.window import Window
from rig.world.car import load_car
from tests.contact_sheet import posed
from track.circuit import load_circuit

SIDE = 96
PALE, RED = 0.6, (0.9, 0.05, 0.05)
HOURS = "morning", "noon", "evening"
# The height of a plate, how far it is from the car, and half the width of the ground that is shown
PLATES_M = {"near": (2, 0, 16), "far": (40, 700, 320)}
WALL_M, EYE_M = 12.0, 1.5  # how far off a wall is, and how high both it and the eye are
HAZE_M = 100, 400, 1600


def level(x_m, y_m, z_m, half_m, texture="plain", grey=PALE, on_line=0.0):
    square = np.array([[(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]]) * half_m + (x_m, y_m, z_m)
    return quads(square, square[..., :2] / 4, texture, (grey,) * 3, UP, on_line=on_line)


def wall(x_m, half_width_m, height_m, colour):
    face = [(x_m, y * half_width_m, z * height_m) for y, z in ((-1, 0), (1, 0), (1, 1), (-1, 1))]
    return quads(np.array([face], float), 0, "plain", colour, (-1, 0, 0))


def from_above(x_m, half_m):
    """North is up, and the ground fills the picture."""
    return Camera((x_m, 0, 4 * half_m), math.pi / 2, -math.pi / 2), 0.25


class Yard:
    """Draws triangles as a scene draws its ground."""

    def __init__(self, window):
        from rig.view.scene.film import Film
        from rig.view.scene.outdoors import Outdoors
        from rig.view.scene.shadows import Shadows

        self.window, self.outdoors = window, Outdoors(True, False, 1 / 1700)
        self.program = "ground"
        self.shadows, self.film = Shadows(self.outdoors), Film((SIDE, SIDE), self.outdoors)

    def picture(self, shapes, lens, hour="afternoon", wet=(0, 0, 0), car_m=None, casting=None):
        """With `car_m`, the scenery's shadows are drawn round there: of `casting`, or of all."""
        from OpenGL import GL

        from rig.view.scene import gl
        from rig.view.scene.outdoors import Wet

        outdoors, (camera, top) = self.outdoors, lens
        seen, cast = (gl.Mesh(np.concatenate(one), WIDTHS) for one in (shapes, casting or shapes))
        outdoors.set_day(hour, Wet(*wet))
        outdoors.begin(0.0)
        if car_m is not None:
            outdoors.use("cut_out_depth")
            self.shadows.forget()
            self.shadows.cast(np.array(car_m), np.zeros(3), lambda _: cast.draw(), lambda _: None)
        view = view_from(camera, (0, 0, SIDE, SIDE), (-top, top), top, 1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.film.name)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        outdoors.look(view, self.film.samples)
        outdoors.use(self.program)
        seen.draw()
        outdoors.draw_sky()
        self.film.resolve([view])
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, gl.WINDOW)
        self.film.develop(view)
        return self.window.pixels()


def in_the_open(yard):
    frames, home, nothing = {}, (0, 0, 0), [level(0, 0, -900, 1)]
    for hour in HOURS:
        for name, (height_m, x_m, half_m) in PLATES_M.items():
            ground, plate = level(x_m, 0, 0, 2 * half_m), level(x_m, 0, height_m, half_m / 8)
            lens = from_above(x_m, half_m)
            frames[f"{name} {hour}"] = yard.picture(
                [ground], lens, hour, car_m=home, casting=[plate]
            )
    ground, plate, lens = level(0, 0, 0, 60), level(0, 0, 2, 1.3), from_above(0, 4)
    for name, car_m in (("here", home), ("moved on", (13.37, -7.21, 0.4))):
        frames[name] = yard.picture([ground], lens, car_m=car_m, casting=[ground, plate])
    crown = level(2, 2, 2, 2, "oak", 1)
    frames["leaves"] = yard.picture([ground], lens, "noon", car_m=home, casting=[crown])

    ahead, plain = (Camera((0, 0, EYE_M), 0, 0), 0.4), [level(0, 0, 0, 3000)]
    frames["casting"] = yard.picture(plain, ahead, "evening", car_m=home)
    frames["not casting"] = yard.picture(plain, ahead, "evening", car_m=home, casting=nothing)

    # A grey in the shade, and the one that should match it in the sun
    light, up = daylight("noon"), np.array(UP)
    share = (light.on(up) - light.sun[2] * light.sunlight) / light.on(up)
    roof = level(0, 0, 30, 60)
    frames["shade"] = yard.picture(
        [level(0, 0, 0, 9, grey=1)], lens, "noon", casting=[roof], car_m=home
    )
    matching = level(0, 0, 0, 9)
    matching[..., 6:9] = share ** (1 / 2.2)
    frames["its match"] = yard.picture([matching], lens, "noon", car_m=home, casting=nothing)
    for name, tilt_rad in (("level", 0), ("tilted", 0.9)):
        normal = np.array([0, math.sin(tilt_rad), math.cos(tilt_rad)])
        slope = level(0, 0, 0, 9)
        slope[..., 6:9], slope[..., 10:13] = (0.3 / light.on(normal)) ** (1 / 2.2), normal
        frames[name] = yard.picture([slope], lens, "noon")

    for name, wet in (("clear", (0, 0, 0)), ("downpour", (1, 0, 0))):
        for away_m in HAZE_M:
            black = wall(away_m, away_m / 8, away_m / 8, (0, 0, 0))
            frames[f"{name} {away_m}"] = yard.picture([black], ahead, "noon", wet)
    road, red = level(0, 0, 0, 300, "asphalt", 1), wall(WALL_M, 1.5, EYE_M, RED)
    for name, wet in (("dry", (0.13, 0, 0)), ("wet", (0.13, 1, 1))):
        frames[f"{name} ahead"] = yard.picture([road, red], ahead, "noon", wet)
        frames[f"{name} below"] = yard.picture([road], lens, "noon", wet)
    line = level(0, 0, 0, 300, "asphalt", 1, on_line=1)
    frames["line below"] = yard.picture([line], lens, "noon", (0.13, 0, 1))
    corner = Camera((WALL_M - 6, 0, 3), 0, -0.6), 0.3
    frames["corner"] = yard.picture([*plain, wall(WALL_M, 9, 3, RED)], corner, "noon", (0.13, 0, 0))
    yard.program, line[..., 6:9] = "guide", RED
    frames["guide"] = yard.picture([line], lens, "dusk", (0.13, 1, 1))
    return frames


def on_a_circuit(window, quality):
    from OpenGL import GL

    from rig.view.scene import gl
    from rig.view.scene.scene import Scene

    plan, frames, whole = (
        Scenario(load_car("f2000"), load_circuit("paddock", "airfield")),
        {},
        gl.Framebuffer(gl.WINDOW, (SIDE, SIDE)),
    )
    scene = Scene(plan, quality == "high", software=True)

    def from_the_side(frame, hour="afternoon"):
        """The car is in the middle, and is heading to the right."""
        scene.update(frame, DisplaySettings(camera="chase", time_of_day=hour))
        scene.render_maps(needs_mirror=False)
        row, way_rad = frame.row, frame.row.yaw_rad + math.pi / 2
        x_m, y_m = (
            (row.x_m, row.y_m) - scene.origin - 14 * np.array([np.cos(way_rad), np.sin(way_rad)])
        )
        return Camera((x_m, y_m, row.height_m + 4), way_rad, -0.25)

    def picture(frame, hour="afternoon"):
        camera = from_the_side(frame, hour)
        scene.render([view_from(camera, (0, 0, SIDE, SIDE), (-0.6, 0.6), 0.6, 1)], whole)
        return window.pixels()

    for name, speed_mps, under_car in (("spray", 60, 1), ("no spray", 60, 0), ("crawling", 4, 1)):
        frame = posed(plan, 30, "drying", speed_mps)
        frame.cars["wetness"] = under_car
        frames[name] = picture(frame)
    frame.cars["wetness"] = 0
    frames["crawling, dry"] = picture(frame)
    frame.row.rain = 1
    frames["rain"] = picture(frame)
    frame.row.time_s += 0.05
    frames["rain, later"] = picture(frame)

    frame = posed(plan, 30)
    frames["afternoon"], frames["dusk"] = picture(frame), picture(frame, "dusk")
    camera, half = from_the_side(frame), SIDE // 2
    eyes = [
        view_from(
            camera._replace(yaw_rad=camera.yaw_rad + turn), (x, 0, half, SIDE), (-0.3, 0.3), 0.6, 1
        )
        for x, turn in ((0, 0.0), (half, 0.1))
    ]
    for name, views in (("left", eyes[:1]), ("right", eyes[1:]), ("both", eyes)):
        scene.render(views, whole)
        frames[name] = window.pixels()
    target = gl.Target((SIDE, SIDE))
    layout = GL.GL_RGBA, GL.GL_UNSIGNED_BYTE
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_SRGB8_ALPHA8, SIDE, SIDE, 0, *layout, None)
    scene.render(eyes, gl.Framebuffer(target.name, target.size))
    frames["both, in sRGB"] = window.pixels()
    scene.delete()
    return {f"{quality} {name}": one for name, one in frames.items()}


if __name__ == "__main__":
    window = Window((SIDE, SIDE), offscreen=True)
    made = in_the_open(Yard(window)) | on_a_circuit(window, "high") | on_a_circuit(window, "low")
    np.savez("frames.npz", **made)
