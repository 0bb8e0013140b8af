"""Copilot CLI's open questions and plans. They are read from its events and answered by id."""

from dataclasses import dataclass, field

from golutra_py.agents.observations import Answer, Dialog
from golutra_py.agents.record_file import Json, text_of
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import Option

_OWN_ANSWER = Option(label="Type your own answer", effect="words")
# Autopilot is left to the terminal, which first asks what it may do unasked.
_PLAN_ACTIONS = {
    "interactive": Option(label="Accept the plan and build it", effect="once"),
    "exit_only": Option(label="Accept the plan, and leave plan mode without building"),
}
_KEEP_PLANNING = Option(label="No, keep planning", effect="refuse")


class PlanForm:
    def __init__(self, request: Json) -> None:
        self._id = request["requestId"]
        self._actions = [action for action in _PLAN_ACTIONS if action in request["actions"]]
        text = "\n\n".join(filter(None, (text_of(request.get(part)).strip() for part in ("summary", "planContent"))))
        options = [*(_PLAN_ACTIONS[action] for action in self._actions), _KEEP_PLANNING]
        self.dialog = Dialog.of(Phrase.PLAN, text, options, takes_reason=True)

    def take(self, answer: Answer) -> Json:
        """Return the order that gives this answer."""
        response: Json = {"approved": False} | ({"feedback": answer.words} if answer.words else {})
        if answer.choices[0] < len(self._actions):
            response = {"approved": True, "selectedAction": self._actions[answer.choices[0]]}
        return {"action": "review", "requestId": self._id, "response": response}


@dataclass
class QuestionForm:
    """The fields of one form, which are answered one by one and sent together."""

    request: Json
    answers: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._fields: Json = self.request["requestedSchema"]["properties"]
        self._cards = [self._card(name, number) for number, name in enumerate(self._fields, 1)]

    @property
    def dialog(self) -> Dialog:
        return self._cards[len(self.answers)]

    def take(self, answer: Answer) -> Json | None:
        """Return the order that hands the form in, or None if another field is still to be answered."""
        name = list(self._fields)[len(self.answers)]
        values = [*(value for value, _ in _choices(self._fields[name])), answer.words]
        chosen = [values[choice] for choice in answer.choices]
        answers = self.answers | {name: chosen if self.dialog.multiple else chosen[0]}
        if len(answers) < len(self._fields):
            self.answers = answers
            return None
        result = {"action": "accept", "content": answers}
        return {"action": "answer", "requestId": self.request["requestId"], "result": result}

    def _card(self, name: str, number: int) -> Dialog:
        asked = self._fields[name]
        parts = (self.request["message"], asked.get("title") or name, asked.get("description"))
        return Dialog.of(
            Phrase.QUESTION,
            "\n\n".join(filter(None, map(text_of, parts))),
            [*(Option(label=text_of(label)) for _, label in _choices(asked)), _OWN_ANSWER],
            multiple=asked.get("type") == "array",
            number=number,
            count=len(self._fields),
        )


def _choices(asked: Json) -> list[tuple[object, str]]:
    """Return the value and the label of each answer that a field suggests."""
    if asked.get("type") == "boolean":
        return [(True, "Yes"), (False, "No")]
    listed = asked.get("items") or asked
    if titled := listed.get("oneOf") or listed.get("anyOf"):
        return [(each["const"], each["title"]) for each in titled]
    values, labels = listed.get("enum") or [], dict(enumerate(listed.get("enumNames") or []))
    return [(value, labels.get(at, value)) for at, value in enumerate(values)]


class Forms:
    def __init__(self) -> None:
        self._open: dict[str, PlanForm | QuestionForm] = {}

    @property
    def first(self) -> PlanForm | QuestionForm | None:
        return next(iter(self._open.values()), None)

    def follow(self, event: Json) -> None:
        data = event["data"]
        match event["type"]:
            # An MCP server's form has no call, and its fields have rules that only the terminal checks.
            case "elicitation.requested" if data.get("toolCallId") and data["requestedSchema"]["properties"]:
                self._open[data["requestId"]] = QuestionForm(data)
            case "exit_plan_mode.requested":
                self._open[data["requestId"]] = PlanForm(data)
            case "elicitation.completed" | "exit_plan_mode.completed":
                self._open.pop(data["requestId"], None)
            case "session.idle" | "golutra.joined":
                self._open.clear()
