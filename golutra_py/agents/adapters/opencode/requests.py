"""OpenCode's open requests for permission, questions and plans. They are read from its events and answered by id."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from golutra_py.agents.adapters.opencode.steps import read_diff
from golutra_py.agents.observations import Answer, Dialog
from golutra_py.agents.record_file import Json, text_of
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import Option

_PLAN_FILE = re.compile(r"Plan at (.+) is complete")
_OWN_ANSWER = Option(label="Type your own answer", effect="words")
_REPLIES = {"once": "once", "always": "always", "refuse": "reject"}


@dataclass
class Request:
    """One request. A question may have several parts, which are answered one by one and sent together."""

    id: str
    session_id: str
    dialogs: list[Dialog]
    answers: list[list[str]] = field(default_factory=list)

    @property
    def dialog(self) -> Dialog:
        return self.dialogs[len(self.answers)]

    @property
    def route(self) -> str:
        return f"/{'permission' if self.dialog.kind is Phrase.PERMISSION else 'question'}/{self.id}"

    def take(self, answer: Answer) -> Json | None:
        """Return the body of the reply, or None if another part is still to be answered."""
        chosen = [self.dialog.options[choice] for choice in answer.choices]
        if self.dialog.kind is Phrase.PERMISSION:
            return {"reply": _REPLIES[chosen[0].effect]} | ({"message": answer.words} if answer.words else {})
        labels = [answer.words if option.effect == "words" else option.label for option in chosen]
        if len(self.answers) + 1 == len(self.dialogs):
            return {"answers": [*self.answers, labels]}
        self.answers.append(labels)
        return None


class Requests:
    def __init__(self) -> None:
        self.open: dict[str, Request] = {}
        self._root = ""  # of the project; a plan's path starts there
        self._plan_call = ""

    @property
    def first(self) -> Request | None:
        """The request that the terminal shows: it puts those for permission before questions, and ids ascend."""
        return self.open[min(self.open)] if self.open else None

    def follow(self, kind: str, event: Json) -> None:
        session = event["sessionID"]
        if kind == "message.updated" and "path" in event["info"]:
            self._root = event["info"]["path"]["root"]
        elif kind == "message.part.updated" and event["part"].get("tool") == "plan_exit":
            self._plan_call = event["part"]["callID"]
        elif kind == "permission.asked":
            self.open[event["id"]] = Request(event["id"], session, [_permission(event)])
        elif kind == "question.asked" and event["questions"]:
            self.open[event["id"]] = Request(event["id"], session, self._questions(event))
        elif kind in ("permission.replied", "question.replied", "question.rejected"):
            self.open.pop(event["requestID"], None)
        elif kind == "session.status" and event["status"]["type"] == "idle":
            self.open = {key: request for key, request in self.open.items() if request.session_id != session}

    def refuses(self, kind: str, event: Json) -> bool:
        """Say whether the event says no to a request for permission or to a plan. Call this before `follow`."""
        if kind == "question.replied" and (request := self.open.get(event["requestID"])):
            return request.dialog.kind is Phrase.PLAN and event["answers"] == [["No"]]
        return kind == "permission.replied" and event["reply"] == "reject"

    def _questions(self, event: Json) -> list[Dialog]:
        questions = event["questions"]
        named = _PLAN_FILE.match(questions[0]["question"])
        if named and event.get("tool", {}).get("callID") == self._plan_call:
            return [_plan(questions[0], Path(self._root, named[1]))]
        return [_question(asked, number, len(questions)) for number, asked in enumerate(questions, 1)]


def _permission(event: Json) -> Dialog:
    name, metadata = text_of(event["permission"]), event.get("metadata", {})
    subject = metadata.get("command") if name == "bash" else metadata.get("filepath") if name == "edit" else None
    details = {key: value for key, value in metadata.items() if key != "diff"}
    rows = [pattern for pattern in event["patterns"] if pattern != "*"]
    rows += [json.dumps(details, indent=2, ensure_ascii=False)] if details else []
    lasting = ", ".join(name if pattern == "*" else pattern for pattern in event["always"])
    options = (
        Option(label="Allow once", effect="once"),
        Option(label="Allow always", description=text_of(lasting), effect="always"),
        Option(label="Reject", effect="refuse"),
    )
    text = text_of("\n".join([name, "", *([subject] if subject else rows)]).strip())
    return Dialog.of(Phrase.PERMISSION, text, options, diff=read_diff(metadata), takes_reason=True)


def _question(asked: Json, number: int, count: int) -> Dialog:
    options = [Option(label=text_of(one["label"]), description=text_of(one["description"])) for one in asked["options"]]
    options += [_OWN_ANSWER] if asked.get("custom", True) else []
    text, multiple = text_of(asked["question"]), bool(asked.get("multiple"))
    return Dialog.of(Phrase.QUESTION, text, options, multiple=multiple, number=number, count=count)


def _plan(asked: Json, path: Path) -> Dialog:
    """Offer only its two answers: OpenCode takes any words but "No" for a yes."""
    try:
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError:
        text = text_of(asked["question"])
    options = [
        Option(label=one["label"], description=one["description"], effect="refuse" if one["label"] == "No" else "once")
        for one in asked["options"]
    ]
    return Dialog.of(Phrase.PLAN, text, options)
