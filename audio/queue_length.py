"""How many blocks of sound to keep queued: as few as will not run dry."""

import math

from audio.dsp import BLOCK_S

MOST_QUEUED = 16
_FIRST_WATCH_S, _WATCH_GROWTH = 30.0, 4
_SPARE_BLOCKS = 3  # the one that is playing, the one that would go, and one in hand


class QueueLength:
    """It grows to cover the gap that emptied it, and shrinks once a block has long gone unused.

    An underrun after shrinking makes it watch for longer before it tries that again.
    """

    def __init__(self, least: int) -> None:
        self.blocks = self._least = least
        self._held, self._has_shrunk = False, False
        self._watch_s, self._watched_from_s = _FIRST_WATCH_S, -math.inf

    def hold(self, spare: int | None) -> None:
        """At that many blocks over its least, whatever happens; or, with None, no longer."""
        self._held = spare is not None
        if spare is not None:
            self.blocks = self._least + spare

    def ran_dry(self, time_s: float, gap_s: float) -> None:
        if self._held:
            return
        needed = math.ceil(gap_s / BLOCK_S) + 2
        # No queue would have covered a freeze, so one says little of what is needed.
        self.blocks = min(max(self.blocks + 1, needed * (needed <= MOST_QUEUED)), MOST_QUEUED)
        self._watch_s *= _WATCH_GROWTH if self._has_shrunk else 1
        self._watched_from_s, self._has_shrunk = time_s, False

    def had_left(self, time_s: float, left: int) -> None:
        """`left` blocks were still queued when it was next filled."""
        if left < _SPARE_BLOCKS or self._held or self.blocks == self._least:
            self._watched_from_s = time_s
        elif time_s > self._watched_from_s + self._watch_s:
            self.blocks -= 1
            self._watched_from_s, self._has_shrunk = time_s, True
