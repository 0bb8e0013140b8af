"""What a person does in the direct chat with one member that runs a real CLI."""

from golutra_py.protocol import requests


def options(*labels):
    return [{"label": label, "description": f"About {label}"} for label in labels]


class Chat:
    def __init__(self, world, name):
        self.world, self.name = world, name

    def for_one_test(self, session):
        """A failed test may leave a dialog open, which would fail all the later ones too."""
        failures = session.testsfailed
        self.world.control(self.name, "start")
        self.world.until_status(self.name, "online")
        yield self
        if session.testsfailed > failures:
            self.world.control(self.name, "stop")

    def _post(self, text, **how):
        return self.world.call(
            requests.SendMessage(conversation_id=self.world.conversation(self.name).id, text=text, **how)
        )

    def send(self, *steps, now=False):
        return self._post(self.world.script(*steps), now=now)

    def command(self, text):
        """What the command printed."""
        return "".join(reply.text for reply in self.world.settled(self._post(text, command=True))[1:])

    def reply_to(self, message):
        message, reply = self.world.settled(message)
        assert message.deliveries[0].state == "answered", self.world.report()
        return reply

    def said(self):
        return [message.text for message in self.world.history(self.name) if message.author_kind == "member"]

    def question(self):
        return self.world.until(lambda: (asked := self.world.member(self.name).question) and asked.id and asked)

    def answer(self, *labels, words=""):
        """Picks the choices that start so, and returns the card once it has gone."""
        card = self.question()
        found = [at for at, choice in enumerate(card.choices) if choice.startswith(labels)]
        assert len(found) == len(labels), self.world.report()
        member_id = self.world.member(self.name).id
        self.world.call(
            requests.AnswerQuestion(
                member_id=member_id, question_id=card.id, choice=found[0], more_choices=found[1:], words=words
            )
        )
        self.world.until(lambda: (asked := self.world.member(self.name).question) is None or asked.id != card.id)
        return card

    def last_result(self):
        """What the model was last given as a tool's result."""
        return next((text for role, text in reversed(self.world.model.calls[-1].history) if role == "result"), "")

    def tokens(self):
        used = [usage for usage in self.world.json("usage") if usage["member"] == self.name]
        return sum(usage["input_tokens"] or 0 for usage in used), sum(usage["output_tokens"] or 0 for usage in used)
