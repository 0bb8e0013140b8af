"""Copilot CLI's open questions and plans. They are read from its events and answered by id."""

from typing import Any

from golutra_py.agents.adapters.copilot.lines import Event
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import CamelShape, at
from golutra_py.protocol.models import Option

_OWN_ANSWER = Option(label="Type your own answer", effect="words")
# Autopilot is left to the terminal, which first asks what it may do unasked.
_PLAN_ACTIONS = {
    "interactive": Option(label="Accept the plan and build it", effect="once"),
    "exit_only": Option(label="Accept the plan, and leave plan mode without building"),
}
_KEEP_PLANNING = Option(label="No, keep planning", effect="refuse")


class _Plan(CamelShape):
    request_id: str
    actions: list[str]
    summary: str = ""
    plan_content: str = ""


class _Titled(CamelShape):
    const: Any
    title: str


class _Field(CamelShape):
    type: str = ""
    title: str = ""
    description: str = ""
    titled: tuple[_Titled, ...] = at("items.oneOf", "items.anyOf", "oneOf", "anyOf", default=())
    values: tuple[Any, ...] = at("items.enum", "enum", default=())
    labels: tuple[str, ...] = at("items.enumNames", "enumNames", default=())

    def choices(self) -> list[tuple[object, str]]:
        """Return the value and the label of each answer that it suggests."""
        if self.type == "boolean":
            return [(True, "Yes"), (False, "No")]
        labels = dict(enumerate(self.labels))
        plain = [(value, labels.get(place, str(value))) for place, value in enumerate(self.values)]
        return [(each.const, each.title) for each in self.titled] or plain


class _Questions(CamelShape):
    request_id: str
    message: str = ""
    tool_call_id: str = ""
    fields: dict[str, _Field] = at("requestedSchema.properties", default={})


class PlanForm:
    """A plan that waits for approval."""

    def __init__(self, request: _Plan) -> None:
        self._id = request.request_id
        self._actions = [action for action in _PLAN_ACTIONS if action in request.actions]
        text = "\n\n".join(filter(None, (request.summary.strip(), request.plan_content.strip())))
        options = [*(_PLAN_ACTIONS[action] for action in self._actions), _KEEP_PLANNING]
        self.question = ShownQuestion.of(QuestionKind.PLAN, text, options, takes_reason=True)

    def take(self, answer: Answer) -> Json:
        """Return the order that gives this answer."""
        response: Json = {"approved": False} | ({"feedback": answer.words} if answer.words else {})
        if answer.choices[0] < len(self._actions):
            response = {"approved": True, "selectedAction": self._actions[answer.choices[0]]}
        return {"action": "review", "requestId": self._id, "response": response}


class QuestionForm:
    """The fields of one form, which are answered one by one and sent together."""

    def __init__(self, request: _Questions) -> None:
        self.request, self._fields = request, request.fields
        self.answers: Json = {}
        self._cards = [self._card(name, number) for number, name in enumerate(self._fields, 1)]

    @property
    def question(self) -> ShownQuestion:
        return self._cards[len(self.answers)]

    def take(self, answer: Answer) -> Json | None:
        """Return the order that hands the form in, or None if another field is still to be answered."""
        name = list(self._fields)[len(self.answers)]
        values = [*(value for value, _ in self._fields[name].choices()), answer.words]
        chosen = [values[choice] for choice in answer.choices]
        answers = self.answers | {name: chosen if self.question.multiple else chosen[0]}
        if len(answers) < len(self._fields):
            self.answers = answers
            return None
        result = {"action": "accept", "content": answers}
        return {"action": "answer", "requestId": self.request.request_id, "result": result}

    def _card(self, name: str, number: int) -> ShownQuestion:
        asked = self._fields[name]
        parts = (self.request.message, asked.title or name, asked.description)
        return ShownQuestion.of(
            QuestionKind.QUESTION,
            "\n\n".join(filter(None, parts)),
            [*(Option(label=label) for _, label in asked.choices()), _OWN_ANSWER],
            multiple=asked.type == "array",
            number=number,
            count=len(self._fields),
        )


class Forms:
    def __init__(self) -> None:
        self._open: dict[str, PlanForm | QuestionForm] = {}

    @property
    def first(self) -> PlanForm | QuestionForm | None:
        return next(iter(self._open.values()), None)

    def follow(self, event: Event) -> None:
        match event.type:
            # An MCP server's form has no call, and its fields have rules that only the terminal checks.
            case "elicitation.requested" if (form := _Questions.of(event.raw)).tool_call_id and form.fields:
                self._open[event.data.request_id] = QuestionForm(form)
            case "exit_plan_mode.requested":
                self._open[event.data.request_id] = PlanForm(_Plan.of(event.raw))
            case "elicitation.completed" | "exit_plan_mode.completed":
                self._open.pop(event.data.request_id, None)
            case "session.idle" | "golutra.joined":
                self._open.clear()
