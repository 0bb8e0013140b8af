"""Adds and removes skills, and sees that the members learn of it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from golutra_py.agents import catalog
from golutra_py.members.teams import Teams
from golutra_py.protocol.events import SkillsChanged
from golutra_py.protocol.skills import Skill, SkillContent
from golutra_py.storage.skills import SkillFolder
from golutra_py.storage.store import Store


class Skills:
    """The skills that all members have.

    A CLI that loads them at its start is restarted. Any other gets a new introduction with its next message.
    """

    def __init__(self, store: Store, teams: Teams, folder: SkillFolder) -> None:
        self._store = store
        self._teams = teams
        self._folder = folder
        self._in_use = asyncio.Lock()

    def all(self) -> list[Skill]:
        return self._folder.skills

    async def read(self, name: str) -> SkillContent:
        async with self._in_use:
            return await asyncio.to_thread(self._folder.read, name)

    async def add(self, source: Path) -> Skill:
        return await self._change(lambda: self._folder.add(source))

    async def remove(self, name: str) -> Skill:
        return await self._change(lambda: self._folder.remove(name))

    async def _change(self, change: Callable[[], Skill]) -> Skill:
        async with self._in_use:
            skill = await asyncio.to_thread(change)
        for member in self._store.members.all():
            if catalog.adapter_for_stored(member.cli, member.spec.definition).loads_skills:
                self._teams.member(member.id).restart_when_idle()
        self._store.publish(SkillsChanged())
        return skill
