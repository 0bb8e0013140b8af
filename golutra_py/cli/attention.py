"""Commands for one who is away from the window: what needs you, what has happened, and alerts."""

from typing import Any

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.cli.messages import given_text
from golutra_py.protocol import alerts, attention
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import english
from golutra_py.protocol.requests import ListWorkspaces
from golutra_py.protocol.schedules import interval_seconds

_HEADINGS = {"done": "Done", "failed": "Failed", "waiting": "Waiting for you", "unmerged": "Not merged"}


def _subject(member: str | None, task: attention.TaskName | None) -> str:
    return f"task {task.id} ({task.title})" if task else member or ""


def _one_line(text: str) -> str:
    return " ".join(text.split())[:300]


@click.command("needs-you")
@click.option("--dismiss", "keys", multiple=True, metavar="KEY", help="Take this entry off the list.")
@with_invocation
async def needs_you(invocation: Invocation, keys: tuple[str, ...]) -> None:
    """List all that waits for you, in every workspace of the machine."""
    call = invocation.client.call
    for key in keys:
        await call(attention.ActOnAttention(key=key, action="dismiss"))
    entries, paths = await call(attention.ListAttention()), {one.id: one.path for one in await call(ListWorkspaces())}
    rows, lines = [], []
    for entry in entries:
        member, question = (entry.member.name, entry.member.question) if entry.member else (None, None)
        text = f"{question.kind.sentence()}\n{question.text}" if question else english(entry.text)
        facts = {"member": member, "task": entry.task and entry.task.id, "text": text}
        where = {"workspace": paths.get(entry.workspace_id), "message": entry.message_id}
        rows.append(entry.model_dump(mode="json", include={"key", "kind", "since"}) | facts | where)
        head = f"{entry.since.astimezone():%a %H:%M}  {_subject(member, entry.task)} in {where['workspace']}"
        lines.append(f"{head}  [{entry.key}]\n  {_one_line(text)}")
    invocation.print(rows, "\n".join(lines) or "Nobody is waiting for you.")


def _public_item(item: attention.DigestItem) -> dict[str, Any]:
    task = {"task": item.task and item.task.id, "title": item.task and item.task.title}
    facts = {"workspace": item.workspace.path, "text": english(item.text), "message": item.message_id}
    return item.model_dump(mode="json", include={"member", "at"}) | task | facts


@click.command()
@click.option(
    "--since", default="1d", metavar="INTERVAL", help="How far back, such as 90m, 2h or 1d.", show_default=True
)
@with_invocation
async def digest(invocation: Invocation, since: str) -> None:
    """Print what was merged, what failed, what waits, what is not merged, and what it cost, in every workspace."""
    found = await invocation.client.call(attention.GetDigest(seconds=interval_seconds(since)))
    lists: dict[str, list[attention.DigestItem]] = {name: getattr(found, name) for name in _HEADINGS}
    known_cost, lines = round(sum(one.known_cost for one in found.costs), 8), []
    for name, items in lists.items():
        lines += [f"{_HEADINGS[name]}:"] * bool(items)
        lines += [
            f"  {one.workspace.name}: {_subject(one.member, one.task)}: {_one_line(english(one.text))}" for one in items
        ]
    amount = f"{'~' * found.cost_is_estimate}${known_cost:.2f}"
    lines.append(f"Cost: {amount if found.cost is not None else f'at least {amount}' if known_cost else 'unknown'}")
    data = {name: [*map(_public_item, items)] for name, items in lists.items()}
    invocation.print(data | {"cost": found.cost, "known_cost": known_cost}, "\n".join(lines))


@click.group()
@shared_options
def alert() -> None:
    """Have the engine tell you when something waits: by ntfy, Telegram, Slack, mail and more."""


def _print_services(invocation: Invocation, services: list[alerts.AlertService]) -> None:
    lines = [
        f"{one.name}  {f'{_one_line(english(one.failure))} Unsent: {one.unsent}.' if one.failure else 'ok'}"
        for one in services
    ]
    invocation.print([*map(_public_service, services)], "\n".join(lines) or "No alerts. See `golutra-py alert add`.")


def _public_service(service: alerts.AlertService) -> dict[str, Any]:
    return service.model_dump() | {"failure": english(service.failure) or None}


@alert.command()
@click.argument("url")
@click.option("--with-text", is_flag=True, help="Also send what is asked, which may be code, and tasks' titles.")
@with_invocation
async def add(invocation: Invocation, url: str, with_text: bool) -> None:
    """Add an address in Apprise's form, such as ntfys://ntfy.sh/TOPIC. - reads it from standard input."""
    added = await invocation.client.call(alerts.AddAlertService(url=given_text(url), with_text=with_text))
    invocation.print(_public_service(added), f"Added {added.name}. `golutra-py alert test` tries it.")


@alert.command("list")
@with_invocation
async def list_services(invocation: Invocation) -> None:
    """List the services by name, with their last failure. Addresses are never shown."""
    _print_services(invocation, await invocation.client.call(alerts.ListAlertServices()))


@alert.command("test")
@with_invocation
async def try_services(invocation: Invocation) -> None:
    """Send an alert to each service now."""
    _print_services(invocation, services := await invocation.client.call(alerts.TryAlertServices()))
    if not services or any(one.failure for one in services):
        raise RefusedError("Not every service took the alert." if services else "There is no service to try.")


@alert.command()
@click.argument("name_or_url", metavar="NAME|URL")
@with_invocation
async def remove(invocation: Invocation, name_or_url: str) -> None:
    """Remove a service, with its unsent alerts."""
    await invocation.client.call(alerts.RemoveAlertService(name_or_url=name_or_url))
    invocation.print({"removed": True}, "")
