"""Says what the end of a turn means for its delivery."""

from dataclasses import dataclass

from golutra_py.agents.observations import Outcome
from golutra_py.agents.reports import Finished, Reply
from golutra_py.protocol.phrases import Code, Phrase, phrase_of
from golutra_py.protocol.records import DeliveryState


@dataclass(frozen=True)
class TurnEnded:
    state: DeliveryState
    notice: Code | None  # None for a plain reply
    reply: Reply | None = None  # None keeps whatever has streamed


UNCONFIRMED = TurnEnded(DeliveryState.UNCERTAIN, Phrase.UNCONFIRMED.code())


def ending_of(finished: Finished, stop_reason: Code | None) -> TurnEnded:
    """Judge a runner's report. `stop_reason` says why the program is being stopped, if it is."""
    reply, detail = finished.reply, finished.ending.detail
    match finished.ending.outcome:
        case Outcome.DONE if finished.cut_short:
            return TurnEnded(DeliveryState.UNCERTAIN, Phrase.CUT_SHORT.code(), reply)
        case Outcome.REFUSED:
            return TurnEnded(DeliveryState.CANCELLED, Phrase.REFUSED.code(finished.refused or ""), reply)
        case Outcome.DONE if finished.refused is not None:
            return TurnEnded(DeliveryState.ANSWERED, Phrase.REFUSED.code(finished.refused), reply)
        case Outcome.DONE:
            return TurnEnded(DeliveryState.ANSWERED, finished.notice if reply.text else Phrase.NO_TEXT.code(), reply)
        case Outcome.INTERRUPTED:
            return TurnEnded(DeliveryState.CANCELLED, Phrase.INTERRUPTED.code(), reply)
        case Outcome.ERROR:
            return TurnEnded(DeliveryState.FAILED, Phrase.API_ERROR.code(detail), reply)
        case Outcome.LIMIT if resets_at := finished.ending.resets_at:
            return TurnEnded(DeliveryState.FAILED, Phrase.USAGE_LIMIT_UNTIL.code(detail, until=round(resets_at)), reply)
        case Outcome.LIMIT:
            return TurnEnded(DeliveryState.FAILED, Phrase.USAGE_LIMIT.code(detail), reply)
        case Outcome.BLOCKED:
            return TurnEnded(DeliveryState.FAILED, Phrase.PROMPT_BLOCKED.code(detail), reply)
        case Outcome.EXITED:
            return cut_off(stop_reason or Phrase.EXITED.code(detail), reply)


def cut_off(reason: Code, reply: Reply | None = None) -> TurnEnded:
    """Return the ending of a turn whose program went away. It is cancelled if the user stopped the member."""
    state = DeliveryState.CANCELLED if phrase_of(reason) is Phrase.STOPPED else DeliveryState.FAILED
    return TurnEnded(state, reason, reply)
