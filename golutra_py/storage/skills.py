"""The folder that holds a copy of each skill."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.skills import MAX_SKILL_FILES, MAX_SKILL_MB, MAX_SKILLS, SKILL_FILE, Skill, SkillContent
from golutra_py.protocol.user_files import read_text
from golutra_py.storage.skill_file import Loading, read_skill_file

log = logging.getLogger(__name__)

_LEFT_OUT = (".git", ".DS_Store", "__pycache__")


class SkillFolder:
    """Keeps the shared skills as files.

    `add`, `remove` and `read` wait on the disk, so they run in a thread, and one at a time.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._incoming = path.with_name("incoming")
        self._outgoing = path.with_name("outgoing")
        self._put_back_replaced()
        self.loading = self._scan()

    @property
    def skills(self) -> list[Skill]:
        return list(self.loading)

    def named(self, name: str) -> Skill:
        for skill in self.skills:
            if skill.name == name.strip().lower():
                return skill
        raise NotFoundError(Phrase.NO_SUCH_SKILL.code(name=name))

    def read(self, name: str) -> SkillContent:
        folder = self.path / self.named(name).name
        others = [file.relative_to(folder).as_posix() for file in _files(folder) if file != folder / SKILL_FILE]
        return SkillContent(text=read_text(folder / SKILL_FILE), files=sorted(others))

    def add(self, source: Path) -> Skill:
        """Copy the skill, given its folder or its SKILL.md. A refusal leaves one of the same name as it was."""
        try:
            folder = (source.parent if source.is_file() else source).resolve()
            main = _main_file(folder)
            parsed, files = read_skill_file(main), _files(folder)
            if len({parsed.skill.name, *(skill.name for skill in self.skills)}) > MAX_SKILLS:
                raise RefusedError(Phrase.TOO_MANY_SKILLS.code(most=MAX_SKILLS))
            self._incoming.mkdir()
            for file in files:
                if file != main:
                    copy = self._incoming / file.relative_to(folder)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy).chmod(0o600 | file.stat().st_mode & 0o100)
            (self._incoming / SKILL_FILE).write_bytes(parsed.text.encode())
            self._move_out(parsed.skill.name)
            self._incoming.rename(self.path / parsed.skill.name)
        except OSError as error:
            raise RefusedError(Phrase.SKILL_NOT_COPIED.code(str(error))) from error
        finally:
            self._put_back_replaced()
        self.loading = self._scan()
        return parsed.skill

    def remove(self, name: str) -> Skill:
        skill = self.named(name)
        with suppress(FileNotFoundError):  # it was deleted by hand
            (self.path / skill.name).rename(self._incoming)  # in one step, so that no half of it is ever left
        shutil.rmtree(self._incoming, ignore_errors=True)
        self.loading = self._scan()
        return skill

    def _move_out(self, name: str) -> None:
        if (self.path / name).exists():
            self._outgoing.mkdir()
            (self.path / name).rename(self._outgoing / name)

    def _put_back_replaced(self) -> None:
        """Bring back a skill whose replacement never took its place, and delete what else an `add` has left."""
        for old in self._outgoing.glob("*"):
            if not (self.path / old.name).exists():
                old.rename(self.path / old.name)
        for folder in (self._incoming, self._outgoing):
            shutil.rmtree(folder, ignore_errors=True)

    def _scan(self) -> dict[Skill, Loading]:
        skills = {}
        for file in sorted(self.path.glob(f"*/{SKILL_FILE}")):
            try:
                parsed = read_skill_file(file)
                skills[Skill(name=file.parent.name, description=parsed.skill.description)] = parsed.loading
            except RefusedError as error:
                log.warning("A stored skill is left out: %s", error)
        return skills


def _main_file(folder: Path) -> Path:
    if not folder.is_dir():
        raise NotFoundError(Phrase.NO_SUCH_FOLDER.code(folder=folder))
    for file in sorted(folder.iterdir()):
        if file.name.lower() == SKILL_FILE.lower() and file.is_file():
            return file
    raise RefusedError(Phrase.NOT_A_SKILL.code(folder=folder))


def _files(folder: Path) -> list[Path]:
    """Return the skill's files. Refuse as soon as it proves too large, or has a link that leads out of it."""
    files, size = [], 0
    for count, entry in enumerate(_entries(folder), 1):
        if entry.is_file() and entry.resolve().is_relative_to(folder.resolve()):
            files.append(entry)
            size += entry.stat().st_size
        elif entry.is_symlink() or not entry.is_dir():
            raise RefusedError(Phrase.SKILL_BAD_FILE.code(file=entry))
        if count > MAX_SKILL_FILES or size > MAX_SKILL_MB * 2**20:
            raise RefusedError(Phrase.SKILL_TOO_LARGE.code(size=MAX_SKILL_MB, files=MAX_SKILL_FILES))
    return files


def _entries(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name not in _LEFT_OUT:
            yield entry
            if entry.is_dir():
                yield from _entries(entry)
