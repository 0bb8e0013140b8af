"""What a person does in the direct chat with one member that runs a real CLI."""

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase

DATABASE = {
    "question": "Which database should we use?",
    "header": "Database",
    "multiSelect": False,
    "options": [{"label": "SQLite", "description": "One file"}, {"label": "Postgres", "description": "Many writers"}],
}
CHECKS = {
    "question": "Which checks should run?",
    "header": "Checks",
    "multiSelect": True,
    "options": [{"label": label, "description": f"Run {label}"} for label in ("Lint", "Types", "Tests")],
}
LONG_FILE = "".join(f"line {number}\n" for number in range(80))
LONG_PLAN = "# Plan\n\n" + "".join(f"{number}. **Step** {number}\n" for number in range(1, 60))
TOKENS_OF_A_CALL = 10  # what the scripted model reports, both in and out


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
        replies = self.world.settled(self._post(text, command=True))[1:]
        self.world.until_status(self.name, "online")
        return "".join(reply.text for reply in replies)

    def reply_to(self, message):
        message, reply = self.world.settled(message)
        assert message.deliveries[0].state == "answered", self.world.report()
        return reply

    def said(self):
        return [message.text for message in self.world.history(self.name) if message.author_kind == "member"]

    def question(self, kind=None, holding=""):
        """The next card that can be answered, is of this kind and has these words."""

        def shown():
            card = self.world.member(self.name).question
            return card and card.id and card.choices and kind in (None, card.kind) and holding in card.text and card

        return self.world.until(shown)

    def pick(self, card, choice, *more, words=""):
        """Picks choices by their places, and waits until the card has gone."""

        def has_gone():
            now = self.world.member(self.name).question
            return now is None or now.text != card.text or now.id not in ("", card.id)

        answer = {"question_id": card.id, "choice": choice % len(card.choices), "more_choices": more, "words": words}
        self.world.call(requests.AnswerQuestion(member_id=self.world.member(self.name).id, **answer))
        self.world.until(has_gone)

    def answer(self, *labels, words=""):
        """Picks the choices that start so, and returns the card once it has gone."""
        card = self.question()
        found = [at for at, choice in enumerate(card.choices) if choice.startswith(labels)]
        assert len(found) == len(labels), self.world.report()
        self.pick(card, *found, words=words)
        return card

    def last_result(self):
        """What the model was last given as a tool's result."""
        return next((text for role, text in reversed(self.world.model.calls[-1].history) if role == "result"), "")

    def usage(self):
        """Its row of `usage --json`."""
        return next(row for row in self.world.json("usage") if row["member"] == self.name)

    def tokens(self):
        usage = self.usage()
        return usage["input_tokens"] or 0, usage["output_tokens"] or 0

    def answer_both_questions(self, tool):
        message = self.send({"tool": tool, "args": {"questions": [CHECKS, DATABASE]}}, "Noted.")
        checks = self.question(Phrase.QUESTION, CHECKS["question"])
        assert (checks.multiple, checks.number, checks.count) == (True, 1, 2)
        self.pick(checks, 0, 2, 3, words="Docs")
        database = self.question(Phrase.QUESTION, DATABASE["question"])
        assert [option.description for option in database.options] == ["One file", "Many writers", ""]
        self.pick(database, 1)
        assert self.reply_to(message).text == "Noted."
        assert "Lint, Tests, Docs" in self.last_result()
        assert "Postgres" in self.last_result()

    def steer_a_turn(self, first_step):
        first = self.send(first_step, "Only one.")
        self.world.until(lambda: self.world.prompts(first.text))
        second = self._post(f"{self.world.script('Both.')}\nand a second line", now=True)
        threads = [self.world.settled(message) for message in (first, second)]
        assert [thread[0].deliveries[0].state for thread in threads] == ["answered", "answered"]
        later = [message for message in self.world.history(self.name) if message.id > first.id]
        assert [message.text for message in later if message.author_kind == "member"] == ["Both."]
        assert [message.id for message in later if message.author_kind == "user"] == [second.id]
