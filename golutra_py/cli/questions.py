"""Commands about the questions that members' CLIs ask."""

import click

from golutra_py.cli.invocation import UNSAVED, Invocation, shared_options, with_invocation
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Member
from golutra_py.protocol.requests import AnswerQuestion, ListQuestions

_PUBLIC_FIELDS = {"id", "kind", "text", "options", "multiple", "diff"}


@click.group()
@shared_options
def approval() -> None:
    """List and answer requests for permission, questions and plans."""


async def _asking_members(invocation: Invocation) -> list[Member]:
    workspace_id = (await invocation.team()).workspace.id
    return [] if workspace_id == UNSAVED else await invocation.client.call(ListQuestions(workspace_id=workspace_id))


@approval.command("list")
@with_invocation
async def list_approvals(invocation: Invocation) -> None:
    """List what members are asking."""
    members = await _asking_members(invocation)
    found, lines = [], []
    for member in members:
        if question := member.question:
            worded = {"kind": str(question.kind), "choices": [option.label for option in question.options]}
            found.append({"member": member.name} | question.model_dump(include=_PUBLIC_FIELDS) | worded)
            choices = [
                f"  {number}. {option.label}  {option.description}".rstrip()
                for number, option in enumerate(question.options, 1)
            ]
            heading = f"[{question.id}] {member.name}: {question.kind}"
            lines += [heading, *filter(None, (question.text, question.diff)), *choices, ""]
    invocation.print(found, "\n".join(lines).rstrip() or "Nobody is asking anything.")


@approval.command()
@click.argument("question_id", metavar="ID")
@click.argument("choices", metavar="CHOICE...", type=click.IntRange(1), nargs=-1, required=True)
@click.option("--text", default="", metavar="WORDS", help="Another answer, or the reason for a refusal.")
@with_invocation
async def answer(invocation: Invocation, question_id: str, choices: tuple[int, ...], text: str) -> None:
    """Pick choices by their numbers, if that very question is still on the screen."""
    first, *more = (choice - 1 for choice in choices)
    for member in await _asking_members(invocation):
        if member.question and member.question.id == question_id:
            await invocation.client.call(
                AnswerQuestion(
                    member_id=member.id, question_id=question_id, choice=first, more_choices=more, words=text
                )
            )
            labels = ", ".join(member.question.options[choice - 1].label for choice in choices)
            invocation.print({"member": member.name, "answer": labels}, "")
            return
    raise RefusedError("That question is not on any screen, so nothing was answered. See `golutra-py approval list`.")
