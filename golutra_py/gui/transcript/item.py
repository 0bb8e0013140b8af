"""What the sections of a transcript item are made from."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from PySide6.QtGui import QImage

from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.links import FileReference
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import Delivery, Message
from golutra_py.protocol.requests import Request

MessageAction = Callable[[Message], Control | None]
"""Offers a command for a message. It goes in the menu and, if it has an icon, under the pointer."""
DeliveryOffer = Callable[[Delivery], Control | None]
"""Offers a button for a delivery, beside those of its own actions."""


class Host(Protocol):
    """What an item's controls can do."""

    message_actions: list[MessageAction]
    notice_actions: list[MessageAction]  # buttons under what the engine says
    delivery_actions: list[DeliveryOffer]

    def open_terminal(self, member_id: MemberId) -> None: ...

    def open_file(self, reference: FileReference, message: Message | None) -> None: ...

    def show_changes(self, reply: Message) -> None: ...

    def undo_turn(self, reply: Message) -> None: ...

    def undo_more(self, reply: Message) -> None: ...

    def request(self, request: Request[None]) -> None: ...

    def toggle(self, message_id: MessageId, part: str) -> None: ...


class Thumbnail(NamedTuple):
    path: str
    image: QImage
    replaces: str  # the words of the message that it stands for; a name that the user chose stays


class Item(NamedTuple):
    """Everything that decides how a message looks. It is laid out again when any of this changes."""

    message: Message
    width: int
    starts_day: bool
    starts_unread: bool
    continues: bool  # the same author wrote the message before, a moment ago
    in_channel: bool
    with_shell: bool  # in a shell member's direct chat
    member_exists: bool
    is_folded: bool  # it lies under a fold's line, so it can only be read
    from_shell: bool
    avatar: str
    waits_for_user: bool
    unfolded: frozenset[str]  # the parts that were given to `Host.toggle`
    sought: tuple[str, ...]  # the case-folded words of the search that led to it
    root: str  # the workspace's folder
    thumbnails: tuple[Thumbnail, ...]

    @property
    def mentioned(self) -> frozenset[str]:
        """The case-folded names of the members who got the message."""
        return frozenset(delivery.member.casefold() for delivery in self.message.deliveries)
