"""A shell session belongs to a workspace, can be renamed, and keeps its member awake while it runs a command."""

import os

import pytest

from golutra_py.protocol import requests, tools
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.locations import log_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.sessions import ListSessions, RenameSession
from golutra_py.protocol.tools import SpawnArguments
from golutra_py.server import tool_terminals
from golutra_py.shells.agent import Agent
from golutra_py.work.workplace import Workplace


def spawn(office, agent, folder, **wanted):
    folder.mkdir(exist_ok=True)
    workplace = Workplace(str(folder), {"PATH": "/usr/bin:/bin", "HOME": str(folder)})
    return office.engine.sessions.open(agent, SpawnArguments(shell="bash", **wanted), workplace)


async def test_a_session_belongs_to_its_members_workspace_or_else_to_its_folders(office, tmp_path):
    await office.add("ada")
    other = tmp_path / "other"
    other.mkdir()
    other_id = (await office.call(requests.OpenWorkspace(path=str(other)))).workspace.id
    spawn(office, Agent("ada", office.member("ada").id), other)
    spawn(office, Agent("robot"), other / "inside")
    spawn(office, Agent("robot"), tmp_path / "outside")
    assert [one.workspace_id for one in await office.call(ListSessions())] == [office.workspace_id, other_id, None]


@pytest.mark.parametrize(("given", "name"), [(" 构建\x1b\n ", "构建"), ("", "bash")])
async def test_a_new_name_is_plain_text_and_is_announced(office, given, name):
    session = spawn(office, Agent("robot"), office.project)
    for each in ("first", given):
        await office.call(RenameSession(session_id=session.id, name=each))
    await office.rest()
    assert [event.session.name for event in office.events if event.kind == "session"][-1] == name


async def test_a_member_whose_session_runs_a_command_stays_awake(office):
    await office.add("ada")
    ada = Agent("ada", office.member("ada").id)
    session = spawn(office, ada, office.project)
    await session.started()
    await session.execute(ada, "sleep 100", 0)
    await office.until(lambda: session.shell.running)
    with pytest.raises(RefusedError, match=Phrase.IN_BACKGROUND):
        await office.control("ada", "sleep")


async def test_a_member_sees_its_workspaces_sessions_but_not_the_users_own(office, tmp_path):
    async def listed(agent):
        return [one.id for one in (await tool_terminals.list_sessions(office.engine, None, agent)).sessions]

    await office.add("ada"), await office.add("bob")
    ada, bob = (Agent(name, office.member(name).id) for name in ("ada", "bob"))
    user, robot, other = Agent("ann", is_user=True), Agent("robot"), tmp_path / "other"
    other.mkdir()
    await office.call(requests.OpenWorkspace(path=str(other)))
    seen = [spawn(office, ada, other), spawn(office, bob, other), spawn(office, user, office.project, shared=True)]
    hidden = [
        spawn(office, user, office.project),
        spawn(office, robot, other, shared=True),
        spawn(office, robot, tmp_path),
    ]
    assert (await listed(ada), await listed(robot)) == ([one.id for one in seen], [one.id for one in seen + hidden])
    assert (await tool_terminals.read_screen(office.engine, tools.InSession(session_id=seen[1].id), ada)).lines
    handlers = "exec_command send_input send_signal read_output get_terminal_history read_screen destroy_session"
    for session in hidden:
        for handler in handlers.split():
            with pytest.raises(NotFoundError, match="no session"):
                await getattr(tool_terminals, handler)(office.engine, tools.InSession(session_id=session.id), ada)


async def test_logs_are_deleted_14_days_after_their_last_line(office):
    old, recent = (log_dir() / "sessions" / spawn(office, Agent("robot"), office.project).id for _ in range(2))
    await office.close()
    for path in (old, *old.iterdir(), recent):
        os.utime(path, (0, path.stat().st_mtime - 15 * 86400))
    office.open()
    assert (old.exists(), recent.exists()) == (False, True)


async def test_a_removed_members_sessions_end_and_its_logs_go_also_those_of_an_earlier_engine(office):
    await office.add("ada"), await office.add("bob")
    ada, bob = (Agent(name, office.member(name).id) for name in ("ada", "bob"))
    spawn(office, ada, office.project)
    await office.close()
    office.open()
    own, taken, bobs = (spawn(office, agent, office.project) for agent in (ada, ada, bob))
    taken.ownership.release(ada)
    await taken.ownership.claim(bob, 0)
    await office.control("ada", "remove")
    await office.until(lambda: {one.name for one in (log_dir() / "sessions").iterdir()} == {taken.id, bobs.id})
    assert [one.alive for one in (own, taken, bobs)] == [False, True, True]
