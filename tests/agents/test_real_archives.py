"""What each real CLI has stored is listed and read, and goes on in the CLI's own fork."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.observations import Spent
from golutra_py.agents.reports import Began, Exited, Finished
from tests.agents.driving import driven
from tests.rig.world import AGENT_CLIS

FORKING = [cli for cli in AGENT_CLIS if adapter_for(cli).forks]
OLD_TOKENS = 7000  # of each call in the original conversation
GONE = "0f0f0f0f-0f0f-4f0f-8f0f-0f0f0f0f0f0f"


def archive_of(world, cli, folder=None):
    return adapter_for(cli).archive(world.env, str(folder or world.project))


def stored(world, cli, conversation_id):
    """Return all that the CLI's record of that conversation holds."""
    if cli != "opencode":
        archive = archive_of(world, cli)
        return Path(archive.files()[archive.key_of(conversation_id)]).read_bytes()
    with closing(sqlite3.connect(world.home / ".local/share/opencode/opencode.db")) as database:
        tables = ("session WHERE id", "message WHERE session_id", "part WHERE session_id")
        return [database.execute(f"SELECT * FROM {table} = ?", [conversation_id]).fetchall() for table in tables]


def said_in(world, cli, conversation_id):
    return [(turn.request.strip(), turn.reply.text) for turn in archive_of(world, cli).read(conversation_id)]


async def converse(world, cli):
    """Have two turns, and return the conversation's id and what was said."""
    old = {"tokens": OLD_TOKENS}
    async with driven(world, cli, introduction="You are olga.") as driver:
        first = await driver.ask({"text": "Looking.", "shell": "echo hi"} | old, {"text": "**One**"} | old)
        second = await driver.ask({"text": "Two."} | old)
    return driver.session_id, [(first, "**One**"), (second, "Two.")]


@pytest.mark.core(cli=["claude"])
@pytest.mark.parametrize("cli", AGENT_CLIS)
async def test_a_conversation_is_listed_and_read(world, cli):
    began = time.time()
    conversation_id, said = await converse(world, cli)
    (listed,) = archive_of(world, cli).recent(50)
    assert (listed.id, listed.title) == (conversation_id, "Side answer" if cli == "opencode" else said[0][0])
    assert said_in(world, cli, conversation_id) == said
    first, second = archive_of(world, cli).read(conversation_id)
    assert [(step.text, step.status) for step in first.reply.steps] == [("Looking.", None), ("echo hi", "ok")]
    assert began < first.at < second.at < listed.updated_at + 1
    assert archive_of(world, cli, world.home).recent(50) == []


@pytest.mark.core(cli=["claude"])
@pytest.mark.parametrize("cli", FORKING)
async def test_a_fork_remembers_and_leaves_its_source_alone(world, cli, tmp_path):
    source, said = await converse(world, cli)
    before = stored(world, cli, source)
    launch = {"fork_of": source, "introduction": "You are nina.", "scratch": tmp_path / "scratch"}
    launch["scratch"].mkdir()
    async with driven(world, cli, **launch) as fork:
        said.append((await fork.ask("Three."), "Three."))
        assert all(words in world.model.calls[-1].body for turn in said[:2] for words in turn)
        assert "You are nina." in world.model.calls[-1].body or not fork.runner.introduces_itself
        assert [one.reply.text for one in fork.reported(Finished)] == ["Three."]
        if cli == "claude":  # it writes its totals then
            await fork.leave()
    async with driven(world, cli, session_id=fork.session_id, **launch) as resumed:
        said.append((await resumed.ask("Four."), "Four."))
        assert all(words in world.model.calls[-1].body for turn in said[:3] for words in turn)
        assert "You are nina." in world.model.calls[-1].body or not fork.runner.introduces_itself

    assert fork.reported(Began) + resumed.reported(Began) == []
    spent = {one.key: one for one in fork.reported(Spent) + resumed.reported(Spent)}.values()
    assert 0 < sum(one.input_tokens for one in spent) < OLD_TOKENS
    assert sum(one.cost or 0 for one in spent) < 0.01
    assert stored(world, cli, source) == before
    assert said_in(world, cli, fork.session_id) == said
    assert [one.id for one in archive_of(world, cli).recent(50)] == [fork.session_id, source]


@pytest.mark.core(cli=["claude"])
@pytest.mark.parametrize("cli", FORKING)
async def test_a_fork_of_what_is_gone_does_not_start(world, cli):
    source = "ses_0f0f0f0f0f0fGoneGoneGoneGo" if cli == "opencode" else GONE
    async with driven(world, cli, fork_of=source) as driver:
        await driver.until(lambda: driver.reported(Exited) or driver.runner.state.ready, 60)
        assert source in "".join(one.detail.detail.replace("\n", "") for one in driver.reported(Exited)), driver.screen
