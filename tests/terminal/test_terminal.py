"""Real processes on real PTYs."""

import asyncio
import hashlib
import os
import pty
import signal
import subprocess
import sys

import psutil
import pytest

from golutra_py.client.engine_lock import engine_processes
from golutra_py.protocol.errors import RefusedError
from golutra_py.terminal import processes
from golutra_py.terminal.terminal import Terminal
from golutra_py.terminal.transport import MAX_PENDING_INPUT, Writer
from tests.terminal.watching import runs, shows, text, until

ENV = {"PATH": os.environ["PATH"]}
DIGEST = "import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs setsid or /proc")


def shell(terminal, script, cwd="/"):
    terminal.spawn(["bash", "-c", script], cwd=str(cwd), env=ENV)


async def test_a_process_gets_its_folder_size_and_terminal_type(terminal):
    shell(terminal, "echo $PWD $TERM $COLORTERM; stty size; exit 3", cwd="/usr")
    assert await terminal.wait() == terminal.exit_code == 3
    assert text(terminal) == "/usr xterm-256color truecolor\n10 100"
    assert not terminal.alive


async def test_the_program_is_found_on_the_childs_path(terminal, tmp_path):
    (tmp_path / "hello").write_text("#!/bin/sh\necho found")
    (tmp_path / "hello").chmod(0o755)
    for name, path in [("hello", str(tmp_path)), ("./hello", "/nowhere")]:
        terminal.spawn([name], cwd=str(tmp_path), env={"PATH": path})
        await terminal.wait()
        assert text(terminal) == "found"


@pytest.mark.parametrize(
    ("argv", "cwd", "env", "reason"),
    [
        (["sh"], "/", {"PATH": "/nowhere"}, "sh was not found on PATH"),
        (["/nowhere/sh"], "/", ENV, "does not exist or is not executable"),
        (["sh"], "/nowhere", ENV, "folder /nowhere does not exist"),
        ([], "/", ENV, "No program"),
        (["sh", "\0"], "/", ENV, "NUL"),
        (["sh", "\ud800"], "/", ENV, "not valid text"),
        (["sh"], "/", {"A=B": ""}, "name of an environment variable"),
    ],
)
async def test_a_bad_launch_is_refused(terminal, argv, cwd, env, reason):
    with pytest.raises(RefusedError, match=reason):
        terminal.spawn(argv, cwd=cwd, env=env)
    assert not terminal.alive


async def test_a_failed_exec_is_refused_and_leaves_nothing_behind(terminal, tmp_path):
    (tmp_path / "broken").write_text("#!/nowhere/python\n")
    (tmp_path / "broken").chmod(0o755)
    engine = psutil.Process()
    descriptors, children = engine.num_fds(), set(engine.children())
    with pytest.raises(RefusedError, match=r"Cannot start .*broken"):
        terminal.spawn(["./broken"], cwd=str(tmp_path), env=ENV)
    assert engine.num_fds() <= descriptors
    assert set(engine.children()) <= children


async def test_running_out_of_ptys_is_refused(terminal, monkeypatch):
    def exhausted():
        raise OSError("out of pty devices")

    monkeypatch.setattr(pty, "fork", exhausted)
    with pytest.raises(RefusedError, match="no pseudo-terminal is available"):
        shell(terminal, "true")


@linux_only
async def test_a_child_inherits_no_descriptor_and_no_ignored_signal(terminal):
    other = Terminal()
    shell(other, "cat")
    terminal.spawn(["sleep", "60"], cwd="/", env=ENV)
    await until(lambda: psutil.Process(terminal.pid).status() == psutil.STATUS_SLEEPING)
    assert psutil.Process(terminal.pid).num_fds() == 3
    terminal.signal_foreground(signal.SIGPIPE)
    assert await terminal.wait() == 128 + signal.SIGPIPE
    await other.stop()


async def test_every_line_can_be_read_before_it_is_dropped_and_before_the_exit(terminal):
    screen, seen, at_exit = terminal.screen, [], []
    terminal.output.connect(lambda _: seen.extend(screen.read_text(len(seen), screen.top_line + screen.cursor.y)))
    terminal.exited.connect(lambda _: at_exit.append(len(seen)))
    shell(terminal, "yes '' | head -n 100000; seq 50000")
    await terminal.wait()
    assert at_exit == [150_000]
    assert [line for line, _ in seen[100_000:]] == [str(number) for number in range(1, 50_001)]


async def test_a_restart_clears_the_screen_and_keeps_size_and_listeners(terminal):
    events = []
    terminal.started.connect(lambda: events.append("started"))
    terminal.exited.connect(events.append)
    shell(terminal, r"printf 'old\e[?2004h\e[?2026h\e]0;unfinished'")
    with pytest.raises(RefusedError, match="already running"):
        shell(terminal, "true")
    await terminal.wait()
    assert not terminal.screen.synchronized
    terminal.write(b"dropped")
    terminal.resize(5, 50)
    shell(terminal, "stty size; kill -9 $$")
    await terminal.wait()
    assert (text(terminal), terminal.screen.bracketed_paste) == ("5 50", False)
    assert events == ["started", 0, "started", 137]


async def test_a_large_write_arrives_whole_while_output_flows(terminal):
    data = b"".join(b"%d\x1b[200~" % number for number in range(40_000))
    shell(terminal, f"stty raw -echo; echo ready; seq 100000; head -c {len(data)} | {sys.executable} -c '{DIGEST}'")
    await until(lambda: text(terminal))
    terminal.write(data[:1000])
    terminal.write(data[1000:])
    await terminal.drain()
    await terminal.wait()
    assert hashlib.sha256(data).hexdigest() in text(terminal).replace("\n", "")


async def test_input_that_nobody_reads_is_bounded_and_does_not_block(terminal):
    shell(terminal, "stty raw -echo; echo ready; sleep 60")
    await shows(terminal, "ready")
    terminal.write(b"x" * MAX_PENDING_INPUT)
    with pytest.raises(RefusedError, match="at most 8 MB"):
        terminal.write(b"x" * 1_000_000)
    draining = asyncio.create_task(terminal.drain())
    await terminal.stop()
    await draining


def test_an_escape_sequence_in_a_long_write_starts_a_write_of_its_own():
    class RecordingPty(list):
        def write(self, data):
            self.append(data)
            return len(data)

    writes = RecordingPty()
    Writer(writes).write(b"x" * 1021 + b"\x1b[201~")
    assert writes == [b"x" * 1021, b"\x1b[201~"]


async def test_a_query_is_answered_and_only_a_person_counts_as_typing(terminal):
    typed = []
    terminal.typed.connect(typed.append)
    shell(terminal, r"stty -echo; printf '\e[6n'; read -rd R at; echo ${at#*[}; read -r line; echo $line")
    await shows(terminal, "1;1")
    terminal.type(b"hello\r")
    await shows(terminal, "hello")
    assert typed == [b"hello\r"]


async def test_a_resize_reaches_the_program(terminal):
    disturbances = []
    terminal.disturbed.connect(lambda: disturbances.append(1))
    shell(terminal, "trap 'stty size' WINCH; echo ready; while :; do sleep 0.02; done")
    await shows(terminal, "ready")
    terminal.resize(12, 34)
    terminal.resize(12, 34)
    await shows(terminal, "12 34")
    assert disturbances == [1]
    for rows, cols in [(0, 80), (24, 1), (501, 80), (24, 1001)]:
        with pytest.raises(RefusedError, match="1 to 500 rows"):
            terminal.resize(rows, cols)


async def test_floods_share_the_loop_with_each_other_and_with_an_echo(terminal):
    floods = [Terminal() for _ in range(3)]
    for flood in floods:
        shell(flood, "yes")
    await until(lambda: all(flood.screen.top_line > 20_000 for flood in floods))
    shell(terminal, "cat")
    terminal.type(b"hello")
    await shows(terminal, "hello")
    for flood in floods:
        flood.type(b"\x03")
    assert [await flood.wait() for flood in floods] == [128 + signal.SIGINT] * 3


async def test_costly_output_after_a_cheap_flood_comes_in_small_slices(terminal, tmp_path):
    (tmp_path / "output").write_bytes((b"x" * 99 + b"\n") * 20_000 + b"\x1b#8" * 10_000 + b"\x1bcend")
    counts = []
    terminal.output.connect(lambda data: counts.append(data.count(b"#")))
    shell(terminal, "cat output; read", cwd=tmp_path)
    await shows(terminal, "end")
    assert sum(counts) == 10_000
    assert max(counts) <= 4096 // 3 + 1


@linux_only
@pytest.mark.parametrize("ending", ["stop", "exit"])
@pytest.mark.slow
async def test_the_whole_tree_ends(terminal, tmp_path, ending):
    (tmp_path / "child").write_text("echo $$ >> pids; exec sleep 60")
    escapes = [
        "sh child &",
        "(setsid sh child &);",  # another session, and re-parented
        "(trap '' HUP; env -i /bin/sh child &);",  # no tag, and re-parented
        "(trap '' HUP TERM; setsid sh child &);",
    ]
    (tmp_path / "pids").touch()
    shell(terminal, " ".join(escapes) + " read", cwd=tmp_path)
    await until(lambda: len((tmp_path / "pids").read_text().split()) == len(escapes))
    bystander = Terminal()
    shell(bystander, "cat")
    if ending == "stop":
        await terminal.stop()
    else:
        terminal.write(b"\r")
        await terminal.wait()
    assert not any(runs(int(pid)) for pid in (tmp_path / "pids").read_text().split())
    assert runs(bystander.pid)
    await bystander.stop()


def test_only_this_data_folders_leftovers_are_ended(tmp_path, monkeypatch):
    def tagged():
        return subprocess.Popen(["sleep", "60"], env=ENV | {processes.TAG_VARIABLE: processes.new_tag()})

    foreign = tagged()
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path / "other"))
    leftover = tagged()
    try:
        processes.end_leftovers()
        assert leftover.wait(10) in (-signal.SIGHUP, -signal.SIGTERM)  # under nohup it ignores the first
        assert foreign.poll() is None
    finally:
        for process in (foreign, leftover):
            process.kill()
            process.wait()


async def test_a_terminal_ends_although_macos_shows_no_variables_of_its_processes(monkeypatch):
    def fail(_):
        raise SystemError  # as psutil does there for a process that exits meanwhile

    monkeypatch.setattr(psutil.Process, "environ", fail)
    monkeypatch.setattr(psutil.Process, "cmdline", fail)
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as leader:
        await processes.end_tree("tag", leader.pid)
        assert (leader.wait(10) < 0, engine_processes()) == (True, [])


def test_an_engine_spares_itself_and_its_ancestors():
    engine = f"{sys.executable} -c 'from golutra_py.terminal.processes import end_leftovers; end_leftovers()'"
    env = ENV | {"GOLUTRA_HOME": os.environ["GOLUTRA_HOME"], processes.TAG_VARIABLE: processes.new_tag()}
    result = subprocess.run(["sh", "-c", f"{engine} && echo spared"], env=env, capture_output=True, text=True)
    assert result.stdout == "spared\n"
