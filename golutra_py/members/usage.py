"""Stores what a member's calls of its model cost, and how full its context and its subscription are."""

from dataclasses import asdict

from golutra_py.agents.observations import Gauges, Spent
from golutra_py.storage.store import Store


class UsageRecorder:
    def __init__(self, member_id: int, store: Store) -> None:
        self._member_id = member_id
        self._store = store

    def spent(self, call: Spent) -> None:
        """Charge a call to the open turn or, since some CLIs record it late, to the last one."""
        store = self._store
        turn = store.turns.open_for(self._member_id) or store.turns.last_of(self._member_id)
        with store.transaction(flush=False):
            charged = store.turns.find(store.usage.add(self._member_id, turn.id if turn else None, **asdict(call)))
            if charged and charged.outcome:
                store.turns.update(charged.id, usage=store.usage.of_turn(charged.id))
                store.messages.announce(charged.reply_id)

    def gauged(self, gauges: Gauges) -> None:
        stored = self._store.members.get(self._member_id).gauges
        news = {name: value for name, value in vars(gauges).items() if value is not None}
        if (changed := stored.model_copy(update=news)) != stored:
            self._store.members.update(self._member_id, gauges=changed)
