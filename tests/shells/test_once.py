"""A command runs once, in the shell that it was meant for, and its result is its own."""

import asyncio
import random
import shlex

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.shells import line_editor
from tests.shells import hostile
from tests.shells.driving import ALICE, BOB, PATIENCE, begin, outcome, run, screen, until
from tests.shells.hostile import POSIX, SHELLS

pytestmark = pytest.mark.slow

RC_FILES = {
    "bash": ".bashrc",
    "zsh": ".zshrc",
    "fish": ".config/fish/config.fish",
    "pwsh": ".config/powershell/profile.ps1",
}
HELD = "sh -c 'echo held > /dev/tty; until rm go 2>/dev/null; do sleep 0.01; done'"


class Counter:
    """Runs commands that note each of their runs, and that each have an output and an exit code of their own."""

    def __init__(self, bench, session):
        self.home, self.session, self.count = bench.home, session, 0

    async def run(self, before="true"):
        self.count += 1
        number, code = self.count, self.count % 100
        own = f"sh -c 'echo {number} >> {self.home}/count; echo \"<{number}>\" > /dev/tty'"
        output, exit_code = await run(self.session, f"{own}; {before}; sh -c 'exit {code}'")
        assert exit_code == code, (before, screen(self.session))
        assert (self.home / "count").read_text().split() == [str(n + 1) for n in range(number)], before
        assert not (self.home / "wrong").exists(), before
        return output

    async def check(self):
        assert await self.run() == f"<{self.count}>", screen(self.session)

    async def leave_unread(self, keys):
        await begin(self.session, HELD, "held")
        self.session.shell.type(keys.encode(), ALICE.name)
        (self.home / "go").touch()
        assert (await outcome(self.session)).exit_code == 0


def write_rc(bench, shell, text):
    path = bench.home / RC_FILES[shell]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(line_editor, "PERSON_PAUSE_S", 0.05)


@pytest.mark.parametrize("shell", SHELLS)
async def test_an_unread_answer_changes_no_command(bench, shell):
    counter = Counter(bench, await bench.spawn(shell))
    for command in (hostile.printing(r"\033[6n"), hostile.printing("".join(hostile.QUERIES)), hostile.REPLAY):
        await counter.run(command)
        await counter.check()
    await counter.run(hostile.printing(r"\033[c"))
    await counter.session.send_input(ALICE, "echo typed > typed\n", [])
    await until((bench.home / "typed").exists, counter.session)


@pytest.mark.parametrize("shell", SHELLS)
async def test_an_unread_answer_is_no_command_of_vi(bench, shell):
    counter = Counter(bench, await bench.spawn(shell))
    await counter.run(hostile.VI_MODE[shell] + ("; trap '' INT" if shell in POSIX else ""))
    for query in hostile.QUERIES:
        await counter.run(hostile.printing(query + r"\033[>q"))
    await counter.check()


async def test_a_prompt_gets_no_report_of_the_mouse_and_a_command_does(bench):
    session = await bench.spawn()
    terminal, reported = session.shell.terminal, []
    terminal.reported.connect(lambda: reported.append(session.shell.running.text))
    await run(session, hostile.printing(r"\033[?1003h"))
    terminal.report(b"\x1b[M #!")
    await begin(session, HELD, "held")
    terminal.report(b"\x1b[M #!")
    assert reported == [HELD]


async def mix(bench, shell, seed, rounds):
    chance, counter = random.Random(seed), Counter(bench, await bench.spawn(shell))
    session = counter.session
    for _ in range(rounds):
        match chance.randrange(8):
            case 0 | 1:
                await counter.run(hostile.printing("".join(chance.sample(hostile.QUERIES, 2))))
            case 2:
                await counter.run(hostile.printing(chance.choice(hostile.HALF_SEQUENCES + hostile.MODES)))
            case 3:
                await counter.run(f"stty {chance.choice(hostile.TTY_SETTINGS)}")
            case 4:
                await counter.leave_unread(chance.choice(hostile.UNREAD_KEYS))
            case 5:
                session.shell.terminal.report(chance.choice(hostile.REPORTS))
            case 6:
                await counter.run(chance.choice([*hostile.STATES[shell], hostile.VI_MODE[shell]]))
            case 7:
                await counter.run(hostile.REPLAY)
        if chance.random() < 0.5:
            await counter.check()
    await counter.check()


@pytest.mark.parametrize("shell", SHELLS)
async def test_commands_count_their_runs_among_hostile_output_and_state(bench, shell):
    await mix(bench, shell, seed=0, rounds=12 if shell == "pwsh" else 30)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(1, 7))
@pytest.mark.parametrize("shell", SHELLS)
async def test_more_mixes(bench, shell, seed):
    await mix(bench, shell, seed, rounds=40)


@pytest.mark.parametrize("shell", SHELLS)
async def test_input_that_the_engine_knows_nothing_of_runs_nothing_twice(bench, shell):
    counter = Counter(bench, await bench.spawn(shell))
    await counter.check()
    for unknown in (b";1R", b"true ", b"# ", b"\r"):
        await until(counter.session.shell.prepare, counter.session)
        counter.session.shell.terminal.write(unknown)
        await counter.check()


async def test_an_editor_that_starts_in_vis_command_mode(bench):
    write_rc(bench, "zsh", "bindkey -v; zle-line-init() { zle -K vicmd }; zle -N zle-line-init")
    counter = Counter(bench, await bench.spawn("zsh"))
    await counter.check()
    await counter.check()


async def test_a_command_that_the_shell_never_takes_is_refused(bench):
    write_rc(bench, "zsh", "drop() { BUFFER=; zle .accept-line }; zle -N accept-line drop")
    session = await bench.spawn("zsh")
    with pytest.raises(RefusedError, match="was not run"):
        await run(session, "touch ran")
    assert (session.describe().running, session.read(0).exit_code) == (None, None)


@pytest.mark.parametrize("shell", SHELLS)
async def test_marks_with_the_shells_own_nonce_end_no_command(bench, shell):
    session = await bench.spawn(shell)
    await until(session.shell.prepare, session)
    nonce, serial = session.shell._nonce, session.shell._serial
    marks = [f"D;{nonce};{serial};0;/", f"A;{nonce};{serial + 1}", f"B;{nonce};{serial + 1}"]
    printed = "".join(rf"\033]633;{mark}\007" for mark in marks)
    assert await run(session, f"env printf '{printed}'; sh -c 'echo end; exit 3'") == ("end", 3)


@pytest.mark.parametrize("inner", ["sh", "bash --norc -o vi", "fish -N"])
async def test_leftovers_in_a_shell_without_hooks(bench, inner):
    counter = Counter(bench, await bench.spawn())
    await counter.session.execute(ALICE, inner, PATIENCE)
    await counter.run(hostile.printing(r"\033[6n\033[c"))
    await counter.check()
    await until(counter.session.shell.prepare, counter.session)
    counter.session.shell.terminal.write(b"true ")
    await counter.check()


@pytest.mark.parametrize("shell", POSIX)
async def test_redirected_output_goes_to_its_file_and_holds_nothing_of_ours(bench, shell):
    session = await bench.spawn(shell)
    assert await run(session, "exec 2>err.log; false") == ("", 1)
    assert await run(session, "echo $?; echo one >&2") == ("1", 0)
    assert await run(session, "exec >out.log; echo two >&2; echo three") == ("", 0)
    assert await run(session, "exec >/dev/tty 2>&1; cat err.log out.log >&2") == ("one\ntwo\nthree", 0)
    assert await run(session, "echo back >&2") == ("back", 0)


@pytest.mark.parametrize(
    ("shell", "text"),
    [
        ("bash", "readonly HISTFILE TMOUT=900 PAGER=less IFS status name PS2"),
        ("bash", "readonly PROMPT_COMMAND"),
        ("bash", "readonly PROMPT_COMMAND='PS1=\"mine> \"'"),
        ("bash", "readonly PS1='mine$ '"),
        ("bash", "declare -r PS0"),
        ("bash", "exec >>log 2>&1"),
        ("zsh", "readonly HISTFILE TMOUT=900 PAGER=less PS2 RPROMPT"),
        ("zsh", "readonly PS1='mine> '"),
        ("zsh", "typeset -ar precmd_functions"),
        ("zsh", "exec >>log 2>&1"),
        ("pwsh", "Set-Item function:global:prompt { 'mine> ' } -Options ReadOnly"),
    ],
)
async def test_read_only_and_redirected_state(bench, shell, text):
    """Each line is tried as a command, and in the rc file."""
    for in_rc_file in (False, True):
        write_rc(bench, shell, text if in_rc_file else "")
        (bench.home / "count").unlink(missing_ok=True)
        counter = Counter(bench, await bench.spawn(shell))
        if not in_rc_file:
            await counter.run(text)
        await counter.check()
        await counter.check()


@pytest.mark.parametrize(
    ("shell", "replacing"),
    [("bash", "PROMPT_COMMAND="), ("zsh", "precmd_functions=()"), ("pwsh", "function prompt { 'mine> ' }")],
)
async def test_a_command_that_replaced_the_hooks_can_be_interrupted(bench, shell, replacing):
    session = await bench.spawn(shell)
    await begin(session, f"{replacing}; sh -c 'echo up; exec sleep 100'", "up")
    await session.send_signal(ALICE, "SIGINT")
    assert (await outcome(session)).exit_code not in (None, 0)
    assert await run(session, "echo next") == ("next", 0)


@pytest.mark.parametrize(
    ("shell", "text"),
    [
        *((shell, '[ -z "$TMUX" ] && exec {tmux}') for shell in POSIX),
        *((shell, 'if [ -z "$TMUX" ]; then {tmux} attach || {tmux}; exit; fi') for shell in POSIX),
        *((shell, "echo 'if true; then exec fish; fi' > other; . ./other") for shell in POSIX),
        ("fish", "if status is-interactive; and not set -q TMUX\n    exec {tmux}\nend"),
        ("pwsh", "if (-not $env:TMUX) {{ {tmux}; exit }}"),
    ],
)
async def test_an_rc_file_cannot_hand_the_session_to_another_program(bench, shell, text):
    write_rc(bench, shell, text.format(tmux=f"tmux -S {shlex.quote(str(bench.home / 'socket'))}"))
    session = await bench.spawn(shell)
    assert await run(session, "printenv TMUX") == ("", 1)
    assert not (bench.home / "socket").exists()
    assert session.describe().running is None
    assert (await run(session, "exit 5" if shell == "pwsh" else "exec sh -c 'exit 5'"))[1] == 5


async def test_a_fish_that_its_rc_file_replaces_still_takes_commands(bench):
    write_rc(bench, "fish", "exec bash --norc")
    await Counter(bench, await bench.spawn("fish")).check()


async def queue_behind(session, command):
    """Run the command, with two others waiting for it. Return its result and what became of those."""
    first = asyncio.create_task(session.execute(ALICE, f"{HELD}; {command}", PATIENCE))
    await until(lambda: session.shell.running and "held" in session.shell.output_of(session.shell.command).text)
    queued = asyncio.gather(*(run(session, "touch wrong", agent) for agent in (ALICE, BOB)), return_exceptions=True)
    await asyncio.sleep(0)
    return first, queued


@pytest.mark.parametrize(
    ("shell", "ending"),
    [
        *((shell, "set -e; false") for shell in POSIX),
        *((shell, "exit 3") for shell in SHELLS),
        ("bash", "kill -9 $$"),
        ("zsh", "exec true"),
        *((shell, "exec sh") for shell in ("bash", "zsh", "fish")),
    ],
)
async def test_what_waits_for_a_shell_fails_when_it_ends(bench, shell, ending):
    session = await bench.spawn(shell, shared=True)
    first, queued = await queue_behind(session, ending)
    (bench.home / "go").touch()
    assert (await first).session_ended == (ending != "exec sh")
    assert all("has ended" in str(error) and "not run" in str(error) for error in await queued)
    assert not (bench.home / "wrong").exists()


async def test_what_waits_for_an_inner_shell_does_not_run_in_the_outer(bench):
    session = await bench.spawn(shared=True)
    await session.execute(ALICE, "sh", PATIENCE)
    first, queued = await queue_behind(session, "exit 3")
    (bench.home / "go").touch()
    assert (await first).exit_code == 3
    assert all("the shell that it waited for has ended" in str(error) for error in await queued)
    assert await run(session, "ls wrong 2>/dev/null; echo ${BASH_VERSION:+outer}") == ("outer", 0)


async def test_a_session_that_is_being_destroyed_begins_nothing(bench):
    write_rc(bench, "bash", "trap '' HUP TERM")
    session = await bench.spawn()
    await until(session.shell.prepare, session)
    destroying = asyncio.create_task(bench.sessions.destroy(session))
    queued = asyncio.create_task(run(session, "echo > wrong"))
    with pytest.raises(RefusedError, match="destroyed"):
        await queued
    await destroying
    assert not (bench.home / "wrong").exists()
