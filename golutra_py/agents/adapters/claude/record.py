"""Reads Claude Code's transcript."""

import re
from collections.abc import Iterator

from golutra_py.agents.adapters.claude.calls import Calls
from golutra_py.agents.observations import (
    Ended,
    Noted,
    Outcome,
    Printed,
    Prompted,
    Recorded,
    Said,
    WorkEnded,
    WorkStarted,
)
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.agents.screen.layout import letters
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import BackgroundWork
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
        self.running: dict[str, BackgroundWork] = {}
        self.queued_ends: set[str] = set()  # work whose end the model is about to be told
        self.outlasts_limit = False  # it has said that it goes on by itself after the last usage limit
        self._seen: set[str] = set()
        self._session: str | None = None
        self._since_last_turn: set[str] = set()  # the end of the last whole turn, and every record after it
        self._context_drawn_in: str | None = None  # the record whose child has the same as Markdown
        self._was_refused = False

    def parse(self, record: Json) -> Iterator[Recorded]:
        if record.get("isSidechain") or record.get("uuid") in self._seen:
            return
        if "uuid" in record:
            self._note_place(record)
        match record["type"]:
            case "user":
                yield from self._user(record)
            case "assistant":
                yield from self._assistant(record)
            case "system":
                yield from self._system(record)
            case "attachment" if record["attachment"]["type"] == "queued_command":
                queued = record["attachment"]
                yield from self._prompt(queued, queued["prompt"], joins_turn=True)
            case "queue-operation" if record["operation"] == "enqueue":
                if (news := _NOTIFICATION.match(text_of(record.get("content")))) and news["ended"]:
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

    def _note_place(self, record: Json) -> None:
        self._seen.add(record["uuid"])
        if record.get("sessionId") != self._session or record.get("subtype") == "compact_boundary":
            self._session, self._since_last_turn = record.get("sessionId"), set()
        if record.get("subtype") == "turn_duration":
            self._since_last_turn = {record["uuid"]}
        elif record.get("parentUuid") in self._since_last_turn:
            self._since_last_turn.add(record["uuid"])

    def _end(self, ending: Ended) -> Ended:
        self.in_turn = self._was_refused = False
        self.calls.open.clear()
        return ending

    def _user(self, record: Json) -> Iterator[Recorded]:
        content = record["message"]["content"]
        is_human = record.get("origin", {}).get("kind") == "human"
        if "toolUseResult" in record:
            yield from self._result(record)
        elif record.get("isMeta") and self._context_drawn_in and record["parentUuid"] == self._context_drawn_in:
            yield Printed(text_of(content))
        elif text_of(content).startswith("[Request interrupted by user") and not is_human:
            yield self._end(Ended(Outcome.REFUSED if self._was_refused else Outcome.INTERRUPTED))
        elif not record.get("isCompactSummary"):
            if is_human and self._since_last_turn and record["uuid"] not in self._since_last_turn:
                yield self.note_rewind()  # the prompt continues from before the last turn
            yield from self._prompt(record, content, joins_turn=False)

    def _prompt(self, record: Json, content: str | list[Json], *, joins_turn: bool) -> Iterator[Recorded]:
        text, origin = text_of(content), record.get("origin", {}).get("kind")
        if origin != "human" and _NOTIFICATION.match(text):
            self.in_turn = True
            yield from self._news(text)
        elif text and origin in (None, "human") and not record.get("isMeta") and not _NOT_A_PROMPT.match(text):
            self.in_turn, self._unanswered = True, "" if joins_turn else letters(text)
            yield Prompted(text, verbatim=isinstance(content, str), joins_turn=joins_turn)

    def _news(self, text: str) -> Iterator[Recorded]:
        for news in _NOTIFICATION.finditer(text):
            work = self.running.get(news["id"])
            if work is None and news.start():
                continue  # quoted in a report
            yield WorkEnded(news["id"])
            if news["ended"]:
                self.running.pop(news["id"], None)
                self.queued_ends.discard(news["id"])
            elif work:
                yield WorkStarted(work)  # a monitor reports and runs on

    def _result(self, record: Json) -> Iterator[Recorded]:
        self._was_refused |= bool(record.get("toolDenialByPerson"))
        call = self.calls.open.get(record["message"]["content"][0].get("tool_use_id"))
        title = summarize(call.text("description") or call.text("summary") or call.arguments) if call else ""
        yield from self.calls.end(record)
        if (work := _work_begun(record["toolUseResult"], title)) and work.id not in self.running:
            self.running[work.id] = work
            yield WorkStarted(work)

    def _assistant(self, record: Json) -> Iterator[Recorded]:
        blocks, self._unanswered = record["message"]["content"], ""
        if record.get("isApiErrorMessage"):
            self.outlasts_limit = False
            yield self._end(_failure(record, text_of(blocks)))
        elif record["message"].get("model") != "<synthetic>" and not record.get("isMeta"):
            self._was_refused = False
            self.in_turn |= record["message"].get("stop_reason") is not None  # words cut off come after their end
            for block in blocks:
                if block["type"] == "text":
                    yield Said(str(record["uuid"]), text_of(block["text"]))
                elif block["type"] == "tool_use":
                    yield self.calls.begin(block)

    def _system(self, record: Json) -> Iterator[Recorded]:
        match record.get("subtype"):
            case "turn_duration":
                yield self._end(Ended(Outcome.DONE))
            case "compact_boundary":
                yield Noted(Phrase.COMPACTED)
            case "local_command" if record.get("commandRun", {}).get("command") == "context":
                self._context_drawn_in = record["uuid"]
            case "local_command" if printed := _PRINTED.match(record["content"]):
                if text := _STYLE.sub("", text_of(printed[1])).strip():
                    yield Printed(fenced(text) if "\n" in text else text)
            case "informational" if submit := record.get("promptSubmitEnding"):
                # Words that are blocked during a turn do not end that turn.
                if submit.get("promptKept") or not self.in_turn:
                    yield self._end(Ended(Outcome.BLOCKED, text_of(submit["ending"].get("reason"))))
            case "informational" if "continue automatically" in record["content"]:
                self.outlasts_limit = True


def _work_begun(result: Json | list[Json] | str, title: str) -> BackgroundWork | None:
    """Return the work that a tool's result says is now running in the background."""
    if not isinstance(result, dict):
        moved = _MOVED_CALL.match(text_of(result))
        return BackgroundWork(id=moved["id"], kind="agent", description=moved["tool"]) if moved else None
    launched = result.get("status") == "async_launched" and (result.get("agentId") or result.get("taskId"))
    if agent_id := launched or result.get("resumedAgentId"):
        return BackgroundWork(id=agent_id, kind="agent", description=summarize(result.get("summary") or title))
    monitor_id = "timeoutMs" in result and result.get("taskId")
    if shell_id := result.get("backgroundTaskId") or monitor_id:
        return BackgroundWork(id=shell_id, kind="shell", description=title)
    return None


def _failure(record: Json, words: str) -> Ended:
    is_lasting = record.get("error") == "rate_limit" and record.get("apiErrorIsTransient") is False
    if is_lasting or record.get("apiError") == "usage_limit_reached" or record.get("error") == "billing_error":
        return Ended(Outcome.LIMIT, words, record.get("quotaLimits", {}).get("resetsAt"))
    return Ended(Outcome.ERROR, words)
