"""A headset, through OpenXR. Import it only once there is a window."""

import contextlib
import ctypes
import math
import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from OpenGL import GL

from rig.base.errors import InputError, needs_extra, quiet_stderr
from rig.base.records import Floats
from rig.view.head import HeadPose
from rig.view.scene import gl
from rig.view.scene.eyes import Eye
from rig.view.window import PANEL_SIZE
from rig.world.attitude import angles_of

with needs_extra("vr", "--vr"):
    import xr

_PANEL_WIDTH_M, _PANEL_AHEAD_M, _PANEL_BELOW_M = 1.1, 1.0, 0.04
_STEREO = xr.ViewConfigurationType.PRIMARY_STEREO
_TRACKED = xr.VIEW_STATE_ORIENTATION_VALID_BIT | xr.VIEW_STATE_POSITION_VALID_BIT
# OpenXR's axes are to the right, up and back. Ours are ahead, to the left and up.
_TO_OURS = np.array([(0.0, 0, -1), (-1, 0, 0), (0, 1, 0)])
_HINTS = {
    xr.RuntimeUnavailableError: "Start SteamVR, Monado or your headset's own OpenXR runtime.",
    xr.RuntimeFailureError: "Start SteamVR, Monado or your headset's own OpenXR runtime.",
    xr.FormFactorUnavailableError: "Plug the headset in, and switch it on.",
    xr.ExtensionNotPresentError: "This runtime has no OpenGL. Use SteamVR or Monado.",
}


class Headset:
    """An OpenXR session in the window's OpenGL context. It shows two eyes, and a panel over them.

    `next_frame` hands over whatever was shown since its last call, and waits for the next turn.
    Once the headset is lost, it does nothing until `connect` succeeds.
    """

    def __init__(self) -> None:
        self._instance: Any = None
        self._frame: Any = None  # the one that is being drawn
        self._forget_session()

    @property
    def is_connected(self) -> bool:
        return self._instance is not None

    @property
    def is_worn(self) -> bool:
        """Says whether the driver can see the road: it is tracked, and shows nothing else."""
        return self._state == xr.SessionState.FOCUSED and bool(self.eyes)

    def connect(self) -> None:
        try:
            with quiet_stderr():  # where the loader lists all that it has tried
                self._open_session()
        except xr.XrException as error:
            self.close()
            hint = _HINTS.get(type(error), f"Its runtime answered {type(error).__name__}.")
            raise InputError("--vr", "found no headset to use", hint) from None

    def next_frame(self) -> bool:
        """Returns whether it has waited for the runtime, which then sets the rate of frames."""
        with self._until_lost():
            if self._frame:
                self._end_frame()
            self._follow_events()
            if self._is_running:
                frame = xr.wait_frame(self._session)
                xr.begin_frame(self._session)
                self._frame = frame
                self._locate()
        return self._frame is not None

    def centre(self) -> None:
        """Puts the seat where the head is now, facing its way. The horizon stays level."""
        if self.eyes:
            with self._until_lost():
                time_ns = self._frame.predicted_display_time
                pose = xr.locate_space(self._head_space, self._room, time_ns).pose
                half_rad = _head_pose(_matrix_of(pose)).yaw_rad / 2
                turn = xr.Quaternionf(0, math.sin(half_rad), 0, math.cos(half_rad))
                self._move_seat(xr.Posef(turn, pose.position))

    def show_eyes(self, picture: gl.Target) -> None:
        """Takes this frame's picture, which has the left eye's beside the right's."""
        with self._until_lost():
            self._eye_images.fill(picture)
            self._has_eyes = True

    def show_panel(self, picture: gl.Target) -> None:
        """Takes this frame's panel, whose colours are already multiplied by their opacity."""
        if self.eyes:
            with self._until_lost():
                self._panel_images.fill(picture)
                self._has_panel = True

    def close(self) -> None:
        if self._instance is not None:
            with contextlib.suppress(xr.XrException), quiet_stderr():
                GL.glFinish()  # the runtime is about to free images that may be in use
                xr.destroy_instance(self._instance)  # and all that was made from it
        self._instance = None
        self._forget_session()

    def _forget_session(self) -> None:
        self.head = HeadPose()
        self.eyes: list[Eye] = []  # none, unless this frame is wanted and the head is tracked
        self._state, self._is_running = xr.SessionState.IDLE, False
        self._frame = None
        self._has_eyes = self._has_panel = False

    @contextlib.contextmanager
    def _until_lost(self) -> Iterator[None]:
        try:
            yield
        except xr.XrException:
            self.close()

    def _open_session(self) -> None:
        about = xr.ApplicationInfo("Apex Rig", api_version=xr.Version(1, 0, 0))
        extensions = [xr.KHR_OPENGL_ENABLE_EXTENSION_NAME]
        instance = self._instance = xr.create_instance(
            xr.InstanceCreateInfo(application_info=about, enabled_extension_names=extensions)
        )
        system = xr.get_system(instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))
        # A runtime refuses a session unless it has been asked this.
        address = xr.get_instance_proc_addr(instance, "xrGetOpenGLGraphicsRequirementsKHR")
        ask = ctypes.cast(address, xr.PFN_xrGetOpenGLGraphicsRequirementsKHR)
        ask(instance, system, ctypes.byref(xr.GraphicsRequirementsOpenGLKHR()))
        binding = _graphics_binding()
        context = ctypes.cast(ctypes.pointer(binding), ctypes.c_void_p)
        self._session = xr.create_session(
            instance, xr.SessionCreateInfo(system_id=system, next=context)
        )
        self._room = self._space(xr.ReferenceSpaceType.LOCAL, xr.Posef())
        self._seat = self._space(xr.ReferenceSpaceType.LOCAL, xr.Posef())
        self._head_space = self._space(xr.ReferenceSpaceType.VIEW, xr.Posef())
        eye = xr.enumerate_view_configuration_views(instance, system, _STEREO)[0]
        self.size = 2 * eye.recommended_image_rect_width, eye.recommended_image_rect_height
        self._eye_images = _Swapchain(self._session, self.size)
        self._panel_images = _Swapchain(self._session, PANEL_SIZE)

    def _space(self, kind: Any, pose: Any) -> Any:
        return xr.create_reference_space(self._session, xr.ReferenceSpaceCreateInfo(kind, pose))

    def _move_seat(self, pose: Any) -> None:
        before, self._seat = self._seat, self._space(xr.ReferenceSpaceType.LOCAL, pose)
        xr.destroy_space(before)
        if self._frame:
            self._locate()

    def _follow_events(self) -> None:
        with contextlib.suppress(xr.EventUnavailable):
            while self.is_connected:
                event = xr.poll_event(self._instance)
                if event.type == xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED:
                    self._enter(xr.EventDataSessionStateChanged.from_buffer(event).state)
                elif event.type == xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                    self._move_seat(xr.Posef())  # the driver has used the runtime's own centring
                elif event.type == xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                    self.close()

    def _enter(self, state: int) -> None:
        self._state = xr.SessionState(state)
        if state == xr.SessionState.READY:
            xr.begin_session(self._session, xr.SessionBeginInfo(_STEREO))
            self._is_running = True
        elif state == xr.SessionState.STOPPING:
            xr.end_session(self._session)
            self._is_running = False
        elif state in (xr.SessionState.LOSS_PENDING, xr.SessionState.EXITING):
            self.close()

    def _locate(self) -> None:
        """Finds where the head and its eyes will be when this frame is seen."""
        time_ns = self._frame.predicted_display_time
        found, self._views = xr.locate_views(
            self._session, xr.ViewLocateInfo(_STEREO, time_ns, self._seat)
        )
        self.eyes = []
        if self._frame.should_render and found.view_state_flags & _TRACKED == _TRACKED:
            head = _matrix_of(xr.locate_space(self._head_space, self._seat, time_ns).pose)
            self.head, from_head = _head_pose(head), np.linalg.inv(head)
            for view in self._views:
                fov = view.fov
                edges_rad = fov.angle_left, fov.angle_right, fov.angle_down, fov.angle_up
                pose = _head_pose(from_head @ _matrix_of(view.pose))
                self.eyes.append(Eye(pose, *map(math.tan, edges_rad)))

    def _end_frame(self) -> None:
        layers: list[Any] = []
        if self._has_eyes:
            views = [
                xr.CompositionLayerProjectionView(view.pose, view.fov, self._eye_images.part(n, 2))
                for n, view in enumerate(self._views)
            ]
            layers.append(xr.CompositionLayerProjection(space=self._seat, views=views))
        if self._has_panel:
            height_m = _PANEL_WIDTH_M * PANEL_SIZE[1] / PANEL_SIZE[0]
            panel = xr.CompositionLayerQuad(
                layer_flags=xr.CompositionLayerFlags.BLEND_TEXTURE_SOURCE_ALPHA_BIT,
                space=self._seat,
                eye_visibility=xr.EyeVisibility.BOTH,
                sub_image=self._panel_images.part(0, 1),
                pose=xr.Posef(position=xr.Vector3f(0, -_PANEL_BELOW_M, -_PANEL_AHEAD_M)),
                size=xr.Extent2Df(_PANEL_WIDTH_M, height_m),
            )
            layers.append(panel)
        time_ns, self._frame, self.eyes = self._frame.predicted_display_time, None, []
        self._has_eyes = self._has_panel = False
        pointers = [ctypes.byref(layer) for layer in layers]
        opaque = xr.EnvironmentBlendMode.OPAQUE
        xr.end_frame(self._session, xr.FrameEndInfo(time_ns, opaque, layers=pointers))
        GL.glGetError()  # SteamVR on Linux leaves one behind, which our next call would raise


class _Swapchain:
    """The runtime's images for one layer."""

    def __init__(self, session: Any, size: tuple[int, int]) -> None:
        # Our pixels are already encoded for a screen, and a runtime takes other formats as linear.
        asked = xr.SwapchainCreateInfo(
            usage_flags=xr.SwapchainUsageFlags.COLOR_ATTACHMENT_BIT
            | xr.SwapchainUsageFlags.SAMPLED_BIT,
            format=GL.GL_SRGB8_ALPHA8,
            sample_count=1,
            width=size[0],
            height=size[1],
            face_count=1,
            array_size=1,
            mip_count=1,
        )
        self._handle, self._size = xr.create_swapchain(session, asked), size
        images = xr.enumerate_swapchain_images(self._handle, xr.SwapchainImageOpenGLKHR)
        self._textures = [image.image for image in images]
        self._framebuffer = GL.glGenFramebuffers(1)

    def fill(self, picture: gl.Target) -> None:
        texture = self._textures[xr.acquire_swapchain_image(self._handle)]
        xr.wait_swapchain_image(self._handle, xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, texture, 0)
        picture.copy_to(self._framebuffer)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, gl.WINDOW)
        xr.release_swapchain_image(self._handle)

    def part(self, number: int, count: int) -> Any:
        """Returns one of so many pictures that lie side by side in the newest image."""
        width, height = self._size[0] // count, self._size[1]
        rectangle = xr.Rect2Di(xr.Offset2Di(number * width, 0), xr.Extent2Di(width, height))
        return xr.SwapchainSubImage(self._handle, rectangle)


def _graphics_binding() -> Any:
    """Returns the window's OpenGL context, as OpenXR wants to be told of it."""
    if sys.platform == "win32":
        from OpenGL import WGL

        return xr.GraphicsBindingOpenGLWin32KHR(WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext())
    if os.environ.get("PYOPENGL_PLATFORM") != "glx":
        hint = "Leave out --offscreen. On Wayland, set SDL_VIDEODRIVER=x11."
        raise InputError("--vr", "needs a window under X11 or Windows", hint)
    from OpenGL import GLX

    return xr.GraphicsBindingOpenGLXlibKHR(
        x_display=GLX.glXGetCurrentDisplay(),
        glx_drawable=GLX.glXGetCurrentDrawable(),
        glx_context=GLX.glXGetCurrentContext(),
    )


def _matrix_of(pose: Any) -> Floats:
    """Returns an OpenXR pose as a 4 × 4 matrix, in our axes."""
    turn, at = pose.orientation, pose.position
    x, y, z = _TO_OURS @ (turn.x, turn.y, turn.z)
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (turn.w * cross + cross @ cross)
    matrix[:3, 3] = _TO_OURS @ (at.x, at.y, at.z)
    return matrix


def _head_pose(matrix: Floats) -> HeadPose:
    x_m, y_m, z_m = matrix[:3, 3].tolist()
    return HeadPose(x_m, y_m, z_m, *angles_of(matrix))
