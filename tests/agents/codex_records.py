"""Plays turns that were recorded from the real Codex to its adapter."""

import json
from datetime import UTC, datetime

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.codex.adapter import Codex
from golutra_py.agents.screen.reader import read_screen
from tests.agents.screens import FOLDER, load

TURNS = json.loads((FOLDER / "codex/turns.json").read_text("utf-8"))
PROJECT = "/xxxxxxxxxxxx/project"
SESSION = TURNS["rewound"][0]["payload"]["session_id"]


class Played:
    def __init__(self, folder):
        self._day = folder / "second-account/sessions/2026/12/27"
        self._day.mkdir(parents=True)
        self.show("ready")
        env = {"CODEX_HOME": str(folder / "second-account")}
        self.codex = Codex(Launch(cwd=PROJECT, env=env, scratch=folder, session_id=SESSION, view=lambda: self._view))
        self.codex.prepare()

    def show(self, screen):
        self._view = load("codex", screen)[0]

    def question(self, screen):
        self.show(screen)
        return self.codex.dialogs.follow(read_screen(self._view, self.codex.layout).question)

    def read(self, case, *, thread=SESSION, until=None, change=lambda line: line):
        """Append a turn to a thread's rollout, up to its first record of the type `until`, and return the entries."""
        with (self._day / f"rollout-2026-12-27T10-00-00-{thread}.jsonl").open("a") as file:
            for record in TURNS[case]:
                file.write(change(json.dumps(record | {"timestamp": datetime.now(UTC).isoformat()})) + "\n")
                if until and record["payload"].get("type") == until:
                    break
        return self.codex.record.read_new()
