"""Ends the turn that a killed engine left open. Nothing is ever typed again by itself."""

from pathlib import Path

from golutra_py.agents.observations import Outcome
from golutra_py.agents.runner import Runner
from golutra_py.members.endings import UNCONFIRMED, TurnEnded, cut_off, ending_of
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn


def recovered_ending(turn: Turn, store: Store, runner: Runner, scratch: Path) -> TurnEnded:
    """Return how the turn went, as far as the CLI's own record and what had streamed can tell."""
    engine_stopped = Phrase.ENGINE_STOPPED.code()
    delivery = None if turn.cause is Cause.BACKGROUND else store.deliveries.find(turn.delivery_id)
    found = delivery and runner.recover(scratch, store.messages.get(delivery.message_id).text, turn.started_at)
    if not found:
        return cut_off(engine_stopped) if turn.reply_id else UNCONFIRMED
    ending = ending_of(found, engine_stopped)
    has_the_reply = found.reply.text or found.ending.outcome is Outcome.DONE
    return ending if has_the_reply else TurnEnded(ending.state, ending.notice)
