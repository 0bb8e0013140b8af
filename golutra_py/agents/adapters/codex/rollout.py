"""Reads Codex's rollout: the record of one conversation."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, tzinfo

from golutra_py.agents.adapters.codex.subagents import Subagents
from golutra_py.agents.observations import (
    Ended,
    Noted,
    Outcome,
    Prompted,
    Recorded,
    Said,
    UsedTool,
    WorkEnded,
    WorkStarted,
)
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import BackgroundWork

_RESET = re.compile(
    r"(?i)try again at (?:(?P<day>\w{3} \d+)\w\w, (?P<year>\d{4}) )?(?P<hour>\d+):(?P<minute>\d\d) (?P<half>[AP])M"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_STILL_RUNNING = re.compile(r"(?m)^Process running with session ID")
_NOTIFICATION = re.compile(r"(?s)<subagent_notification>(.*)</subagent_notification>")


class Rollout:
    def __init__(self, subagents: Subagents, zone: tzinfo | None) -> None:
        """`zone` is the time zone in which Codex words a time; None for this machine's."""
        self.in_turn = False
        self.entered = ""  # the last text that went into the box
        self._subagents = subagents
        self._zone = zone
        self._commands: dict[str, str] = {}  # by call id, until they end
        self._shells: dict[str, bool] = {}  # commands that outlived their call, and whether that was reported
        self._begin_turn({})

    def _begin_turn(self, attribution: Json) -> None:
        self._is_typed = attribution.get("turn_trigger") == "user" and not attribution.get("parent_turn_id")
        self._is_injected = bool(attribution.get("parent_turn_id"))  # for a goal, a review or another thread
        self._prompted_turn: str | None = None
        self._was_declined = False
        self._calls: dict[str, tuple[str, float]] = {}  # each one's tool and time
        self._limits: Json = {}

    def parse(self, record: Json) -> Iterator[Recorded]:
        payload = record["payload"]
        match record["type"], payload.get("type"):
            case "session_meta", _:
                yield from self._leave_conversation()
            case "event_msg", "task_started":
                self.in_turn = True
                self._begin_turn(payload.get("turn_attribution") or {})
            case "event_msg", "item_completed":
                yield from self._item(payload["item"], payload.get("turn_id", ""))
            case "event_msg", "token_count":
                self._limits = payload.get("rate_limits") or self._limits
            case "event_msg", "turn_aborted" | "task_complete":
                self.in_turn = False
                yield from self._lasting_shells()
                yield from self._end(payload, _time_of(record))
            case "response_item", "function_call":
                yield self._call(payload, _time_of(record))
            case "response_item", "custom_tool_call":
                yield UsedTool(str(payload["call_id"]), text_of(payload["name"]), summarize(payload["input"]))
            case "response_item", "function_call_output" if payload.get("call_id") in self._commands:
                if _STILL_RUNNING.search(text_of(payload["output"]).partition("\nOutput:")[0]):
                    self._shells[payload["call_id"]] = False
            case "response_item", "message" if self._subagents and payload["role"] == "user":
                if notification := _NOTIFICATION.fullmatch(text_of(payload["content"])):
                    self._subagents.note_heard(json.loads(notification[1])["agent_path"])
            case "response_item", "agent_message":
                if text_of(payload["content"]).startswith("Message Type: FINAL_ANSWER"):
                    self._subagents.note_heard(payload["author"])

    def _call(self, payload: Json, moment: float) -> UsedTool:
        call_id, tool = str(payload["call_id"]), text_of(payload["name"])
        summary = summarize(json.loads(payload["arguments"]))
        self._calls[call_id], self._was_declined = (tool, moment), False
        if tool == "exec_command":
            self._commands[call_id] = summary
        return UsedTool(call_id, tool, summary)

    def _item(self, item: Json, turn_id: str) -> Iterator[Recorded]:
        match item["type"]:
            case "UserMessage" if item.get("client_id") or not self._is_injected:
                joins, self._prompted_turn = self._prompted_turn == turn_id, turn_id
                if self.entered.strip() == "/init" and not joins:  # which Codex replaces with a long prompt
                    self.entered = ""
                    yield Prompted("/init", verbatim=False)
                else:
                    yield Prompted(text_of(item["content"]), joins_turn=joins)
            case "EnteredReviewMode":
                yield Prompted(f"/review {text_of(item['target'].get('instructions'))}".strip(), verbatim=False)
            case "AgentMessage":
                self._was_declined = False
                yield from self._subagents.end_heard()
                yield Said(str(item["id"]), text_of(item["content"]))
            case "ContextCompaction":
                yield Noted(Phrase.COMPACTED)
            case "CommandExecution" | "FileChange":
                self._was_declined = item.get("status") == "declined"
                self._commands.pop(item["id"], None)
                if self._shells.pop(item["id"], False):
                    yield WorkEnded(item["id"], wakes=False)
            case "CollabAgentToolCall" | "SubAgentActivity" if item["id"] in self._calls:
                yield from self._subagent_call(item, turn_id)

    def _subagent_call(self, item: Json, turn_id: str) -> Iterator[Recorded]:
        """Read either generation of the sub-agent tools. The first names agents by id, the second by path."""
        tool, moment = self._calls[item["id"]]
        threads = [item["agent_thread_id"]] if "agent_thread_id" in item else item["receiver_thread_ids"]
        if tool in ("spawn_agent", "send_input", "followup_task") and item.get("status") != "failed":
            for thread in threads:
                name = item.get("agent_path") or thread
                yield from self._subagents.start(
                    thread, name, item.get("prompt") or name, turn_id=turn_id, since=moment
                )
        elif tool in ("close_agent", "interrupt_agent"):
            yield from self._subagents.close(*threads)
        elif tool == "wait_agent":
            for thread, state in item.get("agents_states", {}).items():
                if isinstance(state, dict):  # with a result or an error
                    self._subagents.note_heard(thread)

    def _lasting_shells(self) -> Iterator[Recorded]:
        """Report the commands that outlast the turn. One that the model polls to its end is no background work."""
        for call_id in [call_id for call_id, is_reported in self._shells.items() if not is_reported]:
            self._shells[call_id] = True
            yield WorkStarted(BackgroundWork(id=call_id, kind="shell", description=self._commands[call_id]))

    def _leave_conversation(self) -> Iterator[Recorded]:
        """End the work of the conversation before this one, whose rollout is no longer read."""
        shells, self._shells, self.in_turn = self._shells, {}, False
        yield from (WorkEnded(call_id, wakes=False) for call_id, is_reported in shells.items() if is_reported)
        yield from self._subagents.close_all()

    def _end(self, payload: Json, moment: float) -> Iterator[Recorded]:
        was_not_taken = self._is_typed and self._prompted_turn is None
        if payload["type"] == "turn_aborted":
            yield Ended(Outcome.REFUSED if self._was_declined else Outcome.INTERRUPTED)
        elif error := payload.get("error"):
            if was_not_taken and self.entered:  # the compaction before it failed
                yield Prompted(self.entered, verbatim=False)
            words = text_of(error["message"])
            if error.get("codex_error_info") == "usage_limit_exceeded":
                yield Ended(Outcome.LIMIT, words, self._reset_time(words, moment))
            else:
                yield Ended(Outcome.ERROR, words)
        else:
            yield Ended(Outcome.BLOCKED if was_not_taken and not payload.get("last_agent_message") else Outcome.DONE)

    def _reset_time(self, words: str, moment: float) -> float | None:
        """Return when the limit ends: to the second if a used-up window says so, else from Codex's words."""
        windows = [self._limits.get(name) or {} for name in ("primary", "secondary")]
        resets = [window.get("resets_at") or 0 for window in windows if window.get("used_percent", 0) >= 100]
        if max(resets, default=0) > moment:
            return float(max(resets))
        if not (said := _RESET.search(words)):
            return None
        day = datetime.fromtimestamp(moment, self._zone)
        if said["day"]:
            month, number = said["day"].split()
            day = day.replace(int(said["year"]), _MONTHS.index(month) + 1, int(number))
        hour = int(said["hour"]) % 12 + (12 if said["half"] == "P" else 0)
        return day.replace(hour=hour, minute=int(said["minute"]), second=0, microsecond=0).timestamp() + 60


def _time_of(record: Json) -> float:
    return datetime.fromisoformat(record["timestamp"]).timestamp()
