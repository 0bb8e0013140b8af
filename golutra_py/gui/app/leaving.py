"""The ways to leave: members keep running unless the user says otherwise."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from golutra_py.gui.state.drafts import Drafts
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.widgets.basics import button
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.errors import RefusedError

_TOLD = "told_that_members_keep_running"


class Leaving(QObject):
    """Says once that members keep running, before the user leaves. Signals: close_requested, quit_requested."""

    close_requested = Signal()
    quit_requested = Signal()

    def __init__(self, mirror: Mirror, drafts: Drafts, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._drafts = drafts
        self._preferences = preferences
        self._parent = parent

    @property
    def must_tell(self) -> bool:
        running = any(member.running for member in self._mirror.members.values())
        return running and not self._preferences.get(_TOLD, False)

    @property
    def stop_label(self) -> str:
        """The name of `quit_and_stop`, which stops the members of one machine only."""
        if host := self._mirror.host:
            return self.tr("Quit and stop members on {host}").format(host=host)
        return self.tr("Quit and stop members")

    def close(self) -> None:
        """Close the window. With a tray, it waits there and goes on notifying."""
        self._tell_once(self.close_requested.emit)

    def quit(self) -> None:
        self._tell_once(self.quit_requested.emit)

    def quit_and_stop(self) -> None:
        async def stop() -> None:
            with suppress(RefusedError):  # the window keeps what the engine cannot take
                await self._drafts.flush()
            await self._mirror.link.stop_engine()
            self.quit_requested.emit()

        self._mirror.spawn(stop())

    def _tell_once(self, leave: Callable[[], object]) -> None:
        if not self.must_tell:
            leave()
            return

        async def acknowledge() -> None:
            self._preferences.set(_TOLD, True)

        def stop() -> None:
            dialog.reject()
            self.quit_and_stop()

        text = self.tr(
            "They go on working, and using your plan, after the window closes. Open golutra-py again to see their "
            "replies. You will not be told this again."
        )
        dialog = FormDialog(self._mirror, self._parent, self.tr("Your members keep running"), text)
        extra = (button(self.stop_label, stop),)
        dialog.build(action=self.tr("Keep them running"), work=acknowledge, extra=extra, width=440)
        dialog.accepted.connect(lambda: leave())
        dialog.open()
