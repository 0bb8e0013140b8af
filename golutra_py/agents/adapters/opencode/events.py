"""Reads the events of OpenCode's API, which come from all its sessions at once."""

import re
from collections.abc import Iterable

from golutra_py.agents.adapters.opencode.lines import Event, Info, Line
from golutra_py.agents.adapters.opencode.requests import Requests
from golutra_py.agents.adapters.opencode.steps import read_spent
from golutra_py.agents.adapters.opencode.turn import OpenCodeTurn
from golutra_py.agents.adapters.tool_calls import text_in
from golutra_py.agents.observations import Activity, Gauges, JobEnded, JobStarted, Noted, Prompted, Recorded, retry_code
from golutra_py.agents.record_file import Json
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Code, Phrase

_READ = re.compile(
    r"server\.connected|message\.(updated|part\.updated|part\.delta)|(permission|question)\.(asked|replied|rejected)"
    r"|session\.(created|updated|status|compacted|error|idle)"
)


class Events:
    """Turns events into entries, and keeps what they say of each session.

    Messages and parts repeat, and late parts and a second `idle` follow an interrupt or an error.
    """

    def __init__(self, since: float) -> None:
        self.session_id: str | None = None  # the last that was prompted
        self.tasks: dict[str, str] = {}  # sessions of background subagents, to the sessions that wait for them
        self.requests = Requests()
        self.context_sizes: dict[tuple[str, str], int] = {}  # by provider and model, where OpenCode knows one
        self._since_ms = since * 1000
        self._created_ms: dict[str, float] = {}
        self._children: set[str] = set()
        self._prompts: set[str] = set()
        self._turn: OpenCodeTurn | None = None
        self._put_off: list[Line] = []  # events of other sessions, until the turn has ended
        self._busy: set[str] = set()
        self._retries: dict[str, Code] = {}
        self._undone: dict[str, str] = {}  # sessions, to the first of their messages that is undone

    @property
    def activity(self) -> Activity:
        if self.requests.open:
            return Activity.BLOCKED
        return Activity.WORKING if self._busy else Activity.IDLE

    @property
    def running_session(self) -> str | None:
        return self._turn.session_id if self._turn else None

    def knows(self, session: str) -> bool:
        """Say whether this launch has made or changed that session."""
        return session in self._created_ms

    def waiting(self) -> Code | None:
        return next((code for session, code in self._retries.items() if session not in self.tasks), None)

    def parse(self, record: Json) -> Iterable[Recorded]:
        if not _READ.fullmatch(str(record.get("type"))):
            return
        line = Line.of(record)
        kind, event = line.type, line.event
        if kind == "server.connected":
            self._busy, self._retries = set(), {}
        elif session := event.session_id:
            yield from self._follow_tasks(kind, event, session)
            if kind in ("session.created", "session.updated") and event.info:
                self._created_ms[session] = event.info.created
                if event.info.parent_id:
                    self._children.add(session)
            elif kind == "session.status" and event.status:
                self._on_status(event, session)
            elif kind == "message.updated" and event.info:
                yield from self._read_usage(event.info, session)
            if self.requests.refuses(kind, event) and self._turn and session == self._turn.session_id:
                self._turn.on_refused()
            self.requests.follow(line)
            if session not in self._children:
                yield from self._in_order(line)

    def _read_usage(self, info: Info, session: str) -> Iterable[Recorded]:
        """Yield what a reply cost, a subagent's and a summary too, and how full it has left the context."""
        if (spent := read_spent(info)) and not self._is_old(info, session):
            yield spent
            if session not in self._children:
                used = spent.output_tokens + (0 if info.summary else spent.input_tokens)
                yield Gauges(spent.model, used, self.context_sizes.get((info.provider_id, info.model_id)))

    def _is_old(self, info: Info, session: str) -> bool:
        """Say whether a message is from before this launch, or a fork's copy, which keeps its old time."""
        return info.created < max(self._since_ms, self._created_ms.get(session, 0))

    def _on_status(self, event: Event, session: str) -> None:
        self._retries.pop(session, None)
        if event.status == "retry":
            self._retries[session] = retry_code(event.retry_reason, round(event.retry_at_ms / 1000))
        if event.status == "idle":
            self._busy.discard(session)
        elif session not in self._children:
            self._busy.add(session)

    def _follow_tasks(self, kind: str, event: Event, session: str) -> Iterable[Recorded]:
        """Yield the start of a background subagent, and an end of which the model will not be told."""
        if (part := event.part) and part.tool == "task" and session not in self._children:
            task = text_in(part.metadata, "sessionId") if part.metadata.get("background") else ""
            is_fresh = part.status == "completed" and not part.is_pruned  # pruning sends old parts again
            if is_fresh and task and session in self._busy and task not in self.tasks:
                self.tasks[task] = session
                yield JobStarted(
                    BackgroundJob(id=task, kind="agent", description=text_in(part.arguments, "description"))
                )
        elif session in self.tasks:
            aborted = kind == "session.error" and event.error and event.error.name == "MessageAbortedError"
            gave_up = kind == "session.status" and event.status == "idle" and session in self._retries
            if aborted or gave_up:
                del self.tasks[session]
                yield JobEnded(session, wakes=False)

    def _in_order(self, line: Line) -> Iterable[Recorded]:
        """Yield one session's turn at a time: a task may report to the session that `/new` has left."""
        due = [line]
        while due:
            line = due.pop(0)
            if self._turn and self._turn.has_run and line.event.session_id != self._turn.session_id:
                self._put_off.append(line)
                continue
            for entry in self._read(line.type, line.event):
                if isinstance(entry, Prompted):
                    self.session_id = line.event.session_id
                elif isinstance(entry, JobEnded):
                    self.tasks.pop(entry.id, None)
                yield entry
            if self._turn is None:
                due, self._put_off = self._put_off + due, []

    def _read(self, kind: str, event: Event) -> Iterable[Recorded]:
        session = event.session_id
        if kind == "message.updated" and event.info and event.info.role == "user":
            self._on_prompt(event.info, session)
        elif kind == "session.updated" and event.info:
            yield from self._on_undone(event.info.undone_from, session)
        elif self._turn and session == self._turn.session_id:
            yield from self._read_in_turn(self._turn, kind, event)

    def _on_prompt(self, info: Info, session: str) -> None:
        if info.id in self._prompts or self._is_old(info, session):
            return
        self._prompts.add(info.id)
        if self._turn is None or self._turn.session_id != session:
            self._turn = OpenCodeTurn(session)
        self._busy.add(session)  # its own `busy` may come seconds later
        self._turn.on_prompt(info.id)

    def _on_undone(self, first: str, session: str) -> Iterable[Recorded]:
        before = self._undone.pop(session, None)
        if first:
            self._undone[session] = first
            if before is None or first < before:  # `/redo` moves it the other way
                yield Noted(Phrase.REWOUND)

    def _read_in_turn(self, turn: OpenCodeTurn, kind: str, event: Event) -> Iterable[Recorded]:
        match kind:
            case "message.updated" if event.info:
                yield from turn.on_reply(event.info)
            case "message.part.updated" if event.part:
                yield from turn.on_part(event.part)
            case "message.part.delta":
                yield from turn.on_delta(event)
            case "session.status" if event.status == "retry":
                yield from turn.on_retry()
            case "session.compacted":
                turn.on_compacted()
                yield Noted(Phrase.COMPACTED)
            case "session.error" if event.error and event.error.name == "ContextOverflowError":
                turn.on_overflow(event.error)
            case "session.error" if event.error:
                self._turn = None
                yield from turn.end(event.error)
            case "session.idle" if turn.has_run:
                self._turn = None
                yield from turn.end()
