"""Commands about skills."""

import click

from golutra_py.cli.session import Session, shared_options, with_session
from golutra_py.protocol import skills
from golutra_py.protocol.skills import Skill


def _line(skill: Skill) -> str:
    return f"{skill.name}  {skill.description}"


@click.group()
@shared_options
def skill() -> None:
    """Give every member the same skills."""


@skill.command()
@click.argument("folder")
@with_session
async def add(session: Session, folder: str) -> None:
    """Copy a folder with a SKILL.md. It replaces a skill of the same name."""
    added = await session.client.call(skills.AddSkill(folder=await session.full_path(folder)))
    session.print(added.model_dump(), _line(added))


@skill.command("list")
@with_session
async def list_skills(session: Session) -> None:
    """List the skills."""
    found = await session.client.call(skills.ListSkills())
    session.print([each.model_dump() for each in found], "\n".join(map(_line, found)) or "No skills yet.")


@skill.command()
@click.argument("name")
@with_session
async def remove(session: Session, name: str) -> None:
    """Take a skill from every member. The folder that it was copied from stays."""
    removed = await session.client.call(skills.RemoveSkill(name=name))
    session.print(removed.model_dump(), "")
