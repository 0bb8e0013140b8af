"""Each kind of card, in a small window."""

import asyncio
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.protocol.requests import AnswerQuestion
from tests.gui.driving import click, member_named, show_chat, until
from tests.gui.samples import QUESTIONS, ask


class Desk:
    """A window whose member asks what a test says, and which keeps the answers from the engine."""

    def __init__(self, window, monkeypatch):
        self.window, self.card, self.editor = window, window.chat.question, window.chat.composer.editor
        self.answers, call = [], window.mirror.call

        async def keep_answers(request):
            if not isinstance(request, AnswerQuestion):
                return await call(request)
            return self.answers.append(([request.choice, *request.more_choices], request.words))

        monkeypatch.setattr(window.mirror, "call", keep_answers)
        self.card._settling.setInterval(30)

    async def ask(self, name, **changes):
        ask(self.window, member_named(self.window, "ada"), QUESTIONS[name].model_copy(update=changes))
        await until(self.card.terminal_button.isEnabled)
        return {choice.accessibleName() or choice.text(): choice for choice in self.card.choices}

    def type(self, keys):
        for key in keys:
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return if key == "\n" else key)

    def go_to_question(self):
        self.window.commands["answer"].trigger()

    async def answer(self):
        await until(lambda: self.answers)
        return self.answers.pop()

    def area(self, widget):
        return QRect(widget.mapTo(self.window, QPoint()), widget.size())


@pytest.fixture
async def desk(bare_world, windows, monkeypatch):
    bare_world.add("ada", "shell")
    window = await windows(bare_world, size=(800, 560))
    await until(lambda: member_named(window, "ada").status == "online")
    return Desk(window, monkeypatch)


async def test_nothing_overlaps_and_the_verdicts_keep_their_places(desk):
    card, places = desk.card, {}
    for name in QUESTIONS:
        choices = await desk.ask(name)
        parts = [desk.area(each) for each in (card.reason, card.sheet, *card.answers.widgets, desk.editor)]
        assert not any(one.intersects(other) for one, other in combinations(parts, 2)), name
        assert all(desk.area(card).contains(part) for part in parts[:-1]), name
        assert all(choice.visibleRegion().boundingRect() == choice.rect() for choice in card.choices), name
        assert desk.window.size().toTuple() == (800, 560)
        places[name] = [desk.area(choices[each]) for each in ("Allow once", "Refuse") if each in choices]
    assert places["command"] == places["edit"] != []


async def test_a_long_edit_is_there_from_its_first_line_to_its_last(desk):
    await desk.ask("edit")
    sheet = desk.card.sheet
    lines, bar = [text.paragraph.text for text in sheet.canvas.texts], sheet.verticalScrollBar()
    assert (lines[0], lines.count("+# more"), bar.value()) == ("Edit src/retry.py", 80, 0)
    assert bar.maximum() + sheet.viewport().height() >= sheet.canvas.texts[-1].bottom


async def test_numbers_answer_only_for_someone_who_went_to_the_question_with_no_message_begun(desk):
    await desk.ask("edit")
    desk.type("1")
    desk.go_to_question()  # in a CLI, its keys start a new line
    desk.type("1 a")
    assert desk.editor.text() == "11 a"
    desk.editor.clear()
    QTest.mouseClick(desk.card.sheet.viewport(), Qt.MouseButton.LeftButton)
    desk.card.sheet.setFocus()
    desk.type("1. b")
    assert desk.editor.text() == "1. b"
    desk.editor.clear()
    desk.go_to_question()
    desk.type("c1")
    assert desk.editor.text() == "c1"
    desk.editor.clear()
    desk.go_to_question()
    desk.type("3")
    assert desk.card.choices[1].hasFocus()  # a choice that lasts needs Space as well
    desk.type("2")
    assert await desk.answer() == ([2], "")
    assert (desk.answers, desk.editor.hasFocus()) == ([], True)


@pytest.mark.parametrize(("name", "yes"), [("edit", "Allow once"), ("plan", "Approve")])
async def test_a_refusal_carries_its_reason_which_outlives_a_new_id(desk, name, yes):
    choices = await desk.ask(name)
    desk.card.answers.words.setFocus()
    desk.type("use 1 loop")
    await desk.ask(name, id="next")
    assert not choices[yes].isEnabled()
    desk.type("\n")
    assert await desk.answer() == ([2], "use 1 loop")


async def test_questions_follow_each_other_by_keyboard_with_several_choices_and_words(desk):
    await desk.ask("question")
    assert desk.card.reason.text() == "Question 2 of 3"
    desk.go_to_question()
    desk.type("2")
    assert await desk.answer() == ([1], "")
    choices = await desk.ask("several", number=3, count=3)
    assert not choices["Answer"].isEnabled()
    desk.type("1322" + "4and files\n")
    assert await desk.answer() == ([0, 2, 3], "and files")
    click((await desk.ask("menu"))["Upgrade"])
    assert await desk.answer() == ([1], "")


async def test_a_members_terminal_grows_back_when_its_last_view_goes(bare_world, desk):
    window = desk.window
    await show_chat(window, "ada")

    async def size():
        return (await asyncio.to_thread(bare_world.ask, "ada", "stty size")).text.split("\n")[1]

    window.commands["toggle_terminal"].trigger()
    pane = await until(lambda: window.work_area.panel.panes.get(member_named(window, "ada").terminal))
    await until(lambda: pane.view.link.lines and pane.view.link.state.rows < 40)
    assert await size() != "40 120"
    window.work_area.hide_terminal()
    async with asyncio.timeout(30):
        while await size() != "40 120":  # the window's word may reach the engine after the command
            pass
