"""What the user can do with a delivery. One rule gives a delivery its `actions`, and refuses any other request."""

from enum import Enum, auto
from typing import NamedTuple, get_args

from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import DeliveryAction, DeliveryState


class Wait(Enum):
    """What a queued delivery waits for."""

    TURN = auto()  # the one under way
    TIME = auto()  # a start, a pause or a limit, which end by themselves
    USER = auto()
    DIALOG = auto()  # the user too, but text that is pasted now would be lost or would pick an answer


_DIALOGS = (Phrase.PERMISSION, Phrase.QUESTION, Phrase.PLAN, Phrase.MENU, Phrase.TRUST, Phrase.SIGN_IN, Phrase.UPDATE)
_WAITS: dict[Phrase | None, Wait] = {
    Phrase.BUSY: Wait.TURN,
    **dict.fromkeys((Phrase.STARTING, Phrase.RESUMES_AT, Phrase.PAUSED_UNTIL), Wait.TIME),
    **dict.fromkeys((*_DIALOGS, Phrase.UNSUPPORTED_SETTING), Wait.DIALOG),
}


def wait_of(reason: Code | None) -> Wait:
    return _WAITS.get(reason.phrase, Wait.USER) if reason else Wait.TIME


class DeliveryFacts(NamedTuple):
    """All that decides what can be done with a delivery."""

    state: DeliveryState
    wait: Wait
    limit_resets_at: float | None  # if a usage limit has ended its turn
    is_command: bool

    @property
    def is_held(self) -> bool:
        return self.state is DeliveryState.QUEUED and self.wait in (Wait.USER, Wait.DIALOG)

    @property
    def actions(self) -> list[DeliveryAction]:
        return [action for action in get_args(DeliveryAction) if self.refusal(action) is None]

    def refusal(self, action: DeliveryAction) -> str | None:
        match action:
            case "send" if not self.state.settled or self.state is DeliveryState.ANSWERED:
                return f"This message is already {self.state}."
            case "resume_at_reset" if self.limit_resets_at is None:
                return "No usage limit with a known reset has ended this message's turn."
            case "send_now" | "paste" | "cancel" if self.state is not DeliveryState.QUEUED:
                return f"This message is no longer waiting: it is {self.state}."
            case "send_now" if self.is_command:
                return "A CLI takes its own commands only between turns."
            case "send_now" if self.wait is not Wait.TURN:
                return "This message is not waiting for a turn to end."
            case "paste" if self.wait is not Wait.USER:
                return "This message cannot be pasted into the terminal now."
        return None
