"""Signing in to a real sshd. None of these needs an engine."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from golutra_py.client.connection import Client
from golutra_py.protocol.errors import (
    EngineUnavailableError,
    ForbiddenError,
    NotInstalledError,
    SignInError,
    UnreachableError,
)
from golutra_py.protocol.handshake import MEMBER_TOKEN_VARIABLE
from golutra_py.terminal.terminal import Terminal
from tests.rig.sshd import PASSPHRASE, PASSWORD, Sshd, write_program
from tests.rig.world import World, is_alive, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sign_in")]


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    with Sshd(folder / "far", installed=False) as far, World(folder / "near", agents=False) as near:
        yield far, far.introduce(near)


@pytest.fixture
def near(machines):
    return machines[1]


@pytest.fixture
def far(machines, near, become):
    far = machines[0]
    become(near)
    far.link.restore()
    far.link.connections = 0
    far.configure()
    far.trust_host_key()
    far.use_shell("bash")
    (far.folder / "sshd.log").write_text("")
    yield far
    wait_for(lambda: not far.sessions(), far.sessions)


class Person:
    def __init__(self, *answers):
        self.answers, self.questions = list(answers), []

    async def __call__(self, question):
        self.questions.append(question)
        return self.answers.pop(0)


async def whoami(client):
    return (await client.far.run('printf %s "$LOGNAME"')).output


async def until(condition):
    await asyncio.to_thread(wait_for, condition)


@pytest.mark.parametrize(("sign_in", "answer"), [("password", PASSWORD), ("passphrase", PASSPHRASE)])
async def test_uses_at_once_share_one_question_and_one_connection(far, sign_in, answer):
    far.configure(sign_in=sign_in)
    async with Client(far.host, person := Person(answer)) as client:
        assert await asyncio.gather(*(whoami(client) for _ in range(3))) == ["ann"] * 3
        with pytest.raises(NotInstalledError, match="not installed on far"):
            await client.engine()
    ((host, kind, text),) = person.questions
    assert (host, kind, sign_in in text, far.link.connections) == ("far", "secret", True, 1)


async def test_a_wrong_password_is_one_attempt_until_a_person_asks_for_another(far):
    far.configure("NumberOfPasswordPrompts 3", "LogLevel QUIET", sign_in="password")
    async with Client(far.host, person := Person("wrong", PASSWORD)) as client:
        for _ in range(3):
            with pytest.raises(SignInError, match="Permission denied"):
                await client.engine()
        assert (far.log.count("Failed password"), len(person.questions), far.link.connections) == (1, 1, 1)
        client.far.allow_sign_in()
        assert await whoami(client) == "ann"


async def test_a_cancelled_question_sends_no_password(far):
    far.configure(sign_in="password")
    async with Client(far.host, Person(None)) as client:
        with pytest.raises(SignInError, match="cancelled"):
            await client.engine()
    await until(lambda: not far.sessions())
    assert "Failed" not in far.log


@pytest.mark.parametrize("ending", ["cancel", "close"])
async def test_giving_up_takes_the_question_back(far, ending):
    far.configure(sign_in="password")
    asked, taken_back = asyncio.Event(), asyncio.Event()

    async def ask(_):
        asked.set()
        try:
            await asyncio.Future()
        finally:
            taken_back.set()

    async with Client(far.host, ask) as client:
        connecting = asyncio.create_task(client.engine())
        await asked.wait()
        if ending == "cancel":
            connecting.cancel()
        else:
            await client.close()
        (ended,) = await asyncio.gather(connecting, return_exceptions=True)
        assert isinstance(ended, asyncio.CancelledError if ending == "cancel" else SignInError)
        await taken_back.wait()
        await until(lambda: not far.sessions())
    assert "Failed" not in far.log


async def test_an_unknown_host_key_is_stored_only_after_a_yes(far):
    far.known_hosts.unlink()
    async with Client(far.host, person := Person("no", "yes")) as client:
        with pytest.raises(SignInError, match="Host key verification failed"):
            await whoami(client)
        assert not far.known_hosts.exists()
        client.far.allow_sign_in()
        assert await whoami(client) == "ann"
    assert [(one.kind, "SHA256:" in one.text) for one in person.questions] == [("confirm", True)] * 2
    assert (far.folder / "host_key.pub").read_text().split()[1] in far.known_hosts.read_text()


async def test_a_changed_host_key_is_refused_without_a_question(far):
    known = far.known_hosts.read_text()
    far.change_host_key()
    async with Client(far.host, person := Person()) as client:
        for _ in range(2):
            with pytest.raises(SignInError, match=r"(?s)IDENTIFICATION HAS CHANGED.*Offending"):
                await whoami(client)
    assert (person.questions, far.link.connections, far.known_hosts.read_text()) == ([], 1, known)


async def test_a_web_page_that_a_proxy_waits_for_is_shown(far, tmp_path, monkeypatch):
    monkeypatch.setattr("golutra_py.client.remote.far_shell._WAITING_AFTER_S", 0)
    gate, visited = tmp_path / "gate", tmp_path / "visited"
    far.configure(f"ProxyCommand {gate}")
    config = far.folder / "ssh_config"
    config.write_text(config.read_text() + config.read_text().replace(f"far\n  ProxyCommand {gate}", "far-gate"))
    waiting = f"echo Visit https://gate.example/7 >&2; until [ -e {visited} ]; do sleep 0.02; done"
    write_program(gate, f"{waiting}; exec ssh -W 127.0.0.1:{far.link.port} far-gate")
    questions = []

    async def visit(question):
        questions.append(question)
        visited.touch()
        await asyncio.Future()

    async with Client(far.host, visit) as client:
        assert await whoami(client) == "ann"
    assert questions == [("far", "notice", "Visit https://gate.example/7")]


@pytest.mark.full
async def test_a_person_may_take_long_over_a_jump_hosts_password(far):
    far.configure(sign_in="password")
    config = far.folder / "ssh_config"
    gate = config.read_text().replace("Host far", "Host far-gate")
    far.configure("ProxyJump far-gate")
    config.write_text(config.read_text() + gate)

    async def think(_):
        await asyncio.sleep(17)  # longer than a direct connection may take, and than the keep-alives allow
        return PASSWORD

    async with Client(far.host, think) as client:
        assert await whoami(client) == "ann"


async def test_an_unreachable_host_is_tried_again(far):
    far.link.down()
    async with Client(far.host, Person()) as client:
        with pytest.raises(UnreachableError, match=r"far cannot be reached\.\n.+"):
            await whoami(client)
        far.link.restore()
        with pytest.raises(UnreachableError):
            await client.follower().engine()
        assert await whoami(client) == "ann"


async def test_an_account_without_a_shell_says_so(far):
    far.use_shell("/usr/sbin/nologin")
    async with Client(far.host) as client:
        with pytest.raises(UnreachableError, match="not available"):
            await whoami(client)


async def test_without_ssh_the_error_says_so(far, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    async with Client(far.host) as client:
        with pytest.raises(UnreachableError, match="OpenSSH client"):
            await whoami(client)


async def test_a_member_cannot_reach_another_machine(monkeypatch):
    monkeypatch.setenv(MEMBER_TOKEN_VARIABLE, "token")
    with pytest.raises(ForbiddenError):
        Client("far")


async def test_the_user_and_port_of_the_address_win_and_a_jump_host_is_used(far, near):
    far.configure("User nobody", "Port 1")
    async with Client(f"ann@{far.host}:{far.link.port}") as client:
        assert await whoami(client) == "ann"
    far.configure(f"ProxyJump {far.host}-gate")
    config = far.folder / "ssh_config"
    gate = config.read_text().replace("Host far\n  ProxyJump far-gate", "Host far-gate")
    config.write_text(config.read_text() + gate)
    async with Client(far.host) as client:
        assert await whoami(client) == "ann"
    assert far.link.connections == 3


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "dash"])
async def test_scripts_get_the_login_shells_variables_and_their_arguments_whole(far, shell):
    far.use_shell(shell)
    arguments = ["-n", "a b", "it's", '"$(touch x)"', "back\\slash\nand a line", "中文", ""]
    async with Client(far.host) as client:
        result = await client.far.run('printf "%s|" "$PWD" "$GOLUTRA_HOME" "$@"', arguments)
    assert result.output.split("|")[:-1] == [str(far.world.home), str(far.world.data), *arguments]


async def test_a_profile_that_becomes_another_program_when_interactive_still_gives_its_variables(far):
    profile = far.world.home / ".bash_profile"
    profile.write_text("case $- in *i*) exec cat;; esac; read answer; . ~/.profile")
    try:
        async with Client(far.host) as client:
            assert (await client.far.run('printf %s "$GOLUTRA_HOME"')).output == str(far.world.data)
    finally:
        profile.unlink()


async def test_input_reaches_a_script_and_what_it_leaves_is_no_command(far):
    sent, lines = [], []
    async with Client(far.host) as client:
        content = os.urandom(300_000)
        stored = await client.far.run("cat >got; echo one; echo two >&2; exit 3", stdin=content, on_sent=sent.append)
        assert (stored, sent[-1], (far.world.home / "got").read_bytes()) == ((3, "one\ntwo\n"), 300_000, content)
        await client.far.run("echo unread", stdin=b"touch ran\n" * 50_000, on_line=lines.append)
        assert (lines, await whoami(client), far.link.connections) == (["unread"], "ann", 1)
    assert not (far.world.home / "ran").exists()


async def test_a_cancelled_script_costs_neither_the_connection_nor_the_next_ones_output(far):
    started = asyncio.Event()
    async with Client(far.host) as client:
        script = "echo started; until [ -e go ]; do sleep 0.02; done; rm go; echo late"
        running = asyncio.create_task(client.far.run(script, on_line=lambda _: started.set()))
        await started.wait()
        running.cancel()
        (far.world.home / "go").touch()
        assert (await whoami(client), far.link.connections) == ("ann", 1)


async def test_the_program_is_looked_for_on_the_login_shells_path(far):
    profile = far.world.home / ".bash_profile"
    profile.write_text(". ~/.profile; PATH=~/bin:$PATH")
    write_program(far.world.home / "bin/golutra-py", "echo a fault of the one on PATH; exit 1")
    try:
        async with Client(far.host) as client:
            with pytest.raises(EngineUnavailableError, match=r"could not start\.\na fault of the one on PATH"):
                await client.engine()
    finally:
        profile.unlink()


async def test_a_command_asks_on_its_terminal(far, near):
    far.configure(sign_in="password")
    terminal = Terminal()
    terminal.spawn([*near.command, "doctor", "--workspace", far.place], cwd=str(near.project), env=near.env)
    try:
        await until(lambda: "password:" in "".join(terminal.screen.display))
        terminal.write(f"{PASSWORD}\r".encode())
        assert await terminal.wait() == 1
    finally:
        await terminal.stop()
    shown = " ".join("".join(terminal.screen.display).split())
    assert "ok ssh far, " in shown and "problem Engine golutra-py is not installed on far." in shown
    assert PASSWORD not in shown


def test_a_command_without_a_terminal_tries_no_password(far, near):
    far.configure(sign_in="password")
    command = [*near.command, "doctor", "--workspace", far.place]
    result = subprocess.run(command, env=near.env, capture_output=True, text=True, start_new_session=True)
    assert (result.returncode, "Permission denied" in result.stdout, "Failed" in far.log) == (1, True, False)


_CLIENT = """
import asyncio
from golutra_py.client.connection import Client

async def wait(_=None):
    print(flush=True)
    await asyncio.Future()

async def main():
    client = Client("far", wait)
    await client.far.run("true")
    await wait()

asyncio.run(main())
"""


@pytest.mark.parametrize("sign_in", ["key", "password"])
def test_a_killed_client_leaves_no_process(far, near, sign_in):
    far.configure(sign_in=sign_in)
    with subprocess.Popen([sys.executable, "-I", "-c", _CLIENT], env=near.env, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        started = psutil.Process(client.pid).children(recursive=True)
        arguments = next(one for one in started if one.name() == "ssh").cmdline()
        client.kill()
    near_folder, far_folder = (Path(end).parent for end in arguments[arguments.index("-L") + 1].split(":"))
    wait_for(lambda: not any(map(is_alive, started)) and not far.sessions() and not far_folder.exists(), started)
    shutil.rmtree(near_folder)
    assert "Failed" not in far.log


async def test_the_users_own_settings_for_sessions_do_not_get_in_the_way(far, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        far.configure(
            *("ControlMaster auto", f"ControlPath {tmp_path}/master", "ControlPersist yes", "RequestTTY force"),
            *("RemoteCommand tmux attach", "SessionType none", "StdinNull yes", "ForkAfterAuthentication yes"),
            *("PermitLocalCommand yes", "LocalCommand echo hello", "ExitOnForwardFailure yes", "LogLevel DEBUG"),
            f"LocalForward 127.0.0.1:{taken.getsockname()[1]} 127.0.0.1:{far.link.port}",
        )
        async with Client(far.host) as client:
            assert await whoami(client) == "ann"
