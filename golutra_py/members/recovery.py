"""Ends the turn that a killed engine left open. Nothing is ever typed again by itself."""

from dataclasses import replace
from pathlib import Path

from golutra_py.agents.observations import Outcome
from golutra_py.agents.runner import Runner
from golutra_py.members.endings import UNCONFIRMED, Stop, TurnEnded, cut_off, ending_of
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn


def recovered_ending(turn: Turn, store: Store, runner: Runner, scratch: Path) -> TurnEnded:
    """Return how the turn went, as far as the CLI's own record and what had streamed can tell."""
    delivery = None if turn.cause is Cause.BACKGROUND else store.deliveries.find(turn.delivery_id)
    found = delivery and runner.recover(scratch, store.messages.get(delivery.message_id).text, turn.started_at)
    if not found:
        return cut_off(Stop.WITH_THE_ENGINE) if turn.reply_id else UNCONFIRMED
    ending = ending_of(found, Stop.WITH_THE_ENGINE)
    has_the_reply = found.reply.text or found.ending.outcome is Outcome.DONE
    return ending if has_the_reply else replace(ending, reply=None)
