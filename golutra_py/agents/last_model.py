"""Remembers which model, provider and effort a member's conversation last had.

Left alone, a resumed CLI goes on with those, whatever the member has now.
"""

import json
from contextlib import suppress

from golutra_py.agents.adapter import Launch
from golutra_py.protocol.files import write_private


class LastModel:
    def __init__(self, launch: Launch) -> None:
        self._file = launch.scratch / "model.json"
        chosen = [launch.model, launch.provider and launch.provider.endpoint]
        self._chosen = json.dumps([*chosen, launch.effort] if launch.effort else chosen).encode()
        self.differs = bool(launch.fork_of) or not self._file.exists() or self._file.read_bytes() != self._chosen
        if launch.session_id is None and launch.fork_of is None:
            self.confirm()
        elif self.differs:
            self._file.unlink(missing_ok=True)  # until a reply comes, the conversation may have either

    def confirm(self) -> None:
        """Note that the conversation now has the launch's model."""
        if self.differs:
            self.differs = False
            with suppress(OSError):  # without the file, the next launch just switches again
                write_private(self._file, self._chosen)
