"""Opens web addresses in the system's browser."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from golutra_py.gui.state.link import Link
from golutra_py.protocol.events import Event, MemberChanged, MemberRemoved
from golutra_py.protocol.models import Member

if TYPE_CHECKING:
    from golutra_py.client.forwards import Forwards

_OWN_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


class Browser:
    """Leads the address of a far member's server through the ssh connection, since `localhost` here is another."""

    def __init__(self, link: Link) -> None:
        self._link = link

    @cached_property
    def _forwards(self) -> "Forwards":
        from golutra_py.client.forwards import Forwards

        return Forwards(self._link.client)

    async def open(self, address: str, members: list[Member]) -> None:
        url = QUrl(address)
        for member, port in ((each, port) for each in members for port in each.ports if self._link.host):
            if url.port() == port.port and url.host() in (*_OWN_MACHINE, QUrl(port.url).host()):
                url.setAuthority(QUrl(await self._forwards.url_of(member.id, port)).authority())
                break
        QDesktopServices.openUrl(url)

    def hear(self, event: Event) -> None:
        if "_forwards" in vars(self):
            if isinstance(event, MemberChanged):
                self._forwards.follow(event.member)
            elif isinstance(event, MemberRemoved):
                self._forwards.drop(event.member_id)

    async def close(self) -> None:
        if "_forwards" in vars(self):
            await self._forwards.close()
