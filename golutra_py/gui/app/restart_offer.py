"""Offers to restart this computer's engine if it is of another release, at a moment when that cuts no turn off."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from golutra_py import __version__
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.handshake import OtherProtocolError

if TYPE_CHECKING:
    from golutra_py.client.shutdown import MemberAtWork

_ASK_EVERY_S = 2  # the events of another protocol cannot be followed
_MOST_NAMES = 5


class RestartOffer(QObject):
    """Says in a bar who is at work, until nobody is. Signals: changed, when `is_due` may have."""

    changed = Signal()

    def __init__(self, mirror: Mirror, bar: NoticeBar) -> None:
        super().__init__(bar)
        self._mirror = mirror
        self._link = mirror.link
        self._bar = bar
        self._watching: asyncio.Task[None] | None = None
        self._link.changed.connect(self._follow_link)
        self._follow_link()

    @property
    def is_due(self) -> bool:
        link = self._link
        is_other_release = link.version != __version__ or isinstance(link.error, OtherProtocolError)
        return link.host is None and is_other_release and link.state in (LinkState.UP, LinkState.FAILED)

    def restart(self) -> None:
        """Restart at once if nobody is at work, and otherwise ask first."""
        self._mirror.spawn(self._restart_or_ask())

    def _follow_link(self) -> None:
        if self._watching:
            self._watching.cancel()
        self._watching = self._mirror.spawn(self._watch()) if self.is_due else None
        self.changed.emit()

    async def _watch(self) -> None:
        while True:
            at_work = await self._ask()
            versions = self.tr("The engine is version {engine}, and this window is {window}.")
            text = f"{versions.format(engine=self._link.version, window=__version__)} {self._worded(at_work)}"
            if at_work:
                text += " " + self.tr("A restart is offered here as soon as all are idle.")
            action = self.tr("Restart the engine") if at_work == [] else self.tr("Restart now…")
            self._bar.show_notice(text, action, self.restart)
            await asyncio.sleep(_ASK_EVERY_S)

    async def _ask(self) -> "list[MemberAtWork] | None":
        from golutra_py.client.shutdown import members_at_work  # it would delay the first paint

        return await members_at_work(self._link.client)

    def _worded(self, at_work: "list[MemberAtWork] | None") -> str:
        if at_work is None:
            return self.tr("It does not say whether its members are at work.")
        if not at_work:
            return self.tr("All members are idle, so a restart cuts no turn off.")
        names = [self.tr("{name} (needs you)").format(name=one.name) if one.question else one.name for one in at_work]
        return self.tr("At work: {names}.").format(
            names=", ".join(names[:_MOST_NAMES] + ["…"] * bool(names[_MOST_NAMES:]))
        )

    async def _restart_or_ask(self) -> None:
        if (at_work := await self._ask()) == []:  # a turn may have begun since the bar was written
            await self._replace_engine()
            return
        cost = self.tr("A restart interrupts the turns under way. Members keep their memory.")
        dialog = FormDialog(
            self._mirror, self._bar, self.tr("Restart the engine now?"), f"{self._worded(at_work)} {cost}"
        )
        dialog.build(action=self.tr("Restart the engine"), work=self._replace_engine, role="danger", width=440)
        dialog.open()

    async def _replace_engine(self) -> None:
        if not self.is_due:  # someone else has done it meanwhile
            return
        if self._watching:
            self._watching.cancel()
        self._bar.show_notice(self.tr("Stopping the old engine…"))
        try:
            await self._link.stop_engine()
        except RefusedError:
            self._follow_link()
            raise
        self._link.version = __version__
        self._link.connect_now()
