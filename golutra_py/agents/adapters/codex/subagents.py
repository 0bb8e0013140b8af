"""Follows Codex's sub-agents.

Codex does not wake its model when one ends. A result that the model has not taken up by the end of its turn is
therefore passed on in the sub-agent's own words, which are in that agent's own rollout.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from golutra_py.agents.adapters.codex.lines import Line
from golutra_py.agents.observations import Ended, JobEnded, JobStarted, Outcome, Recorded, Said
from golutra_py.agents.record_file import Json, RecordFile, summarize
from golutra_py.protocol.models import BackgroundJob


@dataclass
class _Subagent:
    thread_id: str
    name: str  # by which the parent's rollout calls it
    parent_turn: str
    since: float
    was_heard: bool = False  # the model has been given its result
    rollout: RecordFile | None = None

    def parse(self, record: Json) -> Iterator[Recorded]:
        payload = Line.of(record).payload
        # Turn ids sort by time, so those of a history that it inherited are not above its parent's.
        if payload.type not in ("task_complete", "turn_aborted") or payload.turn_id <= self.parent_turn:
            return
        yield JobEnded(self.thread_id, wakes=payload.type == "task_complete")
        if payload.error is not None:
            yield Ended(Outcome.ERROR, payload.error)
        elif payload.type == "task_complete":
            yield Said(payload.turn_id, payload.content)
            yield Ended(Outcome.DONE)


class Subagents:
    """The sub-agents that are still running, or whose result has not been passed on."""

    def __init__(self, find_rollout: Callable[[str], Path | None]) -> None:
        self._find_rollout = find_rollout
        self._running: dict[str, _Subagent] = {}

    def __bool__(self) -> bool:
        return bool(self._running)

    def start(self, thread_id: str, name: str, task: str, *, turn_id: str, since: float) -> Iterator[Recorded]:
        if known := self._running.get(thread_id):
            if known.was_heard:  # so this is a new task, and the end that its rollout has is the last one's
                self._running[thread_id] = _Subagent(thread_id, name, turn_id, since)
            return
        self._running[thread_id] = _Subagent(thread_id, name, turn_id, since)
        yield JobStarted(BackgroundJob(id=thread_id, kind="agent", description=summarize(task)))

    def note_heard(self, name: str) -> None:
        for agent in self._running.values():
            agent.was_heard |= agent.name == name

    def end_heard(self) -> Iterator[Recorded]:
        """End those whose results the model had before it spoke: its words are their report."""
        for agent in [agent for agent in self._running.values() if agent.was_heard]:
            yield JobEnded(self._running.pop(agent.thread_id).thread_id)

    def close(self, *thread_ids: str) -> Iterator[Recorded]:
        for thread_id in thread_ids:
            if agent := self._running.pop(thread_id, None):
                yield JobEnded(thread_id, wakes=agent.was_heard)

    def close_all(self) -> Iterator[Recorded]:
        running, self._running = self._running, {}
        return (JobEnded(thread_id, wakes=False) for thread_id in running)

    def reports(self) -> Iterator[Recorded]:
        """Yield a whole turn for each that has ended. Call it only between the parent's turns."""
        for agent in list(self._running.values()):
            if agent.rollout is None and (path := self._find_rollout(agent.thread_id)):
                agent.rollout = RecordFile(path, agent.parse, since=agent.since)
            if agent.rollout and (entries := agent.rollout.read_new()):
                del self._running[agent.thread_id]
                yield from entries
