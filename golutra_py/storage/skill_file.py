"""Reads a SKILL.md: a YAML head between two lines of dashes, and then Markdown."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.skills import MAX_DESCRIPTION_CHARS, MAX_NAME_CHARS, Skill
from golutra_py.protocol.user_files import read_text

_HEAD = re.compile(r"(\s*)---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_MAX_HEAD_CHARS = 20_000  # YAML is slow to parse


@dataclass(frozen=True)
class SkillFile:
    skill: Skill
    text: str  # the whole file, as every CLI can read it


def read_skill_file(path: Path) -> SkillFile:
    """Return the file's skill, or refuse it and name the line. Without a `name` it has its folder's."""
    text = read_text(path)
    found = _HEAD.match(text[:_MAX_HEAD_CHARS])
    if not found:
        raise _mistake(path, 1, Phrase.SKILL_NO_HEAD.code())
    head = _Head(path, found[2].replace("\N{NO-BREAK SPACE}", " "), first_line=found[1].count("\n") + 2)
    name = head.words("name", if_missing=path.parent.name).lower()
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_CHARS:
        raise _mistake(path, head.line_of("name"), Phrase.SKILL_BAD_NAME.code(most=MAX_NAME_CHARS))
    description = head.words("description")
    if not 0 < len(description) <= MAX_DESCRIPTION_CHARS or re.search(
        r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", description
    ):
        raise _mistake(path, head.line_of("description"), Phrase.SKILL_BAD_DESCRIPTION.code(most=MAX_DESCRIPTION_CHARS))
    skill, instructions = Skill(name=name, description=description), text[found.end() :].lstrip("\n").rstrip()
    return SkillFile(skill, f"---\n{head.written_for(skill)}---\n\n{instructions}\n")


class _Head:
    """The head's YAML nodes, which know their lines. Keys may be in any letter case."""

    def __init__(self, path: Path, text: str, first_line: int) -> None:
        self._first_line = first_line
        self._entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        try:
            root = yaml.compose(text, yaml.SafeLoader)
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
            self._entries[name] = (key, value)

    def line_of(self, key: str) -> int:
        return self._first_line + (self._entries[key][0].start_mark.line if key in self._entries else 0)

    def words(self, key: str, if_missing: str = "") -> str:
        """Return the key's text on one line; nothing if it is a list or a table."""
        value = self._entries[key][1].value if key in self._entries else if_missing
        return " ".join(value.split()) if isinstance(value, str) else ""

    def written_for(self, skill: Skill) -> str:
        """Return the YAML with that name and description, each on one line, and then the other keys."""
        ours = skill.model_dump()
        text = yaml.safe_dump(ours, allow_unicode=True, sort_keys=False, width=_MAX_HEAD_CHARS)
        if others := [entry for key, entry in self._entries.items() if key not in ours]:
            table = yaml.MappingNode("tag:yaml.org,2002:map", others, flow_style=False)
            text += yaml.serialize(table, allow_unicode=True, width=_MAX_HEAD_CHARS)
        return text


def _mistake(path: Path, line: int, problem: Code) -> RefusedError:
    return RefusedError(Phrase.MISTAKE_IN_LINE.code(problem, file=path, line=line))
