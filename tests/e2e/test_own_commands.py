"""A CLI's own commands: their list, what they print, their menus, and the prompts that they write."""

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import labels, like
from tests.e2e.clis import LONG_REPLY
from tests.e2e.set_ups import asking, chat_with, configure_gemini, having, hook, on, tuned


@on(asking(*having("commands")))
def test_commands_are_listed_print_into_the_chat_and_hold_nothing(chat):
    chat.ask("Something behind the panel.")
    for command, pattern in chat.cli.commands.prints.items():
        printed = chat.command(command)
        assert like(printed, pattern.format(project=chat.world.project))
        assert "behind" not in printed
    chat.check_it_answers()

    listed = {one.name: one.description for one in chat.world.call(requests.ListCommands(member_id=chat.member.id))}
    assert chat.cli.commands.listed.keys() < listed.keys()
    assert all(like(listed[name], pattern) for name, pattern in chat.cli.commands.listed.items())


@on(tuned(*having("commands", lambda commands: commands.templates)))
def test_a_prompt_that_a_typed_command_writes_is_not_the_users(chat):
    chat.ask("Before.")
    chat.begin()
    expected = []
    for command in chat.cli.commands.templates:
        chat.type(command)
        expected += [("user", command.strip()), ("member", "ack")]
        chat.until(lambda: chat.said().count("ack") == len(expected) // 2 and not chat.member.busy)  # noqa: B023
    assert chat.transcript() == expected


@on(tuned("opencode"))
def test_the_template_of_a_command_from_the_chat_is_not_shown_as_the_users_words(chat):
    chat.command(command := f"/greet {chat.world.script('Hi')}")
    chat.until(lambda: chat.said() == ["Hi"])
    assert set(chat.said("user")) == {command}


@on(asking("codex"))
def test_a_commands_menu_has_buttons(chat):
    chat.ask("Up.")
    chat.ending(chat.post("/permissions", command=True))
    menu = chat.answer("Read Only (current)")
    assert (menu.kind.phrase, menu.text) == (Phrase.MENU, "Update Model Permissions")
    chat.check_it_answers()


@on(asking("pi"))
def test_an_extensions_list_has_buttons_and_its_prompt_is_not_the_users(chat):
    chat.world.model.scripts["chosen: Blue"] = [{"text": "Blue it is."}]
    chat.type("/colour ")
    card = chat.card(Phrase.MENU)
    assert (card.text, labels(card)) == ("Which?", ["Red", "Blue"])
    chat.pick(card, 1)
    chat.until(lambda: chat.said()[-1:] == ["Blue it is."])
    assert not any("chosen" in message.text for message in chat.news())


@pytest.mark.full
def test_a_message_waits_for_geminis_slow_clear_which_would_wipe_its_reply_from_the_screen(world):
    configure_gemini(world, hooks={"SessionEnd": hook("sleep 3")})
    chat = chat_with(world, "gemini", replies="screen")
    chat.reply_to(forgotten := chat.send(LONG_REPLY))
    chat.post("/clear", command=True)
    chat.check_it_answers("Afresh.")
    assert len(chat.said()) == 2, "the banner that it draws anew is no output"
    assert forgotten.text not in chat.last_call.body
