import os
import shutil
import subprocess
import sys

import pytest

from golutra_py.protocol import requests
from golutra_py.shells.environment import Environments, leave_finder, merge_paths

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a login shell")


def test_a_member_gets_the_login_shells_path_and_its_clients_variables_but_no_parent_marker(bare_world):
    world = bare_world
    (world.home / ".bash_profile").write_text("echo noise; export PATH=$HOME/nvm/bin:$PATH FROM_LOGIN=1 SHARED=login\n")
    world.run("member", "list", env={"OF_WHOEVER_STARTED_THE_ENGINE": "1"})
    client = {"SHARED": "client", "CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_CODE_USE_BEDROCK": "1"}
    world.run("member", "add", "sh", "--cli", "shell", env=client)
    world.until_status("sh", "online")
    env = world.programs()[0].environ()
    assert env["PATH"].split(":")[0] == str(world.home / "nvm/bin")
    assert (env["FROM_LOGIN"], env["SHARED"], env["CLAUDE_CODE_USE_BEDROCK"]) == ("1", "client", "1")
    assert not env.keys() & {"OF_WHOEVER_STARTED_THE_ENGINE", "CLAUDE_CODE_CHILD_SESSION"}


def test_a_client_from_a_terminal_keeps_its_order_and_one_from_the_desktop_gets_the_login_shells():
    assert merge_paths("/venv:/usr/bin:/nvm", "/nvm:/usr/bin") == "/venv:/usr/bin:/nvm"
    assert merge_paths("/usr/bin:/snap", "/nvm:/usr/bin") == "/snap:/nvm:/usr/bin"


def user_of(shell, home, rc_file, text):
    """Return the variables of a user with that login shell, whose only `claude` is in a folder that is not on PATH."""
    (home / "my tools").mkdir()
    (home / "my tools/claude").write_text('#!/bin/sh\necho "claude $MODE $*"\n')
    (home / "my tools/claude").chmod(0o700)
    (home / rc_file).parent.mkdir(parents=True, exist_ok=True)
    (home / rc_file).write_text(text)
    return {"HOME": str(home), "SHELL": shutil.which(shell), "PATH": "/usr/bin:/bin"}


def run_claude(env):
    return subprocess.run(["claude", "a b"], env=env, capture_output=True, text=True, check=True).stdout


FISH = ".config/fish/config.fish"
ADD_PATH = 'export PATH="$HOME/my tools:$PATH"\n'


@posix_only
@pytest.mark.parametrize(
    ("shell", "rc_file", "leaves"),
    [
        *(("bash", ".profile", leaves) for leaves in ("exec false", '[ -z "$TMUX" ] && exec false', "false; exit")),
        ("zsh", ".zshrc", "exec false"),
        ("dash", ".profile", "exec false"),
        ("fish", FISH, "status is-interactive; and exec false"),
        ("fish", FISH, "set -q TMUX; or exec false"),
    ],
)
async def test_an_rc_file_that_leaves_the_shell_still_gives_its_path(tmp_path, shell, rc_file, leaves):
    env = await Environments().complete(user_of(shell, tmp_path, rc_file, ADD_PATH + leaves))
    assert (run_claude(env), "TMUX" in env) == ("claude  a b\n", False)


@posix_only
@pytest.mark.parametrize(
    ("shell", "rc_file"), [("bash", ".profile"), ("zsh", ".zshrc"), ("dash", ".profile"), ("fish", FISH)]
)
async def test_a_cli_that_is_only_an_alias_can_be_run(tmp_path, shell, rc_file):
    aliases = """alias claude='env MODE=fast "$HOME/my tools/claude" --flag'\nalias codex='codex --search'\n"""
    env = await Environments(["claude", "codex"]).complete(user_of(shell, tmp_path, rc_file, aliases))
    assert run_claude(env) == "claude fast --flag a b\n"
    assert shutil.which("codex", path=env["PATH"]) is None


@posix_only
async def test_a_login_shell_that_was_too_slow_once_is_asked_again(tmp_path, monkeypatch):
    user = user_of("bash", tmp_path, ".profile", "[ -e ~/quick ] || sleep 1000\n" + ADD_PATH)
    environments = Environments()
    with monkeypatch.context() as patch:
        patch.setattr("golutra_py.shells.login.LOGIN_SHELL_TIMEOUT_S", 0.01)
        assert (await environments.complete(user))["PATH"] == user["PATH"]
    (tmp_path / "quick").touch()
    assert run_claude(await environments.complete(user)) == "claude  a b\n"


@pytest.mark.parametrize("started_for", ["own", "other"])
def test_after_a_restart_only_the_workspace_of_the_starting_client_has_its_variables(bare_world, started_for):
    world = bare_world
    (world.home / ".bash_profile").write_text("export FROM_LOGIN=login\n")
    (world.home / "other").mkdir()
    world.add("sh", "shell")
    world.run("stop")
    folder = world.project if started_for == "own" else world.home / "other"
    world.run("member", "list", "--workspace", folder, env={"DATABASE_URL": "first", "SSH_AUTH_SOCK": "agent"})
    text = 'echo "$DATABASE_URL,$FROM_LOGIN,$SSH_AUTH_SOCK,$GOLUTRA_STARTED_FOR"'
    message = world.call(requests.SendMessage(conversation_id=world.conversation("sh").id, text=text, env={}))
    assert world.settled(message)[1].text.splitlines()[1] == "first" * (started_for == "own") + ",login,agent,"


LAUNCHD_AGENT = "/private/tmp/com.apple.launchd.a1B2/Listeners"


@posix_only
@pytest.mark.parametrize(
    ("rc_text", "given", "wanted"),
    [
        ("export SSH_AUTH_SOCK=/1password.sock", LAUNCHD_AGENT, "/1password.sock"),
        ('[ -n "$SSH_AUTH_SOCK" ] || export SSH_AUTH_SOCK=/empty.sock', LAUNCHD_AGENT, LAUNCHD_AGENT),
        ("export SSH_AUTH_SOCK=/1password.sock", "/forwarded.sock", "/forwarded.sock"),
    ],
)
async def test_an_rc_files_ssh_agent_beats_only_the_one_that_macos_gives_every_program(
    tmp_path, rc_text, given, wanted
):
    client = user_of("bash", tmp_path, ".bash_profile", rc_text) | {"SSH_AUTH_SOCK": given}
    assert (await Environments().complete(client))["SSH_AUTH_SOCK"] == wanted


@posix_only
def test_a_window_from_finder_gets_the_login_shells_path_and_ssh_agent(tmp_path, monkeypatch):
    user = user_of("bash", tmp_path, ".bash_profile", f"{ADD_PATH}export SSH_AUTH_SOCK=/1password.sock")
    for name, value in (user | {"SSH_AUTH_SOCK": LAUNCHD_AGENT}).items():
        monkeypatch.setenv(name, value)
    leave_finder()
    assert os.environ["PATH"] == user["PATH"]
    monkeypatch.setenv("PATH", "/usr/bin:/bin:/usr/sbin:/sbin")
    leave_finder()
    assert (shutil.which("claude"), os.environ["SSH_AUTH_SOCK"]) == (f"{tmp_path}/my tools/claude", "/1password.sock")
