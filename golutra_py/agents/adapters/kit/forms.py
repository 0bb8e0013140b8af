"""Makes cards of the questions that a model asks through Claude Code or Qwen Code, one question at a time."""

from golutra_py.agents.adapters.kit.keystrokes import ENTER
from golutra_py.agents.adapters.kit.menus import Menu, read_menu
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import QuestionKind, ShownQuestion, View
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.shapes import Flag, Shape, at
from golutra_py.protocol.models import Option

_OTHER = Option(label="Something else", effect="words")
_SHOWN_LETTERS = 60  # of a question's end, which is what a small terminal keeps


class _Offer(Shape):
    label: str
    description: str = ""


class Asked(Shape):
    """One question of a model's, in any CLI."""

    question: str
    type: str = "choice"
    options: tuple[_Offer, ...] = ()
    multiple: Flag = at("multiSelect", "multiple", default=False)
    custom: Flag = True  # it takes words too

    @property
    def offered(self) -> list[Option]:
        return [Option(label=one.label, description=one.description) for one in self.options]


class _Arguments(Shape):
    questions: list[Asked]


def asked_in(arguments: object) -> list[Asked]:
    """Return a call's questions, or none if one of them is of unknown form."""
    return found.questions if (found := _Arguments.maybe(arguments)) else []


class Form:
    """The questions of one call."""

    def __init__(self, call: ToolCall) -> None:
        self.call = call
        self._shown: ShownQuestion | None = None
        asked = asked_in(call.arguments)
        self._cards = [_card(question, number, len(asked)) for number, question in enumerate(asked, 1)]

    def follow(self, view: View) -> ShownQuestion | None:
        """Take in the screen and return its question. While no numbered choice is in sight, that is the last one."""
        menu = read_menu(view)
        if menu and menu.is_numbered:
            fitting = [card for card in self._cards if _fits(card, menu)]
            above = letters("".join(menu.above))
            if named := [card for card in fitting if _ending(card) in above]:
                self._shown = max(named, key=lambda card: (_end_in(above, card), len(card.text)))
            elif self._shown not in fitting:
                self._shown = fitting[0] if len(fitting) == 1 else None
        return self._shown

    async def hand_in(self, answered: ShownQuestion, keys: Keys) -> None:
        """After the last question, confirm the page that lists the answers."""
        if answered.number == answered.count:
            await keys.expect(self._shows_the_answers)
            await keys.press(ENTER)

    def _shows_the_answers(self, view: View) -> bool:
        menu = read_menu(view)
        if menu is None or len(menu.rows) != 2 or menu.marked.index or self.follow(view):
            return False
        return "←/→" in "".join(menu.below)  # only a form has pages, so this is no request for permission


def _card(asked: Asked, number: int, count: int) -> ShownQuestion:
    options = [*asked.offered, _OTHER]
    return ShownQuestion.of(
        QuestionKind.QUESTION, asked.question, options, multiple=asked.multiple, number=number, count=count
    )


def _fits(card: ShownQuestion, menu: Menu) -> bool:
    """Say whether the rows in sight are this question's. The last may hold anything that was typed."""
    other = len(card.choices) - 1
    return all(
        row.index == other or (row.index < other and letters(card.choices[row.index]).startswith(letters(row.label)))
        for row in menu.rows
    )


def _ending(card: ShownQuestion) -> str:
    return letters(card.text)[-_SHOWN_LETTERS:]


def _end_in(above: str, card: ShownQuestion) -> int:
    return above.rfind(_ending(card)) + len(_ending(card))
