"""A real CLI's edits are recorded, whether the chat or its own terminal asked for them."""

import pytest

from golutra_py.protocol.changes import UndoTurn

pytestmark = pytest.mark.full


def changed_by_last_reply(world, text):
    reply = world.until(
        lambda: (
            (last := world.history("ada")[-1]).text == text and not (last.streaming or last.changes_pending) and last
        )
    )
    return reply, [change.path for change in reply.changes]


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
