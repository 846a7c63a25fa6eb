"""Keeps a real device fed, and recovers from a dry queue or a lost device by itself."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from audio.mixer import CHANNELS, Mixer
from audio.output import MOST_QUEUED, NoSoundError, Output
from audio.spec import AudioSettings
from rig.base.errors import notice

_RETRY_S = 1.0
_SHORTEN_AFTER_S = 30.0


class Player:
    def __init__(self, least_queued: int, notify: Callable[[str], None]) -> None:
        self._least_queued = self._wanted_queued = least_queued
        self._notify, self._told = notify, False
        self._route: tuple[str, bool] | None = None
        self._retry_s = self._dry_s = 0.0
        self.output: Output | None = None
        self.underruns = self.losses = 0

    def configure(self, settings: AudioSettings) -> None:
        """The device opens when sound is first switched on, and then stays open."""
        route = settings.device, settings.headphones
        if route != self._route and (settings.on or self._route):
            self.close()
            self._route, self._retry_s, self._told = route, 0.0, False

    def pump(self, next_block: Callable[[], Mixer]) -> None:
        """Call it every couple of milliseconds."""
        if self.output and not self.output.connected:
            self.losses += 1
            self.close()
            self._complain("the sound device was lost")
        if not (output := self.output or self._open()):
            return
        stopped = not output.playing
        if stopped and output.blocks_fed:
            # It ran dry. What is left is stale, and a longer queue may keep it from recurring.
            output.stop()
            self.underruns += 1
            self._wanted_queued = min(self._wanted_queued + 1, MOST_QUEUED)
            self._dry_s = time.monotonic()
        elif time.monotonic() > self._dry_s + _SHORTEN_AFTER_S:
            self._wanted_queued = max(self._wanted_queued - 1, self._least_queued)
            self._dry_s = time.monotonic()
        for _ in range(self._wanted_queued - output.queued()):
            mixer = next_block()
            output.feed(mixer.samples, mixer.bearings_rad)
        if stopped:
            output.play()

    def close(self) -> None:
        if self.output:
            self.output.close()
            self.output = None

    def _open(self) -> Output | None:
        if self._route is None or time.monotonic() < self._retry_s:
            return None
        self._retry_s = time.monotonic() + _RETRY_S
        try:
            self.output = Output.to_device(CHANNELS, *self._route)
        except NoSoundError as error:
            self._complain(str(error))
            return None
        if self._told:
            self._notify("Sound is back.")
        self._told = False
        return self.output

    def _complain(self, reason: str) -> None:
        if not self._told:
            self._notify(f"No sound: {reason}.")
        self._told = True


@contextlib.contextmanager
def playing(
    settings: Callable[[], AudioSettings],
    next_block: Callable[[], Mixer],
    each: Callable[[], None] = lambda: None,
) -> Iterator[None]:
    """From a thread, with a long queue, for a window that has no process to spare.

    `each` runs there too.
    """
    ending = threading.Event()

    def feed() -> None:
        with contextlib.closing(Player(MOST_QUEUED, notice)) as player:
            while not ending.wait(0.002):
                player.configure(settings())
                player.pump(next_block)
                each()

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        yield
    finally:
        ending.set()
        feeder.join()
