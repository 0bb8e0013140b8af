"""A real CLI's edits are recorded, whether the chat or its own terminal asked for them."""

import pytest

from golutra_py.protocol.changes import UndoTurn
from tests.e2e.chatting import until_there_is
from tests.e2e.clis import CLIS
from tests.e2e.set_ups import chat_with


def changed_by_last_reply(world, text):
    reply = world.until(
        lambda: (
            (last := world.history("ada")[-1]).text == text and not (last.streaming or last.changes_pending) and last
        )
    )
    return reply, [change.path for change in reply.changes]


@pytest.mark.full
@pytest.mark.parametrize("cli", ["claude", "copilot"])  # a message is pasted into one, and handed to the other
def test_a_turn_from_the_chat_and_one_from_the_terminal(world, cli):
    world.add("ada", cli, approval="never")
    world.ask("ada", world.script({"shell": "echo 1 > asked.txt"}, "Asked."))
    reply, paths = changed_by_last_reply(world, "Asked.")
    assert paths == ["asked.txt"]

    (world.project / "users.txt").write_text("not the agent's\n")
    world.keys("ada", key := world.script({"shell": "echo 2 > typed.txt"}, "Typed."))
    world.until(lambda: key in "".join(world.screen("ada")))
    world.keys("ada", "Enter")
    assert changed_by_last_reply(world, "Typed.")[1] == ["typed.txt"]

    assert world.call(UndoTurn(message_id=reply.id)).files == ["asked.txt"]
    world.ask("ada", key := world.script({"tool": "read_changes", "args": {"member": "ada"}}, "Read."))
    assert "Its changes are gone from: asked.txt" in world.prompts(key)[0]
    assert any("+++ b/typed.txt" in str(call) for call in world.model.calls if call.key == key)


@pytest.mark.core(cli=["claude"])
@pytest.mark.parametrize("cli", CLIS)
def test_what_the_user_saves_during_a_turn_outlives_its_undo(world, cli):
    chat, project = chat_with(world, cli, approval="never"), world.project
    (notes := project / "notes.md").write_text("old\n")
    thinking = {"wait": 2} | chat.cli.write(str(project / "agent.txt"), "agent")
    message = chat.send(thinking, {"shell": "touch started; " + until_there_is("built")}, "Written.")
    chat.until_asked(message)
    notes.write_text("saved meanwhile\n")
    (project / "mine.py").write_text("mine\n")
    chat.until((project / "started").exists)
    (project / "built").write_text("during a command\n")
    reply = chat.until(lambda: (last := chat.reply_to(message)).changes is not None and last)
    authors = {change.path: change.by for change in reply.changes}
    assert authors == {"agent.txt": "agent", "started": "agent", "built": "unsure"}
    assert all(step.began_at <= step.ended_at for step in reply.steps if step.kind == "tool")

    result = chat.world.call(UndoTurn(message_id=reply.id))
    assert (result.files, result.kept, notes.read_text()) == (["agent.txt", "started"], ["built"], "saved meanwhile\n")
