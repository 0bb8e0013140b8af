"""Stores what a member's calls of its model cost, and how full its context and its subscription are."""

import asyncio

from golutra_py.agents import catalog
from golutra_py.agents.observations import Gauges, Spent
from golutra_py.members.budgets import charge_budgets
from golutra_py.members.prices import estimate
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member, MemberUsage, Usage, UsageSum
from golutra_py.storage.store import Store


def usage_of(member: Member, sums: UsageSum | None) -> MemberUsage:
    """Put a member's sums beside its gauges. Without a call, they are nought only if its CLI would have told of one."""
    adapter = catalog.BUILT_IN.get(member.cli)
    if sums is None and adapter and adapter.has_record and member.spec.replies == "auto":
        sums = UsageSum(input_tokens=0, output_tokens=0, cached_tokens=0, known_cost=0)
    gauges = member.model_dump(include={"model", "context_used", "context_size", "limits"})
    return MemberUsage(member=member.name, **gauges, **(sums.model_dump() if sums else {}))


class UsageWriter:
    """Stores one member's usage and gauges."""

    def __init__(self, member_id: MemberId, store: Store) -> None:
        self._member_id = member_id
        self._store = store

    async def priced(self, call: Spent) -> Usage:
        """Return a call's figures, with the CLI's cost or else an estimate. Prices go by the call's size and time."""
        cost = call.cost if call.input_tokens or call.output_tokens else call.cost or 0.0
        profile = self._store.profiles.find(self._store.members.get(self._member_id).running_spec.profile)
        has_list_price = call.model and not (profile and profile.is_keyless)
        estimated = await asyncio.to_thread(estimate, call) if cost is None and has_list_price else None
        return Usage(
            input_tokens=call.input_tokens,
            output_tokens=call.output_tokens,
            cached_tokens=call.cached_tokens,
            cost=estimated if cost is None else cost,
            cost_is_estimate=estimated is not None,
        )

    def spent(self, call: Spent, figures: Usage) -> None:
        """Charge a call to the open turn or, since some CLIs record it late, to the last one."""
        store = self._store
        turn = store.turns.open_for(self._member_id) or store.turns.last_of(self._member_id)
        with store.transaction(flush=False):
            earlier = store.usage.find(self._member_id, call.key)
            turn_id = store.usage.add(self._member_id, turn.id if turn else None, call.key, call.model, figures)
            charged = store.turns.find(turn_id)
            chain_id = charged.chain_id if charged else None
            charge_budgets(store, store.members.get(self._member_id), chain_id, figures, earlier)
            if charged and charged.outcome:
                store.turns.update(charged.id, usage=store.usage.of_turn(charged.id))
                store.messages.announce(charged.reply_id)

    def gauged(self, gauges: Gauges) -> None:
        stored = self._store.members.get(self._member_id).gauges
        news = {name: value for name, value in vars(gauges).items() if value is not None}
        if (changed := stored.model_copy(update=news)) != stored:
            self._store.members.update(self._member_id, gauges=changed)
