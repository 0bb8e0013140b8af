"""The handlers of the terminal tools."""

from pathlib import Path

from golutra_py.protocol import tools
from golutra_py.server.engine import Engine
from golutra_py.server.tool_routes import serves
from golutra_py.shells.agent import Agent
from golutra_py.shells.tasks import Batch
from golutra_py.work.workplace import Workplace


async def _workplace(engine: Engine, agent: Agent) -> Workplace:
    if agent.member_id is not None:
        return await engine.teams.member(agent.member_id).workplace()
    own = engine.presence.surroundings(agent)
    return await (engine.workplaces.at(own.cwd, own.env) if own else engine.workplaces.at(str(Path.home()), None))


@serves(tools.SPAWN_SESSION)
async def spawn_session(engine: Engine, arguments: tools.SpawnArguments, agent: Agent) -> tools.Spawned:
    session = engine.sessions.open(agent, arguments, await _workplace(engine, agent))
    await session.started()
    return tools.Spawned(session_id=session.id)


@serves(tools.EXEC_COMMAND)
async def exec_command(engine: Engine, arguments: tools.ExecArguments, agent: Agent) -> tools.Executed:
    session = engine.sessions.get(arguments.session_id, agent)
    return await session.execute(agent, arguments.command, arguments.wait_for_seconds)


@serves(tools.SEND_INPUT)
async def send_input(engine: Engine, arguments: tools.InputArguments, agent: Agent) -> tools.Output:
    session = engine.sessions.get(arguments.session_id, agent)
    return await session.send_input(agent, arguments.text or "", arguments.keys or [])


@serves(tools.SEND_SIGNAL)
async def send_signal(engine: Engine, arguments: tools.SignalArguments, agent: Agent) -> tools.Output:
    session = engine.sessions.get(arguments.session_id, agent)
    return await session.send_signal(agent, arguments.signal)


@serves(tools.READ_OUTPUT)
async def read_output(engine: Engine, arguments: tools.ReadArguments, agent: Agent) -> tools.Output:
    session = engine.sessions.get(arguments.session_id, agent)
    return await session.read_on(agent, arguments.from_line, arguments.max_lines, arguments.wait_for_seconds)


@serves(tools.GET_TERMINAL_HISTORY)
async def get_terminal_history(engine: Engine, arguments: tools.HistoryArguments, agent: Agent) -> tools.Output:
    return engine.sessions.get(arguments.session_id, agent).read(arguments.since_line)


@serves(tools.READ_SCREEN)
async def read_screen(engine: Engine, arguments: tools.InSession, agent: Agent) -> tools.ScreenText:
    screen = engine.sessions.get(arguments.session_id, agent).shell.terminal.screen
    cursor = tools.Cursor(row=screen.cursor.y, col=min(screen.cursor.x, screen.columns - 1))
    return tools.ScreenText(lines=[row.rstrip() for row in screen.display], cursor=cursor)


@serves(tools.LIST_SESSIONS)
async def list_sessions(engine: Engine, arguments: tools.Arguments, agent: Agent) -> tools.SessionList:
    return tools.SessionList(sessions=engine.sessions.describe(agent))


@serves(tools.RELEASE_SESSION)
async def release_session(engine: Engine, arguments: tools.InSession, agent: Agent) -> tools.Done:
    engine.sessions.get(arguments.session_id, agent).ownership.release(agent)
    return tools.Done()


@serves(tools.DESTROY_SESSION)
async def destroy_session(engine: Engine, arguments: tools.InSession, agent: Agent) -> tools.Done:
    session = engine.sessions.get(arguments.session_id, agent)
    await session.ownership.claim(agent, tools.DEFAULT_WAIT_S)
    await engine.sessions.destroy(session)
    return tools.Done()


@serves(tools.RUN_TASKS)
async def run_tasks(engine: Engine, arguments: tools.TasksArguments, agent: Agent) -> tools.TaskResults:
    return await Batch(engine.sessions, agent, await _workplace(engine, agent), arguments).run()
