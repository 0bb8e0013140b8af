"""Commands for a shell that has none of our hooks, such as one behind `ssh`: they print their own markers."""

import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

import psutil

from golutra_py.terminal.screen import Screen

_SHELLS = {"sh", "dash", "ash", "bash", "zsh", "ksh", "mksh", "fish"}
_RELAYS = {"ssh", "sudo", "su", "doas", "docker", "podman", "kubectl", "lxc", "incus", "wsl", "vagrant", "gcloud"}
# Not a REPL's `>>> `, psql's `db=# ` or a progress figure's `50% `.
_PROMPT = re.compile(r"(?:\$|(?<![=#-])#|(?<![\d.])%|❯) $")
_OPTIONS_WITH_A_VALUE = {"--rcfile", "--init-file", "-o", "-O"}
_PLAIN = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _./=:,")
_KILL_LINE = "\x15"
_BYTES_PER_LINE = 160  # at up to five characters each; macOS's terminal driver takes lines of 1024


class Process(NamedTuple):
    """A shell, or the program that relays to one."""

    pid: int
    argv: list[str]


class Nesting:
    """The shells that run one inside the other in a terminal, starting with ours."""

    def __init__(self, own: Process) -> None:
        self.own = own
        self._open = [own]

    def enter(self, shell: Process) -> bool:
        """Note that this shell shows the prompt. Return whether the one that showed the last was left or replaced."""
        last = self._open[-1]
        self._open = [*takewhile(lambda outer: outer.pid != shell.pid, self._open), shell]
        return last not in self._open


@dataclass(frozen=True)
class HooklessPrompt:
    """A shell without hooks waits for a command."""

    text: str
    process: Process
    has_editor: bool  # it has turned bracketed paste on
    is_fish: bool
    is_bare: bool  # it ends as prompts do, so nothing was typed after it

    def is_question_in(self, earlier: "HooklessPrompt") -> bool:
        """Say whether this is no prompt, but a command that was run at the earlier one and asks for input."""
        return self.process.argv == earlier.process.argv and earlier.has_editor and not self.has_editor

    def keys_to_run(self, command: str, nonce: str) -> bytes:
        """Short lines of harmless characters, which build the command in a variable and then evaluate it.

        If unread input garbles one of them, the variable has another length, and nothing is run.
        """
        data = command.encode()
        assign = " set __golutra_text " if self.is_fish else " __golutra_text="
        lines, length = [f"{_KILL_LINE}{assign}''"], 0
        for start in range(0, len(data), _BYTES_PER_LINE):
            piece = data[start : start + _BYTES_PER_LINE]
            escaped = "".join(chr(byte) if byte in _PLAIN else f"\\0{byte:03o}" for byte in piece)
            lines.append(f"{assign}\"$__golutra_text\"'{escaped}'")
            length += len(escaped)
        decoded = (
            '(printf %b "$__golutra_text" | string collect)' if self.is_fish else '"$(printf %b "$__golutra_text")"'
        )
        measured = '(string length -- "$__golutra_text")' if self.is_fish else '"${#__golutra_text}"'
        marker = f"printf '\\n\\033]633;E;{nonce}\\007'"
        lines.append(f" test {measured} = {length} && {marker} && eval {decoded};{self._ending(nonce)}")
        return "".join(f"{line}\r" for line in lines).encode()

    def keys_to_end(self, nonce: str) -> bytes:
        """Asks for the exit code of a command whose line was abandoned, by Ctrl+C or a syntax error."""
        return f"{self._ending(nonce)}\r".encode()

    def _ending(self, nonce: str) -> str:
        marker = f" printf '\\033]633;D;{nonce};0;%s;%s\\007\\n'"
        if self.is_fish:
            return f'{marker} $status "$PWD"'
        # If this is our own shell, whose hooks an rc file replaced, they come back.
        return f'{marker} $? "$PWD"; ${{__golutra_nonce+__golutra_hook}}'


def find_prompt(screen: Screen, pid: int) -> HooklessPrompt | None:
    """Both the screen and the foreground process must look like it."""
    row = screen.visible()[screen.cursor.y].text
    text = row[: screen.cursor.x].ljust(screen.cursor.x) if row.isascii() else row.rstrip() + " "
    like_a_prompt = _PROMPT.search(text) and len(row.rstrip()) < len(text)
    if screen.alternate or not screen.cursor.x or not (like_a_prompt or screen.bracketed_paste):
        return None
    with suppress(psutil.Error, OSError, SystemError, ValueError, IndexError):
        foreground = _foreground(pid)
        argv = psutil.Process(foreground).cmdline()
        process = Process(foreground, argv)
        name = Path(argv[0].lstrip("-")).stem
        if name in _SHELLS and _is_interactive(argv):
            # Bracketed paste shows that its line editor waits, however its prompt looks.
            return HooklessPrompt(text, process, screen.bracketed_paste, name == "fish", bool(like_a_prompt))
        if name in _RELAYS and like_a_prompt:
            return HooklessPrompt(text, process, screen.bracketed_paste, False, True)
    return None


def _is_interactive(argv: list[str]) -> bool:
    return all(word.startswith("-") or before in _OPTIONS_WITH_A_VALUE for before, word in pairwise(argv))


def _foreground(pid: int) -> int:
    if sys.platform == "linux":
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[5])
    elif sys.platform == "win32":  # noqa: RET505 - mypy follows platform checks only in this form
        process = psutil.Process(pid)
        return max([process, *process.children(recursive=True)], key=psutil.Process.create_time).pid
    else:
        return int(subprocess.run(["/bin/ps", "-o", "tpgid=", "-p", str(pid)], capture_output=True).stdout)
