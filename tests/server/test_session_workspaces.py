"""A shell session belongs to a workspace, can be renamed, and keeps its member awake while it runs a command."""

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.sessions import ListSessions, RenameSession
from golutra_py.protocol.tools import SpawnArguments
from golutra_py.shells.agent import Agent
from golutra_py.work.workplace import Workplace


def spawn(office, agent, folder):
    folder.mkdir(exist_ok=True)
    workplace = Workplace(str(folder), {"PATH": "/usr/bin:/bin", "HOME": str(folder)})
    return office.engine.sessions.open(agent, SpawnArguments(shell="bash"), workplace)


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
