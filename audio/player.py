"""Keeps a real device fed, and recovers from a dry queue or a lost device by itself."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from audio.dsp import BLOCK_S
from audio.mixer import CHANNELS
from audio.output import DIRECT, FrontPair, NoSoundError, Output, is_one_device
from audio.queue_length import QueueLength
from audio.sample_clock import SampleClock
from audio.shakers import FADE_S, ShakerMixer
from audio.spec import AudioSettings
from rig.base.errors import notice
from rig.base.records import Floats

_RETRY_S = 1.0
_LONG_QUEUE = 8


class Sound(Protocol):
    """One block of each channel, and where it comes from."""

    samples: NDArray[np.float32]
    bearings_rad: Floats


class _Route(NamedTuple):
    """The settings that a device is opened with."""

    device: str
    headphones: bool
    shakers_device: str | None  # None while there are no shakers

    @classmethod
    def of(cls, settings: AudioSettings) -> "_Route":
        shakers = settings.shakers
        shakers_device = shakers.device or settings.device if shakers.on else None
        return cls(settings.device, settings.headphones, shakers_device)

    def is_shared(self) -> bool:
        return self.shakers_device is not None and is_one_device(self.device, self.shakers_device)


class Player:
    _MISSING, _LOST, _BACK = "No sound", "the sound device was lost", "Sound is back."

    def __init__(self, least_queued: int, notify: Callable[[str], None]) -> None:
        self.queue, self._clock = QueueLength(least_queued), SampleClock()
        self._notify, self._told = notify, False
        self._route: _Route | None = None
        self._retry_s = self._pumped_s = 0.0
        self.output: Output | None = None
        self.underruns = self.losses = 0
        self.on_opening: Callable[[], object] = lambda: None  # a device, which begins its threads

    @property
    def latency_s(self) -> float:
        """Returns the delay of a full queue and the device's buffers, or 0 with no device."""
        return self.queue.blocks * BLOCK_S + self._clock.device_latency_s if self.output else 0.0

    def next_block_stands_for_s(self) -> float:
        """Returns the time, by the computer's clock, that is `latency_s` before the next block."""
        return self._clock.next_block_s - self.latency_s

    def configure(self, settings: AudioSettings) -> None:
        """Chooses the device, which opens when sound is first switched on and stays open."""
        if settings.on or self._route:
            self._use(_Route.of(settings))

    def pump(self, next_block: Callable[[], Sound]) -> None:
        """Tops up the queue. Call it every couple of milliseconds."""
        if self.output and not self.output.connected:
            self.losses += 1
            self.close()
            self._complain(self._LOST)
            return  # opening can block, and the caller must first see that there is no sound
        if not (output := self.output or self._open()):
            return
        stopped, time_s = not output.playing, time.monotonic()
        if stopped and output.blocks_fed:
            output.stop()  # it ran dry, and what is left is stale
            self.underruns += 1
            self.queue.ran_dry(time_s, time_s - self._pumped_s)
        self._pumped_s, left = time_s, output.queued()
        if stopped:
            self._clock.restart(output)
        else:
            self.queue.had_left(time_s, left)
            self._clock.read(output)
        for _ in range(self.queue.blocks - left):
            sound = next_block()
            output.feed(sound.samples, sound.bearings_rad)
        if stopped:
            output.play()

    def close(self) -> None:
        if self.output:
            self.output.close()
            self.output = None

    def _use(self, route: _Route | None) -> None:
        if route != self._route:
            self.close()
            self._route, self._retry_s, self._told = route, 0.0, False

    def _connect(self, route: _Route) -> Output:
        kind = FrontPair if route.is_shared() else Output
        return kind.to_device(CHANNELS, route.device, route.headphones)

    def _open(self) -> Output | None:
        if self._route is None or time.monotonic() < self._retry_s:
            return None
        self._retry_s = time.monotonic() + _RETRY_S
        try:
            self.output = self._connect(self._route)
        except NoSoundError as error:
            self._complain(str(error))
            return None
        self.on_opening()
        if self._told:
            self._notify(self._BACK)
        self._told = False
        return self.output

    def _complain(self, reason: str) -> None:
        if not self._told:
            self._notify(f"{self._MISSING}: {reason}.")
        self._told = True


class ShakerPlayer(Player):
    """The player of the shakers. It wires their mixer to suit the device that it finds."""

    _MISSING, _LOST, _BACK = "No shakers", "their device was lost", "The shakers are back."

    def __init__(
        self, least_queued: int, notify: Callable[[str], None], mixer: ShakerMixer
    ) -> None:
        super().__init__(least_queued, notify)
        self._mixer, self._settings, self._is_shared = mixer, AudioSettings(), False

    def configure(self, settings: AudioSettings) -> None:
        if settings is not self._settings:
            self._settings = settings
            self._use(_Route.of(settings) if settings.shakers.on else None)
            self._mixer.configure(settings.shakers, self._is_shared)

    def _connect(self, route: _Route) -> Output:
        output = Output.to_device(DIRECT, route.shakers_device or "", headphones=False)
        self._is_shared = route.is_shared()
        self._mixer.configure(self._settings.shakers, self._is_shared)
        return output


@contextlib.contextmanager
def playing(
    settings: Callable[[], AudioSettings],
    next_block: Callable[[], Sound],
    shakers: ShakerMixer | None = None,
) -> Iterator[None]:
    """Plays from a thread, with a long queue, for a window that has no process to spare.

    With the mixer of the `shakers`, it plays on their device. It yields once the device is open.
    """
    opened, ending = threading.Event(), threading.Event()
    player = ShakerPlayer(_LONG_QUEUE, notice, shakers) if shakers else Player(_LONG_QUEUE, notice)

    def feed() -> None:
        with contextlib.closing(player):
            while not ending.wait(0.002):
                player.configure(settings())
                player.pump(next_block)
                opened.set()

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        while feeder.is_alive() and not opened.wait(0.05):
            pass
        yield
    finally:
        if shakers:
            time.sleep(FADE_S + _LONG_QUEUE * BLOCK_S)  # in which they fade
        ending.set()
        feeder.join()
