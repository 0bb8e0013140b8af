"""The loaded messages as canvases, each made when it is first needed."""

from datetime import timedelta

from golutra_py.gui.state.history import History
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.layout import lay_out
from golutra_py.gui.transcript.pictures import Thumbnails
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import Message, Status

GROUP_WITHIN = timedelta(minutes=5)


class Rows:
    def __init__(self, mirror: Mirror, history: History, host: Host) -> None:
        self._mirror = mirror
        self._history = history
        self._host = host
        self.width = 0
        self.first_unread: int | None = None
        self.sought: dict[int, tuple[str, ...]] = {}  # by message id
        self.thumbnails = Thumbnails(mirror)
        self._unfolded: dict[int, frozenset[str]] = {}
        self._canvases: dict[int, tuple[Item, Canvas]] = {}

    def __len__(self) -> int:
        return len(self._history.messages)

    def __getitem__(self, index: int) -> Canvas:
        item = self._item(index)
        cached = self._canvases.get(item.message.id)
        if cached is None or cached[0] != item:
            cached = self._canvases[item.message.id] = item, lay_out(item, self._host, cached[1] if cached else None)
        return cached[1]

    def toggle(self, message_id: MessageId, part: str) -> None:
        self._unfolded[message_id] = self._unfolded.get(message_id, frozenset()) ^ {part}

    def seek(self, message_id: MessageId, words: tuple[str, ...]) -> None:
        """Have the message show the parts that a search for these case-folded words may have found."""
        self.sought = {message_id: words}
        self._unfolded[message_id] = self._unfolded.get(message_id, frozenset()) | {"text"}

    def clear(self) -> None:
        self._canvases.clear()

    def prune(self) -> None:
        """Forgets messages that are no longer loaded."""
        loaded = {message.id for message in self._history.messages}
        self._canvases = {key: value for key, value in self._canvases.items() if key in loaded}
        self._unfolded = {key: value for key, value in self._unfolded.items() if key in loaded or key in self.sought}

    def _item(self, index: int) -> Item:
        message = self._history.messages[index]
        previous = self._history.messages[index - 1] if index else None
        conversation = self._mirror.conversations.get(message.conversation_id)
        member = self._mirror.members.get(message.member_id or MemberId(0))
        partner = self._mirror.member_of(conversation)
        if message.streaming:  # a reply that was watched as it grew does not snap shut at its end
            self._unfolded[message.id] = self._unfolded.get(message.id, frozenset()) | {"text"}
        starts_day = not previous or previous.created_at.astimezone().date() != message.created_at.astimezone().date()
        starts_unread = message.id == self.first_unread
        return Item(
            message,
            self.width,
            starts_day,
            starts_unread,
            continues=not starts_day and not starts_unread and _continues(previous, message),
            in_channel=conversation is not None and conversation.member_id is None,
            with_shell=partner is not None and not partner.is_agent,
            member_exists=member is not None,
            is_folded=self._history.is_apart,
            from_shell=member is not None and not member.is_agent,
            avatar=member.spec.avatar if member else "",
            waits_for_user=message.streaming and member is not None and member.status is Status.NEEDS_YOU,
            unfolded=self._unfolded.get(message.id, frozenset()),
            sought=self.sought.get(message.id, ()),
            root=self._mirror.workspace.path if self._mirror.workspace else "",
            thumbnails=self.thumbnails.of(message),
        )


def _continues(previous: Message | None, message: Message) -> bool:
    return (
        previous is not None
        and (previous.author, previous.author_kind) == (message.author, message.author_kind)
        and message.created_at - previous.created_at < GROUP_WITHIN
    )
