"""Reads a SKILL.md: a YAML head between two lines of dashes, and then Markdown."""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import yaml

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.skills import MAX_NAME_CHARS, Skill
from golutra_py.protocol.user_files import read_text

_HEAD = re.compile(r"(\s*)---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_PART_OF_A_HEAD = re.compile(r"\A\s*---|^(name|description):", re.IGNORECASE | re.MULTILINE)
# A key and all up to the next, or to a comment. In a description's examples, `user:` begins a line and is no key.
_ENTRY = re.compile(r"(?ms)^([\w-]+):(?=\s)((?:<example>.*?</example>|.)*?)(?=\n[\w-]+:\s|\n#|\n?\Z)")
_INNER_ENTRY = re.compile(r"^( *- +(?:[\w-]+: +)?| +[\w-]+: +)(\S.*)", re.MULTILINE)  # of a list or a table
_TEXT_KEYS = ("description", "argument-hint")
_NO_COMMENT = re.compile(r"(?: +#\S.*)?")  # as in `Fixes issue #12`
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_MAX_HEAD_CHARS = 20_000  # YAML is slow to parse
_TEXT_TAG = "tag:yaml.org,2002:str"
# What every CLI loads: the standard's description, and these keys with a text.
_STANDARD_DESCRIPTION_CHARS = 1024
_HARMLESS_KEYS = ("license", "compatibility", "allowed-tools", "argument-hint")


class Loading(Enum):
    """Whether a CLI that loads skills will tell its model of this one."""

    SURE = auto()
    UNSURE = auto()  # each CLI skips, without a word, a head with something that it does not like
    ON_REQUEST = auto()  # it will not, since the head says that only a person may call the skill up


@dataclass(frozen=True)
class SkillFile:
    skill: Skill
    text: str  # the whole file, with a head that is valid YAML
    loading: Loading


def read_skill_file(path: Path) -> SkillFile:
    """Return the file's skill, or refuse it and name the line.

    As in Claude Code, the folder's name and the first line of the instructions stand in for what the head lacks.
    """
    text = read_text(path)
    text = text if _PART_OF_A_HEAD.search(text) else f"---\n---\n{text}"
    found = _HEAD.match(text[:_MAX_HEAD_CHARS])
    if not found:
        raise _mistake(path, 1, Phrase.SKILL_NO_HEAD.code())
    head = _Head(path, found[2].replace("\N{NO-BREAK SPACE}", " "), first_line=found[1].count("\n") + 2)
    instructions = text[found.end() :].lstrip("\n").rstrip()
    name = _as_name(head.words("name")) or _as_name(path.parent.name)
    if not name:
        raise _mistake(path, head.line_of("name"), Phrase.SKILL_BAD_NAME.code(most=MAX_NAME_CHARS))
    heading = instructions.lstrip("# \t\n").partition("\n")[0][:_STANDARD_DESCRIPTION_CHARS]
    description = head.words("description") or " ".join(heading.split())
    if not description or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", description):
        raise _mistake(path, head.line_of("description"), Phrase.SKILL_BAD_DESCRIPTION.code())
    skill = Skill(name=name, description=description)
    return SkillFile(skill, f"---\n{head.written_for(skill)}---\n\n{instructions}\n", head.loading())


def _as_name(words: str) -> str:
    """Return the words in the form that every CLI takes for a name; nothing if they have none."""
    name = re.sub(r"[\s_.:-]+", "-", words.lower()).strip("-")
    return name if _NAME.fullmatch(name) and len(name) <= MAX_NAME_CHARS else ""


class _Head:
    """The head's YAML nodes, which know their lines. Keys may be in any letter case."""

    def __init__(self, path: Path, text: str, first_line: int) -> None:
        self._first_line = first_line
        self._entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        try:
            text = text if _is_yaml(text) else _mended(text)
            root = yaml.compose(text, yaml.SafeLoader) or yaml.MappingNode("", [])
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            line = first_line + (mark.line if mark else 0)
            raise _mistake(path, line, Phrase.SKILL_BAD_YAML.code(error.problem or "")) from None
        except yaml.reader.ReaderError as error:
            line = first_line + text[: error.position].count("\n")
            raise _mistake(path, line, Phrase.SKILL_BAD_YAML.code(error.reason)) from None
        except RecursionError:
            root = None
        if not isinstance(root, yaml.MappingNode):
            raise _mistake(path, first_line, Phrase.SKILL_BAD_YAML.code())
        for key, value in root.value:
            name = str(key.value).lower()
            if name in self._entries:
                raise _mistake(path, first_line + key.start_mark.line, Phrase.SKILL_KEY_TWICE.code(key=name))
            self._entries[name] = (key, _as_written(value, text) if name in _TEXT_KEYS else value)

    def line_of(self, key: str) -> int:
        return self._first_line + (self._entries[key][0].start_mark.line if key in self._entries else 0)

    def words(self, key: str) -> str:
        """Return the key's text on one line; nothing if it is missing, a list or a table."""
        value = self._entries[key][1].value if key in self._entries else ""
        return " ".join(value.split()) if isinstance(value, str) else ""

    @property
    def _others(self) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        return {name: entry for name, entry in self._entries.items() if name not in Skill.model_fields}

    def loading(self) -> Loading:
        if self.words("disable-model-invocation").lower() in ("true", "yes", "on", "1"):
            return Loading.ON_REQUEST
        is_plain = all(name in _HARMLESS_KEYS and value.tag == _TEXT_TAG for name, (_, value) in self._others.items())
        is_short = len(self.words("description").encode()) <= _STANDARD_DESCRIPTION_CHARS  # however a CLI counts
        return Loading.SURE if is_plain and is_short else Loading.UNSURE

    def written_for(self, skill: Skill) -> str:
        """Return the YAML with that name and description, each on one line, and then the other keys."""
        text = yaml.safe_dump(skill.model_dump(), allow_unicode=True, sort_keys=False, width=_MAX_HEAD_CHARS)
        if self._others:
            table = yaml.MappingNode("tag:yaml.org,2002:map", list(self._others.values()), flow_style=False)
            text += yaml.serialize(table, allow_unicode=True, width=_MAX_HEAD_CHARS)
        return text


def _as_written(value: yaml.Node, head: str) -> yaml.Node:
    """Return a value without quotes as the text that it is, though YAML may see a list, a table or a comment in it."""
    if isinstance(value, yaml.ScalarNode) and (value.style or not value.value):
        return value
    rest = _NO_COMMENT.match(head, value.end_mark.index)
    return yaml.ScalarNode(_TEXT_TAG, " ".join(head[value.start_mark.index : rest.end() if rest else None].split()))


def _is_yaml(text: str) -> bool:
    try:
        yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError:
        return False
    return True


def _mended(head: str) -> str:
    """Return the head with spaces for its indents, and quotes round each value that is no YAML. Lines stay in place."""

    def quoted(value: str) -> str:
        return json.dumps(" ".join(value.split()), ensure_ascii=False) + "\n" * value.count("\n")

    def mended(entry: re.Match[str]) -> str:
        key, value = entry.groups()
        if _is_yaml(entry[0]):
            return entry[0]
        if key.lower() in _TEXT_KEYS or value.partition("\n")[0].strip():
            return f"{key}: {quoted(value)}"
        return _INNER_ENTRY.sub(lambda inner: inner[0] if _is_yaml(inner[0]) else inner[1] + quoted(inner[2]), entry[0])

    return _ENTRY.sub(mended, re.sub(r"(?<=:)\t|(?<![^\n\t])\t", "  ", head))


def _mistake(path: Path, line: int, problem: Code) -> RefusedError:
    return RefusedError(Phrase.MISTAKE_IN_LINE.code(problem, file=path, line=line))
