"""The way into Copilot CLI: a folder from which our extension takes orders.

Its own `--ui-server` is not used, because that port takes no password.
"""

import itertools
import json
from contextlib import suppress
from pathlib import Path

from golutra_py.agents.record_file import Json
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.files import write_private


class Inbox(SideChannel):
    """The folder of orders, with one file for each."""

    reports_state = True
    closes_dialogs = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count()
        self._session_id = ""

    def open_for(self, session_id: str | None) -> None:
        """Send orders to the extension of this conversation from now on, or to none."""
        self._session_id, self.is_open = session_id or "", bool(session_id)

    async def deliver(self, text: str) -> None:
        self._write({"action": "send", "prompt": text})

    def interrupt(self) -> bool:
        return self.order({"action": "interrupt"})

    def stop_background(self) -> bool:
        return self.order({"action": "stopAgents"})

    def order(self, order: Json) -> bool:
        """Leave an order for the extension. Return False if that is not possible."""
        with suppress(OSError):
            if self.is_open:
                self._write(order)
                return True
        return False

    def _write(self, order: Json) -> None:
        write_private(self._folder / self._session_id / f"{next(self._numbers):09}.json", json.dumps(order))
