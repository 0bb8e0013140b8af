"""Commands about the questions that members' CLIs ask."""

import click

from golutra_py.cli.session import UNSAVED, Session, shared_options, with_session
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.records import Member
from golutra_py.protocol.requests import AnswerQuestion, ListQuestions


@click.group()
@shared_options
def approval() -> None:
    """List and answer permission requests."""


async def _asking_members(session: Session) -> list[Member]:
    workspace_id = (await session.team()).workspace.id
    return [] if workspace_id == UNSAVED else await session.client.call(ListQuestions(workspace_id=workspace_id))


@approval.command("list")
@with_session
async def list_approvals(session: Session) -> None:
    """List what members are asking."""
    members = await _asking_members(session)
    found, lines = [], []
    for member in members:
        if question := member.question:
            found.append({"member": member.name, **question.model_dump(include={"id", "kind", "text", "choices"})})
            choices = [f"  {number}. {choice}" for number, choice in enumerate(question.choices, 1)]
            lines += [f"[{question.id}] {member.name}: {question.kind}", question.text, *choices, ""]
    session.print(found, "\n".join(lines).rstrip() or "Nobody is asking anything.")


@approval.command()
@click.argument("question_id", metavar="ID")
@click.argument("choice", type=click.IntRange(1))
@with_session
async def answer(session: Session, question_id: str, choice: int) -> None:
    """Pick a choice by its number, if that very question is still on the screen."""
    for member in await _asking_members(session):
        if member.question and member.question.id == question_id:
            await session.client.call(AnswerQuestion(member_id=member.id, question_id=question_id, choice=choice - 1))
            session.print({"member": member.name, "answer": member.question.choices[choice - 1]}, "")
            return
    raise RefusedError("That question is not on any screen, so nothing was answered. See `golutra-py approval list`.")


COMMANDS = (approval,)
