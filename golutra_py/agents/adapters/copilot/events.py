"""Reads the file that our extension writes. Copilot CLI can keep several conversations open, and one is followed."""

from collections import defaultdict
from collections.abc import Iterator

from golutra_py.agents.adapters.copilot.conversation import CopilotSession
from golutra_py.agents.adapters.copilot.forms import Forms
from golutra_py.agents.adapters.copilot.lines import Event
from golutra_py.agents.adapters.copilot.permissions import Permissions
from golutra_py.agents.observations import Recorded, Spent
from golutra_py.agents.record_file import Json


class Events:
    """Follows the conversation that was opened last, or that a person has typed into since."""

    def __init__(self, folder: str) -> None:
        self.session_id: str | None = None
        self.forms = Forms()
        self.permissions = Permissions(folder)
        self._conversations: dict[str | None, CopilotSession] = defaultdict(lambda: CopilotSession(folder))
        self._extensions: dict[str | None, int] = {}  # by conversation, the process that listens to it

    @property
    def conversation(self) -> CopilotSession:
        return self._conversations[self.session_id]

    @property
    def is_heard(self) -> bool:
        """Whether an extension listens to the conversation that is followed."""
        return self.session_id in self._extensions

    def leave(self) -> None:
        """Note that the conversation is being closed. Its extension outlives it, but could deliver nothing."""
        self._extensions.pop(self.session_id, None)

    def parse(self, record: Json) -> Iterator[Recorded]:
        event = Event.of(record)
        if not (session_id := event.session):
            return
        if event.type == "golutra.joined" or event.is_persons_prompt:
            self.session_id, self._extensions[session_id] = session_id, event.process
        elif event.type == "golutra.left" and self._extensions.get(session_id) == event.process:
            del self._extensions[session_id]
        entries = self._conversations[session_id].parse(event)
        if session_id == self.session_id:
            yield from entries
            self.forms.follow(event)
            self.permissions.follow(record)
        else:
            yield from (entry for entry in entries if isinstance(entry, Spent))
