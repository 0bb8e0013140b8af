"""Requests about skills. None is open to members."""

from pathlib import Path

from golutra_py.protocol import skills
from golutra_py.protocol.skills import Skill, SkillContent
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
async def add_skill(engine: Engine, request: skills.AddSkill) -> Skill:
    return await engine.skills.add(Path(request.folder))


@handles
def list_skills(engine: Engine, request: skills.ListSkills) -> list[Skill]:
    return engine.skills.all()


@handles
async def read_skill(engine: Engine, request: skills.ReadSkill) -> SkillContent:
    return await engine.skills.read(request.name)


@handles
async def remove_skill(engine: Engine, request: skills.RemoveSkill) -> Skill:
    return await engine.skills.remove(request.name)
