"""What the rig tells the driver: on standard error, and for a while in the window."""

from rig.base.errors import notice
from rig.live.clock import now_s

_SHOWN_S, _MOST_SHOWN = 6.0, 4


class Notices:
    def __init__(self) -> None:
        self._recent: list[tuple[float, str]] = []

    def add(self, text: str) -> None:
        notice(text)
        self._recent = [*self._recent, (now_s(), text)][-_MOST_SHOWN:]

    def fresh(self) -> list[str]:
        return [text for added_s, text in self._recent if now_s() - added_s < _SHOWN_S]
