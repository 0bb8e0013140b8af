"""Commands about skills."""

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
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
@with_invocation
async def add(invocation: Invocation, folder: str) -> None:
    """Copy a folder with a SKILL.md. It replaces a skill of the same name."""
    added = await invocation.client.call(skills.AddSkill(folder=await invocation.full_path(folder)))
    invocation.print(added.model_dump(), _line(added))


@skill.command("list")
@with_invocation
async def list_skills(invocation: Invocation) -> None:
    """List the skills."""
    found = await invocation.client.call(skills.ListSkills())
    invocation.print([each.model_dump() for each in found], "\n".join(map(_line, found)) or "No skills yet.")


@skill.command()
@click.argument("name")
@with_invocation
async def remove(invocation: Invocation, name: str) -> None:
    """Take a skill from every member. The folder that it was copied from stays."""
    removed = await invocation.client.call(skills.RemoveSkill(name=name))
    invocation.print(removed.model_dump(), "")
