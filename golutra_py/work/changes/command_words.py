"""Reads from a command line which files it may write."""

import fnmatch
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

_HERE_DOCUMENT = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:\n\s*\2(?=\n|$)|\Z)", re.DOTALL)
_QUOTED = re.compile(r"""['"]([^'"\n]+\w)['"]""")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_LEADS = {"do", "then", "else", "if", "elif", "while", "until", "!", "{", "time", "sudo", "env", "nohup", "xargs"}
_READS = re.compile(
    r"(cat|ls|e?grep|rg|head|tail|wc|nl|pwd|echo|printf|stat|file|diff|tree|which|cut|true|test|\[|cd|sed -n"
    r"|git (status|diff|log|show|blame|grep|ls-files|rev-parse))( |$)|find (?!.*-(delete|exec|fprint))"
)
_ONLY_RUNS = re.compile(  # what these name is their input
    r"(\S+ (run|exec|-m) |npx )?(pytest|unittest|mypy|jest|vitest|tsc|make|pylint|flake8)( |$)"
    r"|(go|cargo|npm|yarn|pnpm|bun) (test|build|vet|check)|git (add|commit|push|fetch|branch|tag)|mkdir "
)
_SWEEPS = re.compile(r"git (stash|clean|reset .*--hard|(checkout|switch) (.* )?(-[a-z]*f|--force|--discard-changes)\b)")
_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|ruby|perl|php")
_MOST_NAMES = 2000


@dataclass
class CommandWords:
    """What a command line says of itself. Paths are absolute, with `/`."""

    names: set[str] = field(default_factory=set)  # files, folders and patterns that it may write
    only_reads: bool = True
    goes_on: bool = False  # it leaves something running

    def names_file(self, path: str) -> bool:
        return path in self.names

    def covers(self, path: str) -> bool:
        """Say whether it names the file, a folder that holds it, or a pattern for either."""
        places = [path]
        while (parent := posixpath.dirname(places[-1])) != places[-1]:
            places.append(parent)
        patterns = [name for name in self.names if re.search(r"[*?[]", name)]
        return not self.names.isdisjoint(places) or any(_matches(one, name) for name in patterns for one in places)


def _matches(path: str, pattern: str) -> bool:
    """As in a shell, only `**` crosses folders."""
    is_as_deep = "**" in pattern or path.count("/") == pattern.count("/")
    return is_as_deep and fnmatch.fnmatchcase(path, pattern.replace("**/", "*"))


def read_command(command: str, folder: str) -> CommandWords:
    found = CommandWords()
    _read(command, folder, found)
    return found


def _read(command: str, folder: str, found: CommandWords) -> None:
    documents = "\n".join(match[4] for match in _HERE_DOCUMENT.finditer(command))
    for words, targets, ending in _simple_commands(_HERE_DOCUMENT.sub(r"\3", command)):
        while words and (words[0] in _LEADS or re.match(r"\w+=", words[0])):
            words = words[1:]
        program = posixpath.basename(words[0]) if words else "true"
        line, arguments = " ".join([program, *words[1:]]), words[1:]
        found.goes_on |= ending == "&"
        found.only_reads &= bool(_READS.match(line)) and not targets and "$(" not in line and "`" not in line
        if _READS.match(line) or _ONLY_RUNS.match(line):
            arguments = []
        elif _SWEEPS.match(line):
            arguments = ["."]
        elif _INTERPRETER.fullmatch(program):
            arguments = _of_interpreter(program, arguments, documents, folder, found)
        elif program == "find" and (patterns := re.findall(r"-i?name (\S+)", line)):
            arguments = [f"{'.' if arguments[0].startswith('-') else arguments[0]}/**/{one}" for one in patterns]
        elif program in ("cp", "ln", "install", "rsync") and len(files := _without_options(arguments)) > 1:
            # Only its last word is written. If that is the folder itself, it gets just the names before it.
            into = [posixpath.join(files[-1], posixpath.basename(one)) for one in files[:-1]]
            arguments = into if files[-1] in (".", "./") else [files[-1]]
        names = [name for word in (*_without_options(arguments), *targets) for name in _expanded(word)]
        if program in ("gzip", "bzip2", "xz", "zstd", "gunzip"):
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
