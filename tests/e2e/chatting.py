"""What a person does in the direct chat with one member that runs a real CLI."""

from fnmatch import fnmatchcase

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase, phrase_of


def like(text, pattern):
    """Tell whether the text is the pattern, in which `*` stands for anything, line breaks too."""
    return fnmatchcase(text, pattern)


def labels(card):
    return [option.label for option in card.options]


def effects(card):
    return [option.effect for option in card.options]


def until_there_is(file):
    """Return a command that runs until the test makes this file."""
    return f"until [ -e {file} ]; do sleep 0.1; done"


class Chat:
    """A chat with one member. `cli` is its row of the table in clis.py. What was said before it began is not news."""

    def __init__(self, world, cli, name="ada"):
        self.world, self.cli, self.name = world, cli, name
        self._earlier = 0
        self.begin()

    def begin(self):
        self._earlier = max((message.id for message in self.news()), default=self._earlier)

    def end(self):
        """Check what must hold after each test that passed."""

    @property
    def member(self):
        return self.world.member(self.name)

    @property
    def screen(self):
        return self.world.screen(self.name)

    @property
    def last_call(self):
        return self.world.model.calls[-1]

    def until(self, condition, timeout=120):
        return self.world.until(condition, timeout)

    def until_shown(self, words):
        self.until(lambda: words in self.screen)

    def until_asked(self, message):
        """Wait until the model has this message."""
        self.until(lambda: self.world.prompts(message.text))

    def until_held_for(self, phrase, message):
        self.until(lambda: phrase_of(self.world.delivery(message).reason) is phrase)

    def until_there_is_a_draft(self):
        self.until(lambda: phrase_of(self.member.detail) is Phrase.DRAFT)

    def control(self, action):
        self.world.control(self.name, action)

    def keys(self, *keys):
        self.world.keys(self.name, *keys)

    def type(self, line):
        """Type a line into its terminal and submit it."""
        self.keys(line)
        self.until_shown(line.strip())
        self.keys("Enter")

    def wait_command(self, file):
        return until_there_is(file)

    def post(self, text, **how):
        conversation_id = self.world.conversation(self.name).id
        return self.world.call(requests.SendMessage(conversation_id=conversation_id, text=text, **how))

    def send(self, *steps, now=False):
        """Send a message to which the model answers with these steps."""
        return self.post(self.world.script(*steps), now=now)

    def ask(self, *steps):
        return self.reply_to(self.send(*steps))

    def check_it_answers(self, text="Next."):
        assert self.ask(text).text == text

    def command(self, text):
        """Run one of the CLI's own commands, and return what it printed."""
        printed = "".join(self.replies(self.world.settled(self.post(text, command=True))[0]))
        self.world.until_status(self.name, "online")
        return printed

    def ending(self, message):
        """Return the message's delivery once it has ended."""
        (delivery,) = self.world.settled(message)[0].deliveries
        return delivery

    def reply_to(self, message):
        """Return the one reply, which must be an answer."""
        message, reply = self.world.settled(message)
        assert message.deliveries[0].state == "answered", self.world.report()
        return reply

    def replies(self, message):
        return [reply.text for reply in self.world.thread(message)[1:]]

    def news(self):
        messages = (message for place in (self.name, "#general") for message in self.world.history(place))
        return sorted((message for message in messages if message.id > self._earlier), key=lambda message: message.id)

    def said(self, by="member"):
        return [message.text for message in self.news() if message.author_kind == by]

    def notes(self):
        return [message.notice for message in self.news() if message.author_kind == "system"]

    def note(self, phrase):
        """Return this note as it would be about this member."""
        return phrase.code(name=self.name)

    def transcript(self):
        """Return who said what, with a note as its code."""
        return [(one.author_kind, one.notice if one.author_kind == "system" else one.text) for one in self.news()]

    def background(self):
        return [(work.kind, work.description) for work in self.member.background]

    def card(self, kind=None, holding=""):
        """Return the next card that can be answered, is of this kind and has these words."""

        def shown():
            card = self.member.question
            is_open = card and card.id and card.options
            return is_open and kind in (None, card.kind.phrase) and holding in card.text and card

        return self.until(shown)

    def settled_card(self):
        """Return the card once its dialog has been open for a moment, which no CLI shows in any way.

        After any key, even one that does nothing, the engine holds the card's next id back for `ANSWER_TAKEN_S`.
        """
        first = self.card()
        self.keys("Right")
        return self.until(lambda: (card := self.card()).id != first.id and card)

    def pick(self, card, *choices, words=""):
        """Pick choices, each by its place or by how its label starts, and wait until the card has gone."""

        def place(choice):
            if isinstance(choice, int):
                return choice % len(card.options)
            (found,) = (at for at, label in enumerate(labels(card)) if label.startswith(choice))
            return found

        def has_gone():
            now = self.member.question
            return now is None or now.text != card.text or now.id not in ("", card.id)

        first, *more = map(place, choices)
        answer = {"question_id": card.id, "choice": first, "more_choices": more, "words": words}
        self.world.call(requests.AnswerQuestion(member_id=self.member.id, **answer))
        self.until(has_gone)

    def answer(self, *choices, words=""):
        """Answer the next card, and return it."""
        card = self.card()
        self.pick(card, *choices, words=words)
        return card

    def last_result(self):
        """Return what the model was last given as a tool's result."""
        return next((text for role, text in reversed(self.last_call.history) if role == "result"), "")

    def usage(self):
        """Return its row of `usage --json`."""
        return next(row for row in self.world.json("usage") if row["member"] == self.name)

    def tokens(self):
        usage = self.usage()
        return usage["input_tokens"] or 0, usage["output_tokens"] or 0
