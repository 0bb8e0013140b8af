"""Makes Codex's dialogs whole from its rollout, and answers them.

A low terminal shows only a part of a dialog. So a dialog that was seen whole is kept for as long as the screen is
still about the same thing.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from golutra_py.agents.adapters.codex.calls import COMMAND, EDIT, QUESTIONS, Call, mcp_tool
from golutra_py.agents.adapters.codex.panels import CUT, Panel, menu_panel, question_panel, request_panel
from golutra_py.agents.adapters.kit.forms import asked_in
from golutra_py.agents.adapters.kit.keystrokes import ESCAPE
from golutra_py.agents.adapters.tool_calls import listed
from golutra_py.agents.facets import Dialogs
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion, View
from golutra_py.agents.screen.reader import is_refusal
from golutra_py.protocol.models import Option
from golutra_py.terminal.keys import bracketed_paste

if TYPE_CHECKING:
    from golutra_py.agents.adapters.codex.adapter import Codex  # noqa: F401

_PLAN_TITLE = "Implement this plan?"
_RUN_TITLE, _EDIT_TITLE = "Would you like to run the following command?", "Would you like to make the following edits?"
_MCP_TITLE = re.compile(r'Allow\sthe\s(\S+)\sMCP\sserver\sto\srun\stool\s"([^"]+)"\?')
_SHORTCUT = re.compile(r" \([\w+ ^-]{1,12}\)\Z")
_OTHER = Option(label="None of the above", effect="words")
_ALLOW, _REFUSE = Option(label="Yes, proceed", effect="once"), Option(label="No", effect="refuse")


class CodexDialogs(Dialogs["Codex"]):
    _kept: tuple[object, ShownQuestion] | None = None  # with what it is about

    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        if shown and shown.kind is QuestionKind.QUESTION and (panel := question_panel(self.view())):
            return self._question(panel) or shown
        if shown and shown.kind is QuestionKind.MENU and (panel := menu_panel(self.view())):
            return self._menu(panel)
        if shown and shown.kind is QuestionKind.PERMISSION and (panel := request_panel(self.view())):
            return self._request(panel)
        if shown is None and not self.view().cursor_hidden:  # the box is back, and this is no redraw
            self._kept = None
        return shown

    def _kept_for(self, subject: object) -> ShownQuestion | None:
        return self._kept[1] if self._kept and self._kept[0] == subject else None

    def _keep(self, subject: object, question: ShownQuestion) -> ShownQuestion:
        self._kept = subject, question
        return question

    def _question(self, panel: Panel) -> ShownQuestion | None:
        number, count = panel.question or (1, 1)
        calls = self.cli.record.rollout.calls.waiting(QUESTIONS)
        questions = asked_in(calls[0].arguments) if calls else []
        if len(questions) != count:
            return None
        asked = questions[number - 1]
        if not _squeezed(asked.question).startswith(_squeezed(panel.head.partition("\n")[2]).rstrip("…")):
            return None
        # While a person writes notes in the terminal, a number key would become one of them.
        options = [] if panel.takes_notes else [*asked.offered, _OTHER]
        return ShownQuestion.of(QuestionKind.QUESTION, asked.question, options, number=number, count=count)

    def _menu(self, panel: Panel) -> ShownQuestion:
        options = list(panel.options.values())
        kept = self._kept_for(_squeezed(panel.head))
        if kept and all(kept.choices[at : at + 1] == (option.label,) for at, option in panel.options.items()):
            return kept
        if 0 not in panel.options:
            return ShownQuestion(QuestionKind.MENU, panel.head)
        if panel.head == _PLAN_TITLE and (plan := self.cli.record.rollout.plan):
            question = ShownQuestion.of(QuestionKind.PLAN, plan, _with_effects(options), takes_reason=True)
        else:
            question = ShownQuestion.of(QuestionKind.MENU, panel.head, options[:9])  # as far as the number keys go
        return self._keep(_squeezed(panel.head), question)

    def _request(self, panel: Panel) -> ShownQuestion:
        head, is_cut = CUT.sub("", panel.head), bool(CUT.search(panel.head))
        call = self._call_behind(head, is_cut)
        subject = (call.key, _squeezed(head)[: len(_squeezed(_RUN_TITLE))]) if call else None
        if call and (kept := self._kept_for(subject)):
            return kept
        options = _with_effects(list(panel.options.values()))
        can_refuse = any(option.effect == "refuse" for option in options)
        if call is None:
            is_whole = not is_cut and can_refuse and 0 in panel.options
            return ShownQuestion.of(QuestionKind.PERMISSION, self._with_script(panel.head), options if is_whole else [])
        text, diff = _whole_request(call, head), call.edit.diff if call.edit else ""
        if not (can_refuse and 0 in panel.options):
            return ShownQuestion.of(QuestionKind.PERMISSION, text, [_ALLOW, _REFUSE], diff=diff)
        return self._keep(subject, ShownQuestion.of(QuestionKind.PERMISSION, text, options, diff=diff))

    def _with_script(self, head: str) -> str:
        """Add the script that computes an edit, since the screen names only its files."""
        calls = self.cli.record.rollout.calls.waiting(EDIT) if _starts(head, _EDIT_TITLE) else []
        return "\n\n".join([head, *{call.script for call in calls if call.script}])

    def _call_behind(self, head: str, is_cut: bool) -> Call | None:
        """Return the call that a request is about, but only if it can be no other."""
        if mcp := _MCP_TITLE.match(head):
            tool = mcp_tool(mcp[1], mcp[2])
        else:
            tool = COMMAND if _starts(head, _RUN_TITLE) else EDIT if _starts(head, _EDIT_TITLE) else ""
        calls = [call for call in self.cli.record.rollout.calls.waiting(tool) if self._may_be(call, head, is_cut)]
        is_proven = tool == COMMAND and not is_cut
        if is_proven:
            return next((call for call in calls if call.arguments is not None), None)
        if len(calls) != 1 or calls[0].arguments is None or (tool == EDIT and calls[0].edit is None):
            return None
        return None if self.cli.record.rollout.has_subagents else calls[0]  # their requests show in the same way

    def _may_be(self, call: Call, head: str, is_cut: bool) -> bool:
        if call.command is not None:
            shown, command = _squeezed(head.partition("\n$ ")[2]), _squeezed(call.command)
            return command.startswith(shown) if is_cut else command == shown
        if call.edit and not is_cut:
            return all(_squeezed(Path(path).name) in _squeezed(head) for path in call.edit.paths)
        return True

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        choice, typing = answer.choices[0], self.cli.typing
        if question.options[choice] == _OTHER:
            await self._answer_in_words(question, answer.words, keys)
        else:
            await (keys.press(ESCAPE) if question.options[choice] == _REFUSE else keys.press_number(choice))
        if question.kind is QuestionKind.PLAN and answer.words:
            await keys.expect(lambda _: (shown := self.reading()).idle and shown.draft is None)
            self.cli.record.on_entered(answer.words)
            await keys.press(bracketed_paste(typing.prepare(answer.words)) + typing.enter_keys())

    async def _answer_in_words(self, question: ShownQuestion, words: str, keys: Keys) -> None:
        def shows(view: View, choice: int, *, notes: bool = False) -> bool:
            panel = question_panel(view)
            state = panel and (panel.question, panel.selected, panel.takes_notes)
            return state == ((question.number, question.count), choice, notes)

        panel, last = question_panel(self.view()), len(question.choices) - 1
        await keys.move((panel.selected or 0) if panel else -1, last, shows)
        await keys.press(b"\t")
        await keys.expect(lambda view: shows(view, last, notes=True))
        await keys.press(bracketed_paste(f"{words} ") + self.cli.typing.enter_keys())


def _with_effects(options: list[Option]) -> list[Option]:
    """Say what each choice does. Codex always lists first the one that allows only this once."""
    return [
        Option(
            label=_SHORTCUT.sub("", option.label),
            description=option.description,
            effect="refuse" if is_refusal(option.label) else "always" if at else "once",
        )
        for at, option in enumerate(options)
    ]


def _whole_request(call: Call, head: str) -> str:
    """Return what is asked: the screen's words about it, then the call as it was recorded."""
    if call.edit:
        return "\n".join([_EDIT_TITLE, "", *call.edit.paths])
    if call.command is None:
        title = " ".join(head.partition("\n\n")[0].split())
        return "\n\n".join([title, *_fields(call.arguments)])
    about, shows_command, _ = head.partition("\n$ ")
    if not shows_command:
        asked = {name: call.arguments.get(name) for name in ("justification", "additional_permissions")}
        about = "\n\n".join([_RUN_TITLE, *_fields(asked)])
    return f"{about.rstrip()}\n\n$ {call.command}"


def _fields(arguments: dict[str, object]) -> list[str]:
    return listed({name: value for name, value in arguments.items() if value is not None})


def _starts(text: str, title: str) -> bool:
    return _squeezed(text).startswith(_squeezed(title))


def _squeezed(text: str) -> str:
    """Return a text without its white space, which wrapping changes."""
    return "".join(text.split())
