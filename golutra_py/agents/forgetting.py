"""Keeps a member's own arguments, such as `--resume`, from bringing back a conversation that it was told to forget."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from golutra_py.agents.adapter import Adapter, Launch
from golutra_py.protocol.files import write_private

_FILE = "forgotten.json"


def note_forgotten(scratch: Path, arguments: list[str]) -> None:
    """Note that the member has left its conversation while it had these arguments."""
    write_private(scratch / _FILE, json.dumps(arguments))


def without_forgotten(launch: Launch, kind: type[Adapter]) -> Launch:
    """Return the launch without the arguments that choose a conversation, unless the user has since named another."""

    def choice_in(words: list[str]) -> set[str]:
        return set(words) - set(kind.without_conversation(words))

    with suppress(OSError, ValueError, TypeError):
        earlier = list(map(str, json.loads((launch.scratch / _FILE).read_bytes())))
        if choice_in(earlier) == choice_in(launch.extra_args):
            return replace(launch, extra_args=kind.without_conversation(launch.extra_args))
    return launch
