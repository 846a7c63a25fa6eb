"""A scenario's scene and HUD in a window, for live driving and replays alike."""

from rig.base.errors import InputError, RigError, notice
from rig.settings import DisplaySettings, Settings, is_fine
from rig.simulation.scenario import Scenario
from rig.view.frame_state import FrameState
from rig.view.gl_canvas import GlCanvas
from rig.view.hud import Hud
from rig.view.lap_board import LapBoard
from rig.view.scene import gl
from rig.view.scene.cameras import Camera, screens
from rig.view.scene.eyes import eye_views, eyes_for
from rig.view.scene.scene import Scene
from rig.view.window import Window


class Renderer:
    def __init__(self, window: Window, canvas: GlCanvas | None = None) -> None:
        self.window, self.canvas = window, canvas or GlCanvas()
        self._scene: Scene | None = None
        self._eyes: gl.Target | None = None
        self._guided: tuple[Scene | None, str] = None, "off"
        self.post: tuple[float, float, float] | None = None  # a trackside camera's x, y and yaw

    def set_scenario(self, scenario: Scenario, board: LapBoard) -> None:
        self._scenario, self._board = scenario, board
        self.hud = Hud(self.canvas, scenario, board)

    def draw_blank(self, display: DisplaySettings) -> None:
        """Clears the window, and opens the canvas."""
        self.canvas.clear()
        self.canvas.open(self.window, display)

    def draw_scene(self, frame: FrameState, settings: Settings) -> None:
        """Draws the frame into the window, and leaves the canvas open for what goes on top."""
        display, size, headset = settings.display, self.window.size, self.window.headset
        scene = self.scene(display.quality)
        self._show_guide(scene, display.racing_line)
        has_mirror = settings.hud.mirror and len(frame.cars) > 1 and not display.is_television
        delta_s = self._board.delta_s(frame.row) if settings.hud.delta else None
        if headset and headset.eyes:
            frame = frame._replace(head=headset.head)
        camera = scene.update(frame, display, delta_s)
        scene.cones.update(self._board.falls, frame.row)
        scene.render_maps(has_mirror)
        if frame.head:
            self._draw_in_headset(scene, camera, display)
        else:
            if display.stereo == "off":
                views = screens(camera, display, size, scene.sight)
            else:
                views = eye_views(camera, eyes_for(display, size, camera.zoom), size, scene.sight)
            scene.render(views, gl.Framebuffer(gl.WINDOW, size))
        self.hud.mirror = int(scene.mirror.texture) if has_mirror else None
        x_m, y_m = scene.origin + camera.eye[:2]
        self.post = (x_m, y_m, camera.yaw_rad) if camera.is_on_post else None
        self.canvas.open(self.window, display)

    def _draw_in_headset(self, scene: Scene, camera: Camera, display: DisplaySettings) -> None:
        """Draws both eyes, and shows onlookers the middle of the left one's picture."""
        headset = self.window.headset
        assert headset
        eyes, target = headset.eyes, gl.resized(self._eyes, headset.size)
        if not display.eyes_apart_mm:
            eyes = [eye._replace(pose=eye.pose._replace(x_m=0, y_m=0, z_m=0)) for eye in eyes]
        views = eye_views(camera, eyes, target.size, scene.sight)
        scene.render(views, gl.Framebuffer(target.name, target.size))
        headset.show_eyes(target)
        target.fill_with(views[0].viewport, gl.Framebuffer(gl.WINDOW, self.window.size))
        self._eyes = target

    def scene(self, quality: str) -> Scene:
        """Returns the scene, which is built again only when what it shows has changed."""
        software, scene, scenario = self.window.is_software, self._scene, self._scenario
        fine = is_fine(quality, software)
        same = (
            scene
            and scene.scenario.circuit is scenario.circuit
            and scene.scenario.specs == scenario.specs
            and (not scenario.rival_cars or scene.scenario.opponents == scenario.opponents)
        )
        if not (scene and same and scene.fine == fine):
            if scene:
                scene.delete()
            scene = self._scene = Scene(scenario, fine, software)
        scene.scenario = scenario
        return scene

    def _show_guide(self, scene: Scene, extent: str) -> None:
        if (scene, extent) == self._guided:
            return
        self._guided, lap = (scene, extent), None
        if extent != "off":
            from rig.optimise.references import References  # slow to import, and seldom wanted

            try:
                lap = References(self._scenario).quickest_rows()
            except (InputError, RigError) as error:
                notice(f"There is no racing line. {error}")
        scene.show_guide(lap, whole=extent == "whole")
