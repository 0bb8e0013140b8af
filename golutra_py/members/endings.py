"""Says what the end of a turn means for its delivery."""

from dataclasses import dataclass
from enum import Enum

from golutra_py.agents.observations import Outcome
from golutra_py.agents.reports import Finished, Reply
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.delivery_rules import Circumstance


class Stop(Enum):
    """Why a member's program is stopped on purpose."""

    BY_THE_USER = Phrase.STOPPED
    WITH_THE_ENGINE = Phrase.ENGINE_STOPPED
    TO_SLEEP = Phrase.ASLEEP
    AT_A_LIMIT = Phrase.USAGE_LIMIT
    AFTER_A_FAULT = Phrase.UNEXPECTED

    @property
    def reason(self) -> Code:
        return self.value.code()


@dataclass(frozen=True)
class TurnEnded:
    """The end of a turn, as its delivery gets it."""

    state: DeliveryState
    notice: Code | None  # None for a plain reply
    reply: Reply | None = None  # None keeps whatever has streamed
    circumstance: Circumstance | None = None
    limit_resets_at: float | None = None
    interrupted: bool = False
    steered: bool = False  # it was interrupted to make way for an urgent message
    waited: float = 0  # seconds, for the user


UNCONFIRMED = TurnEnded(DeliveryState.UNCERTAIN, Phrase.UNCONFIRMED.code(), circumstance=Circumstance.LOST)


def ending_of(finished: Finished, stop: Stop | None) -> TurnEnded:
    """Judge a runner's report. `stop` says why the program is being stopped, if it is."""
    reply, detail = finished.reply, finished.ending.detail
    match finished.ending.outcome:
        case Outcome.DONE if finished.cut_short:
            return TurnEnded(DeliveryState.UNCERTAIN, Phrase.CUT_SHORT.code(), reply)
        case Outcome.REFUSED:
            notice = Phrase.REFUSED.code(finished.refused or "")
            return TurnEnded(DeliveryState.CANCELLED, notice, reply, Circumstance.REFUSED)
        case Outcome.DONE if finished.refused is not None:
            return TurnEnded(DeliveryState.ANSWERED, Phrase.REFUSED.code(finished.refused), reply)
        case Outcome.DONE:
            return TurnEnded(DeliveryState.ANSWERED, finished.notice if reply.text else Phrase.NO_TEXT.code(), reply)
        case Outcome.INTERRUPTED:
            return TurnEnded(DeliveryState.CANCELLED, Phrase.INTERRUPTED.code(), reply, interrupted=True)
        case Outcome.ERROR:
            return TurnEnded(DeliveryState.FAILED, Phrase.API_ERROR.code(detail), reply)
        case Outcome.LIMIT if resets_at := finished.ending.resets_at:
            notice = Phrase.USAGE_LIMIT_UNTIL.code(detail, until=round(resets_at))
            return TurnEnded(DeliveryState.FAILED, notice, reply, Circumstance.AT_LIMIT, round(resets_at))
        case Outcome.LIMIT:
            return TurnEnded(DeliveryState.FAILED, Phrase.USAGE_LIMIT.code(detail), reply, Circumstance.AT_LIMIT)
        case Outcome.SIGNED_OUT:
            return TurnEnded(DeliveryState.FAILED, Phrase.SIGNED_OUT.code(detail), reply, Circumstance.SIGNED_OUT)
        case Outcome.BLOCKED:
            return TurnEnded(DeliveryState.FAILED, Phrase.PROMPT_BLOCKED.code(detail), reply)
        case Outcome.EXITED:
            return cut_off(stop, reply) if stop else TurnEnded(DeliveryState.FAILED, Phrase.EXITED.code(detail), reply)


def cut_off(stop: Stop, reply: Reply | None = None) -> TurnEnded:
    """Return the ending of a turn whose program was stopped. It is cancelled if the user did that."""
    state = DeliveryState.CANCELLED if stop is Stop.BY_THE_USER else DeliveryState.FAILED
    circumstances = {Stop.WITH_THE_ENGINE: Circumstance.LOST, Stop.AT_A_LIMIT: Circumstance.AT_LIMIT}
    return TurnEnded(state, stop.reason, reply, circumstances.get(stop))
