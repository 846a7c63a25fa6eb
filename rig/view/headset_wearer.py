"""Keeps a live run in step with a headset, if there is one."""

from rig.base.errors import InputError
from rig.live.run_state import RunState
from rig.live.session import Session
from rig.view.window import Window

_NOT_WORN = "The run waits until the headset is on, tracked, and showing the rig."
_LOST = "The headset is lost. F2 or its centring button looks for it; or resume on the screen."


class HeadsetWearer:
    def __init__(self, window: Window, session: Session) -> None:
        self._headset, self._session = window.headset, session
        self._was_connected = self._headset is not None

    @property
    def warning(self) -> str:
        """Returns why the run may not go on, if it may not."""
        headset = self._headset
        return _NOT_WORN if headset and headset.is_connected and not headset.is_worn else ""

    def follow(self) -> bool:
        """Passes the head's pose on to be recorded and heard. Pauses if the driver cannot see.

        Returns whether the headset has just been lost.
        """
        headset, session = self._headset, self._session
        if not headset:
            return False
        session.shared.head[:] = headset.head
        is_lost = self._was_connected and not headset.is_connected
        self._was_connected = headset.is_connected
        if is_lost:
            session.notices.add(_LOST)
        if is_lost or (self.warning and session.run_state == RunState.RUNNING):
            session.act("pause")
        return is_lost

    def centre(self) -> None:
        """Centres the seat on the head or, if the headset is lost, looks for it."""
        if self._headset and self._headset.is_connected:
            self._headset.centre()
        elif self._headset:
            self._session.act("pause")
            try:
                self._headset.connect()
            except InputError as error:
                self._session.notices.add(str(error))
