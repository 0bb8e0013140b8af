"""What the tests of a day with Claude Code and with Qwen Code share. Their member is `ada`."""

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.rig.world import World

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


class Desk(World):
    def card(self, kind, holding=""):
        def shown():
            question = self.member("ada").question
            is_it = question and question.id and question.choices and question.kind == kind
            return is_it and holding in question.text and question

        return self.until(shown, timeout=30)

    def pick(self, card, choice, *more, words=""):
        """Answer, and wait until the card has gone."""
        answer = {"question_id": card.id, "choice": choice % len(card.choices), "more_choices": more, "words": words}
        self.call(requests.AnswerQuestion(member_id=self.member("ada").id, **answer))
        self.until(lambda: not (now := self.member("ada").question) or now.text != card.text or now.id, timeout=30)

    def last_result(self):
        return next(text for role, text in reversed(self.model.calls[-1].history) if role == "result")

    def post_to_ada(self, text, **how):
        return self.call(requests.SendMessage(conversation_id=self.conversation("ada").id, text=text, **how))

    def output_of(self, command):
        replies = self.settled(self.post_to_ada(command, command=True))[1:]
        self.until_status("ada", "online")
        return "".join(reply.text for reply in replies)

    def usage(self):
        return next(row for row in self.json("usage") if row["member"] == "ada")

    def answer_both_questions(self, tool):
        message = self.send("ada", self.script({"tool": tool, "args": {"questions": [CHECKS, DATABASE]}}, "Noted."))
        checks = self.card(Phrase.QUESTION, CHECKS["question"])
        assert (checks.multiple, checks.number, checks.count) == (True, 1, 2)
        self.pick(checks, 0, 2, 3, words="Docs")
        database = self.card(Phrase.QUESTION, DATABASE["question"])
        assert [option.description for option in database.options] == ["One file", "Many writers", ""]
        self.pick(database, 1)
        assert self.settled(message)[1].text == "Noted."
        assert "Lint, Tests, Docs" in self.last_result()
        assert "Postgres" in self.last_result()

    def steer_a_turn(self, first_step):
        first_key, second_key = self.script(first_step, "Only one."), self.script("Both.")
        first = self.send("ada", first_key)
        self.until(lambda: self.prompts(first_key))
        second = self.post_to_ada(f"{second_key}\nand a second line", now=True)
        threads = [self.settled(message) for message in (first, second)]
        assert [thread[0].deliveries[0].state for thread in threads] == ["answered", "answered"]
        later = [message for message in self.history("ada") if message.id > first.id]
        assert [message.text for message in later if message.author_kind == "member"] == ["Both."]
        assert [message.id for message in later if message.author_kind == "user"] == [second.id]
