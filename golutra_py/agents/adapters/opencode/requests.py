"""OpenCode's open requests for permission, questions and plans. They are read from its events and answered by id."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from golutra_py.agents.adapters.kit.edits import read_small_file
from golutra_py.agents.adapters.kit.forms import Asked
from golutra_py.agents.adapters.opencode.lines import Event, Line
from golutra_py.agents.adapters.opencode.steps import read_diff
from golutra_py.agents.adapters.tool_calls import text_in
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Shape, at
from golutra_py.protocol.models import Option

_PLAN_FILE = re.compile(r"Plan at (.+) is complete")
_OWN_ANSWER = Option(label="Type your own answer", effect="words")
_REPLIES = {"once": "once", "always": "always", "refuse": "reject"}


class _Permission(Shape):
    id: str
    permission: str
    patterns: list[str]
    always: list[str]
    metadata: Json = at("metadata", default={})


class _Questions(Shape):
    id: str
    questions: list[Asked]
    call_id: str | None = at("tool.callID", default=None)


@dataclass
class Request:
    """One request. A question may have several parts, which are answered one by one and sent together."""

    id: str
    session_id: str
    dialogs: list[ShownQuestion]
    answers: list[list[str]] = field(default_factory=list)

    @property
    def question(self) -> ShownQuestion:
        return self.dialogs[len(self.answers)]

    @property
    def route(self) -> str:
        return f"/{'permission' if self.question.kind is QuestionKind.PERMISSION else 'question'}/{self.id}"

    def take(self, answer: Answer) -> Json | None:
        """Return the body of the reply, or None if another part is still to be answered."""
        chosen = [self.question.options[choice] for choice in answer.choices]
        if self.question.kind is QuestionKind.PERMISSION:
            return {"reply": _REPLIES[chosen[0].effect]} | ({"message": answer.words} if answer.words else {})
        labels = [answer.words if option.effect == "words" else option.label for option in chosen]
        if len(self.answers) + 1 == len(self.dialogs):
            return {"answers": [*self.answers, labels]}
        self.answers.append(labels)
        return None


class Requests:
    """The requests that have no answer yet."""

    def __init__(self) -> None:
        self.open: dict[str, Request] = {}
        self._root = ""  # of the project; a plan's path starts there
        self._plan_call = ""

    @property
    def first(self) -> Request | None:
        """The request that the terminal shows: it puts those for permission before questions, and ids ascend."""
        return self.open[min(self.open)] if self.open else None

    def follow(self, line: Line) -> None:
        kind, event, session = line.type, line.event, line.event.session_id
        if kind == "message.updated" and event.info and event.info.root:
            self._root = event.info.root
        elif event.part and event.part.tool == "plan_exit":
            self._plan_call = event.part.call_id
        elif kind == "permission.asked":
            asked = _Permission.of(line.raw)
            self.open[asked.id] = Request(asked.id, session, [_permission(asked)])
        elif kind == "question.asked" and (form := _Questions.of(line.raw)).questions:
            self.open[form.id] = Request(form.id, session, self._questions(form))
        elif kind in ("permission.replied", "question.replied", "question.rejected"):
            self.open.pop(event.request_id, None)
        elif kind == "session.status" and event.status == "idle":
            self.open = {key: request for key, request in self.open.items() if request.session_id != session}

    def refuses(self, kind: str, event: Event) -> bool:
        """Say whether the event says no to a request for permission or to a plan. Call this before `follow`."""
        if kind == "question.replied" and (request := self.open.get(event.request_id)):
            return request.question.kind is QuestionKind.PLAN and event.answers == [["No"]]
        return kind == "permission.replied" and event.reply == "reject"

    def _questions(self, form: _Questions) -> list[ShownQuestion]:
        questions = form.questions
        named = _PLAN_FILE.match(questions[0].question)
        if named and form.call_id == self._plan_call:
            return [_plan(questions[0], Path(self._root, named[1]))]
        return [_question(asked, number, len(questions)) for number, asked in enumerate(questions, 1)]


def _permission(asked: _Permission) -> ShownQuestion:
    name, metadata = asked.permission, asked.metadata
    subject = (
        text_in(metadata, "command") if name == "bash" else text_in(metadata, "filepath") if name == "edit" else ""
    )
    details = {key: value for key, value in metadata.items() if key != "diff"}
    rows = [pattern for pattern in asked.patterns if pattern != "*"]
    rows += [json.dumps(details, indent=2, ensure_ascii=False)] if details else []
    lasting = ", ".join(name if pattern == "*" else pattern for pattern in asked.always)
    options = (
        Option(label="Allow once", effect="once"),
        Option(label="Allow always", description=lasting, effect="always"),
        Option(label="Reject", effect="refuse"),
    )
    text = "\n".join([name, "", *([subject] if subject else rows)]).strip()
    return ShownQuestion.of(QuestionKind.PERMISSION, text, options, diff=read_diff(metadata), takes_reason=True)


def _question(asked: Asked, number: int, count: int) -> ShownQuestion:
    options = [*asked.offered, _OWN_ANSWER] if asked.custom else asked.offered
    return ShownQuestion.of(
        QuestionKind.QUESTION, asked.question, options, multiple=asked.multiple, number=number, count=count
    )


def _plan(asked: Asked, path: Path) -> ShownQuestion:
    """Offer only its two answers: OpenCode takes any words but "No" for a yes."""
    options = [
        Option(label=one.label, description=one.description, effect="refuse" if one.label == "No" else "once")
        for one in asked.options
    ]
    return ShownQuestion.of(QuestionKind.PLAN, read_small_file(path) or asked.question, options)
