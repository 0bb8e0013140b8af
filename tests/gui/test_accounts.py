"""A member changes its CLI, goes on elsewhere at a usage limit, or goes on from a CLI's own conversation."""

import time
from datetime import UTC, datetime, timedelta

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.members.accounts import ContinueDialog
from golutra_py.gui.members.cli_list import CliChoice
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.members.resumable import ResumablePicker
from golutra_py.protocol.hand_overs import ListResumable, Resumable
from tests.e2e.clis import GEMINI, PI
from tests.gui.driving import (
    accept,
    choose,
    click,
    controls,
    dialog_of,
    from_menu,
    member_named,
    named,
    options_of,
    press,
    refusal,
    show_chat,
    texts,
    until,
    write,
)
from tests.gui.samples import QUESTIONS, ask


async def test_the_form_follows_another_cli_and_names_a_fallback(world, windows):
    world.add("ada", "claude", "--verbose", model="opus", effort="high", approval="edits")
    window = await windows(world)
    await show_chat(window, "ada")
    from_menu(window, "Edit…")
    dialog = await dialog_of(MemberDialog)
    assert not dialog.fallback.isVisible()
    assert "Shell" not in options_of(dialog.cli)
    dialog.reject()

    world.control(world.add("bob", "pi").name, "stop")
    await until(lambda: member_named(window, "bob"))
    from_menu(window, "Edit…")
    dialog = await dialog_of(MemberDialog)

    def form():
        return dialog.model.values, dialog.arguments.text(), dialog.hand_over_note.isVisible()

    own = {"model": "opus", "effort": "high"}, "--verbose", False
    assert form() == own
    choose(dialog.cli, "Pi")
    assert form() == ({"model": "", "effort": ""}, "", True)
    assert "minimal" in options_of(dialog.model.effort)
    choose(dialog.cli, "Claude Code")
    assert (form(), dialog.approval.mode.value) == (own, "edits")
    choose(dialog.cli, "Codex")
    assert options_of(dialog.fallback.select) == ["Nobody: it waits", "bob · Pi"]
    choose(dialog.fallback.select, "bob · Pi")
    await accept(dialog=dialog)
    spec = world.member("ada").spec
    assert (spec.cli, spec.model, spec.effort, spec.extra_args, spec.fallback) == ("codex", "", "", [], "bob")


async def test_a_shell_is_offered_no_other_cli(bare_world, window):
    bare_world.add("runner", "shell")
    await show_chat(window, "runner")
    from_menu(window, "Edit…")
    dialog = await dialog_of(MemberDialog)
    assert dialog.name.isVisible() and not dialog.cli.isVisible()
    await accept(dialog=dialog)


async def test_a_message_that_met_a_limit_goes_on_with_another_account(world, windows):
    world.add("ada", "pi")
    window = await windows(world)
    await show_chat(window, "ada")
    write(window, key := world.script(PI.limit.step(int(time.time()) + 7200)))
    await until(lambda: "Continue with…" in controls(window.chat.transcript))
    assert window.commands["continue_with"].isEnabled()
    world.model.scripts[key] = [{"text": "Finished elsewhere."}]
    await press(window, "Continue with…")
    dialog = await dialog_of(ContinueDialog)
    await until(dialog.action_button.isEnabled)
    assert "Pi" not in options_of(dialog.account)
    choose(dialog.account, "Claude Code")
    await accept(dialog=dialog)
    await until(lambda: member_named(window, "ada").cli == "claude" and "Finished elsewhere." in texts(window))
    await until(lambda: "Continue with…" not in controls(window.chat.transcript))


async def test_a_member_at_a_limit_is_offered_another_account_once_by_its_bar_or_its_card(world, windows):
    world.add("ada", "pi")
    window = await windows(world)
    await show_chat(window, "ada")
    bar, card = window.chat.entry_bar, window.chat.question
    assert not bar.isVisible()
    write(window, world.script(PI.limit.step(int(time.time()) + 7200)))
    offer = bar.choices.buttons["continue_with"]
    await until(lambda: offer.isVisible() and offer.isEnabled() and not member_named(window, "ada").busy)
    assert not card.isVisible()
    click(offer)
    (await dialog_of(ContinueDialog)).reject()
    ask(window, member_named(window, "ada").model_copy(update={"at_limit": True}), QUESTIONS["menu"])
    assert not bar.isVisible()
    await until(card.continue_button.isEnabled)
    click(card.continue_button)
    dialog = await dialog_of(ContinueDialog)
    await until(dialog.action_button.isEnabled)
    assert await refusal(dialog) == "No usage limit holds this up."  # only the window was told of one
    dialog.reject()


async def test_the_card_of_a_limit_menu_goes_on_with_another_account(world, windows):
    world.add("ada", "gemini")
    window = await windows(world)
    await show_chat(window, "ada")
    write(window, key := world.script(GEMINI.limit.step(int(time.time()) + 7200)))
    offer = window.chat.question.continue_button
    await until(lambda: offer.isVisible() and offer.isEnabled())
    world.model.scripts[key] = [{"text": "Finished elsewhere."}]
    click(offer)
    dialog = await dialog_of(ContinueDialog)
    await until(dialog.action_button.isEnabled)
    choose(dialog.account, "Pi")
    await accept(dialog=dialog)
    await until(lambda: "Finished elsewhere." in texts(window) and not offer.isVisible())


async def open_adding(window, title):
    window.commands["add_member"].trigger()
    dialog = await dialog_of(MemberDialog)
    click(await until(lambda: dialog.findChildren(CliChoice) and named(dialog, CliChoice, title)))
    return dialog


async def test_a_new_member_goes_on_from_a_conversation_of_its_cli(world, windows):
    world.add("ada", "pi")
    world.ask("ada", f"Mind the <b>zebra</b> {world.script('Minded.')}")
    world.control("ada", "remove")
    window = await windows(world)
    dialog = await open_adding(window, "Pi")
    await until(dialog.resumable.isVisible)
    new, earlier = options_of(dialog.resumable.select)
    assert new == dialog.resumable.select.currentText() == "A new conversation"
    assert "<b>zebra</b>" in earlier
    choose(dialog.resumable.select, earlier)
    click(named(dialog, CliChoice, "Codex"))
    assert (dialog.resumable.isVisible(), dialog.resumable.chosen_id) == (False, "")
    click(named(dialog, CliChoice, "Pi"))
    await until(dialog.resumable.isVisible)
    dialog.resumable.select.setFocus()
    QTest.keyClick(dialog.resumable.select, Qt.Key.Key_Down)
    await accept(dialog=dialog)
    await until(lambda: window.chat.conversation.name == "pi" and "Minded." in texts(window))


async def test_two_thousand_conversations_are_searched_by_keyboard(world, windows, monkeypatch):
    window = await windows(world)
    call, now = window.mirror.call, datetime.now(UTC)
    many = [
        Resumable(id=str(n), cli="pi", title=f"Fix\n{n}.", updated_at=now - timedelta(hours=n)) for n in range(2000)
    ]

    async def with_many(request):
        return many[: request.limit] if isinstance(request, ListResumable) else await call(request)

    monkeypatch.setattr(window.mirror, "call", with_many)
    dialog = await open_adding(window, "Pi")
    select = dialog.resumable.select
    await until(select.isVisible)
    assert options_of(select)[1:3] == ["Fix 0. · just now", "Fix 1. · 1 h ago"]
    choose(select, "Search all conversations…")
    picker = await dialog_of(ResumablePicker)
    assert select.currentText() == "A new conversation"
    await until(lambda: picker.results.count() == 2000)
    QTest.keyClicks(picker.query, "999.")
    QTest.keyClick(picker.query, Qt.Key.Key_Down)
    QTest.keyClick(picker.query, Qt.Key.Key_Return)
    assert (select.currentText(), dialog.resumable.chosen_id) == ("Fix 1999. · 83 days ago", "1999")
    dialog.reject()
