"""The records and requests for skills, which every member of every workspace has."""

from pydantic import BaseModel

from golutra_py.protocol.requests import Request

SKILL_FILE = "SKILL.md"
MAX_SKILLS = 50
MAX_SKILL_MB = 10
MAX_SKILL_FILES = 1000
MAX_NAME_CHARS = 64


class Skill(BaseModel, frozen=True):
    name: str
    description: str


class SkillContent(BaseModel):
    text: str  # its whole SKILL.md
    files: list[str]  # the others in its folder


class AddSkill(Request[Skill]):
    """Copy the skill in this folder of the engine's machine. It replaces one of the same name."""

    folder: str


class ListSkills(Request[list[Skill]]):
    pass


class ReadSkill(Request[SkillContent]):
    name: str


class RemoveSkill(Request[Skill]):
    name: str
