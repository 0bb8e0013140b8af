"""Reads Codex's rollout: the record of one conversation."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo

from golutra_py.agents.adapters.codex.calls import Calls
from golutra_py.agents.adapters.codex.lines import Item, Line, Payload
from golutra_py.agents.adapters.codex.subagents import Subagents
from golutra_py.agents.adapters.codex.usage import TokenCount, spent_in
from golutra_py.agents.adapters.kit.resets import MONTHS
from golutra_py.agents.observations import (
    Ended,
    Gauges,
    Noted,
    Outcome,
    Prompted,
    Recorded,
    Said,
    ToolEnded,
    UsedTool,
)
from golutra_py.agents.record_file import Json, summarize
from golutra_py.agents.shapes import Shape, parse_json
from golutra_py.protocol.models import UsageLimit
from golutra_py.protocol.phrases import Phrase

_RESET = re.compile(
    r"(?i)try again at (?:(?P<day>\w{3} \d\d?)\w\w, (?P<year>\d{4}) )?(?P<hour>\d+):(?P<minute>\d\d) (?P<half>[AP])M"
)
_APPROVAL = re.compile(r"Implement the plan\.|Read the approved plan at .* and implement it\.")
_NOTIFICATION = re.compile(r"(?s)<subagent_notification>(.*)</subagent_notification>")


class _Notification(Shape):
    agent_path: str


class Rollout:
    """Turns the lines of a rollout into entries."""

    def __init__(self, subagents: Subagents, folder: str, zone: tzinfo | None) -> None:
        """`zone` is the time zone in which Codex words a time; None for this machine's."""
        self.in_turn = False
        self.entered = ""  # the last text that went into the box
        self.plan = ""  # the one that the latest turn proposed
        self._follows_plan = False
        self._turn_id = ""
        self.calls = Calls(folder)
        self._subagents = subagents
        self._zone = zone
        self._begin_turn()

    @property
    def has_subagents(self) -> bool:
        return bool(self._subagents)

    def _begin_turn(self, trigger: str = "", parent_turn_id: str = "") -> None:
        self._is_typed = trigger == "user" and not parent_turn_id
        self._is_injected = bool(parent_turn_id)  # for a goal, a review or another thread
        self._prompted_turn: str | None = None
        self._was_declined = False
        self._called: dict[str, tuple[str, float]] = {}  # each call's tool and time
        self._last_words: Said | None = None
        self._to_decide: list[Said] = []  # a plan, or questions that did not wait for their answer
        self._limits: tuple[UsageLimit, ...] = ()

    def parse(self, record: Json) -> Iterator[Recorded]:
        line = Line.of(record)
        payload, moment = line.payload, line.timestamp.timestamp()
        match line.type, payload.type:
            case "session_meta", _:
                yield from self._leave_conversation()
            case "event_msg", "task_started":
                self.in_turn, self._follows_plan, self.plan = True, bool(self.plan), ""
                self._turn_id = payload.turn_id
                self._begin_turn(payload.trigger, payload.parent_turn_id)
            case "event_msg", "item_completed":
                yield from self._item(Item.of(payload.item), payload.turn_id)
            case "turn_context", _:
                yield Gauges(model=payload.model)
            case "token_usage_record", _:
                yield spent_in(record["payload"])
            case "event_msg", "token_count":
                count = TokenCount.of(record["payload"])
                self._limits = count.limits() if count.has_limits else self._limits
                yield count.gauges()
            case "event_msg", "turn_aborted" | "task_complete":
                self.in_turn = False
                yield from (*self.calls.end_turn(), *self._closing_words())
                yield from self._end(payload, moment)
            case "response_item", "function_call" | "custom_tool_call":
                self._called[payload.call_id], self._was_declined = (payload.name, moment), False
                yield from self.calls.begin(payload)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                yield from self.calls.returned(payload)
            case "response_item", "message" if self._subagents and payload.role == "user":
                if notification := _NOTIFICATION.fullmatch(payload.content):
                    self._subagents.note_heard(_Notification.of(parse_json(notification[1])).agent_path)
            case "response_item", "agent_message":
                if payload.content.startswith("Message Type: FINAL_ANSWER"):
                    self._subagents.note_heard(payload.author)

    def _item(self, item: Item, turn_id: str) -> Iterator[Recorded]:
        match item.type:
            case "UserMessage" if item.client_id or not self._is_injected:
                yield from self._prompt(item.text, turn_id)
            case "EnteredReviewMode":
                yield Prompted(f"/review {item.text}".strip(), verbatim=False)
            case "AgentMessage":
                self._was_declined = False
                yield from self._subagents.end_heard()
                said = Said(item.id, item.text)
                if item.questions:
                    self._to_decide.append(said)
                elif said.text.strip():
                    self._last_words = said
                yield said
            case "Plan":
                self.plan = item.text.strip()
                self._to_decide.append(Said(item.id, self.plan))
                yield self._to_decide[-1]
            case "ContextCompaction":
                yield Noted(Phrase.COMPACTED)
            case "CommandExecution" | "FileChange" | "McpToolCall":
                self._was_declined = item.status == "declined"
                yield from self.calls.complete(item, of_this_turn=self.in_turn and turn_id == self._turn_id)
            case "WebSearch":
                yield from (UsedTool(item.id, "web_search", summarize(item.text)), ToolEnded(item.id, failed=False))
            case "CollabAgentToolCall" | "SubAgentActivity" if item.id in self._called:
                yield from self._subagent_call(item, turn_id)

    def _prompt(self, text: str, turn_id: str) -> Iterator[Recorded]:
        joins, self._prompted_turn = self._prompted_turn == turn_id, turn_id
        self._to_decide = []
        if self._follows_plan and _APPROVAL.fullmatch(text) and text != self.entered.strip():
            return  # Codex's own words for the choice in its menu
        if self.entered.strip() == "/init" and not joins:  # which Codex replaces with a long prompt
            self.entered = ""
            yield Prompted("/init", verbatim=False)
        else:
            yield Prompted(text, joins_turn=joins or self._follows_plan)

    def _closing_words(self) -> Iterator[Recorded]:
        """Move what the user has to decide into the turn's last words, where it is not folded away."""
        if self._last_words and self._to_decide:
            yield from (Said(said.key, "") for said in self._to_decide)
            texts = [said.text.strip() for said in (self._last_words, *self._to_decide)]
            yield Said(self._last_words.key, "\n\n".join(texts))

    def _subagent_call(self, item: Item, turn_id: str) -> Iterator[Recorded]:
        """Read either generation of the sub-agent tools. The first names agents by id, the second by path."""
        tool, moment = self._called[item.id]
        threads = (item.agent_thread_id,) if item.agent_thread_id else item.receiver_thread_ids
        if tool in ("spawn_agent", "send_input", "followup_task") and item.status != "failed":
            for thread in threads:
                name = item.agent_path or thread
                yield from self._subagents.start(thread, name, item.text or name, turn_id=turn_id, since=moment)
        elif tool in ("close_agent", "interrupt_agent"):
            yield from self._subagents.close(*threads)
        elif tool == "wait_agent":
            for thread, state in item.agents_states.items():
                if isinstance(state, dict):  # with a result or an error
                    self._subagents.note_heard(thread)

    def _leave_conversation(self) -> Iterator[Recorded]:
        """End the work of the conversation before this one, whose rollout is no longer read."""
        self.in_turn = False
        yield from self.calls.leave_conversation()
        yield from self._subagents.close_all()

    def _end(self, payload: Payload, moment: float) -> Iterator[Recorded]:
        was_not_taken = self._is_typed and self._prompted_turn is None
        if payload.type == "turn_aborted":
            yield Ended(Outcome.REFUSED if self._was_declined else Outcome.INTERRUPTED)
        elif (words := payload.error) is not None:
            if was_not_taken and self.entered:  # the compaction before it failed
                yield Prompted(self.entered, verbatim=False)
            if payload.error_kind == "usage_limit_exceeded":
                yield Ended(Outcome.LIMIT, words, self._reset_time(words, moment))
            else:
                yield Ended(Outcome.SIGNED_OUT if payload.error_kind == "unauthorized" else Outcome.ERROR, words)
        else:
            yield Ended(Outcome.BLOCKED if was_not_taken and not payload.content else Outcome.DONE)

    def _reset_time(self, words: str, moment: float) -> float | None:
        """Return when the limit ends: to the second if a used-up window says so, else from Codex's words."""
        resets = [
            limit.resets_at.timestamp() for limit in self._limits if limit.resets_at and limit.used_percent >= 100
        ]
        if max(resets, default=0) > moment:
            return max(resets)
        if not (said := _RESET.search(words)):
            return None
        day = datetime.fromtimestamp(moment, self._zone)
        hour = int(said["hour"]) % 12 + (12 if said["half"] == "P" else 0)
        try:
            if said["day"]:
                month, number = said["day"].split()
                day = day.replace(int(said["year"]), MONTHS.index(month) + 1, int(number))
            return day.replace(hour=hour, minute=int(said["minute"]), second=0, microsecond=0).timestamp() + 60
        except ValueError:  # there is no such day or time
            return None
