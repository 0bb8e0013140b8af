"""Knows which commands the members' CLIs take after a slash."""

import re
import time

from PySide6.QtCore import QObject, Signal

from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import CliCommand, Member
from golutra_py.protocol.requests import ListCommands

_NAME = re.compile(r"/[^\s/]*(?=\s|$)")  # with a second slash it is a path, such as that of a pasted image
_KEEP_S = 10


def command_name(text: str, partner: Member | None) -> str:
    """Return the first word if the text could be one of that member's own commands, and otherwise nothing."""
    found = partner and partner.is_agent and text.isprintable() and _NAME.match(text)
    return found[0] if found else ""


class CliCommands(QObject):
    """Knows the commands of the open chat's CLI. Signals: changed."""

    changed = Signal()

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._known: dict[tuple[MemberId, str], list[CliCommand]] = {}  # by CLI too, which a member can change
        self._asked_at: dict[tuple[MemberId, str], float] = {}

    def of(self, member: Member) -> list[CliCommand]:
        """Return the commands that are known so far, and ask for them again if those are old."""
        key = member.id, member.cli
        if time.monotonic() - self._asked_at.get(key, float("-inf")) > _KEEP_S:
            self._asked_at[key] = time.monotonic()
            self._mirror.spawn(self._load(*key))
        return self._known.get(key, [])

    async def _load(self, member_id: MemberId, cli: str) -> None:
        commands = await self._mirror.call(ListCommands(member_id=member_id))
        if commands != self._known.get((member_id, cli), []):
            self._known[member_id, cli] = commands
            self.changed.emit()
