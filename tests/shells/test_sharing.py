"""Several agents and a person on one session, and batches of tasks."""

import asyncio

import psutil
import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import TasksArguments
from golutra_py.shells import line_editor, sessions
from golutra_py.shells.agent import Agent
from golutra_py.shells.tasks import Batch
from tests.shells.driving import ALICE, BOB, PATIENCE, begin, outcome, run, shows, until

pytestmark = pytest.mark.slow


async def test_a_write_waits_until_the_owner_lets_go(bench):
    session, carol = await bench.spawn(), Agent("carol")
    with pytest.raises(RefusedError, match="belongs to alice"):
        await session.execute(BOB, "touch early", 0.05)
    with pytest.raises(RefusedError, match="belongs to alice"):
        session.ownership.release(BOB)
    with pytest.raises(RefusedError, match="belongs to alice"):
        await session.execute(Agent("alice", member_id=1), "touch early", 0)
    bobs, carols = (asyncio.create_task(run(session, f"echo {agent.name}", agent)) for agent in (BOB, carol))
    await run(session, "echo alice")
    session.ownership.release(ALICE)
    assert await bobs == ("bob", 0)
    assert not carols.done()
    bench.sessions.release_all(BOB)
    assert await carols == ("carol", 0)
    assert not (bench.home / "early").exists()


async def test_a_shared_session_runs_commands_in_arrival_order(bench):
    session = await bench.spawn(shared=True)
    await begin(session, "read -s")
    waiting = [asyncio.create_task(run(session, f"echo {n}", Agent(f"agent{n}"))) for n in range(3)]
    await session.send_input(BOB, "\n", [])
    assert await asyncio.gather(*waiting) == [("0", 0), ("1", 0), ("2", 0)]
    tagged = [line for n in range(3) for line in (f"[agent{n}] $ echo {n}", str(n))]
    assert session.read(0).lines == ["[alice] $ read -s", *tagged]


async def test_those_who_wait_hear_at_once_that_the_session_ended(bench):
    session = await bench.spawn()
    await begin(session, "sleep 100")
    waiting = [asyncio.create_task(session.execute(agent, "true", 3600)) for agent in (ALICE, ALICE, BOB)]
    await bench.sessions.destroy(session)
    for task in waiting:
        with pytest.raises(RefusedError, match="has ended"):
            await task


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "pwsh"])
async def test_a_persons_typing_is_never_merged_with_a_command(bench, shell, monkeypatch):
    monkeypatch.setattr(line_editor, "PERSON_PAUSE_S", 0.2)
    session = await bench.spawn(shell)
    person = session.shell.terminal.type

    person(b"echo half")
    await shows(session, "echo half")
    with pytest.raises(RefusedError, match="half a line"):
        await session.execute(ALICE, "echo mine", 0.4)
    with pytest.raises(RefusedError, match="half a line"):
        await session.send_input(ALICE, "\n", [])
    waiting = asyncio.create_task(run(session, "echo mine"))
    person(b"done\r")
    assert await waiting == ("mine", 0)
    assert session.read(0).lines == ["halfdone", "mine"]

    person(b"erased")
    await shows(session, "erased")
    person(b"\x7f" * 6)
    assert await run(session, "echo next") == ("next", 0)

    await begin(session, "sh -c 'echo up; until [ -e go ]; do sleep 0.02; done'", "up")
    person(b"echo ahead")
    (bench.home / "go").touch()
    await outcome(session)
    await until(lambda: session.shell.has_draft, session)
    person(b"\r")
    assert await run(session, "echo last") == ("last", 0)
    assert session.read(0).lines[-2:] == ["ahead", "last"]


async def test_a_draft_that_a_slow_shell_shows_late_is_kept(bench, monkeypatch):
    monkeypatch.setattr(line_editor, "PERSON_PAUSE_S", 0)
    monkeypatch.setattr(line_editor, "SLOW_ECHO_S", 3600)
    session = await bench.spawn()
    await until(session.shell.prepare, session)
    shell = psutil.Process(session.shell.terminal.pid)
    shell.suspend()
    await until(lambda: shell.status() == psutil.STATUS_STOPPED)
    session.shell.terminal.type(b"echo half")
    with pytest.raises(RefusedError, match="not typed"):
        await session.execute(ALICE, "echo mine", 0.3)
    shell.resume()
    await until(lambda: session.shell.has_draft, session)


async def test_a_persons_command_makes_the_session_busy(bench):
    session = await bench.spawn()
    session.shell.terminal.type(b"cd /usr; sleep 100\r")
    await until(lambda: bench.events[-1].session.running == "cd /usr; sleep 100", session)
    with pytest.raises(RefusedError, match="sleep 100` for the user"):
        await session.execute(ALICE, "true", 0)
    session.shell.terminal.type(b"\x03")
    assert await run(session, "pwd") == ("/usr", 0)


@pytest.mark.slow
async def test_a_persons_draft_is_safe_in_a_shell_without_hooks(bench):
    session = await bench.spawn()
    await session.execute(ALICE, "bash --norc", PATIENCE)
    session.shell.terminal.type(b"echo 5 $ ")
    with pytest.raises(RefusedError, match="not typed"):
        await session.execute(ALICE, "echo mine", 1.2)
    session.shell.terminal.type(b"\x15")
    assert await run(session, "echo mine") == ("mine", 0)


async def test_hooks_that_a_person_replaced_come_back(bench):
    session = await bench.spawn()
    session.shell.terminal.type(b"PROMPT_COMMAND= PS1='mine$ '\r")
    assert await run(session, "echo one") == ("one", 0)
    assert await run(session, "echo two") == ("two", 0)
    assert session.describe().running is None


async def test_the_number_of_sessions_is_limited(bench, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 1)
    monkeypatch.setattr(sessions, "ENDED_SESSIONS_KEPT", 1)
    first = await bench.spawn()
    with pytest.raises(RefusedError, match=r"At most 1 sessions.*destroy_session"):
        await bench.spawn()
    await run(first, "exit")
    assert not bench.sessions.is_active
    second = await bench.spawn()
    await run(second, "exit")
    assert [session.id for session in bench.sessions.describe()] == [second.id]


async def test_no_free_pty_is_explained(bench, monkeypatch):
    def exhausted():
        raise OSError("out of pty devices")

    monkeypatch.setattr("pty.fork", exhausted)
    with pytest.raises(RefusedError, match="Close some terminals"):
        await bench.spawn()
    assert list((bench.home / "data/logs/sessions").iterdir()) == []


def batch(bench, *tasks, output_file=None):
    return Batch(bench.sessions, ALICE, bench.workplace, TasksArguments(tasks=tasks, output_file=output_file))


async def test_tasks_run_in_parallel_or_in_order(bench):
    results = await batch(
        bench,
        {"name": "last", "commands": ["cat got"], "after": ["reads", "writes"]},
        {"name": "reads", "commands": ["until [ -e sent ]; do sleep 0.02; done", "echo '```' > got"]},
        {"name": "writes", "commands": ["mkdir made; touch sent"]},
        {"name": "fails", "commands": ["x=3; basename $PWD", "(exit $x)", "echo no"], "cwd": "made", "after": ["last"]},
        {"name": "skipped", "commands": ["echo no"], "after": ["fails"]},
        {"name": "also", "commands": ["echo no"], "after": ["skipped"]},
        output_file="summary.md",
    ).run()
    assert [(task.name, task.state, task.exit_code, task.output) for task in results.tasks] == [
        ("last", "succeeded", 0, "```"),
        ("reads", "succeeded", 0, ""),
        ("writes", "succeeded", 0, ""),
        ("fails", "failed", 3, "made"),
        ("skipped", "skipped", None, ""),
        ("also", "skipped", None, ""),
    ]
    summary = (bench.home / "summary.md").read_text()
    assert summary.startswith("## last: succeeded (exit code 0)\n\n````text\n```\n````\n")
    assert summary.endswith("## also: skipped\n")
    assert bench.sessions.describe() == []


async def test_a_plan_that_cannot_work_is_refused(bench):
    def task(name, *after):
        return {"name": name, "commands": ["true"], "after": after}

    for tasks, output_file, reason in [
        ([task("a", "b"), task("b", "a")], None, "cycle: a -> b -> a"),
        ([task("a", "a")], None, "cycle"),
        ([task("a", "z")], None, "'z', which is not among"),
        ([task("a"), task("a")], None, "Two tasks"),
        ([task("a")], "missing/summary.md", "cannot be written"),
    ]:
        with pytest.raises(RefusedError, match=reason):
            batch(bench, *tasks, output_file=output_file)
