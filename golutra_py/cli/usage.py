"""The command that shows tokens, cost and limits."""

import click

from golutra_py.cli.invocation import UNSAVED, Invocation, with_invocation
from golutra_py.protocol import requests
from golutra_py.protocol.models import MemberUsage, UsageLimit

_HEADINGS = ("MEMBER", "MODEL", "INPUT", "CACHED", "OUTPUT", "COST", "CONTEXT")
_UNKNOWN = "-"


@click.command()
@with_invocation
async def usage(invocation: Invocation) -> None:
    """Show each member's tokens and cost, and how full its context and its subscription are."""
    workspace_id = (await invocation.team()).workspace.id
    members = (
        [] if workspace_id == UNSAVED else await invocation.client.call(requests.ListUsage(workspace_id=workspace_id))
    )
    lines = _table([_HEADINGS, *map(_cells, members)])
    lines += [f"{one.member}: {_limit(limit)}" for one in members for limit in one.limits]
    if any(one.cost_is_estimate for one in members):
        lines.append("A cost with ~ is an estimate from list prices.")
    invocation.print(
        [one.model_dump(mode="json", exclude={"cost_is_estimate"}) for one in members],
        "\n".join(lines) if members else "No members yet. See `golutra-py member add`.",
    )


def _cells(one: MemberUsage) -> tuple[str, ...]:
    context = _count(one.context_used) + (f"/{one.context_size:,}" if one.context_size else "")
    tokens = map(_count, (one.input_tokens, one.cached_tokens, one.output_tokens))
    return one.member, one.model or _UNKNOWN, *tokens, _cost(one), context


def _cost(one: MemberUsage) -> str:
    amount = f"{'~' * one.cost_is_estimate}${one.known_cost or 0:,.2f}"
    if one.cost is not None:
        return amount
    return f"at least {amount}" if one.known_cost else _UNKNOWN


def _count(tokens: int | None) -> str:
    return _UNKNOWN if tokens is None else f"{tokens:,}"


def _limit(limit: UsageLimit) -> str:
    reset = f", resets {limit.resets_at.astimezone():%Y-%m-%d %H:%M}" if limit.resets_at else ""
    return f"{limit.used_percent:.0f}% of the {limit.name} limit used{reset}"


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
