"""Reads Claude Code's transcript."""

import re
from collections.abc import Iterator

from golutra_py.agents.adapters.claude.calls import Calls
from golutra_py.agents.adapters.claude.lines import Line, Message
from golutra_py.agents.observations import (
    Ended,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Printed,
    Prompted,
    Recorded,
    Said,
)
from golutra_py.agents.record_file import Json, summarize
from golutra_py.agents.screen.layout import letters
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.markdown import fenced

_NOT_A_PROMPT = re.compile(r"\s*<(?:command-|local-command-|bash-|task-notification|system-reminder)")
_NOTIFICATION = re.compile(
    r"^<task-notification>\n<task-id>(?P<id>[^<]+)</task-id>\n(?:<(?!status|summary).*\n)*(?P<ended><status>)?",
    re.MULTILINE,
)
_PRINTED = re.compile(r"<local-command-std(?:out|err)>(.*)</local-command-std", re.DOTALL)
_STYLE = re.compile(r"\x1b\[[\d;:]*m")
_MOVED_CALL = re.compile(r'MCP tool "(?P<tool>[^"]+)" is still running .* to the background as task (?P<id>\w+)')


class ClaudeRecord:
    """Turns records into entries, and keeps what later records are read against."""

    def __init__(self, folder: str) -> None:
        self.calls = Calls(folder)
        self.in_turn = False
        self._unanswered = ""  # the prompt of a turn in which the model has not yet said anything
        self.running: dict[str, BackgroundJob] = {}
        self.queued_ends: set[str] = set()  # work whose end the model is about to be told
        self.outlasts_limit = False  # it has said that it goes on by itself after the last usage limit
        self._seen: set[str] = set()
        self._session: str | None = None
        self._since_last_turn: set[str] = set()  # the end of the last whole turn, and every record after it
        self._context_drawn_in: str | None = None  # the record whose child has the same as Markdown
        self._was_refused = False

    def parse(self, record: Json) -> Iterator[Recorded]:
        line = Line.of(record)
        if line.is_sidechain or line.uuid in self._seen:
            return
        if line.uuid:
            self._note_place(line)
        match line.type:
            case "user":
                yield from (self._result if "toolUseResult" in record else self._user)(Message.of(record))
            case "assistant":
                yield from self._assistant(Message.of(record))
            case "system":
                yield from self._system(line)
            case "attachment" if line.attached == "queued_command":
                yield from self._prompt(Message.of(record), joins_turn=True)
            case "queue-operation" if line.operation == "enqueue":
                if (news := _NOTIFICATION.match(line.content)) and news["ended"]:
                    self.queued_ends.add(news["id"])

    def note_rewind(self) -> Noted:
        """Return the note of a rewind, and see to it that the next prompt does not give another."""
        self._since_last_turn.clear()
        return Noted(Phrase.REWOUND)

    def note_draft(self, draft: str) -> None:
        """End a turn whose prompt is back in the box: an interrupt before the model's first word is not recorded."""
        shown = letters(draft)
        if shown and (shown == self._unanswered or (len(shown) > 100 and shown in self._unanswered)):
            self.in_turn, self._unanswered = False, ""

    def _note_place(self, line: Line) -> None:
        self._seen.add(line.uuid)
        if line.session_id != self._session or line.subtype == "compact_boundary":
            self._session, self._since_last_turn = line.session_id, set()
        if line.subtype == "turn_duration":
            self._since_last_turn = {line.uuid}
        elif line.parent_uuid in self._since_last_turn:
            self._since_last_turn.add(line.uuid)

    def _end(self, ending: Ended) -> Ended:
        self.in_turn = self._was_refused = False
        self.calls.open.clear()
        return ending

    def _user(self, message: Message) -> Iterator[Recorded]:
        is_human = message.origin == "human"
        if message.is_meta and self._context_drawn_in and message.parent_uuid == self._context_drawn_in:
            yield Printed(message.text)
        elif message.text.startswith("[Request interrupted by user") and not is_human:
            yield self._end(Ended(Outcome.REFUSED if self._was_refused else Outcome.INTERRUPTED))
        elif not message.is_compact_summary:
            if is_human and self._since_last_turn and message.uuid not in self._since_last_turn:
                yield self.note_rewind()  # the prompt continues from before the last turn
            yield from self._prompt(message, joins_turn=False)

    def _prompt(self, message: Message, *, joins_turn: bool) -> Iterator[Recorded]:
        text = message.text
        if message.origin != "human" and _NOTIFICATION.match(text):
            self.in_turn = True
            yield from self._news(text)
        elif text and message.origin in ("", "human") and not message.is_meta and not _NOT_A_PROMPT.match(text):
            self.in_turn, self._unanswered = True, "" if joins_turn else letters(text)
            yield Prompted(text, verbatim=isinstance(message.body, str), joins_turn=joins_turn)

    def _news(self, text: str) -> Iterator[Recorded]:
        for news in _NOTIFICATION.finditer(text):
            work = self.running.get(news["id"])
            if work is None and news.start():
                continue  # quoted in a report
            yield JobEnded(news["id"])
            if news["ended"]:
                self.running.pop(news["id"], None)
                self.queued_ends.discard(news["id"])
            elif work:
                yield JobStarted(work)  # a monitor reports and runs on

    def _result(self, message: Message) -> Iterator[Recorded]:
        self._was_refused |= message.tool_denial_by_person
        call = self.calls.open.get(message.blocks[0].id) if message.blocks else None
        title = summarize(call.text("description") or call.text("summary") or call.arguments) if call else ""
        yield from self.calls.end(message)
        if (work := _work_begun(message, title)) and work.id not in self.running:
            self.running[work.id] = work
            yield JobStarted(work)

    def _assistant(self, message: Message) -> Iterator[Recorded]:
        self._unanswered = ""
        if message.is_api_error_message:
            self.outlasts_limit = False
            yield self._end(_failure(message))
        elif message.model != "<synthetic>" and not message.is_meta:
            self._was_refused = False
            self.in_turn |= bool(message.stop_reason)  # words cut off come after their end
            for block in message.blocks:
                if block.type == "text":
                    yield Said(message.uuid, block.text)
                elif block.type == "tool_use":
                    yield self.calls.begin(block)

    def _system(self, line: Line) -> Iterator[Recorded]:
        match line.subtype:
            case "turn_duration":
                yield self._end(Ended(Outcome.DONE))
            case "compact_boundary":
                yield Noted(Phrase.COMPACTED)
            case "local_command" if line.command == "context":
                self._context_drawn_in = line.uuid
            case "local_command" if printed := _PRINTED.match(line.content):
                if text := _STYLE.sub("", printed[1]).strip():
                    yield Printed(fenced(text) if "\n" in text else text)
            case "informational" if line.is_blocked:
                if line.keeps_prompt or not self.in_turn:  # words that are blocked during a turn do not end that turn
                    yield self._end(Ended(Outcome.BLOCKED, line.reason))
            case "informational" if "continue automatically" in line.content:
                self.outlasts_limit = True


def _work_begun(message: Message, title: str) -> BackgroundJob | None:
    """Return the work that a tool's result says is now running in the background."""
    details = message.details
    if moved := _MOVED_CALL.match(message.result_text):
        return BackgroundJob(id=moved["id"], kind="agent", description=moved["tool"])
    if agent_id := (details.status == "async_launched" and details.task_id) or details.resumed_agent_id:
        return BackgroundJob(id=agent_id, kind="agent", description=summarize(details.summary or title))
    if shell_id := details.background_task_id or (details.timeout_ms is not None and details.task_id):
        return BackgroundJob(id=shell_id, kind="shell", description=title)
    return None


def _failure(message: Message) -> Ended:
    is_lasting = message.error == "rate_limit" and message.api_error_is_transient is False
    if is_lasting or message.api_error == "usage_limit_reached" or message.error == "billing_error":
        return Ended(Outcome.LIMIT, message.text, message.resets_at)
    return Ended(Outcome.SIGNED_OUT if message.error == "authentication_failed" else Outcome.ERROR, message.text)
