"""An SDL window with an OpenGL 3.3 core context, and what is typed and clicked in it.

Nothing may import OpenGL until a window exists: PyOpenGL's platform must follow SDL's driver.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from calibration.pedals import DRIVING_KEYS
from rig.base.errors import InputError, RigError, quiet_stderr
from rig.base.files import atomic_path
from rig.base.sdl import last_error, sdl2, take_events
from rig.live.clock import now_s, sleep_until

if TYPE_CHECKING:
    from rig.view.headset import Headset

FRAME_S = 1 / 60
PANEL_SIZE = 1600, 1000  # of the HUD and the menus, in a headset


@dataclass
class Events:
    """The input since the last frame. Keys have SDL's US names, in lower case."""

    keys: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)  # of keys that are held
    text: str = ""
    pointer: tuple[float, float] | None = None  # in pixels, if it moved or clicked
    clicked: bool = False
    dragged: bool = False
    scrolled: int = 0
    closed: bool = False


def _key_name(key: Any) -> str:
    """Names a key. Those that type go by their place, so no layout makes two collide."""
    by_place = sdl2.SDL_GetScancodeName(key.scancode)
    return (by_place if len(by_place) == 1 else sdl2.SDL_GetKeyName(key.sym)).decode().lower()


def has_display() -> bool:
    """Says whether a window can be shown.

    It stays connected to the display, since a virtual X server restarts when its last client
    leaves.
    """
    # Or Windows would stretch a small picture over a dense screen. An offscreen one never asks.
    sdl2.SDL_SetHint(b"SDL_WINDOWS_DPI_SCALING", b"1")
    with quiet_stderr():
        if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_VIDEO) != 0:
            return False
    if sdl2.SDL_GetCurrentVideoDriver() in (b"offscreen", b"dummy"):
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)
        return False
    return True


class Window:
    def __init__(self, size: tuple[int, int], offscreen: bool) -> None:
        if offscreen and sys.platform == "linux":  # elsewhere a hidden window does the job
            os.environ["SDL_VIDEODRIVER"] = "offscreen"
        if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_VIDEO) != 0:
            raise RigError(f"SDL cannot start its video driver: {last_error()}")
        if sys.platform == "linux":
            is_x11 = sdl2.SDL_GetCurrentVideoDriver() == b"x11"
            os.environ["PYOPENGL_PLATFORM"] = "glx" if is_x11 else "egl"
        for attribute, value in (
            (sdl2.SDL_GL_CONTEXT_MAJOR_VERSION, 3),
            (sdl2.SDL_GL_CONTEXT_MINOR_VERSION, 3),
            (sdl2.SDL_GL_CONTEXT_PROFILE_MASK, sdl2.SDL_GL_CONTEXT_PROFILE_CORE),
            (sdl2.SDL_GL_CONTEXT_FLAGS, sdl2.SDL_GL_CONTEXT_FORWARD_COMPATIBLE_FLAG),
            *(
                (bits, 8)
                for bits in (sdl2.SDL_GL_RED_SIZE, sdl2.SDL_GL_GREEN_SIZE, sdl2.SDL_GL_BLUE_SIZE)
            ),
            (sdl2.SDL_GL_DEPTH_SIZE, 24),
        ):
            sdl2.SDL_GL_SetAttribute(attribute, value)
        flags = sdl2.SDL_WINDOW_OPENGL | sdl2.SDL_WINDOW_RESIZABLE
        # An offscreen picture must have just the pixels that were asked for.
        flags |= sdl2.SDL_WINDOW_HIDDEN if offscreen else sdl2.SDL_WINDOW_ALLOW_HIGHDPI
        centred = sdl2.SDL_WINDOWPOS_CENTERED
        self._window = sdl2.SDL_CreateWindow(b"Apex Rig", centred, centred, *size, flags)
        self._context = self._window and sdl2.SDL_GL_CreateContext(self._window)
        if not self._context:
            hint = (
                "Update the graphics driver; on Debian or Ubuntu, install libgl1-mesa-dri libegl1."
            )
            raise RigError(f"There is no OpenGL 3.3 here ({last_error()}). {hint}")
        from OpenGL import GL

        self._gl, self.offscreen = GL, offscreen
        self.headset: Headset | None = None
        if max(size) > (most := GL.glGetIntegerv(GL.GL_MAX_RENDERBUFFER_SIZE)):
            self.close()
            raise InputError("--size", f"is over this card's limit of {most}", "Use a smaller one.")
        self.renderer = GL.glGetString(GL.GL_RENDERER).decode(errors="replace")
        self.is_software = any(
            word in self.renderer.lower() for word in ("llvmpipe", "soft", "swift")
        )
        synced = not (offscreen or self.is_software) and sdl2.SDL_GL_SetSwapInterval(1) == 0
        self._period_s = FRAME_S / 4 if synced else FRAME_S
        self._due_s = self.shown_s = now_s()  # when the newest frame was handed to the screen
        self._event, self._full_screen = sdl2.SDL_Event(), False
        self._fence, self.held_keys = None, set[str]()
        self._held = sdl2.SDL_GetKeyboardState(None)

    def use_headset(self, headset: "Headset") -> None:
        """Shows each frame in a headset too, at the headset's rate."""
        self.headset = headset
        headset.connect()
        sdl2.SDL_GL_SetSwapInterval(0)  # the screen must not hold the headset up
        self._period_s = FRAME_S

    @property
    def size(self) -> tuple[int, int]:
        """Returns the size in pixels, of which a dense screen has more than it has points."""
        return self._measure(sdl2.SDL_GL_GetDrawableSize)

    def events(self) -> Events:
        events, event = Events(), self._event
        for _ in take_events(event, of_joysticks=False):
            if event.type == sdl2.SDL_QUIT:
                events.closed = True
            elif event.type == sdl2.SDL_KEYDOWN:
                name = _key_name(event.key.keysym)
                (events.repeats if event.key.repeat else events.keys).append(name)
                self.held_keys.add(name)
            elif event.type == sdl2.SDL_KEYUP:
                self.held_keys.discard(_key_name(event.key.keysym))
            elif event.type == sdl2.SDL_TEXTINPUT:
                events.text += event.text.text.decode(errors="ignore")
            elif event.type == sdl2.SDL_MOUSEWHEEL:
                events.scrolled += event.wheel.y
            elif event.type in (sdl2.SDL_MOUSEMOTION, sdl2.SDL_MOUSEBUTTONDOWN):
                density = self.size[0] / self._measure(sdl2.SDL_GetWindowSize)[0]
                events.pointer = event.motion.x * density, event.motion.y * density
                events.dragged = event.type == sdl2.SDL_MOUSEMOTION and bool(event.motion.state & 1)
                events.clicked |= (
                    event.type == sdl2.SDL_MOUSEBUTTONDOWN and event.button.button == 1
                )
        return events

    def keep_responsive(self) -> None:
        """Answers the desktop, which would else offer to kill us. Events stay queued."""
        sdl2.SDL_PumpEvents()

    def driving_keys(self) -> list[bool]:
        """Returns whether each of `DRIVING_KEYS` is held, by its keys' places."""
        return [
            any(self._held[getattr(sdl2, f"SDL_SCANCODE_{key}")] for key in keys)
            for keys in DRIVING_KEYS.values()
        ]

    def set_full_screen(self, wanted: bool) -> None:
        if wanted != self._full_screen and not self.offscreen:
            self._full_screen = wanted
            sdl2.SDL_SetWindowFullscreen(self._window, sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP * wanted)

    def show_pointer(self, shown: bool) -> None:
        sdl2.SDL_ShowCursor(shown)

    def show_frame(self) -> None:
        """Shows the frame, and waits for the next one's turn, as vertical sync is often refused."""
        if self.offscreen:  # a frame that nobody sees might never be drawn, or they might pile up
            gl, before = self._gl, self._fence
            if before:
                gl.glClientWaitSync(before, 0, 10**9)
                gl.glDeleteSync(before)
            self._fence = gl.glFenceSync(gl.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
            gl.glFlush()
        sdl2.SDL_GL_SwapWindow(self._window)
        self.shown_s = now_s()
        if self.headset and self.headset.is_connected and self.headset.next_frame():
            return
        self._due_s = max(self._due_s + self._period_s, now_s() - 2 * self._period_s)
        sleep_until(self._due_s)

    def pixels(self) -> NDArray[np.uint8]:
        """Returns the frame being drawn, as rows of RGB from the top."""
        gl, (width, height) = self._gl, self.size
        data = gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)[::-1, :, :3].copy()

    def save_screenshot(self, path: Path) -> None:
        from PIL import Image

        with atomic_path(path) as draft:
            Image.fromarray(self.pixels()).save(draft, quality=90)

    def close(self) -> None:
        if self.headset:
            self.headset.close()
        self._gl.glFinish()  # a software rasteriser's threads may still be drawing the last frame
        sdl2.SDL_GL_DeleteContext(self._context)
        sdl2.SDL_DestroyWindow(self._window)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)

    def _measure(self, ask: Callable[..., None]) -> tuple[int, int]:
        width, height = ctypes.c_int(), ctypes.c_int()
        ask(self._window, width, height)
        return max(width.value, 1), max(height.value, 1)
