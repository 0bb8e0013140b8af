"""Commands about schedules."""

from typing import Any, Literal

import click

from golutra_py.cli.invocation import UNSAVED, Invocation, shared_options, with_invocation
from golutra_py.protocol import schedules
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import english
from golutra_py.protocol.schedules import Schedule

_PUBLIC_FIELDS = {"name", "to", "text", "next_at", "cron", "every", "paused"}


def _public(schedule: Schedule) -> dict[str, Any]:
    runs = [run.model_dump(mode="json") | {"reason": english(run.reason)} for run in schedule.runs]
    return schedule.model_dump(mode="json", include=_PUBLIC_FIELDS) | {"runs": runs}


def _line(schedule: Schedule) -> str:
    when = f"next {schedule.next_at.astimezone():%a %Y-%m-%d %H:%M}" if schedule.next_at else "paused"
    return f"{schedule.name}  to {schedule.to}  {schedule.cron or f'every {schedule.every}'}  {when}"


@click.group()
@shared_options
def schedule() -> None:
    """Send messages at set times."""


@schedule.command()
@click.argument("name")
@click.argument("to")
@click.argument("text")
@click.option("--cron", metavar="EXPRESSION", help='In local time, such as "0 9 * * mon-fri".')
@click.option("--every", metavar="INTERVAL", help="Such as 90s, 30m, 2h or 1d.")
@with_invocation
async def add(invocation: Invocation, name: str, to: str, text: str, cron: str | None, every: str | None) -> None:
    """Send TEXT to a member or a #channel, again and again."""
    spec = schedules.ScheduleSpec(
        name=name, to=(await invocation.conversation(to)).name, text=text, cron=cron, every=every
    )
    workspace_id = (await invocation.team()).workspace.id or (await invocation.saved_team()).workspace.id
    added = await invocation.client.call(schedules.AddSchedule(workspace_id=workspace_id, spec=spec))
    invocation.print(_public(added), _line(added))


@schedule.command("list")
@with_invocation
async def list_schedules(invocation: Invocation) -> None:
    """List the schedules and their next times."""
    request = schedules.ListSchedules(workspace_id=(await invocation.team()).workspace.id)
    found = [] if request.workspace_id == UNSAVED else await invocation.client.call(request)
    invocation.print([*map(_public, found)], "\n".join(map(_line, found)) or "No schedules yet.")


def _add_action(action: Literal["run", "pause", "resume", "remove"], summary: str) -> None:
    @schedule.command(action, help=summary)
    @click.argument("name")
    @with_invocation
    async def control(invocation: Invocation, name: str) -> None:
        workspace_id = (await invocation.team()).workspace.id
        found = await invocation.client.call(
            schedules.ControlSchedule(workspace_id=workspace_id, name=name, action=action)
        )
        invocation.print(_public(found), "" if action == "remove" else _line(found))
        if action == "run" and found.runs[0].reason:
            raise RefusedError(found.runs[0].reason)


_add_action("run", "Send a schedule's message now.")
_add_action("pause", "Stop a schedule until it is resumed.")
_add_action("resume", "Let a paused schedule run again, from its next time on.")
_add_action("remove", "Delete a schedule.")
