"""Whom a message reaches, and whether it goes as words or as the CLI's own command."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.protocol.models import CliCommand
from golutra_py.protocol.requests import ListCommands, SendMessage, UpdateConversation
from golutra_py.protocol.roles import ROLES
from tests.gui.driving import click, show_chat, texts, until, write
from tests.gui.usage.spending import show_as_agent

pytestmark = pytest.mark.slow


@pytest.fixture
def cli_file(tmp_path):
    (path := tmp_path / "cat.toml").write_text('command = ["cat"]\nprompt = ">"\n')
    return str(path)


async def test_the_first_message_in_general_makes_the_only_agent_or_the_lead_its_lead(bare_world, window, cli_file):
    async def with_member(name, line, **spec):
        bare_world.add(name, **spec)
        await until(lambda: name in (member.name for member in window.mirror.members.values()))
        await until(lambda: window.chat.composer.recipients.text() == line)

    nobody = "To nobody. Type @ to pick a member."
    await with_member("sh", nobody, cli="shell")
    await with_member("ada", "To ada (becomes this channel's lead)", cli=cli_file)
    await with_member("bob", nobody, cli=cli_file)
    await with_member("cy", "To cy (becomes this channel's lead)", cli=cli_file, role=ROLES["lead"])
    write(window, "hello")
    await until(lambda: "hello" in texts(window))
    general = bare_world.conversation("#general")
    assert [one.member for one in bare_world.history("#general")[0].deliveries] == ["cy"]
    assert general.lead_id == bare_world.member("cy").id
    bare_world.call(UpdateConversation(conversation_id=general.id, lead_id=0))
    await until(lambda: window.chat.composer.recipients.text().startswith("To nobody"))


async def test_a_listed_command_completes_and_enter_runs_it(bare_world, window, monkeypatch):
    async def call(request):
        if isinstance(request, ListCommands):
            return [CliCommand(name=name) for name in ("/autocompact", "/context", "/compact")]
        return sent.append((request.text, request.command)) if isinstance(request, SendMessage) else await real(request)

    sent, real, composer = [], window.mirror.call, window.chat.composer
    monkeypatch.setattr(window.mirror, "call", call)
    bare_world.add("ada", "shell")
    await show_chat(window, "ada")
    await show_as_agent(window, "ada")
    QTest.keyClicks(composer.editor, "/com")
    await until(composer.completion.isVisible)
    assert [choice.title for choice in composer.completion.list.choices] == ["/compact", "/autocompact"]
    QTest.keyClick(composer.editor, Qt.Key.Key_Return)
    assert composer.recipients.text() == "Runs /compact in the CLI of ada"
    write(window, "briefly")
    write(window, "/context is short", send=False)
    click(composer.words_button)
    write(window, "/unlisted", send=False)
    assert composer.command_button.isVisible()
    write(window, "")
    write(window, "/tmp/pasted.png ", send=False)
    assert not composer.command_button.isVisible()
    await until(lambda: len(sent) == 3)
    assert sent == [("/compact briefly", True), ("/context is short", False), ("/unlisted", False)]
