"""Where a command's output starts and ends, in every shell."""

import re
from pathlib import Path

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import SpawnArguments
from golutra_py.shells import dialects
from golutra_py.shells.session import default_wait
from tests.shells.driving import ALICE, PATIENCE, begin, outcome, run, screen, shows, until

SHELLS = ["bash", "zsh", "fish", "pwsh"]
SET_AND_READ = {
    "bash": ("declare x=41; f() { echo f; }; alias a='echo a'", "echo $x; f; a"),
    "zsh": ("typeset x=41; f() { echo f; }; alias a='echo a'", "echo $x; f; a"),
    "fish": ("set x 41; function f; echo f; end; alias a='echo a'", "echo $x; f; a"),
    "pwsh": ("$x = 41; function f { 'f' }; function a { 'a' }", "$x; f; a"),
}
EVERY_SHELL = {
    "echo one\necho two\n": ("one\ntwo", 0),
    "echo one\r\necho two\r\n": ("one\ntwo", 0),
    "echo hi # a comment with ' and ;": ("hi", 0),
    "# nothing": ("", 0),
    "echo 'a!b !! !$'": ("a!b !! !$", 0),
    "echo 'a\tb'": ("a\tb", 0),
    "echo '中文 é 👍'": ("中文 é 👍", 0),
    "printf 'no newline'": ("no newline", 0),
    "printf '\\n\\n  indented\\n'": ("\n\n  indented", 0),
    "sh -c 'echo oops >&2; exit 7'": ("oops", 7),
    "true": ("", 0),
    "printf 'a\\033]633;D;0\\007b\\033]633;D;abc;1;0;/\\007\\033]633;A\\007c'": ("abc", 0),
    "echo '" + "w" * 500 + "'": ("w" * 500, 0),
}


@pytest.mark.parametrize("shell", SHELLS)
async def test_each_command_gets_its_own_output(bench, shell):
    session = await bench.spawn(shell)
    for command, expected in EVERY_SHELL.items():
        assert await run(session, command) == expected, command

    assignments, reading = SET_AND_READ[shell]
    assert await run(session, assignments) == ("", 0)
    for broken in ("echo 'open", 'echo "open', "echo $(open", "no-such-command"):
        output, code = await run(session, broken)
        assert output and code
        assert await run(session, reading) == ("41\nf\na", 0)

    (bench.home / "a b;项").mkdir()
    assert (await session.execute(ALICE, "cd 'a b;项'", PATIENCE)).cwd == str(bench.home / "a b;项")
    assert await run(session, f"printf %s '{'0123456789' * 10_000}' > big") == ("", 0)
    assert (bench.home / "a b;项/big").read_text().strip() == "0123456789" * 10_000
    markers = re.findall(rb"\x1b\]633;.*?\x07", Path(session.describe().log).with_name("raw.log").read_bytes())
    (bench.home / "replay").write_bytes(b"".join(markers))
    assert await run(session, "cat ../replay; echo end") == ("end", 0)

    assert (await run(session, "exit 5"))[1] == 5
    assert (session.describe().alive, session.describe().exit_code) == (False, 5)
    with pytest.raises(RefusedError, match=r"ended with exit code 5.*spawn_session"):
        await run(session, "true")


@pytest.mark.parametrize("shell", SHELLS)
async def test_a_timeout_kills_nothing(bench, shell):
    session = await bench.spawn(shell)
    result = await begin(session, "sh -c 'echo started; read word; echo got $word; exit 4'", "started")
    assert result.exit_code is None
    with pytest.raises(RefusedError, match=r"not typed.*sh -c 'echo started.* for alice"):
        await session.execute(ALICE, "touch typed", 0.05)
    await session.send_input(ALICE, "it\n", [])
    assert (await outcome(session)).exit_code == 4
    assert session.read(result.first_line).lines == ["started", "it", "got it"]

    await begin(session, "sh -c 'echo again; exec sleep 100'", "again")
    await session.send_signal(ALICE, "SIGINT")
    assert (await outcome(session)).exit_code not in (None, 0)
    assert await run(session, "echo usable") == ("usable", 0)
    assert not (bench.home / "typed").exists()


@pytest.mark.parametrize("shell", ["bash", "zsh"])
async def test_what_a_command_does_to_the_shell_keeps_the_boundaries(bench, shell):
    session = await bench.spawn(shell)
    assert await run(session, "cat <<'E'\n\t$x !\nE") == ("\t$x !", 0)
    assert await run(session, "false") == ("", 1)
    assert await run(session, "echo $?") == ("1", 0)
    assert await run(session, "PROMPT_COMMAND=: PS1='> '; precmd_functions=(); unalias -a") == ("", 0)
    assert await run(session, "exec 3>&1 >/dev/null; echo hidden") == ("", 0)
    assert await run(session, "exec >&3; set -aeu; IFS=x; echo shown") == ("shown", 0)
    assert await run(session, "env | grep -c 'GOLUTRA_SHELL\\|nonce\\|633;' || :") == ("0", 0)
    await run(session, "set -x")
    output, _ = await run(session, "echo traced")
    assert output.endswith("\ntraced") and "golutra" not in output


NOISY = {
    "bash": (
        ".bashrc",
        "echo Welcome; PS1='fancy> '; PROMPT_COMMAND='echo noise; PS1=again; ran=yes;'; export PAGER=less\n"
        "alias printf=false read=false eval=false mine='echo mine'; set -o vi -o noclobber",
    ),
    "zsh": (
        ".zshrc",
        "echo Welcome; PROMPT='fancy> ' RPROMPT=right; export PAGER=less; setopt correct_all noclobber; bindkey -v\n"
        "precmd() { echo noise; ran=yes }; preexec() { echo noise }; theme() { PS1=again }; precmd_functions=(theme)\n"
        "alias printf=false read=false eval=false mine='echo mine'",
    ),
    "fish": (
        ".config/fish/config.fish",
        "echo Welcome; function fish_prompt; echo 'fancy> '; end; set -x PAGER less; fish_vi_key_bindings\n"
        "function noisy -e fish_prompt -e fish_preexec -e fish_postexec; echo noise; set -g ran yes; end\n"
        "alias mine='echo mine'",
    ),
    "pwsh": (
        ".config/powershell/profile.ps1",
        "'Welcome'; function prompt { 'fancy> ' }; $env:PAGER = 'less'; $ran = 'yes'; function mine { 'mine' }\n"
        "Set-StrictMode -Version Latest",
    ),
}


@pytest.mark.parametrize("shell", SHELLS)
async def test_the_users_rc_file_is_read_but_cannot_get_in_the_way(bench, shell):
    name, text = NOISY[shell]
    (bench.home / name).parent.mkdir(parents=True, exist_ok=True)
    (bench.home / name).write_text(text)
    session = await bench.spawn(shell)
    assert await run(session, "printenv PAGER") == ("cat", 0)
    for _ in range(2):
        assert await run(session, "mine; echo $ran") == ("mine\nyes", 0)
        assert await run(session, "sh -c 'exit 3'") == ("", 3)
        await run(session, f". ~/{name}")
    await run(session, "exit")
    assert "fancy" not in screen(session)
    assert (bench.home / name).read_text() == text
    assert [path for path in bench.home.rglob("*history*") if b"mine" in path.read_bytes()] == []


async def test_input_waits_for_a_slow_rc_file(bench):
    (bench.home / ".bashrc").write_text("read -t 0.5 stolen")
    session = bench.sessions.open(ALICE, SpawnArguments(shell="bash"), bench.workplace)
    await session.send_input(ALICE, "echo ar$((1))rived\n", [])
    await shows(session, "ar1rived")


async def test_a_bash_without_ps0_still_shows_typed_commands(bench, monkeypatch):
    """As on macOS."""
    hooks = (dialects.resource_dir() / "shell/hooks.bash").read_text()
    (bench.home / "shell").mkdir()
    (bench.home / "shell/hooks.bash").write_text(hooks.replace(">= 404", "< 0").replace(" PS0=", " unused="))
    (bench.home / ".inputrc").write_text("set enable-bracketed-paste off")
    monkeypatch.setattr(dialects, "resource_dir", lambda: bench.home)
    session = await bench.spawn()
    await session.send_input(ALICE, "echo typed; false\n", [])
    assert (await outcome(session)).exit_code == 1
    assert await run(session, "echo a\necho b") == ("a\nb", 0)
    assert session.read(0).lines == ["typed", "a", "b"]


# Like ssh, it relays to a shell on another terminal.
RELAY = "(exec -a ssh python3 -c 'import os, pty; exit(os.waitstatus_to_exitcode(pty.spawn(\"sh\")))')"


@pytest.mark.parametrize("inner", ["sh", "bash --norc", "zsh -f", "fish -N", "exec sh", pytest.param(RELAY, id="ssh")])
@pytest.mark.slow
async def test_a_shell_without_hooks_echoes_its_markers(bench, inner):
    session = await bench.spawn()
    assert (await session.execute(ALICE, inner, PATIENCE)).exit_code is None
    assert await run(session, "echo 'a!b\t中'\nprintf end # comment") == ("a!b\t中\nend", 0)
    assert await run(session, f"printf %s '{'x%' * 5000}' | wc -c | tr -d ' '") == ("10000", 0)
    assert (await session.execute(ALICE, "cd /usr; false", PATIENCE)).exit_code == 1
    assert session.describe().cwd == "/usr"
    assert (await run(session, "echo 'open"))[1] != 0
    await begin(session, "sh -c 'echo waits; exec sleep 100'", "waits")
    with pytest.raises(RefusedError, match="still running"):
        await session.execute(ALICE, "true", 0.3)
    await session.send_signal(ALICE, "SIGINT")
    assert (await outcome(session)).exit_code == 130
    if inner.startswith("fish"):
        await session.send_input(ALICE, "exit 6\n", [])
        await until(lambda: not session.shell.running, session)
    else:
        assert (await run(session, "exit 6"))[1] == 6
    if session.alive:
        assert await run(session, "echo ${BASH_VERSION:+back}") == ("back", 0)


async def test_a_program_with_a_prompt_like_a_shells_gets_no_command(bench):
    session = await bench.spawn()
    for command in ("read -p '$ ' line", "sh -c 'printf \"$ \"; read line'", "python3 -c 'input(\"$ \")'"):
        await begin(session, command, "$")
        with pytest.raises(RefusedError, match="still running"):
            await session.execute(ALICE, "true", 0.3)
        await session.send_input(ALICE, "\n", [])
        assert (await outcome(session)).exit_code == 0


@pytest.mark.parametrize(
    ("command", "seconds"),
    [
        *((build, 60) for build in ("make -j4", "cd a && npm run build", "CI=1 .venv/bin/pytest", "cargo test")),
        *((build, 60) for build in ("ls\n./gradlew check", "python3 -m pytest", "uv run pytest")),
        *((other, 10) for other in ("ls", "echo make", "cat pytest.ini", "npm run dev", "makepkg", "go version")),
    ],
)
def test_builds_and_tests_get_a_longer_wait(command, seconds):
    assert default_wait(command) == seconds
