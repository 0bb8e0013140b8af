"""Reads from a command line which files it may write."""

import fnmatch
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

_HERE_DOCUMENT = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:\n\s*\2(?=\n|$)|\Z)", re.DOTALL)
_QUOTED = re.compile(r"""['"]([^'"\n]+\w)['"]""")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_LEADS = {"do", "then", "else", "if", "elif", "while", "until", "!", "{", "time", "sudo", "env", "nohup", "timeout"}
_READS = re.compile(
    r"(cat|ls|e?grep|rg|head|tail|wc|nl|pwd|echo|printf|stat|file|diff|tree|which|cut|true|test|\[|cd|sed -n"
    r"|git (status|diff|log|show|blame|grep|ls-files|rev-parse|stash (list|show))|jq|uniq|du)( |$)"
    r"|find (?!.*-(delete|exec|fprint))"
)
_ONLY_RUNS = re.compile(  # what these name is their input
    r"(\S+ (run|exec|-m) |npx )?(pytest|unittest|mypy|jest|vitest|tsc|make|pylint|flake8)( |$)"
    r"|(go|cargo|npm|yarn|pnpm|bun) (test|build|vet|check)|git (add|commit|push|fetch|branch|tag)|mkdir "
    r"|(\S+ (run|exec|-m) |npx |uv )?((ruff check|eslint)(?!.*--fix)|pip3? install|serve)|.* --check( |$)"
)
_FORMATS = re.compile(r"(black|isort|rm|chmod) |.*(format|fmt|--write|--fix)\b")  # these may be given the whole folder
_SWEEPS = re.compile(r"git (stash|clean|reset .*--hard|(checkout|switch) (.* )?(-[a-z]*f|--force|--discard-changes)\b)")
_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|ruby|perl|php")
_PACKERS = ("gzip", "bzip2", "xz", "zstd", "gunzip")
_MOST_NAMES = 2000


@dataclass
class CommandWords:
    """What a command line says of itself. Paths are absolute, with `/`."""

    names: set[str] = field(default_factory=set)  # files, folders and patterns that it may write
    files: set[str] = field(default_factory=set)  # names that stand for a file, and not for a folder's content
    takes: set[str] = field(default_factory=set)  # what it moves or deletes
    sweeps: bool = False  # it may rewrite any file that is there, as a formatter or a forced checkout does
    runs_long: bool = False  # it also runs tests or the like, during which anything may be saved
    only_reads: bool = True
    goes_on: bool = False  # it leaves something running

    def names_file(self, path: str) -> bool:
        return path in self.names or path in self.files

    def covers(self, path: str) -> bool:
        """Say whether it names the file, a folder that holds it, or a pattern for either."""
        places = [path]
        while (parent := posixpath.dirname(places[-1])) != places[-1]:
            places.append(parent)
        patterns = [name for name in self.names if re.search(r"[*?[]", name)]
        is_named = path in self.files or not self.names.isdisjoint(places)
        return is_named or any(_matches(one, name) for name in patterns for one in places)


def _matches(path: str, pattern: str) -> bool:
    """As in a shell, only `**` crosses folders."""
    is_as_deep = "**" in pattern or path.count("/") == pattern.count("/")
    return is_as_deep and fnmatch.fnmatchcase(path, pattern.replace("**/", "*"))


def read_command(command: str, folder: str) -> CommandWords:
    found = CommandWords()
    _read(command, folder, found)
    found.names -= {folder, *map(str, PurePosixPath(folder).parents)}  # to name all is to name nothing
    return found


def _read(command: str, folder: str, found: CommandWords) -> None:
    documents = "\n".join(match[4] for match in _HERE_DOCUMENT.finditer(command))
    for words, targets, ending in _simple_commands(_HERE_DOCUMENT.sub(r"\3", command)):
        while words and (words[0] in _LEADS or re.fullmatch(r"\w+=.*|[\d.]+[smh]?|xargs", words[0], re.DOTALL)):
            words = words[1:]
        program = posixpath.basename(words[0]) if words else "true"
        line, arguments = " ".join([program, *words[1:]]), words[1:]
        found.goes_on |= ending == "&"
        found.only_reads &= bool(_READS.match(line)) and not targets and "$(" not in line and "`" not in line
        found.runs_long |= bool(_ONLY_RUNS.match(line)) and program not in ("git", "mkdir")
        if program in ("mv", "rm", *_PACKERS):
            taken = _without_options(arguments)
            found.takes.update(_absolute(one, folder) for one in (taken[:-1] if program == "mv" else taken))
        if _READS.match(line) or _ONLY_RUNS.match(line):
            arguments = []
        elif _SWEEPS.match(line) or ((_FORMATS.match(line) or program == "git") and {".", "./"} & set(arguments)):
            found.sweeps = True
        elif _INTERPRETER.fullmatch(program):
            arguments = _of_interpreter(program, arguments, documents, folder, found)
        elif program == "find" and (patterns := re.findall(r"-i?name (\S+)", line)):
            arguments = [f"{'.' if arguments[0].startswith('-') else arguments[0]}/**/{one}" for one in patterns]
        elif program in ("cp", "mv", "ln", "install", "rsync") and len(given := _without_options(arguments)) > 1:
            *sources, last = given
            found.files.add(_absolute(last, folder))
            is_whole = program == "mv" or any(re.match(r"-\w*[rRa]", word) for word in arguments)
            arguments = [posixpath.join(last, posixpath.basename(one.rstrip("/"))) for one in sources]
            arguments += [last] * (is_whole and not last.endswith("/")) + sources * (program == "mv")
        names = [name for word in (*_without_options(arguments), *targets) for name in _expanded(word)]
        if program in _PACKERS:
            names += [other for name in names for other in (f"{name}.*", posixpath.splitext(name)[0])]
        found.names.update(_absolute(name, folder) for name in names[:_MOST_NAMES] if name)
        if program == "cd" and words[1:]:
            folder = _absolute(words[1], folder)


def _of_interpreter(program: str, arguments: list[str], documents: str, folder: str, found: CommandWords) -> list[str]:
    """Return what an interpreter is given to work on. Its script is run, not written."""
    given = _without_options(arguments)
    is_inline = any(re.fullmatch(r"-\w*[ce]", word) for word in arguments)
    if program.endswith("sh") and (documents or (is_inline and given)):
        _read(given[0] if is_inline else documents, folder, found)
        return given[1:]
    return [*given[1:], *_QUOTED.findall(given[0] if is_inline and given else documents)]


def _simple_commands(command: str) -> Iterator[tuple[list[str], list[str], str]]:
    """Yield each command's words, the files that its output goes to, and the operator that ends it."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = iter([*lexer, ";"])
    except ValueError:  # a quote is left open, perhaps in a comment
        tokens = iter([*re.findall(r"[();<>|&\n]+|[^\s();<>|&'\"]+", command), ";"])
    words: list[str] = []
    targets: list[str] = []
    for token in tokens:
        if token.strip("();<>|&\n") or not token:
            words.append(token)
        elif "<" in token or ">" in token:
            if ">" in token and not re.fullmatch(r"\d|/dev/\w+", target := next(tokens, "")):
                targets.append(target)
            elif ">" not in token:
                next(tokens, "")
        else:
            yield words, targets, token.strip("()\n")
            words, targets = [], []


def _without_options(words: list[str]) -> list[str]:
    """Return the words that are no options, and the values in those such as `--output=FILE` and `of=FILE`."""
    return [re.sub(r"^(--[\w-]+|of)=", "", word) for word in words if not re.fullmatch(r"-[^=]*", word)]


def _expanded(word: str) -> list[str]:
    if not (braces := _BRACES.search(word)):
        return [word]
    return [word[: braces.start()] + one + word[braces.end() :] for one in braces[1].split(",")]


def _absolute(name: str, folder: str) -> str:
    return posixpath.normpath(name if re.match("[A-Za-z]:/", name) else posixpath.join(folder, name))
