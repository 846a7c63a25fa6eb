"""What the rig tells the driver: on standard error, and for a while in the window."""

from rig.base.errors import notice
from rig.base.shell import with_own_command
from rig.live.clock import now_s

_SHOWN_S, _MOST_SHOWN = 6.0, 4


class Notices:
    def __init__(self) -> None:
        self._recent: list[tuple[float, str, str]] = []

    def add(self, text: str, topic: str = "") -> None:
        """Tells the driver, in place of any earlier notice on this `topic`."""
        notice(text)
        self.retract(topic)
        self._recent = [*self._recent, (now_s(), topic, with_own_command(text))][-_MOST_SHOWN:]

    def retract(self, topic: str) -> None:
        self._recent = [one for one in self._recent if not topic or one[1] != topic]

    def fresh(self) -> list[str]:
        return [text for added_s, _, text in self._recent if now_s() - added_s < _SHOWN_S]
